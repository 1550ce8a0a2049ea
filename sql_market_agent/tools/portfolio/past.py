"""Today's weights over a past period: the closes, in one currency, that returns and risk are measured on."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from sql_market_agent.errors import NoDataError
from sql_market_agent.evidence import Figure, Rows
from sql_market_agent.evidence.markup import listing
from sql_market_agent.evidence.units import FRACTION, POINTS
from sql_market_agent.finance.periods import Period
from sql_market_agent.finance.portfolio import Array
from sql_market_agent.finance.window import LONGEST_CLOSURE, day_of, select
from sql_market_agent.market.market import Market
from sql_market_agent.market.positions import Portfolio, Position
from sql_market_agent.market.prices import History, flag_flaws
from sql_market_agent.tools.portfolio.holdings import MOST_SOURCE_ROWS

MOST_LEFT_OUT = 0.1  # of the value. More than this with too short a history shortens the period instead


@dataclass(frozen=True)
class Asset:
    label: str
    closes: "pd.Series[float] | None"  # adjusted, in the portfolio's currency. None for cash in that currency
    positions: tuple[Position, ...]

    @property
    def value(self) -> float:
        return sum(position.value or 0 for position in self.positions)

    @property
    def is_cash(self) -> bool:
        return self.positions[0].holding.kind == "cash"


@dataclass(frozen=True)
class Past:
    assets: tuple[Asset, ...]
    closes: pd.DataFrame  # on the days that all traded, from the last before the period
    label: str
    notes: tuple[str, ...]

    @cached_property
    def weights(self) -> Array:
        total = sum(asset.value for asset in self.assets)
        return np.array([asset.value / total for asset in self.assets])

    @cached_property
    def returns(self) -> Array:
        return self.closes.pct_change().iloc[1:].to_numpy(float)

    @cached_property
    def moving(self) -> list[int]:
        """The places of the securities whose price changed."""
        return [place for place, asset in enumerate(self.assets) if not asset.is_cash and self.returns[:, place].std()]

    def source(self, method: str) -> Rows:
        first, last = self.closes.iloc[0], self.closes.iloc[-1]
        rows = zip(self.closes.columns, self.weights.tolist(), first.tolist(), last.tolist(), strict=True)
        return Rows(
            provider=provider_of(self.assets),
            method=method,
            start=day_of(self.closes, 0),
            end=day_of(self.closes, -1),
            count=len(self.closes),
            columns=("holding", "weight", "first adjusted close", "last adjusted close"),
            rows=tuple(rows)[:MOST_SOURCE_ROWS],
        )

    def figure(self, label: str, value: float, method: str, unit: str = FRACTION, **fields: Any) -> Figure:
        about = {"period": self.label, "end": day_of(self.closes, -1), **fields}
        return Figure(label=f"{label}, {self.label}", value=value, unit=unit, source=self.source(method), **about)


def provider_of(assets: Sequence[Asset]) -> str:
    return listing(
        {one.history.provider for asset in assets for one in asset.positions if one.history} or ["Yahoo Finance"]
    )


def in_currency(portfolio: Portfolio, history: History) -> "pd.Series[float] | None":
    """An index has no currency of its own here, and is taken as it is quoted."""
    currency = portfolio.currency if history.unit == POINTS else history.unit
    return portfolio.rates.convert(history.bars["adj_close"].dropna(), currency, portfolio.currency)


def assets_of(portfolio: Portfolio) -> list[Asset]:
    """The holdings that have a past: priced securities, and cash, which earns nothing but moves with its currency."""
    groups = defaultdict(list)
    for position in (position for position in portfolio.positions if position.value):
        if position.history or position.holding.kind == "cash":
            groups[position.label if position.history else f"Cash ({position.currency})"].append(position)
    assets = []
    for label, (first, *others) in groups.items():
        if not first.history and first.currency == portfolio.currency:
            assets.append(Asset(label, None, (first, *others)))
        elif history := first.history or portfolio.rates.history(first.currency or "", portfolio.currency):
            closes = in_currency(portfolio, history) if first.history else history.bars["close"]
            assets += [Asset(label, closes, (first, *others))] if closes is not None and len(closes) else []
    if all(asset.is_cash for asset in assets):
        raise NoDataError("There are no figures for return or risk, since no holding has a price history here.")
    if sum(asset.value for asset in assets) <= 0:
        raise NoDataError("There are no figures for return or risk, since the priced holdings are net short.")
    return assets


def past_of(market: Market, assets: list[Asset], period: Period) -> Past:
    closes = pd.DataFrame({asset.label: asset.closes for asset in assets if asset.closes is not None}).sort_index()
    late = _late(closes, select("The portfolio", closes, period, market.today).run)
    sizes = {asset.label: abs(asset.value) for asset in assets}
    notes = []
    is_little = sum(sizes[label] for label in late) <= MOST_LEFT_OUT * sum(sizes.values())
    if late and is_little and len(late) < closes.shape[1]:
        notes.append(f"Left out of return and risk, for lack of prices from the period's start: {listing(late[:8])}.")
        assets, closes, late = [asset for asset in assets if asset.label not in late], closes.drop(columns=late), []
    if (shared := closes.dropna()).empty:
        raise NoDataError("There are no figures for return or risk, since the holdings have no trading day in common.")
    window = select("The portfolio", shared, period, market.today)
    run, label = window.run, window.label
    if len(run) < 2 or (run <= 0).any(axis=None):
        raise NoDataError(f"The holdings have too few prices in common for {label}. Choose a longer period.")
    if late:
        label = f"{day_of(run, 0)} to {window.end}"
        notes.append(f"Return and risk cover only {label}, since {listing(late[:8])} had no prices before.")
    flag_flaws(market, [*run.columns], day_of(run, 0), window.end)
    run = run.reindex(columns=[asset.label for asset in assets], fill_value=1.0)
    return Past(tuple(assets), run, label, (*notes, *(() if late else window.notes)))


def _late(closes: pd.DataFrame, run: pd.DataFrame) -> list[str]:
    """The holdings whose prices begin after the period does."""
    start = run.index[0] + LONGEST_CLOSURE / 2
    return [str(label) for label, column in closes.items() if column.first_valid_index() > start]
