"""Price histories: loaded when first asked for, and kept right across splits and dividends."""

from __future__ import annotations

import threading
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from functools import lru_cache, partial
from typing import TYPE_CHECKING

from sql_market_agent.errors import NoDataError, ServiceError
from sql_market_agent.evidence.units import price_unit
from sql_market_agent.finance.history import BLANK, continues
from sql_market_agent.market.market import Market, Save
from sql_market_agent.sources import sample, yahoo
from sql_market_agent.store.companies import StoredCompany, stored_companies
from sql_market_agent.store.database import Database
from sql_market_agent.store.fetches import last_fetch
from sql_market_agent.store.prices import append_prices, load_flaws, load_prices, load_splits, replace_prices

if TYPE_CHECKING:
    import pandas as pd

MAX_AGE = timedelta(hours=1)
OVERLAP = timedelta(days=10)
MOST_FLAWS = 4
MOST_KEPT = 128  # histories in memory

_READING = threading.Lock()  # threads that read rows at once are slower than in turn


@dataclass(frozen=True)
class History:
    symbol: str
    name: str
    unit: str  # of the prices
    provider: str
    bars: pd.DataFrame  # BAR_COLUMNS by date, never empty
    url: str | None = None
    caveat: str | None = None  # what a reader must know of these prices, as plain text
    stored: bool = True  # in the `prices` table
    # What only an attached file can be:
    price_only: bool = False  # it has no adjusted close
    adjusted_only: bool = False  # its closes are adjusted ones
    breaks: tuple[date, ...] = ()  # days on which it moves as at a split that was not adjusted for


def price_history(market: Market, symbol: str) -> History:
    """All of a symbol's prices up to the market's day, on that day's split basis."""
    company = ensure_prices(market, symbol)
    version = last_fetch(market.database, f"prices of {symbol}").fetched
    with _READING:
        bars = _bars(market.database, symbol, market.as_of, version).copy(deep=False)
    if bars.empty:
        raise NoDataError(f"{symbol} has no prices by {market.today}: its first close is on {company.first_date}.")
    unit = price_unit(company.kind, company.currency)
    if market.settings.sample:
        return History(symbol, company.name, unit, sample.PROVIDER, bars, caveat=sample.CAVEAT)
    caveat = None
    if company.quoted_in in yahoo.MINOR_UNITS:
        caveat = f"{symbol} is quoted in {company.quoted_in}; its prices are given here in {company.currency}."
    elif company.kind == "INDEX":
        caveat = f"{company.name} is an index: unless it is a total-return one, its returns leave out dividends."
    return History(symbol, company.name, unit, yahoo.PROVIDER, bars, yahoo.page(symbol, "history"), caveat)


@lru_cache(maxsize=MOST_KEPT)
def _bars(database: Database, symbol: str, as_of: date | None, version: object) -> pd.DataFrame:
    return load_prices(database, symbol, as_of)


def traded_splits(market: Market, symbol: str | None) -> dict[date, float]:
    """Yahoo's splits up to the market's day, spin-offs among them."""
    try:
        return load_splits(market.database, ensure_prices(market, symbol).symbol, market.as_of) if symbol else {}
    except NoDataError:
        return {}
    except ServiceError as error:
        market.notes.append(f"Per-share values of {symbol} are on the share basis of its latest report. {error}")
        return {}


def flag_flaws(market: Market, symbols: Sequence[str] | None, start: date, end: date) -> None:
    """Have the result note what was wrong in those symbols' prices on those days. None means every stored symbol."""
    notes = load_flaws(market.database, symbols, start, min(end, market.today))
    notes.sort(key=lambda note: BLANK in note)  # the mildest last
    rest = [f"These prices have {len(notes) - MOST_FLAWS} more such flaws."] if len(notes) > MOST_FLAWS else []
    market.notes.extend([*notes[:MOST_FLAWS], *rest])


def ensure_prices(market: Market, symbol: str) -> StoredCompany:
    """Load or refresh a symbol's prices, unless they already reach the market's day."""
    company = stored_companies(market.database, [symbol]).get(symbol)
    if company and company.last_date and (company.last_date >= market.today or market.settings.sample):
        return company
    sync_prices(market, symbol, MAX_AGE)
    return stored_companies(market.database, [symbol])[symbol]


def sync_prices(market: Market, symbol: str, max_age: timedelta = timedelta(0)) -> None:
    if market.settings.sample:
        raise NoDataError(f"The sample can't load {symbol}. It holds only {', '.join(sample.COMPANIES)}.")
    market.refresh(f"prices of {symbol}", max_age, lambda: _fetch(market, symbol))


def _fetch(market: Market, symbol: str) -> Save:
    """Append the new days if nothing earlier has changed, and otherwise replace the whole history."""
    company = stored_companies(market.database, [symbol]).get(symbol)
    if company and company.last_date:
        recent = yahoo.fetch_prices(market.settings, symbol, since=company.last_date - OVERLAP)
        stored = load_prices(market.database, symbol, since=date(company.last_date.year - 1, 12, 1))
        if not recent.flaws and continues(stored, recent.bars):
            new = recent.bars[recent.bars.index > stored.index[-1]]
            return partial(append_prices, market.database, symbol, stored, new)
    whole = yahoo.fetch_prices(market.settings, symbol)
    if company and company.first_date and company.last_date:
        first, last = whole.bars.index[0].date(), whole.bars.index[-1].date()
        if first > max(company.first_date, yahoo.earliest_day()) + OVERLAP or last < company.last_date - OVERLAP:
            raise ServiceError(
                f"Yahoo Finance now has {symbol} only from {first} to {last}, less than is stored, "
                "so the stored prices were kept. Try again later."
            )
    return partial(replace_prices, market.database, symbol, whole.bars, whole.flaws, whole.company)


def load_sample(market: Market) -> None:
    def store() -> None:
        for symbol, bars, company in sample.histories():
            replace_prices(market.database, symbol, bars, (), company)

    market.refresh("sample prices", timedelta.max, lambda: store)
