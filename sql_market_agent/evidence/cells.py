"""A table's cells as they are printed."""

from collections.abc import Sequence

from sql_market_agent.evidence.figure import Figure
from sql_market_agent.evidence.table import Cell, Table
from sql_market_agent.evidence.units import NUMBER, format_value

MISSING = "–"
YEARS = range(1900, 2101)


def printed_rows(table: Table) -> list[tuple[str, ...]]:
    columns = [_printed([row[index] for row in table.rows], column.unit) for index, column in enumerate(table.columns)]
    return list(zip(*columns, strict=True))


def is_numeric(table: Table, column: int) -> bool:
    return any(isinstance(row[column], Figure | int | float) for row in table.rows)


def _printed(cells: Sequence[Cell], unit: str | None) -> list[str]:
    numbers = [cell for cell in cells if isinstance(cell, int | float)]
    shown = {number: format_value(number, unit or NUMBER) for number in numbers}
    if unit in (None, NUMBER):
        places = max((len(text.partition(".")[2]) for text in shown.values()), default=0)
        if all(number in YEARS for number in shown):
            shown = {number: f"{number:.0f}" for number in shown}
        elif places <= 4 and not any("e" in text for text in shown.values()):  # so that the points line up
            shown = {number: f"{number:,.{places}f}" for number in shown}
    return [MISSING if cell is None else shown[cell] if isinstance(cell, int | float) else str(cell) for cell in cells]
