"""A table of holdings in the same columns for every broker, with every row accounted for."""

import math
from datetime import date
from typing import Any

import pandas as pd

from sql_market_agent.documents.currencies import PENCE, currency_code
from sql_market_agent.documents.sheets.dating import current_rows, stated_day
from sql_market_agent.documents.sheets.kinds import kind_of, on_one_sheet
from sql_market_agent.documents.sheets.numbers import read_numbers
from sql_market_agent.documents.sheets.positions import TEXTS, positions
from sql_market_agent.documents.sheets.sheet import Column, Sheet, Workbook, name_rows
from sql_market_agent.documents.sheets.sizes import short_rows, sizes_of
from sql_market_agent.errors import InputError
from sql_market_agent.evidence.units import FRACTION, NUMBER, format_value
from sql_market_agent.finance.holdings import MOST_HOLDINGS, Holdings, as_fractions


def read_holdings(book: Workbook, today: date) -> Holdings:
    tables = on_one_sheet(book, _holdings_tables(book), "holdings", "all sheets")
    frames, days, notes = [], [], list[str]()
    for sheet in tables:
        rows, day, left_out = current_rows(book, sheet, today)
        frames.append(_without_totals(_frame(book, sheet, notes).loc[rows], notes))
        days.append(day)
        notes += [*left_out, *book.caveats(sheet), *_against_total(book, sheet, frames[-1]["value"].sum())]
    frame = pd.concat(frames)
    if frame[["quantity", "value"]].isna().all(axis=None):
        frame["weight"] = as_fractions(frame["weight"], any(_is_percent(sheet) for sheet in tables))
    else:
        frame["weight"] = math.nan
    notes += _not_counted([sheet for sheet in book.sheets if sheet not in tables])
    day = book.choices.dated or max(filter(None, days), default=None) or stated_day(book)
    return Holdings(book.name, tuple(positions(frame, book.name)), day, tuple(dict.fromkeys(notes)))


def _holdings_tables(book: Workbook) -> list[Sheet]:
    kinds = [kind_of(sheet) for sheet in book.sheets]
    if "holdings" in kinds:
        return [sheet for sheet, kind in zip(book.sheets, kinds, strict=True) if kind == "holdings"]
    if "transactions" in kinds:
        raise InputError(
            f"{book.name} is a list of transactions, not of holdings, and may not go back to the account's start. "
            "Attach your broker's positions export, or ask about the transactions with /sql or /python."
        )
    if "prices" in kinds:
        raise InputError(f"{book.name} is a price history, not a list of holdings. Try /prices {book.name}")
    sheet = max(book.sheets, key=lambda sheet: len(sheet.lines))
    if sheet.has("symbol", "isin", "name"):
        raise sheet.which("quantity", "each holding's quantity (or else its value or weight)")
    raise sheet.which("symbol", "the tickers")


def _not_counted(others: list[Sheet]) -> list[str]:
    lines: dict[tuple[str, str], list[int]] = {}
    for sheet in others:
        what = "transactions" if kind_of(sheet) == "transactions" else "other tables"
        lines.setdefault((what, f" of sheet {sheet.title}" if sheet.title else ""), []).extend(sheet.lines)
    parts = [f"{what} in {name_rows(rows)}{where}" for (what, where), rows in lines.items()]
    return [f"Not counted as holdings: {'; '.join(parts)}."] if parts else []


def _is_percent(sheet: Sheet) -> bool:
    return any(column.role == "weight" and column.unit == FRACTION for column in sheet.columns)


