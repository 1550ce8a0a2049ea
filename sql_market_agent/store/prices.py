"""Daily prices, stored as Yahoo last showed them and read on the basis of any day.

A split or a dividend rescales all earlier prices. `price_bases` has a row for each stretch between two such events,
with the factors that undo the later ones, so that reading as of a day is one join.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import asdict
from datetime import date
from functools import lru_cache
from typing import TYPE_CHECKING, Any

import numpy as np
import sqlalchemy as sa

from sql_market_agent.evidence.units import FRACTION, SHARES, YEAR
from sql_market_agent.finance.history import BAR_COLUMNS, YEARLY_COLUMNS, bases, iso_days, yearly_summary
from sql_market_agent.finance.returns import daily_returns
from sql_market_agent.store.companies import companies
from sql_market_agent.store.database import Database, insert_many, metadata, upsert
from sql_market_agent.store.view import PRICE, View

if TYPE_CHECKING:  # SQL and statements read these tables too, and need not wait for pandas
    import pandas as pd

    from sql_market_agent.finance.flaws import Flaw

# Only larger moves are indexed, about one day in fifty. An index of all would be rewritten by each symbol's load.
LARGE_MOVE = 0.05

prices = sa.Table(
    "prices",
    metadata,
    sa.Column("symbol", sa.Text, primary_key=True),
    sa.Column("date", sa.Date, primary_key=True),
    *(sa.Column(name, sa.Double) for name in (*BAR_COLUMNS, "daily_return")),
    sa.Index("large_moves", "daily_return"),  # its condition is in the migration, since here it would load a dialect
    sqlite_with_rowid=False,
)
price_bases = sa.Table(
    "price_bases",
    metadata,
    sa.Column("symbol", sa.Text, primary_key=True),
    sa.Column("since", sa.Date, primary_key=True),
    sa.Column("until", sa.Date, nullable=False),
    *(sa.Column(name, sa.Double, nullable=False) for name in ("later_splits", "later_dividends")),
)
price_flaws = sa.Table(
    "price_flaws",
    metadata,
    sa.Column("symbol", sa.Text, primary_key=True),
    sa.Column("note", sa.Text, primary_key=True),
    *(sa.Column(name, sa.Date, nullable=False) for name in ("since", "until")),
)
yearly = sa.Table(
    "yearly",
    metadata,
    sa.Column("symbol", sa.Text, primary_key=True),
    sa.Column("year", sa.Integer, primary_key=True, index=True),
    *(sa.Column(name, sa.Double) for name in YEARLY_COLUMNS),
)

_SPLITS = (
    sa.select(prices.c.date, prices.c.split)
    .where(prices.c.symbol == sa.bindparam("symbol"), prices.c.date <= sa.bindparam("end"), prices.c.split > 0)
    .order_by(prices.c.date)
)
_FLAWS = (
    sa.select(price_flaws.c.symbol, price_flaws.c.note)
    .where(price_flaws.c.since <= sa.bindparam("end"), price_flaws.c.until >= sa.bindparam("start"))
    .order_by(price_flaws.c.until.desc(), price_flaws.c.symbol)
)
_FLAWS_OF_NAMED = _FLAWS.where(price_flaws.c.symbol.in_(sa.bindparam("symbols")))


def load_prices(database: Database, symbol: str, as_of: date | None = None, since: date = date.min) -> pd.DataFrame:
    """BAR_COLUMNS by date, as Yahoo showed them on `as_of`."""
    import pandas as pd

    with database.read() as connection:
        rows = connection.execute(_history(as_of), {"symbol": symbol, "start": since})
        days, *columns = list(zip(*rows.all(), strict=True)) or [()] * (len(BAR_COLUMNS) + 1)
    index = pd.DatetimeIndex(np.array(days, "datetime64[s]"), name="date")
    return pd.DataFrame(np.array(columns, float).T, index, BAR_COLUMNS)


@lru_cache(maxsize=16)
def _history(as_of: date | None) -> sa.Select[*tuple[Any, ...]]:
    view = _prices(as_of).subquery()
    query = sa.select(sa.cast(view.c.date, sa.Text), *view.c[*BAR_COLUMNS]).order_by(view.c.date)
    return query.where(view.c.symbol == sa.bindparam("symbol"), view.c.date >= sa.bindparam("start"))


def load_splits(database: Database, symbol: str, as_of: date | None) -> dict[date, float]:
    with database.read() as connection:
        rows = connection.execute(_SPLITS, {"symbol": symbol, "end": as_of or date.max})
        return {row.date: row.split for row in rows}


def load_flaws(database: Database, symbols: Sequence[str] | None, start: date, end: date) -> list[str]:
    """A sentence on each flaw that touches those days, newest first."""
    query, values = _FLAWS if symbols is None else _FLAWS_OF_NAMED, {"symbols": symbols, "start": start, "end": end}
    with database.read() as connection:
        return [f"{symbol} {note}" for symbol, note in connection.execute(query, values)]


def rows_query(symbol: str, start: date, end: date) -> str:
    """What a user can run to see the rows behind a figure."""
    quoted = symbol.replace("'", "''")
    return f"SELECT * FROM prices WHERE symbol = '{quoted}' AND date BETWEEN '{start}' AND '{end}' ORDER BY date"


def replace_prices(
    database: Database, symbol: str, bars: pd.DataFrame, flaws: Sequence[Flaw], company: Mapping[str, str | None]
) -> None:
    """Store a whole history in place of the last."""
    with database.write() as connection:
        for table in (prices, price_bases, price_flaws, yearly):
            connection.execute(table.delete().where(table.c.symbol == symbol))
        upsert(connection, price_flaws, [{"symbol": symbol, **asdict(flaw)} for flaw in flaws])
        insert_many(connection, price_bases, [(symbol, *basis) for basis in bases(bars)])
        upsert(connection, companies, [{"symbol": symbol, "first_date": bars.index[0].date(), **company}])
        _add(connection, symbol, bars, 0)


def append_prices(database: Database, symbol: str, stored: pd.DataFrame, new: pd.DataFrame) -> None:
    """Add days with no split or dividend. `stored` reaches back to the last close of the year before."""
    import pandas as pd

    if new.empty:
        return
    with database.write() as connection:
        connection.execute(prices.delete().where(prices.c.symbol == symbol, prices.c.date >= new.index[0].date()))
        _add(connection, symbol, pd.concat([stored, new]), len(stored))


def update_statistics(database: Database) -> None:
    """With them, SQLite finds a range of days without reading every row. Postgres keeps its own."""
    if database.is_sqlite:
        with database.write() as connection:
            for statement in ("PRAGMA analysis_limit = 1000", "ANALYZE prices", "ANALYZE price_bases"):
                connection.exec_driver_sql(statement)


def _add(connection: sa.Connection, symbol: str, bars: pd.DataFrame, start: int) -> None:
    """Insert the bars from position `start`, and summarise the years that they touch."""
    values = np.column_stack([bars.to_numpy(), np.append(np.nan, daily_returns(bars["adj_close"]))])[start:]
    columns = [
        (np.where(np.isnan(one), np.array(None), one) if np.isnan(one).any() else one).tolist() for one in values.T
    ]
    days = iso_days(bars.index[start:])
    insert_many(connection, prices, list(zip([symbol] * len(days), days, *columns, strict=True)))
    upsert(connection, yearly, [{"symbol": symbol, **year} for year in yearly_summary(bars)])
    upsert(connection, companies, [{"symbol": symbol, "last_date": bars.index[-1].date()}])


def _on_basis(table: sa.Table, as_of: date) -> sa.Join:
    """Naming each company's one row by its whole key keeps SQLite from searching its bases again for every day."""
    basis, other = price_bases.c, price_bases.alias("other").c
    begun = sa.select(sa.func.max(other.since)).where(other.symbol == companies.c.symbol, other.since <= as_of)
    is_current = sa.and_(basis.since == begun.scalar_subquery(), basis.until > as_of)
    current = companies.join(price_bases, sa.and_(basis.symbol == companies.c.symbol, is_current))
    return current.join(table, table.c.symbol == companies.c.symbol)


