"""From a file's bytes to a Workbook: cells, then layout, then columns."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise, zip_longest

import pandas as pd

from sql_market_agent.documents.agreement import only
from sql_market_agent.documents.currencies import currency_code
from sql_market_agent.documents.sheets.cells import read_cells
from sql_market_agent.documents.sheets.choices import ALL_SHEETS, Choices
from sql_market_agent.documents.sheets.columns import Draft, draft_column, settle_column
from sql_market_agent.documents.sheets.dates import Dates
from sql_market_agent.documents.sheets.headings import Heading, heading_key, read_heading
from sql_market_agent.documents.sheets.layout import Block, find_blocks
from sql_market_agent.documents.sheets.names import plain_name
from sql_market_agent.documents.sheets.numbers import Numbers
from sql_market_agent.documents.sheets.sheet import Aside, Column, Sheet, Workbook
from sql_market_agent.errors import InputError
from sql_market_agent.evidence.markup import listing

MOST_TABLES = 100

_US_CLOCK = re.compile(r"\d:\d\d ?(?:[AaPp]\.?[Mm]\.?)? E[SD]?T\b")  # "7:00 AM ET" dates a file month first


def read_workbook(content: bytes, name: str, choices: Choices) -> Workbook:
    worksheets = read_cells(content, name)
    blocks: list[tuple[str, Block]] = []
    asides: list[Aside] = []
    for title, rows in worksheets.items():
        found, set_aside = find_blocks(title, rows)
        blocks += [(title, block) for block in found]
        asides += set_aside
    _check_layout(name, [block for _, block in blocks], asides)

    drafts = [[draft_column(column) for column in _text_columns(block, choices)] for _, block in blocks]
    day_first, mark = _conventions([draft for table in drafts for draft in table], asides, choices)
    sheets = tuple(
        Sheet(title, tuple(settle_column(draft, name, day_first, mark) for draft in table), tuple(block.shifted))
        for (title, block), table in zip(blocks, drafts, strict=True)
    )
    _check_choices(name, sheets, choices)
    return Workbook(name, sheets, tuple(asides), sum(map(len, worksheets.values())), choices, day_first)


def _check_layout(name: str, blocks: list[Block], asides: list[Aside]) -> None:
    ragged = [aside for aside in asides if aside.use == "ragged"]
    if len(ragged) * 10 > sum(len(block.rows) for block in blocks):
        raise InputError(
            f"Row {ragged[0].line} of {name} has more cells than there are headings. "
            "Put quotation marks around numbers and names that contain commas."
        )
    if not blocks:
        lack = "has no rows of data" if asides else "is empty"
        raise InputError(f"{name} {lack}. Export it again, and attach that.")
    if len(blocks) > MOST_TABLES:
        raise InputError(f"{name} is over the limit of {MOST_TABLES} tables. Attach the part that you need.")


def _headings(block: Block) -> list[str]:
    """DEGIRO gives a sum and its currency one heading over two columns. Here each gets its own."""
    headings = [*block.headings]
    for place, (heading, following) in enumerate(pairwise(block.headings)):
        if not heading or following:
            continue
        for own, other in ((place, place + 1), (place + 1, place)):
            codes = {row[own] for row in block.rows[:100] if row[own:]} - {""}
            if codes and all(map(currency_code, codes)) and any(row[other] for row in block.rows[:100] if row[other:]):
                headings[own], headings[other] = f"{heading} currency", heading
    return headings


def _text_columns(block: Block, choices: Choices) -> Iterator[Column]:
    index, names = pd.Index(block.lines), set[str]()
    has_several_symbols = len(set(block.symbols[1:])) > 1
    symbols = ["", *block.symbols[1:]]  # the first is the word Ticker
    columns = zip_longest(*block.rows, fillvalue="")
    for place, (heading, symbol, unit, cells) in enumerate(
        zip_longest(_headings(block), symbols, block.units, columns, fillvalue="")
    ):
        if not heading and not any(cells):
            continue
        name = plain_name(f"{heading} {symbol}" if has_several_symbols else heading, f"column_{place + 1}", names)
        names.add(name)
        is_pandas_index = not heading and place == 0 and block.headings
        about = _as_chosen(read_heading("date" if is_pandas_index else heading), name, heading, choices)
        yield Column(
            name=name,
            heading=heading or name,
            place=place,
            kind="text",
            values=pd.Series(cells, index, dtype="str"),
            role=about.role,
            rank=about.rank,
            unit=about.currency or currency_code(unit.strip("()[]")) or read_heading(unit).currency,
            scale=max(about.scale, read_heading(unit).scale),
            symbol=symbol or None,
        )
    if all(block.sections) and len(set(block.sections)) > 1:
        sections = pd.Series(block.sections, index, dtype="str")
        yield Column(plain_name("section", "", names), "section", -1, "text", sections, role="section")


def _as_chosen(about: Heading, name: str, heading: str, choices: Choices) -> Heading:
    """The user's word on a column's role beats any heading."""
    chosen = {heading_key(words): role for role, words in choices.columns}
    role = chosen.get(heading_key(name)) or chosen.get(heading_key(heading or name))
    return replace(about, role=role, rank=-1) if role else about


def _conventions(drafts: list[Draft], asides: list[Aside], choices: Choices) -> tuple[bool | None, str | None]:
    """The file's date order and decimal mark: the user's, or else what its cells prove, if they agree."""
    orders = {order for draft in drafts if isinstance(draft.parsed, Dates) for order in draft.parsed.orders}
    is_american = any(_US_CLOCK.search(aside.text) for aside in asides if aside.use == "note")
    order = False if is_american and not orders else only(orders)
    mark = only(mark for draft in drafts if isinstance(draft.parsed, Numbers) for mark in draft.parsed.marks)
    return order if choices.day_first is None else choices.day_first, choices.decimal_mark or mark


def _check_choices(name: str, sheets: tuple[Sheet, ...], choices: Choices) -> None:
    columns = [column for sheet in sheets for column in sheet.columns]
    for role, heading in choices.columns:
        if not any(column.role == role and column.rank < 0 for column in columns):
            names = listing(dict.fromkeys(column.name for column in columns[:30]))
            raise InputError(
                f'{name} has no column "{heading[:40]}" that could be the {role}. Its columns are {names}.'
            )
    titles = dict.fromkeys(sheet.title.casefold() for sheet in sheets)
    if choices.sheet and choices.sheet != ALL_SHEETS and choices.sheet.casefold() not in titles:
        known = f"Its sheets are {listing(titles)}." if any(titles) else "It has only one."
        raise InputError(f'{name} has no sheet "{choices.sheet[:40]}" with a table. {known}')
