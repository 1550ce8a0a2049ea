"""Finding the listing that a holding means, and checking it against the file's own price."""

import math
import re
from contextlib import suppress
from dataclasses import replace
from datetime import date

import pandas as pd

from sql_market_agent.documents.sheets.instruments import ISIN
from sql_market_agent.errors import InputError, NoDataError
from sql_market_agent.finance.holdings import Holding
from sql_market_agent.finance.returns import TRADING_DAYS
from sql_market_agent.finance.splits import is_true_split
from sql_market_agent.finance.window import close_near
from sql_market_agent.market.companies import as_symbol
from sql_market_agent.market.directory import name_key
from sql_market_agent.market.market import Market
from sql_market_agent.market.prices import History, price_history
from sql_market_agent.market.rates import Rates
from sql_market_agent.sources import yahoo

# Brokers write a home listing with no suffix: T in Canadian dollars is Telus, not AT&T.
HOME_SUFFIXES = {"CAD": ".TO", "GBP": ".L", "AUD": ".AX", "CHF": ".SW", "JPY": ".T", "HKD": ".HK", "INR": ".NS",
                 "SEK": ".ST", "NOK": ".OL", "DKK": ".CO", "NZD": ".NZ", "BRL": ".SA", "ZAR": ".JO"}  # fmt: skip
NEAR = 1.25  # how far apart two prices of one share on about the same day can be
FAR = 2.0  # beyond which a file's price is not this share's


def find_listing(market: Market, holding: Holding) -> History:
    words = (holding.symbol or "").rstrip(".")
    if ISIN.fullmatch(words):
        return _by_isin(market, words)
    suffix = HOME_SUFFIXES.get(holding.price_currency or "")
    if suffix and re.fullmatch(r"[A-Z0-9]{1,6}(?:[.-](?:[ABC]|UN))?", words):
        with suppress(NoDataError):  # then it is a foreign share, held in the account's currency
            return price_history(market, words.replace(".", "-") + suffix)
    return price_history(market, as_symbol(market, words))


def _by_isin(market: Market, isin: str) -> History:
    hits = [] if market.settings.sample else yahoo.search_symbols(market.settings, isin)
    if not hits:
        raise NoDataError(f"No ticker was found for {isin}. Add a column of tickers.")
    return price_history(market, hits[0][0])


def in_listing_units(holding: Holding, history: History) -> Holding:
    """A price with no currency is in the listing's, and may be in its pence. So is a value that it multiplies to."""
    if holding.price_currency or not (holding.price and holding.quantity and holding.value):
        return holding
    parts = 100 if history.unit in ("GBP", "ZAR", "ILS") and holding.price > 10 * history.bars["close"].iloc[-1] else 1
    price, multiple = holding.price / parts, holding.value / holding.quantity / holding.price * parts
    if 0.98 < multiple < 1.02 or 0.98 < multiple / parts < 1.02:
        holding = replace(holding, value=holding.value / round(multiple), currency=history.unit)
    return replace(holding, price=price, price_currency=history.unit)


def price_to_compare(rates: Rates, holding: Holding, history: History, day: date) -> float | None:
    """The file's price of a share in the listing's currency. A bare ticker in another currency needs one, or a name."""
    written, price = holding.price_currency, holding.price
    if not price and holding.value and holding.quantity:
        written, price = holding.currency, holding.value / holding.quantity
    if written in (None, history.unit):
        return price
    rate = rates.on(day, written or "", history.unit)
    if price and rate:
        return price * rate
    is_bare = "." not in history.symbol and history.symbol == (holding.symbol or "").rstrip(".").replace(".", "-")
    if is_bare and holding.lines and name_key(holding.name).split()[:1] != name_key(history.name).split()[:1]:
        raise NoDataError(
            f"It is in {written}, and {history.symbol} is {history.name}, in {history.unit}. "
            "Add its exchange suffix, or a column of names."
        )
    return None


def split_since(
    price: float | None, is_foreign: bool, symbol: str, bars: pd.DataFrame, day: date, today: date
) -> tuple[float, str]:
    """What to multiply the file's quantity by, and a note. The file's own price must fit the listing's."""
    splits = bars["split"][bars["split"] > 0]
    later, adjusted = splits[splits.index > pd.Timestamp(day)], close_near(bars["close"], day)
    if price and adjusted:
        as_traded = adjusted * math.prod(later)
        if abs(math.log(price / adjusted)) < min(abs(math.log(price / as_traded)), math.log(NEAR)):
            later = later.iloc[:0]  # the file's quantities already allow for the splits
        elif abs(math.log(price / as_traded)) > math.log(NEAR if is_foreign else FAR):
            raise NoDataError(f"The file's price is far from {symbol}'s close on {day}. Check the ticker and the date.")
    true = [ratio for ratio in later if is_true_split(ratio)]
    ratio = math.prod(true) / math.prod(filter(is_true_split, splits[splits.index > pd.Timestamp(today)]))
    notes = [f"{symbol}'s quantity of {day} is multiplied by {ratio:g} for splits."] if ratio != 1 else []
    if len(true) < len(later):
        notes.append(f"{symbol} has had a spin-off since {day}, whose shares are not counted.")
    return ratio, " ".join(notes)


def check_undated(price: float | None, is_foreign: bool, history: History) -> None:
    """With no date, a price must be one that the listing has had on today's share basis."""
    if not price:
        return
    closes, splits = history.bars["close"], history.bars["split"][history.bars["split"] > 0]
    if len(splits) and not is_foreign:
        since = closes.loc[splits.index[-1] :]
        if price > since.max() * NEAR if splits.iloc[-1] > 1 else price < since.min() / NEAR:
            raise InputError(
                f"The file's price looks to be from before the split of {splits.index[-1].date()}, and the file has "
                "no date. Give it with /table dated YYYY-MM-DD."
            )
    closes, slack = (closes.tail(TRADING_DAYS), NEAR) if is_foreign else (closes, FAR)
    if not closes.min() / slack <= price <= closes.max() * slack:
        raise NoDataError(f"The file's price is far from that of {history.name}. Check the ticker and its suffix.")
