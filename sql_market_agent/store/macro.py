"""Economic series: each observation, with the days it covers and the day it came out."""

from collections.abc import Sequence
from datetime import date
from typing import Any, NamedTuple

import sqlalchemy as sa

from sql_market_agent.store.database import Database, insert_many, metadata, upsert
from sql_market_agent.store.view import SERIES, View

macro_series = sa.Table(
    "macro_series",
    metadata,
    sa.Column("series", sa.Text, primary_key=True),
    sa.Column("title", sa.Text, nullable=False),
    sa.Column("unit", sa.Text, nullable=False),
)
observations = sa.Table(
    "macro_observations",
    metadata,
    sa.Column("series", sa.Text, primary_key=True),
    sa.Column("date", sa.Date, primary_key=True),
    sa.Column("end_date", sa.Date, nullable=False),
    sa.Column("published", sa.Date, nullable=False),
    sa.Column("value", sa.Double, nullable=False),
)


class Observation(NamedTuple):
    start: date
    end: date  # the same as `start` in a daily or weekly series
    published: date
    value: float


def replace_series(database: Database, series: str, title: str, unit: str, history: Sequence[Observation]) -> None:
    """A whole history takes the place of the last, since a revision can change any of it."""
    with database.write() as connection:
        upsert(connection, macro_series, [{"series": series, "title": title, "unit": unit}])
        connection.execute(observations.delete().where(observations.c.series == series))
        insert_many(connection, observations, [(series, *map(str, days), value) for *days, value in history])


def load_series(database: Database, series: str, as_of: date | None = None) -> list[Observation]:
    """Oldest first."""
    query = sa.select(*observations.c["date", "end_date", "published", "value"]).where(*_known(as_of))
    with database.read() as connection:
        rows = connection.execute(query.where(observations.c.series == series).order_by(observations.c.date))
        return [Observation(*row) for row in rows]


def stored_series(database: Database) -> list[str]:
    with database.read() as connection:
        return list(connection.scalars(sa.select(macro_series.c.series).order_by(macro_series.c.series)))


def _known(as_of: date | None) -> list[sa.ColumnElement[bool]]:
    return [observations.c.published <= as_of, observations.c.date <= as_of] if as_of else []


def _macro(as_of: date | None) -> sa.Select[*tuple[Any, ...]]:
    return (
        sa.select(*observations.c["series", "date", "end_date", "value"], *macro_series.c["unit", "title"])
        .select_from(observations.join(macro_series, macro_series.c.series == observations.c.series))
        .where(*_known(as_of))
    )


MACRO = View(
    "macro",
    "US economic series from FRED, one row for each observation. Pick with series = 'treasury_10y' (or _3m, _2y, "
    "_30y…), 'spread_10y_2y', 'fed_funds', 'mortgage_30y', 'inflation' (CPI, year on year), 'core_inflation', "
    "'unemployment', 'gdp', 'gdp_growth', 'wti_oil', 'vix' or a FRED id, and it is loaded. Rates are fractions. "
    "A month or quarter runs from date to end_date. Holidays have no row.",
    _macro,
    {"value": SERIES},
)
