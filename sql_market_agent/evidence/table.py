from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from datetime import date, datetime, time
from decimal import Decimal
from typing import TYPE_CHECKING, Literal

from sql_market_agent.evidence.figure import Figure, Source
from sql_market_agent.evidence.record import Record

if TYPE_CHECKING:
    import pandas as pd

Plain = str | int | float | None
Cell = Figure | Plain


class Column(Record):
    name: str
    unit: str | None = None  # of the plain numbers in it; a Figure has its own
    opens: Literal["company", "address"] | None = None  # its cells are symbols, or web addresses shown as short links


class Table(Record):
    """Cells are figures where each has its own source, and plain values where `source` covers them all."""

    title: str
    columns: tuple[Column, ...]
    rows: tuple[tuple[Cell, ...], ...]
    source: Source | None = None
    detail: bool = False  # the rows behind an answer, which are shown only on request

    def values(self) -> list[list[Plain]]:
        return [[cell.value if isinstance(cell, Figure) else cell for cell in row] for row in self.rows]

    def figures(self) -> list[Figure]:
        return [cell for row in self.rows for cell in row if type(cell) is Figure]  # isinstance is slow on a model

    def to_frame(self) -> pd.DataFrame:
        import pandas as pd

        return pd.DataFrame(self.values(), columns=[column.name for column in self.columns])


def headed(title: str, names: Iterable[str], rows: Iterable[Sequence[Cell]], detail: bool = False) -> Table:
    """A table of figures and words, whose columns need only names."""
    columns = tuple(Column(name=name) for name in names)
    return Table(title=title, columns=columns, rows=tuple(map(tuple, rows)), detail=detail)


def plain(value: object) -> Plain:
    """A value from pandas or a database as a cell: dates in ISO form, and None for what is missing."""
    if isinstance(value, (float, Decimal)):
        return float(value) if math.isfinite(value) else None
    if value is None or isinstance(value, str):
        return value
    if isinstance(value, int):
        return int(value)
    if str(value) in ("NaT", "<NA>"):
        return None
    if isinstance(value, datetime) and value.time() == time():
        return value.date().isoformat()
    return value.isoformat() if isinstance(value, date) else str(value)


def plain_rows(frame: pd.DataFrame) -> tuple[tuple[Plain, ...], ...]:
    return tuple(tuple(map(plain, row)) for row in frame.astype(object).itertuples(index=False))
