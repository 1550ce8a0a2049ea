"""What someone holds, as a file or their own words give it."""

from dataclasses import dataclass, replace
from datetime import date
from typing import Literal

import pandas as pd

from sql_market_agent.errors import InputError

Kind = Literal["security", "cash", "bond", "option", "other"]

MOST_HOLDINGS = 600


@dataclass(frozen=True)
class Holding:
    label: str  # as it was written
    name: str = ""
    kind: Kind = "security"
    symbol: str | None = None  # a ticker, an ISIN or a name, by which to look for its price
    quantity: float | None = None
    price: float | None = None
    price_currency: str | None = None
    value: float | None = None
    currency: str | None = None  # of the value
    weight: float | None = None  # only where no holding has a quantity or a value
    day: date | None = None  # of a purchase, where its quantity is as it was bought
    lines: tuple[int, ...] = ()  # its rows in the file

    def plus(self, other: "Holding") -> "Holding":
        def add(first: float | None, second: float | None) -> float | None:
            return None if first is None or second is None else first + second

        return replace(
            self,
            quantity=add(self.quantity, other.quantity),
            value=add(self.value, other.value),
            weight=add(self.weight, other.weight),
            lines=(*self.lines, *other.lines),
        )


@dataclass(frozen=True)
class Holdings:
    file: str | None  # None if they were typed
    positions: tuple[Holding, ...]
    day: date | None = None
    notes: tuple[str, ...] = ()

    @property
    def are_weights(self) -> bool:
        return any(holding.weight is not None for holding in self.positions)


def as_fractions(weights: "pd.Series[float]", are_fractions: bool) -> "pd.Series[float]":
    """Weights that add up to 1 or to 100, give or take rounding, scaled to exactly 1."""
    total = float(weights.sum())
    whole = 100 if total > 50 and not are_fractions else 1
    if abs(total / whole - 1) > 0.0101:
        added = f"{total:.2%}" if are_fractions else f"{total:g}"
        raise InputError(f"The weights add up to {added}, not 100%. Correct them, or give the rest as cash.")
    return weights / total
