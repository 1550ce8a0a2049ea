"""A table as CSV, in which no text can run as a formula."""

import csv
import io

from sql_market_agent.evidence import Table
from sql_market_agent.evidence.table import Plain


def table_csv(table: Table) -> bytes:
    """UTF-8 with a byte-order mark, which Excel needs. Values are in whole units, and percentages are fractions."""
    text = io.StringIO()
    rows: list[list[Plain]] = [[column.name for column in table.columns], *table.values()]
    csv.writer(text, quoting=csv.QUOTE_NONNUMERIC).writerows([_inert(cell) for cell in row] for row in rows)
    return text.getvalue().encode("utf-8-sig")


def _inert(cell: Plain) -> Plain:
    """A spreadsheet runs text that starts like a formula, even in quotes. An apostrophe in front stops it."""
    if isinstance(cell, str) and cell.lstrip().startswith(tuple("=+-@＝＋－＠")):
        return f"'{cell}"
    return int(cell) if isinstance(cell, float) and cell.is_integer() and abs(cell) < 2**53 else cell
