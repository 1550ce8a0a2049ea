"""Holdings at today's prices. One that can't be priced with confidence keeps its file's value, with the reason."""

import math
import re
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date

import pandas as pd

from sql_market_agent.documents.sheets.instruments import ISIN
from sql_market_agent.errors import InputError, NoDataError, ServiceError
from sql_market_agent.evidence.units import is_money
from sql_market_agent.finance.holdings import Holding, Holdings
from sql_market_agent.finance.splits import is_true_split
from sql_market_agent.finance.window import LONGEST_CLOSURE, close_near, day_of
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


@dataclass(frozen=True)
class Position:
    holding: Holding  # with its currency settled
    history: History | None = None
    quantity: float | None = None  # on today's share basis
    local: float | None = None  # today's value in `currency`, or the file's where there is no price
    currency: str | None = None
    value: float | None = None  # in the portfolio's currency. For weights, the weight
    reason: str = ""  # why a security has no price
    note: str = ""

    @property
    def label(self) -> str:
        return self.history.symbol if self.history else self.holding.label


@dataclass(frozen=True)
class Portfolio:
    holdings: Holdings
    positions: tuple[Position, ...]  # largest first
    currency: str
    rates: Rates
    failed: bool  # a service did

    @property
    def total(self) -> float:
        return sum(position.value or 0 for position in self.positions)

    def weight(self, position: Position) -> float | None:
        return None if position.value is None or self.total <= 0 else position.value / self.total


def price_holdings(market: Market, holdings: Holdings, currency: str | None) -> Portfolio:
    rates = Rates(market)

    def price(holding: Holding) -> Position:
        if not holding.symbol or holding.quantity == 0:
            return _as_written(holding)
        return _priced(market, rates, holding, _listing(market, holding), holding.day or holdings.day)

    outcomes = [*market.each("Pricing holdings", price, holdings.positions)]
    positions = [
        outcome if isinstance(outcome, Position) else _as_written(holding, str(outcome))
        for holding, outcome in outcomes
    ]
    home = _home_currency(positions)
    positions = [_converted(position, home, currency or home, rates, market.today) for position in positions]
    positions.sort(key=lambda position: -abs(position.value or 0))
    failed = rates.failed or any(isinstance(outcome, ServiceError) for _, outcome in outcomes)
    return Portfolio(holdings, tuple(positions), currency or home, rates, failed)


def _as_written(holding: Holding, reason: str = "") -> Position:
    local = 0 if holding.quantity == 0 and holding.value is None else holding.value
    return Position(holding, quantity=holding.quantity, local=local, currency=holding.currency, reason=reason)


def _home_currency(positions: list[Position]) -> str:
    """That of the file's values, or else of the listings. Among several it is the dollar, or the commonest."""
    written = Counter(position.holding.currency for position in positions if position.holding.currency)
    found = written or Counter(position.currency for position in positions if position.currency)
    return "USD" if "USD" in found or not found else found.most_common(1)[0][0]


def _converted(position: Position, home: str, into: str, rates: Rates, today: date) -> Position:
    holding, currency = position.holding, position.currency or home
    position = replace(position, holding=replace(holding, currency=holding.currency or home), currency=currency)
    if holding.weight is not None:
        return replace(position, value=holding.weight)
    rate = rates.on(today, currency, into) if position.local else 1
    if rate is None and position.history and holding.value and holding.currency == into:
        return replace(_as_written(holding, f"There is no rate from {currency} to {into}."), value=holding.value)
    return replace(position, value=None if position.local is None or rate is None else position.local * rate)


def _listing(market: Market, holding: Holding) -> History:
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


def _priced(market: Market, rates: Rates, holding: Holding, history: History, day: date | None) -> Position:
    last = day_of(history.bars, -1)
    if market.today - last > LONGEST_CLOSURE:
        raise NoDataError(f"Its last close was on {last}.")
    if not is_money(history.unit) and holding.weight is None:
        raise NoDataError(f"{history.symbol} is not quoted in money.")
    close = float(history.bars["close"].iloc[-1])
    # A file from after the market's day is on a later share basis, which only the later prices show.
    bars = price_history(replace(market, as_of=None), history.symbol).bars if day and day > last else history.bars
    holding = _in_listing_units(holding, history)
    price = _price_to_compare(rates, holding, history, min(day or last, last))
    if holding.quantity is None:
        return _from_value(rates, holding, history, bars, day)
    price, is_foreign = price and abs(price), holding.price_currency not in (None, history.unit)
    ratio, note = 1.0, ""
    if day:
        ratio, note = _split_since(price, is_foreign, history.symbol, bars, day, market.today)
    else:
        _check_undated(price, is_foreign, history)
    quantity = holding.quantity * ratio
    return Position(holding, history, quantity, quantity * close, history.unit, note=note)


def _in_listing_units(holding: Holding, history: History) -> Holding:
    """A price with no currency is in the listing's, and may be in its pence. So is a value that it multiplies to."""
    if holding.price_currency or not (holding.price and holding.quantity and holding.value):
        return holding
    parts = 100 if history.unit in ("GBP", "ZAR", "ILS") and holding.price > 10 * history.bars["close"].iloc[-1] else 1
    price, multiple = holding.price / parts, holding.value / holding.quantity / holding.price * parts
    if 0.98 < multiple < 1.02 or 0.98 < multiple / parts < 1.02:
        holding = replace(holding, value=holding.value / round(multiple), currency=history.unit)
    return replace(holding, price=price, price_currency=history.unit)


def _from_value(rates: Rates, holding: Holding, history: History, bars: pd.DataFrame, day: date | None) -> Position:
    """With no quantity, a dated value moves with the price, and an undated one is taken as today's."""
    then = close_near(bars["close"], day) if day else None
    rate = rates.on(day, holding.currency or history.unit, history.unit) if day else None
    if holding.value is None or not then or not rate:
        return replace(_as_written(holding), history=history)
    local = holding.value * rate / then * float(bars["close"].loc[: history.bars.index[-1]].iloc[-1])
    return Position(holding, history, None, local, holding.currency and history.unit)


def _price_to_compare(rates: Rates, holding: Holding, history: History, day: date) -> float | None:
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


def _split_since(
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


def _check_undated(price: float | None, is_foreign: bool, history: History) -> None:
    splits = history.bars["split"][history.bars["split"] > 0]
    if not price or not (is_foreign or len(splits)):
        return
    closes = history.bars["close"].tail(252) if is_foreign else history.bars["close"].loc[splits.index[-1] :]
    if is_foreign and not closes.min() / NEAR <= price <= closes.max() * NEAR:
        raise NoDataError(f"The file's price is far from {history.symbol}'s. Add its exchange suffix.")
    if not is_foreign and (price > closes.max() * NEAR if splits.iloc[-1] > 1 else price < closes.min() / NEAR):
        raise InputError(
            f"The file's price looks to be from before the split of {splits.index[-1].date()}, and the file has no "
            "date. Give it with /table dated YYYY-MM-DD."
        )