def _prices(as_of: date | None) -> sa.Select[*tuple[Any, ...]]:
    if as_of is None:
        return prices.select()
    splits = price_bases.c.later_splits
    factors = {
        **dict.fromkeys(("open", "high", "low", "close", "dividend"), splits),
        "adj_close": splits / price_bases.c.later_dividends,
        "volume": 1 / splits,
    }
    columns = [
        (column * factors[column.name]).label(column.name) if column.name in factors else column for column in prices.c
    ]
    return sa.select(*columns).select_from(_on_basis(prices, as_of)).where(prices.c.date <= as_of)


def _yearly(as_of: date | None) -> sa.Select[*tuple[Any, ...]]:
    if as_of is None:
        return yearly.select()
    splits = price_bases.c.later_splits
    closed = as_of.year if (as_of.month, as_of.day) == (12, 31) else as_of.year - 1
    return (
        sa.select(*yearly.c["symbol", "year", "total_return", "price_return", "volatility", "max_drawdown"])
        .add_columns((yearly.c.close * splits).label("close"), (yearly.c.avg_volume / splits).label("avg_volume"))
        .select_from(_on_basis(yearly, as_of))
        .where(yearly.c.year <= closed)
    )


PRICES = View(
    "prices",
    "One row for each symbol and trading day. open, high, low, close, dividend and volume are split-adjusted. "
    "adj_close is also adjusted for dividends: a total return is adj_close at the end / adj_close on the last day "
    "BEFORE the period - 1. daily_return is that day's total return, as a fraction. dividend is cash per share on "
    "its ex-date and split is the ratio on its day; both are 0 on other days.",
    _prices,
    dict.fromkeys(("open", "high", "low", "close", "adj_close", "dividend"), PRICE)
    | {"volume": SHARES, "daily_return": FRACTION}
    # What a screen computes from these rows, and names in its WITH tables.
    | dict.fromkeys(("total_return", "price_return", "volatility", "max_drawdown", "best_day", "worst_day"), FRACTION)
    | {"dividend_yield": FRACTION}
    | dict.fromkeys(("avg_volume", "total_volume"), SHARES),
)
YEARLY = View(
    "yearly",
    "One row for each symbol and finished calendar year that it traded throughout. total_return, price_return, "
    "volatility (annualised) and max_drawdown (negative) are fractions. close is the year's last. avg_volume is "
    "shares a day. Use it instead of prices for any question about whole years.",
    _yearly,
    dict.fromkeys(("total_return", "price_return", "volatility", "max_drawdown"), FRACTION)
    | {"year": YEAR, "close": PRICE, "avg_volume": SHARES},
)
