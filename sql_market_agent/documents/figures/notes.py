"""Accounts payable from the note that breaks down "Accounts payable and accrued liabilities"."""

import re
from dataclasses import replace

from sql_market_agent.documents.document import Document
from sql_market_agent.documents.figures.captions import plain_caption
from sql_market_agent.documents.figures.grid import Grid, Row, page_grids
from sql_market_agent.documents.figures.printed import Printed

_PAYABLES = r"(?:trade )?accounts payable(?: trade)?|trade payables"


def payables_in_note(document: Document, balance: Printed) -> Row | None:
    """Its row, in the balance sheet's columns. The note is known by a total that equals the balance sheet's line."""
    line = next((row for row in balance.rows if re.match(r"accounts payable \w+ ", plain_caption(row.caption))), None)
    if balance.kind != "balance" or not line or not all(line.cells):
        return None
    digits = [cell.text.strip("$ ") for cell in line.cells if cell]
    pages = [page.number for page in document.pages if page.number > line.page and all(d in page.text for d in digits)]
    found = (_part(grid, line) for page in pages[:5] for grid in page_grids(document, page))
    return next(filter(None, found), None)


def _part(grid: Grid, line: Row) -> Row | None:
    part = None
    for row in grid.rows:
        places = [row.values.index(value) for value in line.values if value in row.values]
        if re.fullmatch(_PAYABLES, plain_caption(row.caption)):
            part = row
        elif part and len(places) == len(line.cells):
            return replace(part, cells=tuple(part.cells[at] for at in places))
    return None
