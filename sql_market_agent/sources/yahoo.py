"""Prices, profiles and symbols from Yahoo Finance."""

from __future__ import annotations

import calendar
import time
from contextlib import AbstractContextManager
from dataclasses import dataclass
from datetime import date, timedelta
from typing import TYPE_CHECKING, Any
from urllib.parse import quote

from sql_market_agent.errors import NoDataError
from sql_market_agent.finance.names import written_name
from sql_market_agent.settings import Settings

if TYPE_CHECKING:
    import pandas as pd

    from sql_market_agent.finance.flaws import Flaw

PROVIDER = "Yahoo Finance"
CHART = "https://query2.finance.yahoo.com/v8/finance/chart/"
MINOR_UNITS = {"GBp": ("GBP", 100), "GBX": ("GBP", 100), "ZAc": ("ZAR", 100), "ILA": ("ILS", 100), "USX": ("USD", 100),
               "KWF": ("KWD", 1000)}  # fmt: skip


@dataclass(frozen=True)
class Download:
    bars: pd.DataFrame
    flaws: list[Flaw]
    company: dict[str, str | None]  # columns of the `companies` table


def connect(settings: Settings, subject: str) -> AbstractContextManager[Any]:
    from sql_market_agent.sources.yahoo_session import yahoo

    return yahoo(settings, subject)


def unknown(subject: str) -> NoDataError:
    return NoDataError(
        f'{PROVIDER} has no data for "{subject}". Check the ticker, with the exchange suffix if it has one (ENR.DE).'
    )


def major_unit(quoted_in: str | None) -> tuple[str | None, int]:
    """The ISO currency of a quote, and how many of the quoted unit make one: GBp gives (GBP, 100)."""
    return MINOR_UNITS.get(quoted_in or "", (quoted_in, 1))


def earliest_day() -> date:
    """Yahoo refuses a request for over a hundred years of days."""
    return date.today() - timedelta(days=99 * 365)


def fetch_prices(settings: Settings, symbol: str, since: date | None = None) -> Download:
    """Finished daily bars, mended, in the currency's major unit."""
    from sql_market_agent.finance.flaws import repair
    from sql_market_agent.sources.yahoo_chart import MONEY, daily_bars, read_chart

    now, start = time.time(), calendar.timegm((since or earliest_day()).timetuple())
    query = {"period1": start, "period2": int(now), "interval": "1d", "events": "div,splits", "includePrePost": False}
    with connect(settings, symbol) as yfinance:
        response = yfinance.data.YfData().get(CHART + quote(symbol, safe="^="), query)
        if response.status_code != 400:  # which is how it says that there are no prices on those days
            response.raise_for_status()
        if not (chart := read_chart(response.content)):
            raise unknown(symbol)
        bars, about = daily_bars(chart, now), chart.meta
    currency, parts = major_unit(about.currency)
    if parts != 1:
        bars[MONEY] /= parts
    bars, flaws = repair(bars, is_fund=about.instrument_type != "EQUITY")
    if bars.empty:
        raise NoDataError(f"{PROVIDER} has no closing prices for {symbol}. It may be delisted, or not yet trading.")
    name = about.long_name or about.short_name
    company = {
        "name": (written_name(name) if name and about.instrument_type == "EQUITY" else name) or symbol,
        "kind": about.instrument_type,
        "exchange": about.full_exchange_name or about.exchange_name,
        "currency": currency,
        "quoted_in": about.currency,
    }
    return Download(bars, flaws, company)


def fetch_profile(settings: Settings, symbol: str) -> dict[str, Any]:
    """Yahoo's profile and key statistics, under its own names and in its own units."""
    with connect(settings, symbol) as yfinance:
        profile: dict[str, Any] = yfinance.Ticker(symbol).info
    if not profile or not profile.get("quoteType"):
        raise NoDataError(f'{PROVIDER} has no profile for "{symbol}". Check the ticker and its exchange suffix.')
    return profile


def search_symbols(settings: Settings, words: str) -> list[tuple[str, str]]:
    """(symbol, name) of what Yahoo finds, best first."""
    with connect(settings, words) as yfinance:
        hits = yfinance.Search(words, news_count=0, lists_count=0, include_cb=False).quotes
    return [(hit["symbol"], hit.get("longname") or hit.get("shortname") or hit["symbol"]) for hit in hits]


def page(symbol: str, tab: str = "") -> str:
    """Where a reader can see a symbol on Yahoo's site."""
    return f"https://finance.yahoo.com/quote/{quote(symbol, safe='')}/{tab}"
