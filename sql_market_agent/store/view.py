from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from datetime import date
from typing import Any

import sqlalchemy as sa

PRICE = "price"  # as a column's unit: the currency that the row's symbol trades in
REPORTED = "reported"  # as a column's unit: the currency that the row's company reports in
SERIES = "series"  # as a column's unit: that of the row's economic series


@dataclass(frozen=True)
class View:
    """A table as users and models see it in SQL."""

    name: str
    meaning: str  # for the SQL agent's prompt and the manual: what a row is, and what the columns hold
    select: Callable[[date | None], sa.Select[*tuple[Any, ...]]]  # its rows as of a day, or as stored
    units: Mapping[str, str] = field(default_factory=dict)  # of the columns that have one
