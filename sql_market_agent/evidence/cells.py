"""A table's cells as they are printed."""

from bisect import bisect
from collections import Counter, defaultdict
from collections.abc import Sequence

from sql_market_agent.evidence.figure import Figure
from sql_market_agent.evidence.table import Cell, Table
from sql_market_agent.evidence.units import NUMBER, format_value

MISSING = "–"
YEARS = range(1900, 2101)


def printed_rows(table: Table) -> list[tuple[str, ...]]:
    mixed = _of_mixed_scales(table)
    columns = [_printed([row[i] for row in table.rows], column.unit, mixed) for i, column in enumerate(table.columns)]
    return list(zip(*columns, strict=True))


def is_numeric(table: Table, column: int) -> bool:
    return any(isinstance(row[column], Figure | int | float) for row in table.rows)


def _of_mixed_scales(table: Table) -> set[str]:
    """The ids of amounts that would be read against others in another scale: $992,923M beside $1,158.4B.

    Amounts are read against those of their metric, or down the table if each has a metric of its own.
    """
    amounts = [figure for figure in table.figures() if abs(figure.value) >= 1e6]
    counts = Counter(figure.metric for figure in amounts)
    groups = defaultdict(list)
    for figure in amounts:
        groups[figure.unit, figure.metric if counts[figure.metric] > 1 else None].append(figure)
    scales = {key: {bisect((1e9, 1e12), abs(figure.value)) for figure in group} for key, group in groups.items()}
    return {figure.id for key, group in groups.items() if len(scales[key]) > 1 for figure in group}


def _printed(cells: Sequence[Cell], unit: str | None, mixed: set[str]) -> list[str]:
    numbers = [cell for cell in cells if isinstance(cell, int | float)]
    shown = {number: format_value(number, unit or NUMBER) for number in numbers}
    if unit in (None, NUMBER):
        places = max((len(text.partition(".")[2]) for text in shown.values()), default=0)
        if all(number in YEARS for number in shown):
            shown = {number: f"{number:.0f}" for number in shown}
        elif places <= 4 and not any("e" in text for text in shown.values()):  # so that the points line up
            shown = {number: f"{number:,.{places}f}" for number in shown}

    def printed(cell: Cell) -> str:
        if isinstance(cell, int | float):
            return shown[cell]
        if isinstance(cell, Figure) and cell.id in mixed:
            return format_value(cell.value, cell.unit, in_millions=True)
        return MISSING if cell is None else str(cell)

    return list(map(printed, cells))
