"""A price history is a frame of BAR_COLUMNS by date. These functions summarise one and compare two."""

from __future__ import annotations

from datetime import date
from functools import lru_cache
from itertools import pairwise
from typing import TYPE_CHECKING

import numpy as np

from sql_market_agent.finance.returns import drawdowns, volatility

if TYPE_CHECKING:
    import pandas as pd

BLANK = "has no close at Yahoo"  # in the note on the mildest flaw
BAR_COLUMNS = ("open", "high", "low", "close", "adj_close", "volume", "dividend", "split")
YEARLY_COLUMNS = ("total_return", "price_return", "volatility", "max_drawdown", "close", "avg_volume")
LONGEST_YEAR_END = np.timedelta64(14, "D")  # between two years' closes; over a longer halt, neither year is whole

DatedRows = tuple[tuple[str | float | None, ...], ...]


def iso_days(index: pd.Index | np.ndarray) -> tuple[str, ...]:
    return tuple(map(_iso_day, np.asarray(index).astype("datetime64[D]").view(np.int64).tolist()))


@lru_cache(maxsize=50_000)  # every company has the same days
def _iso_day(since_epoch: int) -> str:
    return str(np.datetime64(since_epoch, "D"))


def dated_rows(days: pd.Index | np.ndarray, values: np.ndarray) -> DatedRows:
    """Each day in ISO form with its row of values, and None for one that is missing."""
    cells = np.where(np.isfinite(values), values.astype(object), np.array(None))
    return tuple(zip(iso_days(days), *cells.T.tolist(), strict=True))


def bases(bars: pd.DataFrame) -> list[tuple[str, str, float, float]]:
    """(since, until, later splits, later dividends) for each stretch between splits and dividends.

    Multiplying by later splits gives a price as it stood within the stretch, and dividing an adjusted close by
    later dividends takes out those not yet paid. Stretches are found from the adjusted closes themselves,
    since a fund's capital gains move them too.
    """
    splits = np.where(bars["split"] > 0, bars["split"], 1.0)
    later_splits = np.append(np.cumprod(splits[:0:-1])[::-1], 1.0)
    later_dividends = (bars["adj_close"] / bars["close"]).to_numpy()
    moved = np.abs(later_dividends[1:] / later_dividends[:-1] - 1) > 1e-4  # smaller moves are Yahoo's rounding
    starts = [0, *np.flatnonzero(moved | (splits[1:] != 1) | (bars["dividend"].to_numpy()[1:] > 0)) + 1]
    days = [*iso_days(bars.index[starts]), date.max.isoformat()]
    return [
        (since, until, float(later_splits[start]), float(later_dividends[start]))
        for start, (since, until) in zip(starts, pairwise(days), strict=True)
    ]


def yearly_summary(bars: pd.DataFrame) -> list[dict[str, float | None]]:
    """YEARLY_COLUMNS for each calendar year that has a close before it and runs to its end."""
    import pandas as pd

    years = pd.DatetimeIndex(bars.index).year.to_numpy()
    close, adjusted, volume = (bars[name].to_numpy() for name in ("close", "adj_close", "volume"))
    starts = (np.flatnonzero(np.diff(years)) + 1).tolist()
    finished = (bars.index[-1] + pd.offsets.BDay()).year > years[-1]
    gaps = np.append(np.diff(bars.index.to_numpy()), np.timedelta64(0, "s"))  # from each day to the next
    return [
        {
            "year": int(years[start]),
            "total_return": float(adjusted[end - 1] / adjusted[start - 1] - 1),
            "price_return": float(close[end - 1] / close[start - 1] - 1),
            "volatility": volatility(adjusted[start - 1 : end]),
            "max_drawdown": float(drawdowns(adjusted[start - 1 : end]).min()),
            "close": float(close[end - 1]),
            "avg_volume": None if np.isnan(volume[start:end]).all() else float(np.nanmean(volume[start:end])),
        }
        for start, end in pairwise([*starts, len(years)] if finished else starts)
        if end - start > 1 and max(gaps[start - 1], gaps[end - 1]) <= LONGEST_YEAR_END
    ]


def continues(stored: pd.DataFrame, recent: pd.DataFrame) -> bool:
    """Whether `recent` can be appended: it overlaps `stored`, agrees with it, and brings no split or dividend."""
    compared = [BAR_COLUMNS.index(name) for name in ("close", "adj_close", "dividend", "split")]
    old, new = stored.to_numpy()[:, compared], recent.to_numpy()[:, compared]
    shared, in_old, in_new = np.intersect1d(stored.index, recent.index, return_indices=True)
    has_events = new[recent.index > stored.index[-1], 2:].any()
    return bool(shared.size and not has_events and np.allclose(old[in_old], new[in_new], rtol=1e-6, atol=0))
