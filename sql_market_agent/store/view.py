from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from datetime import date
from functools import cached_property
from typing import Any

import sqlalchemy as sa
from sqlalchemy.sql.util import find_tables

PRICE = "price"  # as a column's unit: the currency that the row's symbol trades in
REPORTED = "reported"  # as a column's unit: the currency that the row's company reports in
SERIES = "series"  # as a column's unit: that of the row's economic series


@dataclass(frozen=True, eq=False)
class View:
    """A table as users and models see it in SQL."""

    name: str
    meaning: str  # for the SQL agent's prompt and the manual: what a row is, and what the columns hold
    select: Callable[[date | None], sa.Select[*tuple[Any, ...]]]  # its rows as of a day, or as stored
    units: Mapping[str, str] = field(default_factory=dict)  # of the columns that have one

    @cached_property
    def columns(self) -> list[str]:
        return self.select(None).selected_columns.keys()

    @cached_property
    def tables(self) -> set[str]:
        """Those that it is made from."""
        selects = (self.select(None), self.select(date.today()))
        return {table.name for select in selects for table in find_tables(select) if isinstance(table, sa.Table)}


def stored_tables(views: Iterable[View]) -> set[str]:
    return {table for view in views for table in view.tables}
