"""An attached table in SQL. It is a temporary table of the one connection that runs a query, so no other sees it."""

from __future__ import annotations

import sqlite3
from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import pandas as pd

TEMPORARY_SCHEMAS = {"sqlite": "temp", "postgres": "pg_temp"}

_DATES = {"DATE": "%Y-%m-%d", "TIMESTAMP": "%Y-%m-%d %H:%M:%S"}


@dataclass(frozen=True, eq=False)
class Attached:
    """Its name and its columns' are plain words. Its columns are text, floats or datetimes."""

    name: str
    frame: pd.DataFrame
    units: dict[str, str]

    @property
    def stored_name(self) -> str:
        return f"attached_{self.name}"

    def types(self) -> dict[str, str]:
        return {str(name): _type(str(name), column) for name, column in self.frame.items()}

    def rows(self, columns: list[str]) -> Iterator[tuple[Any, ...]]:
        """With dates as ISO text, and None for what is missing."""
        return zip(*(_cells(self.frame[name], _type(name, self.frame[name])) for name in columns), strict=True)

    def load(self, driver: Any, columns: list[str]) -> None:
        """Create it with those of its columns, on a connection of sqlite3's or psycopg's."""
        types = {name: kind for name, kind in self.types().items() if name in columns}
        is_sqlite = isinstance(driver, sqlite3.Connection)
        declared = (f'"{name}" {"TEXT" if is_sqlite and kind in _DATES else kind}' for name, kind in types.items())
        driver.execute(f'CREATE TEMPORARY TABLE "{self.stored_name}" ({", ".join(declared)})')
        rows = self.rows([*types])
        if is_sqlite:
            driver.executemany(f'INSERT INTO temp."{self.stored_name}" VALUES ({", ".join("?" * len(types))})', rows)
            return
        with driver.cursor().copy(f'COPY pg_temp."{self.stored_name}" FROM STDIN') as copy:
            for row in rows:
                copy.write_row(row)


def _type(name: str, column: pd.Series[Any]) -> str:
    """Only years are integers, since SQL would round down a division of other whole numbers."""
    if column.dtype.kind == "M":
        return "DATE" if column.dropna().eq(column.dropna().dt.normalize()).all() else "TIMESTAMP"
    if column.dtype.kind != "f":
        return "TEXT"
    return "INTEGER" if name.endswith("year") and column.dropna().isin(range(1900, 2200)).all() else "DOUBLE PRECISION"


def _cells(column: pd.Series[Any], kind: str) -> list[Any]:
    if kind in _DATES:
        column = column.dt.strftime(_DATES[kind])
    elif kind == "INTEGER":
        column = column.astype("Int64")
    return column.astype(object).where(column.notna(), None).tolist()
