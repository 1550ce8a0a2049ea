"""A primary statement as it is printed: its rows over all its pages, its periods, its scale and its sums."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from statistics import median_low

from sql_market_agent.documents.currencies import MINOR_UNITS, named_currency
from sql_market_agent.documents.document import Document
from sql_market_agent.documents.figures.captions import Measure
from sql_market_agent.documents.figures.cells import PER_SHARE, SHARE_COUNT
from sql_market_agent.documents.figures.columns import Calendar, Dates, column_dates, one_for_each_period
from sql_market_agent.documents.figures.grid import MOST_ROWS, Grid, Row, page_grids
from sql_market_agent.documents.figures.locating import Title, is_other_set, read_title, stranded_heading
from sql_market_agent.documents.figures.scales import PARAGRAPH, Scales, read_scales
from sql_market_agent.documents.figures.totals import Totals, find_totals
from sql_market_agent.finance.catalogue import Statement

MOST_PERIODS = 20
HEADING_LINES = 7
FOOTNOTE_LENGTH = 100  # characters: a table under such a line is part of a footnote


@dataclass(frozen=True)
class Printed:
    kind: Statement
    headings: tuple[str, ...]
    dates: tuple[Dates, ...]
    rows: list[Row]  # with a cell for each of those periods
    measures: list[Measure | None]
    totals: Totals
    scales: Scales
    currency: str | None


def printed_statements(
    document: Document, kind: Statement, pages: tuple[int, ...], calendar: Calendar
) -> list[Printed]:
    """One, unless the quarter and the year to date are tables of their own."""
    parts: list[tuple[Grid, list[Dates | None]]] = []
    for grid in _titled_grids(document, kind, pages):
        dates = one_for_each_period(grid.columns, column_dates(grid, calendar, flows=kind != "balance"))
        if parts and (rows := _continued(grid, dates, *parts[-1])):
            parts[-1] = replace(parts[-1][0], rows=parts[-1][0].rows + rows), parts[-1][1]
        elif any(dates) and (not parts or any(map(read_title, grid.above))):
            parts.append((grid, dates))
    fitting = [(grid, dates) for grid, dates in parts if len(grid.rows) <= MOST_ROWS and len(dates) <= MOST_PERIODS]
    return [statement for grid, dates in fitting if (statement := _printed(kind, grid, dates)).rows]


def _titled_grids(document: Document, kind: Statement, pages: tuple[int, ...]) -> Iterator[Grid]:
    """The tables from the statement's title to the next title."""
    grids = [
        replace(grid, above=(*stranded_heading(document, page), *grid.above)) if at == 0 else grid
        for page in pages
        for at, grid in enumerate(page_grids(document, page))
    ]
    titles = [next(filter(None, map(read_title, reversed(grid.above))), None) for grid in grids]
    wanted = Title(kind) if Title(kind) in titles else Title(kind, comprehensive=True)
    started = False
    for grid, title in zip(grids, titles, strict=True):
        if title == wanted and not is_other_set(list(grid.above[-6:])):
            started = True
        elif title and started:
            return
        if started:
            yield grid


def _continued(grid: Grid, dates: list[Dates | None], first: Grid, first_dates: list[Dates | None]) -> tuple[Row, ...]:
    """Its rows in the first table's columns, if it has the same periods, or as many columns and no headings."""
    if grid.page == first.rows[-1].page and any(len(line) > FOOTNOTE_LENGTH for line in grid.above):
        return ()
    if any(dates):
        if set(filter(None, dates)) != set(filter(None, first_dates)):
            return ()
        places = [dates.index(period) if period else None for period in first_dates]
    elif not any(grid.columns) and len(dates) == sum(map(bool, first_dates)):
        order = iter(range(len(dates)))
        places = [next(order) if period else None for period in first_dates]
    else:
        return ()
    return tuple(replace(row, cells=tuple(None if at is None else row.cells[at] for at in places)) for row in grid.rows)


def _printed(kind: Statement, grid: Grid, dates: list[Dates | None]) -> Printed:
    kept = [at for at, period in enumerate(dates) if period]
    headings = tuple(grid.columns[at] for at in kept)
    rows = [replace(row, cells=tuple(row.cells[at] for at in kept)) for row in grid.rows]
    rows = [row for row in rows if any(row.cells)]
    measures = _measures(rows, kind)
    totals = find_totals({at: row for at, row in enumerate(rows) if measures[at] == "money"})
    above = grid.above[-HEADING_LINES:]
    signs = [cell.sign for row in rows for cell in row.cells if cell and cell.sign]
    return Printed(
        kind=kind,
        headings=headings,
        dates=tuple(filter(None, dates)),
        rows=_with_totals_named(rows, totals, kind),
        measures=measures,
        totals=totals,
        scales=read_scales([*above, *headings, grid.rows[0].section]),
        currency=named_currency(" ".join([*headings, *(line for line in above if len(line) < PARAGRAPH), *signs])),
    )


def _measures(rows: list[Row], kind: Statement) -> list[Measure | None]:
    usual_places = median_low([cell.places for row in rows for cell in row.cells if cell and not cell.is_dash] or [0])
    measures: list[Measure | None] = []
    context = ""  # the words since the last row of money
    for row in rows:
        context += f" {row.section if row.opens_section else ''} {row.caption}"
        measures.append(_measure(row, kind, context, usual_places))
        if measures[-1] == "money":
            context = ""
    return measures


def _measure(row: Row, kind: Statement, context: str, usual_places: int) -> Measure | None:
    """Amounts per share are known by their words and their cents: "Basic" alone could be a count of shares."""
    cells = [cell for cell in row.cells if cell and not cell.is_dash]
    if any(cell.suffix for cell in cells):
        return None
    has_cents = bool(cells) and all(cell.places >= 2 for cell in cells)
    stands_out = has_cents and usual_places < 2
    is_counted = SHARE_COUNT.search(row.caption) or (SHARE_COUNT.search(row.section) and _is_class(row.caption))
    if kind == "income" and is_counted and not any(cell.sign for cell in cells) and not stands_out:
        return "shares"
    if kind == "income" and PER_SHARE.search(context) and (has_cents or is_in_minor_units(row) or not cells):
        return "per_share"
    return None if stands_out else "money"


def is_in_minor_units(row: Row) -> bool:
    return bool(MINOR_UNITS.search(f"{row.section} {row.caption}"))


def _is_class(caption: str) -> bool:
    return bool(re.search(r"(?i)basic|dilut|class", caption))


def _with_totals_named(rows: list[Row], totals: Totals, kind: Statement) -> list[Row]:
    """A total with no caption is named for the section that it sums, or the row that it is net of."""
    named = list(rows)
    last = [one.total for one in totals.found if not totals.path(one.total)]
    balances = kind == "balance" and len(last) == 2 and rows[last[0]].values == rows[last[1]].values
    sides = dict(zip(last, ("assets", "liabilities and equity"), strict=True)) if balances else {}
    for one in totals.found:
        first = named[min(one.parts)]
        is_net = any(re.search(r"(?i)^less|accumulated (?:dep|amo)|allowance", named[at].caption) for at in one.parts)
        if one.total in sides:
            subject = sides[one.total]
        elif first.opens_section and (len(one.parts) > 2 or not is_net):
            subject = first.section_title + ", net" * is_net
        else:
            subject = f"{first.caption.removeprefix('Total ')}, net" if is_net else ""
        if subject and named[one.total].caption.lower() in ("", "total"):
            named[one.total] = replace(named[one.total], caption=f"Total {subject}")
    return named
