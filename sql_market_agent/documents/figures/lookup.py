"""Values from any table, found by the words of their row: a non-GAAP measure, or a segment's revenue."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from sql_market_agent.documents.document import Document
from sql_market_agent.documents.figures.captions import plain_caption
from sql_market_agent.documents.figures.cells import measure_cells
from sql_market_agent.documents.figures.citing import cite
from sql_market_agent.documents.figures.columns import Calendar, Dates, column_dates
from sql_market_agent.documents.figures.grid import Grid, page_grids
from sql_market_agent.documents.figures.scales import document_currency
from sql_market_agent.documents.figures.segments import is_same_name, name_words
from sql_market_agent.evidence import Fact
from sql_market_agent.evidence.units import is_money
from sql_market_agent.finance.catalogue import catalogue, find_metric
from sql_market_agent.finance.reported import Reported

MOST_PAGES = 40
SEGMENT_ITEMS = (
    "revenue",
    "cost_of_revenue",
    "gross_profit",
    "operating_income",
    "net_income",
    "total_assets",
    "capex",
)


@dataclass(frozen=True)
class Found:
    """A cell whose period and measure are known."""

    caption: str
    titles: tuple[str, ...]  # what else names it, the nearest first: its section, its column and its table's title
    dates: Dates
    value: float
    unit: str
    source: Fact


def rows_named(document: Document, words: str, segment: str | None) -> list[Found]:
    found = [cell for cell in _cells(document, words) if _is_named(cell, words, segment)]
    return [cell for cell in found if not segment or _names_segment((cell.caption, *cell.titles), segment)]


def segment_values(document: Document, segment: str) -> list[Reported]:
    """Where one of the row and its title names the segment, and the other an item. Tables that disagree give none."""
    found: dict[tuple[str, Dates], list[Found]] = {}
    for cell in _cells(document, segment):
        if is_money(cell.unit) and (item := _segment_item(cell, segment)):
            is_balance = catalogue()[item].kind == "balance"
            if is_balance or cell.dates.start:
                found.setdefault((item, Dates(None, cell.dates.end) if is_balance else cell.dates), []).append(cell)
    return [
        Reported(item, dates.start, dates.end, cell.value, cell.unit, cell.source, dates.fiscal_year)
        for (item, dates), cells in found.items()
        if (cell := agreed(cells))
    ]


def agreed(cells: list[Found]) -> Found | None:
    """The most exact of cells that all give the same value, but for rounding."""
    best = min(cells, key=lambda cell: cell.source.scale or 1)
    return best if all(_is_rounded(cell, best) for cell in cells) else None


def _is_rounded(cell: Found, best: Found) -> bool:
    scale, finest = cell.source.scale or 1, best.source.scale or 1
    return cell.unit == best.unit and abs(cell.value - best.value) <= (scale / 2 if scale > finest else 0)


def _is_named(cell: Found, words: str, segment: str | None) -> bool:
    if segment and is_same_name(segment, cell.caption):
        return any(name_words(title) == name_words(words) for title in cell.titles)
    named = [words, f"{segment} {words}"] if segment else [words]
    return any(name_words(cell.caption) == name_words(name) for name in named)


def _names_segment(titles: tuple[str, ...], segment: str) -> bool:
    opening = name_words(segment)
    return any(is_same_name(segment, title) for title in titles) or name_words(titles[0])[: len(opening)] == opening


def _segment_item(cell: Found, segment: str) -> str | None:
    if is_same_name(segment, cell.caption):
        return _item(cell.titles[0]) if cell.titles else None
    words, opening = name_words(cell.caption), name_words(segment)
    if words[: len(opening)] == opening:
        return _item(" ".join(words[len(opening) :]))
    return _item(cell.caption) if any(is_same_name(segment, title) for title in cell.titles) else None


def _item(words: str) -> str | None:
    bare = re.sub(r"^(?:total |segment |consolidated )+| (?:by|from external) .*", "", plain_caption(words))
    metric = find_metric(bare)
    return metric.name if metric and metric.name in SEGMENT_ITEMS and bare not in ("income", "assets") else None


def _cells(document: Document, words: str) -> Iterator[Found]:
    """From the pages on which those words stand near numbers."""
    wanted = name_words(words)
    if not wanted:
        return
    pattern = re.compile(r"[^\n]{0,12}?".join(map(re.escape, wanted)) + r"[^\n]{0,40}(?:\d|$)", re.MULTILINE)
    pages = [page.number for page in document.pages if pattern.search(page.text.lower().replace(".", ""))]
    calendar, currency = Calendar(document), document_currency(document) if pages else None
    for page in pages[:MOST_PAGES]:
        for grid in page_grids(document, page):
            yield from _grid_cells(document, grid, calendar, currency)


def _grid_cells(document: Document, grid: Grid, calendar: Calendar, currency: str | None) -> Iterator[Found]:
    periods = zip(column_dates(grid, calendar, flows=True), column_dates(grid, calendar, flows=False), strict=True)
    dates = [flow or balance for flow, balance in periods]
    if not any(dates):
        return
    title = [line for line in grid.above[-3:] if len(line) < 60 and plain_caption(line)][::-1]
    for row, measures in zip(grid.rows, measure_cells(grid, currency), strict=True):
        for cell, measured, column, period in zip(row.cells, measures, grid.columns, dates, strict=True):
            if cell and measured and period:
                place = {"page": row.page, "row": row.caption, "column": column, "scale": measured.scale}
                source = cite(document, start=period.start, end=period.end, **place)
                titles = tuple(filter(None, [row.section_title, *row.section.split(" · ")[:-1], *title]))
                yield Found(row.caption, titles, period, measured.value(cell), measured.unit, source)
