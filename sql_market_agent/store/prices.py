"""Daily prices, stored as Yahoo last showed them and read on the basis of any day.

A split or a dividend rescales all earlier prices. `price_bases` has a row for each stretch between two such events,
with the factors that undo the later ones, so that reading as of a day is one join.
"""

from collections.abc import Mapping, Sequence
from dataclasses import asdict
from datetime import date
from typing import Any

import numpy as np
import pandas as pd
import sqlalchemy as sa

from sql_market_agent.evidence.units import FRACTION, SHARES
from sql_market_agent.finance.flaws import Flaw
from sql_market_agent.finance.history import BAR_COLUMNS, YEARLY_COLUMNS, bases, iso_days, yearly_summary
from sql_market_agent.finance.returns import daily_returns
from sql_market_agent.store.companies import companies
from sql_market_agent.store.database import Database, insert_many, metadata, upsert
from sql_market_agent.store.view import PRICE, View

prices = sa.Table(
    "prices",
    metadata,
    sa.Column("symbol", sa.Text, primary_key=True),
    sa.Column("date", sa.Date, primary_key=True),
    *(sa.Column(name, sa.Double) for name in (*BAR_COLUMNS, "daily_return")),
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


def load_prices(database: Database, symbol: str, as_of: date | None = None, since: date = date.min) -> pd.DataFrame:
    """BAR_COLUMNS by date, as Yahoo showed them on `as_of`."""
    view = _prices(as_of).subquery()
    query = sa.select(sa.cast(view.c.date, sa.Text), *(view.c[name] for name in BAR_COLUMNS))
    with database.read() as connection:
        rows = connection.execute(query.where(view.c.symbol == symbol, view.c.date >= since).order_by(view.c.date))
        days, *columns = list(zip(*rows.all(), strict=True)) or [()] * (len(BAR_COLUMNS) + 1)
    index = pd.DatetimeIndex(np.array(days, "datetime64[s]"), name="date")
    return pd.DataFrame(np.array(columns, float).T, index, BAR_COLUMNS)


def load_flaws(database: Database, symbols: Sequence[str] | None = None) -> list[tuple[str, Flaw]]:
    """Newest first, with their symbols."""
    query = price_flaws.select().order_by(price_flaws.c.until.desc(), price_flaws.c.symbol)
    with database.read() as connection:
        rows = connection.execute(query if symbols is None else query.where(price_flaws.c.symbol.in_(symbols)))
        return [(row.symbol, Flaw(row.since, row.until, row.note)) for row in rows]


def rows_query(symbol: str, start: date, end: date) -> str:
    """What a user can run to see the rows behind a figure."""
    picks = (prices.c.symbol == symbol, prices.c.date.between(start, end))
    query = sa.select(sa.text("*")).select_from(prices).where(*picks).order_by(prices.c.date)
    return " ".join(str(query.compile(compile_kwargs={"literal_binds": True})).replace("prices.", "").split())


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
    if new.empty:
        return
    with database.write() as connection:
        connection.execute(prices.delete().where(prices.c.symbol == symbol, prices.c.date >= new.index[0].date()))
        _add(connection, symbol, pd.concat([stored, new]), len(stored))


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
    basis = price_bases.c
    return table.join(price_bases, sa.and_(basis.symbol == table.c.symbol, basis.since <= as_of, basis.until > as_of))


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
    | dict.fromkeys(("avg_volume", "total_volume"), SHARES),
)
YEARLY = View(
    "yearly",
    "One row for each symbol and finished calendar year that it traded throughout. total_return, price_return, "
    "volatility (annualised) and max_drawdown (negative) are fractions. close is the year's last. avg_volume is "
    "shares a day. Use it instead of prices for any question about whole years.",
    _yearly,
    dict.fromkeys(("total_return", "price_return", "volatility", "max_drawdown"), FRACTION)
    | {"close": PRICE, "avg_volume": SHARES},
)
