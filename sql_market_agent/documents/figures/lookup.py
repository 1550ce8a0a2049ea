"""Values from any table, found by the words of their row: a non-GAAP measure, or a segment's revenue."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from sql_market_agent.documents.citing import cite
from sql_market_agent.documents.document import Document
from sql_market_agent.documents.figures.captions import plain_caption
from sql_market_agent.documents.figures.cells import Measurer
from sql_market_agent.documents.figures.columns import Calendar, Dates, column_dates
from sql_market_agent.documents.figures.dates import PERIOD_WORDS
from sql_market_agent.documents.figures.grid import Grid, page_grids
from sql_market_agent.documents.figures.locating import primary_pages
from sql_market_agent.documents.figures.scales import read_scales
from sql_market_agent.documents.figures.segments import is_same_name, name_words
from sql_market_agent.evidence import Fact
from sql_market_agent.evidence.units import FRACTION, is_money
from sql_market_agent.finance.catalogue import catalogue, find_metric, metric_key
from sql_market_agent.finance.reported import Reported

MOST_PAGES = 40
TITLE = 80  # characters at most
SEGMENT_ITEMS = "revenue cost_of_revenue gross_profit operating_income net_income total_assets capex".split()


@dataclass(frozen=True)
class Found:
    """A cell whose period and measure are known."""

    caption: str
    titles: tuple[str, ...]  # what else names it, the nearest first: its section, then its table's title
    dates: Dates
    value: float
    unit: str
    source: Fact


def rows_named(document: Document, words: str, segment: str) -> list[Found]:
    """With no segment, a row of a primary statement stands before any other of its name."""
    found = [cell for cell in _cells(document, words, segment) if _names(cell, segment, words)]
    primary = primary_pages(document)
    return [cell for cell in found if cell.source.page in primary and not segment] or found


def segment_values(document: Document, segment: str) -> list[Reported]:
    """Where one of the row and its title names the segment, and the other an item. Tables that disagree give none."""
    found: dict[tuple[str, Dates], list[Found]] = {}
    for cell in _cells(document, segment):
        if is_money(cell.unit) and (item := _item(_measure_of(cell, segment))):
            is_balance = catalogue()[item].kind == "balance"
            if is_balance or cell.dates.start:
                found.setdefault((item, Dates(None, cell.dates.end) if is_balance else cell.dates), []).append(cell)
    return [
        Reported(item, dates.start, dates.end, best.value, best.unit, best.source, dates.fiscal_year)
        for (item, dates), cells in found.items()
        if (best := agreed(cells))
    ]


def agreed(cells: list[Found]) -> Found | None:
    """The most exact of cells that all give the same value, but for rounding."""
    best = min(cells, key=lambda cell: cell.source.scale or 1)
    return best if all(_is_rounded(cell, best) for cell in cells) else None


def whole(cells: list[Found]) -> Found | None:
    """The value that the others add up to, when each segment has a row of the same name."""
    *parts, largest = sorted({cell.value: cell for cell in reversed(cells)}.values(), key=lambda cell: cell.value)
    rounding = len(parts) / 2 * (largest.source.scale or 1)
    is_total = len(parts) > 1 and abs(sum(cell.value for cell in parts) - largest.value) <= rounding
    return largest if is_total and largest.unit != FRACTION else None


def _is_rounded(cell: Found, best: Found) -> bool:
    scale, finest = cell.source.scale or 1, best.source.scale or 1
    return cell.unit == best.unit and abs(cell.value - best.value) <= (scale / 2 if scale > finest else 0)


def _names(cell: Found, segment: str, words: str) -> bool:
    return _key(_measure_of(cell, segment) if segment else cell.caption) == _key(words)


def _key(words: str) -> str:
    return metric_key(re.sub(r"^(?:total |consolidated )+", "", plain_caption(words)))


def _measure_of(cell: Found, segment: str) -> str:
    """What the cell measures for that segment, or nothing if it is not the segment's."""
    caption, name = plain_caption(cell.caption).removeprefix("total "), plain_caption(segment)
    if is_same_name(segment, cell.caption):
        return next((title for title in cell.titles if not is_same_name(segment, title)), "")
    if caption.startswith(f"{name} "):
        return caption.removeprefix(name)
    # A section of revenue or costs may stand between a segment's title and its rows, but no other segment may.
    titles = [title for title in cell.titles if not re.search(r"(?i)revenue|sales|cost|expense", title)]
    return caption if titles and is_same_name(segment, titles[0]) and "consolidated" not in caption else ""


def _item(words: str) -> str | None:
    bare = re.sub(r"^(?:total |segment |consolidated )+| (?:by|from external) .*", "", plain_caption(words))
    metric = find_metric(bare)
    return metric.name if metric and metric.name in SEGMENT_ITEMS and bare not in ("income", "assets") else None


def _cells(document: Document, words: str, also: str = "") -> Iterator[Found]:
    """From the pages on which those words stand near a number or at the end of a line."""
    wanted = list(map(re.escape, name_words(words)))
    pattern = re.compile(r"[^\n]{0,12}?".join(wanted) + r"[^\n]{0,40}(?:\d|$)", re.MULTILINE)
    texts = {page.number: page.text.lower().replace(".", "") for page in document.pages} if wanted else {}
    pages = [page for page, text in texts.items() if all(word in text for word in name_words(also))]
    pages = [page for page in pages if pattern.search(texts[page])]
    calendar, measurer = Calendar(document), Measurer(document)
    for page in pages[:MOST_PAGES]:
        for grid in page_grids(document, page):
            yield from _grid_cells(document, grid, calendar, measurer)


def _table_titles(grid: Grid) -> list[str]:
    lines = [line for line in grid.above[-4:] if line not in grid.rows[0].section]
    short = [line for line in lines if len(line) < TITLE and plain_caption(line) and line[0].isupper()]
    named = [line for line in short if not PERIOD_WORDS.search(line) and not read_scales([line]).money]
    return [re.split(" [-–—] ", line)[-1].rstrip(":") for line in reversed(named)]


def _grid_cells(document: Document, grid: Grid, calendar: Calendar, measurer: Measurer) -> Iterator[Found]:
    periods = zip(column_dates(grid, calendar, flows=True), column_dates(grid, calendar, flows=False), strict=True)
    dates = [flow or balance for flow, balance in periods]
    if not any(dates):
        return
    table_titles = _table_titles(grid)
    sections: list[str] = []
    for row, measures in zip(grid.rows, measurer.cells(grid), strict=True):
        sections = row.section.replace(":", "").split(" · ")[::-1] if row.opens_section else sections
        titles = (*sections, *table_titles)
        if re.match(r"(?i)total|$", row.caption):
            sections = sections[1:]  # its total ends a section
        if row.opens_section and len(row.section_title) > TITLE / 2 and not row.section.endswith(":"):
            continue  # that may be the first half of its caption
        for cell, measured, column, period in zip(row.cells, measures, grid.columns, dates, strict=True):
            if cell and measured and period:
                source = cite(
                    document,
                    page=row.page,
                    row=row.caption,
                    column=column,
                    scale=measured.scale,
                    start=period.start,
                    end=period.end,
                )
                yield Found(row.caption, titles, period, measured.value(cell), measured.unit, source)
