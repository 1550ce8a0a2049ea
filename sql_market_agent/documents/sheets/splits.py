"""Share splits that a file's prices are not adjusted for."""

from datetime import date

import numpy as np
import pandas as pd

from sql_market_agent.finance.splits import RATIOS

PRICES = ["open", "high", "low", "close"]
SMALL_SPLITS = (5 / 4, 4 / 3, 3 / 2)
NEARBY = 41  # rows round a day, which show what is usual for it
LEAST_SURPRISE = 5  # usual moves, for a fall to stand out
MOST_OWN_MOVE = 4  # usual moves, on top of a split's
LEAST_USUAL_MOVE = 0.01
NEWS_VOLUME = 3  # times the usual: a fall on news brings far more trading than a small split does
MOST_DIVIDEND = 0.02  # of the price: a monthly row may hold one beside a split

_RATIOS = pd.Index(sorted(set(RATIOS)))


def on_last_basis(bars: pd.DataFrame) -> tuple[pd.DataFrame, list[date]]:
    """The bars adjusted for the splits that show between closes and adjusted closes, and the days of those."""
    splits = _split_ratios((bars["close"] / bars["adj_close"]).dropna())
    later = splits.reindex(bars.index, fill_value=1.0)[::-1].cumprod()[::-1].shift(-1, fill_value=1.0)
    adjusted = bars.assign(**{name: bars[name] / later for name in PRICES}, volume=bars["volume"] * later)
    return adjusted, _days(splits.index)


def split_like_days(bars: pd.DataFrame) -> list[date]:
    """Days on which the price moved as it would at a split."""
    if bars["adj_close"].notna().any():
        return _days(bars.index[_by_a_multiple(bars["adj_close"])])
    return _days(bars.index[_by_a_multiple(bars["close"]) | _by_a_small_split(bars)])


def _split_ratios(basis: "pd.Series[float]") -> "pd.Series[float]":
    """By day. A special dividend also makes a step in the basis, of any size."""
    steps = (basis.shift() / basis).dropna()
    nearest = pd.Series(_RATIOS[_RATIOS.get_indexer(pd.Index(steps), method="nearest")], steps.index)
    return nearest[(steps / nearest - 1).abs() <= MOST_DIVIDEND]


def _by_a_multiple(closes: "pd.Series[float]") -> "pd.Series[bool]":
    """It fell to about a half, a third and so on, or rose likewise."""
    ratio = (closes / closes.shift()).abs()
    factor = ratio.where(ratio > 1, 1 / ratio)
    return ((factor > 1.85) & ((factor / factor.round() - 1).abs() < 0.08)) | (factor > 3.5)


def _by_a_small_split(bars: pd.DataFrame) -> "pd.Series[bool]":
    """Shares do fall by a fifth or a third, so a fall must stand out, fit a split and lack heavy trading."""
    falls = -pd.Series(np.log(bars["close"].where(bars["close"] > 0)), dtype=float).diff()
    usual = (1.48 * _nearby_median(falls.abs())).clip(lower=LEAST_USUAL_MOVE)  # a deviation, unswayed by the fall
    own_move = pd.concat([(falls - np.log(ratio)).abs() for ratio in SMALL_SPLITS], axis=1).min(axis=1)
    is_news = bars["volume"] > NEWS_VOLUME * _nearby_median(bars["volume"])
    fits: pd.Series[bool] = (falls > LEAST_SURPRISE * usual) & (own_move < MOST_OWN_MOVE * usual)
    return fits & ~is_news


def _nearby_median(values: "pd.Series[float]") -> "pd.Series[float]":
    return values.rolling(NEARBY, center=True, min_periods=1).median()


def _days(index: pd.Index) -> list[date]:
    return list(pd.DatetimeIndex(index).date)
