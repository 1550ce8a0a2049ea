"""Returns and risk.

Each function takes closes that start at the last close before the period, or the period's first day is missed.
"""

from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np
import numpy.typing as npt

if TYPE_CHECKING:
    import pandas as pd

Closes: TypeAlias = "pd.Series[float] | npt.NDArray[np.floating[Any]]"

TRADING_DAYS = 252


def daily_returns(closes: Closes) -> npt.NDArray[np.float64]:
    values = np.asarray(closes, dtype=np.float64)
    return values[1:] / values[:-1] - 1


def volatility(total_return_index: Closes) -> float:
    """Sample deviation of daily returns × √252. It needs two returns."""
    return float(daily_returns(total_return_index).std(ddof=1) * np.sqrt(TRADING_DAYS))


def drawdowns(total_return_index: Closes) -> npt.NDArray[np.float64]:
    """Each day's fall from the running peak, as a negative fraction."""
    values = np.asarray(total_return_index, dtype=np.float64)
    return values / np.maximum.accumulate(values) - 1


def shared_returns(first: "pd.Series[float]", second: "pd.Series[float]") -> npt.NDArray[np.float64]:
    """Both series' returns, as two rows, between the days that both traded.

    Aligning closes, not returns, keeps a move over one market's holiday in both.
    """
    return np.array([daily_returns(closes) for closes in first.align(second, join="inner")])


def beta(returns: npt.NDArray[np.float64]) -> float:
    """Covariance with the benchmark over the benchmark's variance, from `shared_returns(asset, benchmark)`."""
    covariance = np.cov(returns)
    return float(covariance[0, 1] / covariance[1, 1])


def outlier_fences(closes: Closes) -> tuple[float, float]:
    """Tukey's fences: 1.5 interquartile ranges beyond the quartiles, which interpolate linearly."""
    lower, upper = np.percentile(closes, [25, 75])
    return float(lower - 1.5 * (upper - lower)), float(upper + 1.5 * (upper - lower))
