"""The share price and market cap behind a multiple, on the same share basis as the statements."""

import math
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, timedelta
from functools import cached_property
from typing import Any

import pandas as pd

from sql_market_agent.errors import NoDataError
from sql_market_agent.evidence import Fact, Figure, Rows
from sql_market_agent.finance.arithmetic import derive
from sql_market_agent.finance.fiscal import FiscalPeriod
from sql_market_agent.finance.reported import PUBLIC_FLOAT
from sql_market_agent.finance.share_count import share_count, weighted_shares
from sql_market_agent.finance.splits import is_same, is_true_split, later_splits
from sql_market_agent.finance.statements import Statements
from sql_market_agent.finance.window import day_of
from sql_market_agent.market.market import Market
from sql_market_agent.market.prices import History, flag_flaws, price_history
from sql_market_agent.market.profiles import live_profile
from sql_market_agent.sources import yahoo

STALE_PRICE = timedelta(days=10)
STALE_RESULTS = timedelta(days=550)
FLOAT_SHARE = (0.25, 1.5)  # the public float, as a part of the market cap on its day
SAME_COUNT = (0.8, 1.25)
NO_COUNT = "no share count that covers every class is reported. The filing's cover lists the classes"


def _splits(history: History) -> dict[date, float]:
    ratios = history.bars["split"].to_numpy()
    return {day_of(history.bars, at): float(ratios[at]) for at in (ratios > 0).nonzero()[0]}


@dataclass
class Quotes:
    market: Market
    statements: Statements
    current: bool  # prices are the market's day's, and otherwise those at each period's end

    def __call__(self, name: str, period: FiscalPeriod) -> Figure:
        is_newest = self.current and period.end == self.statements.calendar.ends[-1]
        day = max(self._history.bars.index[-1].date(), period.end) if is_newest else period.end
        if day - period.end > STALE_RESULTS:
            raise NoDataError(f"the latest statements end on {period.end}, too long ago to set against a price")
        price = self._price(day)
        if name == "price":
            self._confirm_share()
            return price
        fields = self._fields("market cap", "market_cap", price.end)
        try:
            return derive("price * shares", {"price": price, "shares": self._shares(period)}, **fields)
        except NoDataError:
            if not (is_newest and self.market.today >= date.today() and self._profile.get("marketCap")):
                raise
        source = Fact(provider=yahoo.PROVIDER, tag="marketCap", end=price.end, url=yahoo.page(self._symbol))
        fields["label"] += f", from {yahoo.PROVIDER}"
        return Figure(value=self._profile["marketCap"], source=source, **fields)

    def _shares(self, period: FiscalPeriod) -> Figure:
        if not (shares := self._is_filed and share_count(self.statements, period.end)):
            raise NoDataError(NO_COUNT)
        self._confirm_share()
        return shares

    def _confirm_share(self) -> None:
        if not self._count_near(self.statements.calendar.ends[-1]):
            raise NoDataError(NO_COUNT)
        if not self._trades_as_reported:
            raise NoDataError(
                f"one {self._symbol} share can't be confirmed to be one share in the statements. A depositary receipt, "
                "or a class with other rights, would need its ratio"
            )

    @property
    def _symbol(self) -> str:
        if not self.statements.symbol:
            raise NoDataError("the company is not listed, so it has no share price")
        return self.statements.symbol

    @cached_property
    def _history(self) -> History:
        return price_history(self.market, self._symbol)

    @cached_property
    def _profile(self) -> dict[str, Any]:
        return live_profile(self.market, self._symbol)

    @property
    def _is_filed(self) -> bool:
        return self.statements.last_filed > date.min

    def _price(self, day: date) -> Figure:
        history = self._history
        last = int(history.bars.index.searchsorted(pd.Timestamp(day), side="right")) - 1
        if last < 0 or day - (traded := day_of(history.bars, last)) > STALE_PRICE:
            raise NoDataError(f"{history.provider} has no price of {history.symbol} for {day}")
        flag_flaws(self.market, [history.symbol], traded, traded)
        factor = self._basis(traded)
        method = "the close" if factor == 1 else f"the close × {factor:.6g}, which undoes Yahoo's spin-off adjustments"
        rows = ((str(traded), float(history.bars["close"].iloc[last])),)
        source = Rows(provider=history.provider, method=method, start=traded, end=traded, count=1, url=history.url,
                      columns=("date", "close"), rows=rows)  # fmt: skip
        return Figure(value=rows[0][1] * factor, source=source, **self._fields("share price", "price", traded))

    def _basis(self, day: date) -> float:
        """What puts Yahoo's close for a day on the statements' share basis."""
        traded = _splits(self._history)
        if not self._is_filed:
            if self.market.today < date.today() or not all(is_true_split(r) for on, r in traded.items() if on > day):
                raise NoDataError("the share basis of Yahoo's statements can't be matched to a past price")
            return 1
        reported = self.statements.splits
        only_traded = [r for on, r in traded.items() if on > day and not any(is_same(s, on, r) for s in reported)]
        only_reported = [split for split in reported if not any(is_same(split, *each) for each in traded.items())]
        return math.prod(only_traded) / later_splits(only_reported, day)

    @cached_property
    def _trades_as_reported(self) -> bool:
        """Checked against the public float in a US filer's annual report, or else against Yahoo's market cap."""
        statements = self.statements
        if not (shares := self._count_near(statements.calendar.ends[-1])):
            return False
        if floats := statements.by_tag.get(PUBLIC_FLOAT):
            newest = max(floats, key=lambda fact: fact.end)
            with suppress(NoDataError):
                cap = self._price(newest.end).value * (self._count_near(newest.end) or shares)
                if FLOAT_SHARE[0] < newest.value / cap < FLOAT_SHARE[1]:
                    return True
        price = self._profile.get("regularMarketPrice") or self._profile.get("currentPrice") or math.inf
        _, parts = yahoo.major_unit(self._profile.get("currency"))
        implied = float(self._profile.get("marketCap") or 0) / (price / parts)
        return bool(SAME_COUNT[0] < implied / shares < SAME_COUNT[1])

    def _count_near(self, day: date) -> float | None:
        if weighted := weighted_shares(self.statements, day):
            return weighted.number
        end = self.statements.calendar.snap(day)
        counted = share_count(self.statements, end) if end else None
        return counted.value if counted else None

    def _fields(self, label: str, metric: str, day: date | None) -> dict[str, Any]:
        names = {"company": self._symbol, "company_name": self.statements.name, "metric": metric}
        return {
            "label": f"{self._symbol} {label}, {day}",
            "unit": self._history.unit,
            "period": str(day),
            "end": day,
        } | names
