"""The statistics that Postgres has and SQLite lacks."""

import sqlite3
from collections.abc import Callable
from typing import Any

import numpy as np

# Each has its number of arguments, the fewest rows that give a value, and its function of whole columns.
_STATISTICS: dict[str, tuple[int, int, Callable[..., Any]]] = {
    "stddev": (1, 2, lambda x: np.std(x, ddof=1)),
    "stddev_samp": (1, 2, lambda x: np.std(x, ddof=1)),
    "stddev_pop": (1, 1, np.std),
    "variance": (1, 2, lambda x: np.var(x, ddof=1)),
    "median": (1, 1, np.median),
    "corr": (2, 2, lambda x, y: np.corrcoef(x, y)[0, 1] if np.ptp(x) and np.ptp(y) else np.nan),
    "covar_samp": (2, 2, lambda x, y: np.cov(x, y)[0, 1]),
}


def _aggregate(fewest: int, function: Callable[..., Any]) -> Any:
    class Aggregate(list[tuple[float, ...]]):
        def step(self, *values: float) -> None:
            if None not in values:
                self.append(values)

        def finalize(self) -> float | None:
            """SQLite takes NaN as null."""
            return float(function(*np.array(self).T)) if len(self) >= fewest else None

    return Aggregate


_AGGREGATES = [(name, arity, _aggregate(fewest, function)) for name, (arity, fewest, function) in _STATISTICS.items()]


def add_aggregates(connection: sqlite3.Connection) -> None:
    for aggregate in _AGGREGATES:
        connection.create_aggregate(*aggregate)
