"""Exchange rates, which are Yahoo's daily closes of a currency pair."""

from datetime import date

import pandas as pd

from sql_market_agent.errors import AssistantError, NoDataError, ServiceError
from sql_market_agent.finance.window import close_near
from sql_market_agent.market.market import Market
from sql_market_agent.market.prices import History, price_history


class Rates:
    """The rates that one question needs. A pair that can't be had is asked for once, and gives None."""

    def __init__(self, market: Market) -> None:
        self._market = market
        self._pairs: dict[str, History | AssistantError] = {}

    @property
    def failed(self) -> bool:
        return any(isinstance(outcome, ServiceError) for outcome in self._pairs.values())

    def history(self, currency: str, into: str) -> History | None:
        pair = f"{currency}{into}=X"
        if not (pair[:6].isascii() and pair[:6].isalpha() and len(pair) == 8):
            return None
        if pair not in self._pairs:
            try:
                self._pairs[pair] = price_history(self._market, pair)
            except (NoDataError, ServiceError) as error:
                self._pairs[pair] = error
        outcome = self._pairs[pair]
        return outcome if isinstance(outcome, History) else None

    def on(self, day: date, currency: str, into: str) -> float | None:
        """How much of `into` one of `currency` bought at the last close by that day."""
        if currency == into:
            return 1.0
        history = self.history(currency, into)
        return close_near(history.bars["close"], day) if history else None

    def convert(self, values: "pd.Series[float]", currency: str, into: str) -> "pd.Series[float] | None":
        """Each day's value at that day's rate. A day with no rate is left out."""
        if currency == into:
            return values
        history = self.history(currency, into)
        return (values * history.bars["close"]).dropna() if history else None
