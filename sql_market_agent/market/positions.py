"""Holdings at today's prices. One that can't be priced with confidence keeps its file's value, with the reason."""

from collections import Counter
from dataclasses import dataclass, replace
from datetime import date

import pandas as pd

from sql_market_agent.errors import NoDataError, ServiceError
from sql_market_agent.evidence.units import is_money
from sql_market_agent.finance.holdings import Holding, Holdings
from sql_market_agent.finance.window import LONGEST_CLOSURE, close_near, day_of
from sql_market_agent.market.listings import (
    check_undated,
    find_listing,
    in_listing_units,
    price_to_compare,
    split_since,
)
from sql_market_agent.market.market import Market
from sql_market_agent.market.prices import History, price_history
from sql_market_agent.market.rates import Rates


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
        return _priced(market, rates, holding, find_listing(market, holding), holding.day or holdings.day)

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


def _priced(market: Market, rates: Rates, holding: Holding, history: History, day: date | None) -> Position:
    last = day_of(history.bars, -1)
    if market.today - last > LONGEST_CLOSURE:
        raise NoDataError(f"Its last close was on {last}.")
    if not is_money(history.unit) and holding.weight is None:
        raise NoDataError(f"{history.symbol} is not quoted in money.")
    close = float(history.bars["close"].iloc[-1])
    # A file from after the market's day is on a later share basis, which only the later prices show.
    bars = price_history(replace(market, as_of=None), history.symbol).bars if day and day > last else history.bars
    holding = in_listing_units(holding, history)
    price = price_to_compare(rates, holding, history, min(day or last, last))
    if holding.quantity is None:
        return _from_value(rates, holding, history, bars, day)
    price, is_foreign = price and abs(price), holding.price_currency not in (None, history.unit)
    ratio, note = 1.0, ""
    if day:
        ratio, note = split_since(price, is_foreign, history.symbol, bars, day, market.today)
    else:
        check_undated(price, is_foreign, history)
    quantity = holding.quantity * ratio
    return Position(holding, history, quantity, quantity * close, history.unit, note=note)


def _from_value(rates: Rates, holding: Holding, history: History, bars: pd.DataFrame, day: date | None) -> Position:
    """With no quantity, a dated value moves with the price, and an undated one is taken as today's."""
    then = close_near(bars["close"], day) if day else None
    rate = rates.on(day, holding.currency or history.unit, history.unit) if day else None
    if holding.value is None or not then or not rate:
        return replace(_as_written(holding), history=history)
    local = holding.value * rate / then * float(bars["close"].loc[: history.bars.index[-1]].iloc[-1])
    return Position(holding, history, None, local, holding.currency and history.unit)
