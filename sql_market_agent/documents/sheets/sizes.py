"""Which columns give the size of each holding, on what scale, and which holdings are short."""

import math
import re
from dataclasses import replace

import pandas as pd

from sql_market_agent.documents.sheets.choices import ask
from sql_market_agent.documents.sheets.headings import read_heading
from sql_market_agent.documents.sheets.sheet import Column, Sheet, Workbook
from sql_market_agent.errors import InputError

_SCALE_IN_TITLE = re.compile(r"(?i)\bin (?:thousands|millions|billions)\b|[$€£] ?'?000s?\b")


def sizes_of(book: Workbook, sheet: Sheet) -> dict[str, Column | None]:
    """Brokers head both shares and money "Amount"; it is whichever of the two the table otherwise lacks."""
    quantity, value, amount = sheet.column("quantity"), sheet.column("value"), sheet.column("amount")
    if amount and not value and (quantity or amount.unit):
        value = amount
    elif amount and not quantity and value:
        quantity = amount
    elif amount and not quantity:
        answers = (f"{role} is {amount.name}" for role in ("quantity", "value"))
        raise InputError(ask(f"Is the column {amount.heading} a number of shares or a sum of money?", *answers))
    price = sheet.column("close", "price")
    if value and value.scale == 1 and (stated := _scale_in_title(book, sheet)):
        value = _scaled(value, stated, quantity, price, book.name)
    weight = None if quantity or value else sheet.column("weight")
    return {"quantity": quantity, "value": value, "price": price, "weight": weight}


def short_rows(sheet: Sheet) -> "pd.Series[bool]":
    """Some brokers give a short position as a positive number, with its side in a column of its own."""
    column = sheet.column("side", "action")
    sides = column.values.str.lower() if column else pd.Series("", sheet.lines)
    return sides.isin(["short", "s", "sh"] if sheet.has("side") else ["short"])


def _scale_in_title(book: Workbook, sheet: Sheet) -> str:
    notes = [aside for aside in book.asides if aside.use == "note" and aside.sheet == sheet.title]
    stated = _SCALE_IN_TITLE.search(" ".join(note.text for note in notes if note.line < sheet.lines[0]))
    return stated[0] if stated else ""


def _scaled(value: Column, stated: str, quantity: Column | None, price: Column | None, file: str) -> Column:
    """ "In thousands" above a table is of its values. It may be of its quantities too, unless its prices show not."""
    scale = read_heading(stated).scale
    implied = (quantity.in_whole_units() * price.settled() / value.settled()).median() if quantity and price else 0
    if quantity and not math.isclose(implied, scale, rel_tol=0.1):
        raise InputError(
            f'{file} says "{stated}" above its table, but not of which columns. '
            f"Put that in their headings, as in Value ({stated})."
        )
    return replace(value, scale=scale)
