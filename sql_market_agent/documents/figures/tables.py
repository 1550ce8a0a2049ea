"""Any table of a document with its cells as figures. Operating and non-GAAP measures are in such tables."""

import re
from collections.abc import Sequence

from sql_market_agent.documents.citing import cite
from sql_market_agent.documents.document import Document
from sql_market_agent.documents.figures.cells import Measured, Measurer
from sql_market_agent.documents.figures.grid import Grid, Row, page_grids
from sql_market_agent.documents.figures.locating import read_title
from sql_market_agent.documents.terms import letters
from sql_market_agent.evidence import Cell, Column, Figure, Passage, Table

MOST_TABLES = 4
MOST_ROWS = 80
MOST_COLUMNS = 16


def table_figures(document: Document, passages: Sequence[Passage]) -> tuple[Table, ...]:
    """The tables that the passages quote from. A cell whose scale or unit is unsure stays as its printed text."""
    pages = {passage.page for passage in passages if passage.page and re.search(r"\d\W+\d", passage.text)}
    grids = {page: list(page_grids(document, page)) for page in pages if page <= len(document.pages)}
    quoted = [grid for passage in passages for grid in grids.get(passage.page or 0, ()) if _is_quoted(grid, passage)]
    chosen = list(dict.fromkeys(quoted))[:MOST_TABLES]
    measurer = Measurer(document)
    return tuple(_table(document, grid, measurer) for grid in chosen)


def _is_quoted(grid: Grid, passage: Passage) -> bool:
    if not any(grid.columns) or len(grid.columns) > MOST_COLUMNS:
        return False
    quoted = letters(passage.text)
    printed = (row.caption[-30:] + "".join(cell.text for cell in row.cells if cell) for row in grid.rows if row.caption)
    return any(letters(row) in quoted for row in printed)


def _table(document: Document, grid: Grid, measurer: Measurer) -> Table:
    rows: list[tuple[Cell, ...]] = []
    for row, measures in zip(grid.rows[:MOST_ROWS], measurer.cells(grid), strict=False):
        if row.opens_section:
            rows.append((row.section, *(None for _ in grid.columns)))
        rows.append((row.caption, *(_cell(document, grid, row, at, one) for at, one in enumerate(measures))))
    titles = [line for line in grid.above if read_title(line)] or [line for line in grid.above if line[0] != "("]
    names = [name or f"Column {at}" for at, name in enumerate(grid.columns, 1)]
    names = [f"{name} ({at})" if names.count(name) > 1 else name for at, name in enumerate(names, 1)]
    return Table(
        title=f"{titles[-1][-120:].rstrip(':') if titles else 'Table'} (page {grid.page})",
        columns=(Column(name="Row"), *(Column(name=name) for name in names)),
        rows=tuple(rows),
        source=cite(document, page=grid.page),
    )


def _cell(document: Document, grid: Grid, row: Row, at: int, measured: Measured | None) -> Cell:
    number, column = row.cells[at], grid.columns[at]
    if not number or not measured or number.is_dash:
        return number and number.text
    return Figure(
        label=", ".join(filter(None, [document.company, row.section.rstrip(":")[:60], row.caption, column])),
        value=measured.value(number),
        unit=measured.unit,
        source=cite(document, page=row.page, row=row.caption, column=column, scale=measured.scale),
        company=document.company,
        company_name=document.company_name,
    )
