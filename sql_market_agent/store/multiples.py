"""Market caps and multiples on a day, kept so that SQL can rank by them. Any row can be worked out again."""

import hashlib
from collections.abc import Mapping, Sequence
from datetime import date
from typing import Any

import sqlalchemy as sa

from sql_market_agent.evidence.units import MULTIPLE
from sql_market_agent.store.companies import companies
from sql_market_agent.store.database import Database, metadata, upsert
from sql_market_agent.store.facts import FINANCIALS_TTM
from sql_market_agent.store.prices import prices
from sql_market_agent.store.view import PRICE, View

MEASURES = ("market_cap", "pe_ratio", "price_to_sales", "price_to_book", "ev_to_ebitda")

multiples = sa.Table(
    "multiples",
    metadata,
    sa.Column("symbol", sa.Text, primary_key=True),
    sa.Column("day", sa.Date, primary_key=True),
    sa.Column("inputs", sa.Text, nullable=False),  # a digest of the newest close and statements that it was made from
    *(sa.Column(name, sa.Date) for name in ("price_date", "period_end")),
    sa.Column("currency", sa.Text),
    *(sa.Column(name, sa.Double) for name in MEASURES),
)


def outdated_multiples(database: Database, as_of: date | None) -> dict[str, str]:
    """The symbols with prices and statements but no row that is made from them, each with its `inputs`."""
    reported = FINANCIALS_TTM.select(as_of).subquery()
    newest = sa.and_(prices.c.symbol == companies.c.symbol, prices.c.date == companies.c.last_date)
    sources = reported.join(companies, companies.c.symbol == reported.c.symbol).join(prices, newest)
    query = sa.select(reported, prices.c.date, prices.c.close).select_from(sources)
    made = sa.select(multiples.c.symbol, multiples.c.inputs).filter_by(day=as_of or date.today())
    with database.read() as connection:
        stored = {row.symbol: row.inputs for row in connection.execute(made)}
        rows = connection.execute(query)
        inputs = {row.symbol: hashlib.sha256(repr(row).encode()).hexdigest()[:16] for row in rows}
    return {symbol: digest for symbol, digest in inputs.items() if stored.get(symbol) != digest}


def count_gaps(database: Database, day: date, measures: Sequence[str], priced_since: date) -> tuple[int, int]:
    """How many of a day's rows lack one of the measures, and how many rest on an older close."""
    lacks = sa.or_(sa.false(), *(multiples.c[name].is_(None) for name in measures))
    query = sa.select(sa.func.count().filter(lacks), sa.func.count().filter(multiples.c.price_date < priced_since))
    with database.read() as connection:
        lacking, old = connection.execute(query.where(multiples.c.day == day)).one()
    return lacking, old


def drop_multiples(database: Database, symbols: Sequence[str], day: date) -> None:
    with database.write() as connection:
        connection.execute(multiples.delete().where(multiples.c.symbol.in_(symbols), multiples.c.day == day))


def save_multiples(database: Database, row: Mapping[str, Any]) -> None:
    with database.write() as connection:
        upsert(connection, multiples, [dict.fromkeys(multiples.c.keys()) | dict(row)])


def _multiples(as_of: date | None) -> sa.Select[*tuple[Any, ...]]:
    columns = multiples.c["symbol", "price_date", "period_end", "currency", *MEASURES]
    return sa.select(*columns).where(multiples.c.day == (as_of or date.today()))


MULTIPLES = View(
    "multiples",
    "For each stock with statements, at its latest close and on its latest twelve months. NULL on a loss.",
    _multiples,
    dict.fromkeys(MEASURES, MULTIPLE) | {"market_cap": PRICE},
)
