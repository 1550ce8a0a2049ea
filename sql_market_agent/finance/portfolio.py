"""A portfolio's returns and risk.

`returns` has a row for each day and a column for each holding. `weights` add up to 1, and are restored every day.
"""

from dataclasses import dataclass
from datetime import date
from typing import Literal, TypeAlias

import numpy as np
import numpy.typing as npt

from sql_market_agent.errors import NoDataError

Array: TypeAlias = npt.NDArray[np.float64]
Aim = Literal["min_variance", "risk_parity"]

CONFIDENCE = 0.95


@dataclass(frozen=True)
class Fall:
    """From a closing peak of the S&P 500 to the trough that followed."""

    name: str
    peak: date
    trough: date


FALLS = (
    Fall("the dot-com bust", date(2000, 3, 24), date(2002, 10, 9)),
    Fall("the financial crisis", date(2007, 10, 9), date(2009, 3, 9)),
    Fall("the late-2018 fall", date(2018, 9, 20), date(2018, 12, 24)),
    Fall("the Covid crash", date(2020, 2, 19), date(2020, 3, 23)),
    Fall("the 2022 bear market", date(2022, 1, 3), date(2022, 10, 12)),
    Fall("the 2025 tariff fall", date(2025, 2, 19), date(2025, 4, 8)),
)


def growth(returns: Array, weights: Array) -> Array:
    """What 1 grows to, starting with the 1 itself, so that a fall on the first day is not missed."""
    return np.append(1.0, np.cumprod(1 + returns @ weights))


def return_contributions(returns: Array, weights: Array) -> Array:
    """Each holding's gains as a fraction of the starting value. They add up to the compounded return exactly."""
    return growth(returns, weights)[:-1] @ returns * weights


def risk_shares(returns: Array, weights: Array) -> Array:
    """Each holding's share of the variance, w × Σw / w'Σw. They add up to 1, and a hedge's is negative."""
    centred = returns - returns.mean(axis=0)
    contributions: Array = weights * (centred.T @ (centred @ weights))
    return contributions / float(contributions.sum())


def effective_holdings(values: Array) -> float:
    """How many equal holdings would be as concentrated: 1 / Σw², with shorts counted by their size."""
    return float(np.abs(values).sum() ** 2 / np.square(values).sum())


def tail_losses(daily_returns: Array) -> tuple[float, float]:
    """Historical one-day VaR and CVaR, as positive losses: where the worst 5% of days begin, and their mean."""
    losses = np.sort(-daily_returns)[::-1]
    tail = round((1 - CONFIDENCE) * len(losses), 9)  # in days, the last of which counts only in part
    last = int(tail)
    return float(losses[last]), float(losses[last] + (losses[:last] - losses[last]).sum() / tail)


def optimal_weights(returns: Array, aim: Aim) -> Array:
    """Long-only weights with the least variance, or with which each holding has the same share of it."""
    from cvxpy.error import SolverError
    from skfolio.optimization import MeanRisk, RiskBudgeting

    model = MeanRisk() if aim == "min_variance" else RiskBudgeting()
    try:
        # Daily variances are near the solver's tolerance, and scaling all returns alike moves no weight.
        weights: Array = model.fit(returns / returns.std()).weights_.clip(0).round(6)
    except (SolverError, ValueError):
        raise NoDataError("No such weights could be found for these returns. Try a longer period.") from None
    return weights / float(weights.sum())
