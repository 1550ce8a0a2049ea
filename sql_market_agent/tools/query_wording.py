"""The sentences that state a query's rows."""

import re

from sql_market_agent.evidence import Code, Column, Figure, Table, escape
from sql_market_agent.evidence.markup import capital
from sql_market_agent.evidence.provenance import counted
from sql_market_agent.evidence.table import Plain
from sql_market_agent.evidence.units import NUMBER

MOST_ROWS = 10
MOST_COLUMNS = 4
MOST_COLUMNS_OF_ONE_ROW = 8

_WORD = re.compile(r"(?<!\w)[^\W\d]\w*+(?!\.)")  # in a column's name, but not a number or a table's alias


def word_rows(table: Table, source: Code) -> tuple[str, list[Figure]]:
    """A short result in full, row by row, and a long one by its size."""
    if not table.rows:
        return "No rows match.", []
    if _is_wide(table):
        return f"The table below has the {counted(len(table.rows), 'row')}.", []
    worded = [_word_row(table.columns, row, source) for row in table.values()[:MOST_ROWS]]
    figures = [figure for _, stated in worded for figure in stated]
    if len(worded) == 1:
        return worded[0][0] + ".", figures
    text = "\n".join(f"{number}. {line}" for number, (line, _) in enumerate(worded, 1))
    if len(table.rows) > MOST_ROWS:
        text = f"The first of the {counted(len(table.rows), 'row')} in the table below:\n\n{text}"
    return text, figures


def is_worded_whole(table: Table) -> bool:
    return len(table.rows) <= MOST_ROWS and not _is_wide(table)


def _is_wide(table: Table) -> bool:
    return len(table.columns) > (MOST_COLUMNS_OF_ONE_ROW if len(table.rows) == 1 else MOST_COLUMNS)


def _word_row(columns: tuple[Column, ...], row: list[Plain], source: Code) -> tuple[str, list[Figure]]:
    cells = list(zip(columns, row, strict=True))
    keys = {column.name: str(cell) for column, cell in cells if _is_key(column, cell)}
    about, parts, figures = " · ".join(keys.values()), [], []
    for column, cell in cells:
        name = " ".join(_WORD.findall(column.name.lower())).replace("_", " ")[:60] or "result"
        if cell is None:
            parts.append(f"{escape(name)} has no value")
        elif column.name not in keys:
            label = f"{name}, {about}" if about else f"{name}, from the query"
            period = next((value for key, value in keys.items() if "year" in key or "date" in key), None)
            fields = {"company": keys.get("symbol"), "company_name": keys.get("name"), "period": period}
            figures.append(Figure(label=label, value=cell, unit=column.unit or NUMBER, source=source, **fields))
            parts.append(f"{escape(name)}{' ' if about else ': '}{figures[-1].mark}")
    line = ": ".join(filter(None, [escape(about), ", ".join(parts)]))
    return line if about else capital(line), figures


def _is_key(column: Column, cell: Plain) -> bool:
    """Text and years say what a row is about."""
    return isinstance(cell, str) or (isinstance(cell, int) and column.name.lower().endswith(("year", "quarter", "cik")))