def _frame(book: Workbook, sheet: Sheet, notes: list[str]) -> pd.DataFrame:
    """Money is in major units."""
    frame = pd.DataFrame(index=sheet.lines)
    for role in TEXTS:
        frame[role] = text.values.fillna("") if (text := sheet.column(role)) else ""
    dates = sheet.column("date") if book.choices.several_dates == "purchases" else None
    frame["day"] = dates.settled().dt.strftime("%Y-%m-%d").fillna("") if dates else ""
    sizes = sizes_of(book, sheet)
    for role, column in sizes.items():
        frame[role] = column.in_whole_units() if column else math.nan
        notes += column.caveats() if column else []
    shorts = short_rows(sheet)
    for role in ("quantity", "value", "weight"):
        frame[role] = frame[role].mask(shorts, -frame[role].abs())
    frame["price_currency"] = _currencies(book, sheet, sizes["price"], "price_currency")
    frame["currency"] = _currencies(book, sheet, sizes["value"], "value_currency")
    frame["currency"] = frame["currency"].mask(frame["value"].isna() & frame["price"].notna(), frame["price_currency"])
    return _in_pounds(frame)


def _in_pounds(frame: pd.DataFrame) -> pd.DataFrame:
    """Beside a price in pence, a value may be in pounds already, which the quantity times that price shows."""
    is_in_pounds = (frame["quantity"] * frame["price"] / frame["value"]).between(90, 110)
    frame.loc[frame["price_currency"] == PENCE, "price"] /= 100
    frame.loc[(frame["currency"] == PENCE) & ~is_in_pounds, "value"] /= 100
    return frame.replace({"price_currency": PENCE, "currency": PENCE}, "GBP")


def _currencies(book: Workbook, sheet: Sheet, money: Column | None, role: str) -> "pd.Series[str]":
    """From the most particular that the file has. A bare $ yields to a currency column, since many have dollars."""
    found = pd.Series(None, sheet.lines, dtype=object)
    if money and money.currencies is not None:
        found = money.currencies
    elif money and money.unit and (money.unit != "USD" or "usd" in money.name):
        return pd.Series(money.unit, sheet.lines)
    if column := sheet.column(role, "currency"):
        codes = {cell: currency_code(cell) or cell.upper() for cell in column.values.dropna().unique()}
        found = column.values.map(codes).fillna(found)
    return found.fillna(book.choices.currency or (money and money.unit) or "")


def _without_totals(frame: pd.DataFrame, notes: list[str]) -> pd.DataFrame:
    """Drop totals that only arithmetic shows: a row with no ticker or price that is the sum of the rows just above."""
    size = frame["value"].fillna(frame["weight"]).fillna(0)
    label = (frame["symbol"] + frame["isin"] + " " + frame["name"]).str.strip()
    suspects = frame["price"].isna() & (size != 0) & label.str.contains(r"^$|\b(?:sub)?totals?\b", case=False)
    totals: list[Any] = []
    for line in frame.index[suspects][:MOST_HOLDINGS]:
        above = size.drop(totals).loc[: line - 1].iloc[::-1].cumsum()
        if ((above - size[line]).abs() <= abs(size[line]) * 1e-4).any():
            totals.append(line)
    if totals:
        notes.append(f"Left out as totals of the rows above them: {name_rows(totals)}.")
    return frame.drop(totals)


def _against_total(book: Workbook, sheet: Sheet, added: float) -> list[str]:
    """Say so if the table has totals, and neither one of them nor their sum is what its rows add up to."""
    if not (value := sizes_of(book, sheet)["value"]):
        return []
    starts = [other.lines[0] for other in book.sheets if other.title == sheet.title]
    end = min((start for start in starts if start > sheet.lines[-1]), default=math.inf)
    of_sheet = (aside for aside in book.asides if aside.use == "total" and aside.sheet == sheet.title)
    rows = [aside for aside in of_sheet if sheet.lines[0] < aside.line < end]
    if not (cells := [row.cells[value.place] for row in rows if row.cells[value.place :]]):
        return []
    totals = (read_numbers(pd.Series(cells)).values("," if value.read_as else ".").dropna() * value.scale).tolist()
    if not totals or any(math.isclose(added, total, abs_tol=value.scale) for total in (*totals, sum(totals))):
        return []
    stated = f"{'totals come to' if totals[1:] else 'total is'} {format_value(sum(totals), value.unit or NUMBER)}"
    return [f"The file's own {stated}, which is not what its rows add up to."]
