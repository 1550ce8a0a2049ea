"""Prices, profiles, symbols and news from Yahoo Finance."""

from contextlib import AbstractContextManager
from dataclasses import dataclass
from datetime import date
from typing import Any
from urllib.parse import quote

import pandas as pd

from sql_market_agent.errors import NoDataError
from sql_market_agent.finance.flaws import Flaw, repair
from sql_market_agent.finance.history import BAR_COLUMNS
from sql_market_agent.settings import Settings

PROVIDER = "Yahoo Finance"
MINOR_UNITS = {"GBp": ("GBP", 100), "GBX": ("GBP", 100), "ZAc": ("ZAR", 100), "ILA": ("ILS", 100), "USX": ("USD", 100),
               "KWF": ("KWD", 1000)}  # fmt: skip
_COLUMNS = ["Open", "High", "Low", "Close", "Adj Close", "Volume", "Dividends", "Stock Splits"]  # as BAR_COLUMNS
_MONEY = ["open", "high", "low", "close", "adj_close", "dividend"]


@dataclass(frozen=True)
class Download:
    bars: pd.DataFrame
    flaws: list[Flaw]
    company: dict[str, str | None]  # columns of the `companies` table


def connect(settings: Settings, subject: str) -> AbstractContextManager[Any]:
    from sql_market_agent.sources.yahoo_session import yahoo

    return yahoo(settings, subject)


def major_unit(quoted_in: str | None) -> tuple[str | None, int]:
    """The ISO currency of a quote, and how many of the quoted unit make one: GBp gives (GBP, 100)."""
    return MINOR_UNITS.get(quoted_in or "", (quoted_in, 1))


def fetch_prices(settings: Settings, symbol: str, since: date | None = None) -> Download:
    """Finished daily bars, mended, in the currency's major unit."""
    with connect(settings, symbol) as yfinance:
        ticker = yfinance.Ticker(symbol)
        ticker._tz = "UTC"  # or it makes a request of its own for the zone, which it needs only to read `start`
        span = {"start": since.isoformat()} if since else {"period": "max"}
        frame = ticker.history(**span, auto_adjust=False, keepna=True)
        about = ticker.get_history_metadata()
        bars = frame[_COLUMNS].astype(float).set_axis(BAR_COLUMNS, axis=1)
        session = about["currentTradingPeriod"]["regular"]
        if pd.Timestamp.now("UTC") < session["end"]:  # today's bar is still moving
            bars = _before(bars, session["start"].normalize())
    bars.index = bars.index.tz_localize(None).rename("date")
    currency, parts = major_unit(about.get("currency"))
    if parts != 1:
        bars[_MONEY] /= parts
    bars, flaws = repair(bars, is_fund=about.get("instrumentType") != "EQUITY")
    if bars.empty:
        raise NoDataError(f"{PROVIDER} has no closing prices for {symbol}. It may be delisted, or not yet trading.")
    company = {
        "name": about.get("longName") or about.get("shortName") or symbol,
        "kind": about.get("instrumentType"),
        "exchange": about.get("fullExchangeName") or about.get("exchangeName"),
        "currency": currency,
        "quoted_in": about.get("currency"),
    }
    return Download(bars, flaws, company)


def _before(bars: pd.DataFrame, day: pd.Timestamp) -> pd.DataFrame:
    """The bars as they stood before a day, so also without a split that it brings."""
    kept = bars[bars.index < day].copy()
    if ratio := bars.loc[bars.index >= day, "split"].sum():
        kept[_MONEY] *= ratio
        kept["volume"] /= ratio
    return kept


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
