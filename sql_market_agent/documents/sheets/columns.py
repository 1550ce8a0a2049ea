"""Giving each column its kind and values. What a column leaves open is settled by the rest of the file, or asked."""

from dataclasses import dataclass, replace

import pandas as pd

from sql_market_agent.documents.agreement import only
from sql_market_agent.documents.sheets.choices import ask
from sql_market_agent.documents.sheets.dates import Dates, read_dates
from sql_market_agent.documents.sheets.headings import KINDS
from sql_market_agent.documents.sheets.numbers import Numbers, read_numbers
from sql_market_agent.documents.sheets.sheet import MISSING, Column
from sql_market_agent.evidence.units import FRACTION

SAMPLE = 200
ENOUGH = 0.75  # of the cells of a column whose heading doesn't say its kind

_IDENTIFIER = r"0\d+|\d{16,}"  # a number would lose its zeros or its last digits


@dataclass(frozen=True)
class Draft:
    """A column as text, with what else its cells could be."""

    column: Column
    parsed: Numbers | Dates | None


def draft_column(column: Column) -> Draft:
    expected = KINDS.get(column.role or "")
    cells = column.values
    if expected == "text":  # NA and NAN are tickers
        return Draft(replace(column, values=cells.mask(cells.isin(["", "-", "--", "N/A", "n/a"]))), None)
    column = replace(column, values=cells.mask(cells.str.lower().isin(MISSING)))
    cells = column.values.dropna()
    sample = cells.iloc[:: len(cells) // SAMPLE + 1]
    if cells.empty:
        return Draft(column, None)
    if read_dates(sample, expected == "date").readable.mean() >= (0.5 if expected == "date" else ENOUGH):
        return Draft(replace(column, role=column.role if expected == "date" else None), read_dates(cells, True))
    numbers = read_numbers(sample)
    is_numeric = numbers.readable.mean() >= (0.5 if expected == "number" else ENOUGH)
    if is_numeric and (expected == "number" or not cells.str.fullmatch(_IDENTIFIER).any()):
        numbers = numbers if len(sample) == len(cells) else read_numbers(cells)
        return Draft(replace(column, role=column.role if expected == "number" else None), numbers)
    return Draft(replace(column, role=None), None)


def settle_column(draft: Draft, file: str, day_first: bool | None, decimal_mark: str | None) -> Column:
    """The order and the mark are the file's, and yield to what the column's own cells prove."""
    column, parsed = draft.column, draft.parsed
    if parsed is None:
        return column
    cells = column.values.dropna()
    doubtful = cells[parsed.ambiguous]
    where = f'"{doubtful.iloc[0]}" in row {doubtful.index[0]} of {file}' if len(doubtful) else ""
    unread = tuple(zip(cells.index[~parsed.readable], cells[~parsed.readable], strict=True))
    if isinstance(parsed, Dates):
        order = only(parsed.orders, day_first)
        if where and order is None:
            question = ask(f"Is {where} written day first or month first?", "day first", "month first")
            return replace(column, question=question)
        read_as = ("day first" if order else "month first") if where or len(parsed.orders) == 1 else ""
        values = parsed.values(bool(order)).reindex(column.values.index)
        return replace(column, kind="date", values=values, unit=None, read_as=read_as, unread=unread)
    mark = only(parsed.marks, decimal_mark)
    if where and mark is None:
        question = ask(f"Is the decimal mark a point or a comma, as for {where}?", "decimal point", "decimal comma")
        return replace(column, question=question)
    return _as_numbers(replace(column, unread=unread), parsed, mark or ".")


def _as_numbers(column: Column, numbers: Numbers, mark: str) -> Column:
    written = numbers.currencies.dropna().unique().tolist()
    unit = column.unit if len(written) < 2 else None
    if written and len(written) == 1 and not (written == ["USD"] and unit):  # a heading says whose dollars they are
        unit = written[0]
    uses_comma = "," in numbers.marks or (mark == "," and numbers.ambiguous.any())
    return replace(
        column,
        kind="number",
        values=numbers.values(mark).reindex(column.values.index),
        unit=FRACTION if numbers.percent else unit,
        currencies=pd.Series(numbers.currencies, index=column.values.index) if len(written) > 1 else None,
        read_as="decimal comma" if uses_comma else "",
    )
