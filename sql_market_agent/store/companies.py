"""The companies whose data is stored, and the public lists by which names are looked up."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from typing import Any

import sqlalchemy as sa

from sql_market_agent.store.database import Database, insert_many, metadata, upsert
from sql_market_agent.store.view import View

companies = sa.Table(
    "companies",
    metadata,
    sa.Column("symbol", sa.Text, primary_key=True),
    *(sa.Column(name, sa.Text) for name in ("name", "kind", "exchange", "currency", "quoted_in", "sector", "industry")),
    *(sa.Column(name, sa.Date) for name in ("first_date", "last_date")),
)
listings = sa.Table(
    "listings",
    metadata,
    sa.Column("source", sa.Text, primary_key=True),
    sa.Column("symbol", sa.Text, primary_key=True),
    sa.Column("name", sa.Text, nullable=False),
    sa.Column("cik", sa.Integer),
    sa.Column("position", sa.Integer, nullable=False),
)

_ALL = companies.select().order_by(companies.c.symbol)
_IS_NAMED = companies.c.symbol.in_(sa.bindparam("symbols"))
_NAMED = _ALL.where(_IS_NAMED)
_BEGAN_BEFORE = (companies.c.first_date < sa.bindparam("day")).label("began_before")
_ALIKE: list[sa.ColumnElement[Any]] = [*companies.c["kind", "currency", "last_date"], _BEGAN_BEFORE]
_COHORTS = sa.select(*_ALIKE, sa.func.count().label("count")).group_by(*_ALIKE)


@dataclass(frozen=True)
class StoredCompany:
    symbol: str
    name: str
    kind: str | None  # EQUITY, ETF, INDEX, …
    exchange: str | None
    currency: str | None  # of the stored prices, always a major unit
    quoted_in: str | None  # as the exchange quotes them: GBp
    sector: str | None
    industry: str | None
    first_date: date | None  # of the stored prices
    last_date: date | None


@dataclass(frozen=True)
class Cohort:
    """Stored symbols that are alike in all that an answer says of its universe. There are few, however many symbols."""

    kind: str | None
    currency: str | None
    last_date: date | None
    began_before: bool | None  # the year asked about
    count: int

    def traded_through(self, year: int) -> bool:
        return bool(self.began_before and self.last_date and self.last_date >= date(year, 12, 24))


def stored_companies(database: Database, symbols: Sequence[str] | None = None) -> dict[str, StoredCompany]:
    with database.read() as connection:
        rows = connection.execute(_ALL if symbols is None else _NAMED, {"symbols": symbols})
        return {row.symbol: StoredCompany(*row) for row in rows}


def stored_cohorts(database: Database, symbols: Sequence[str] | None, year: int | None) -> list[Cohort]:
    values = {"symbols": symbols, "day": date(year or date.max.year, 1, 1)}
    with database.read() as connection:
        rows = connection.execute(_COHORTS if symbols is None else _COHORTS.where(_IS_NAMED), values)
        return [Cohort(**row._asdict()) for row in rows]


def save_company(database: Database, symbol: str, **columns: str | None) -> None:
    with database.write() as connection:
        upsert(connection, companies, [{"symbol": symbol, **columns}])


def save_listings(database: Database, source: str, rows: Sequence[tuple[str, str, int | None]]) -> None:
    """Replace a source's list of (symbol, name, CIK), keeping its order."""
    once = {symbol: (source, symbol, name, cik, position) for position, (symbol, name, cik) in enumerate(rows)}
    with database.write() as connection:
        connection.execute(listings.delete().where(listings.c.source == source))
        insert_many(connection, listings, list(once.values()))


def load_listings(database: Database, source: str) -> list[tuple[str, str, int | None]]:
    query = sa.select(listings.c.symbol, listings.c.name, listings.c.cik).where(listings.c.source == source)
    with database.read() as connection:
        return [(symbol, name, cik) for symbol, name, cik in connection.execute(query.order_by(listings.c.position))]


def _companies(_: date | None) -> sa.Select[*tuple[Any, ...]]:
    return sa.select(*companies.c["symbol", "name", "kind", "sector", "industry", "exchange", "currency"])


COMPANIES = View(
    "companies",
    "One row for each stored symbol. kind is 'EQUITY' for a stock, else 'ETF', 'INDEX', 'MUTUALFUND', 'CURRENCY', "
    "'CRYPTOCURRENCY' or 'FUTURE'. sector is one of Technology, Healthcare, Financial Services, Consumer Cyclical, "
    "Consumer Defensive, Communication Services, Industrials, Energy, Utilities, Real Estate and Basic Materials. "
    "currency is that of its prices.",
    _companies,
)
