"""Errors in Yahoo's price histories. Each is repaired where the data shows the right value, and always noted."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date

import numpy as np
import pandas as pd

from sql_market_agent.finance.history import BLANK
from sql_market_agent.finance.splits import is_true_split
from sql_market_agent.finance.window import day_of

_PRICES = ["open", "high", "low", "close", "adj_close"]
_NEAR_A_SPLIT = 5  # rows: Yahoo's jump can fall a few days from the split's own
_SMALL_SPIN_OFF = 1.02
_USUAL_YIELD = 0.12  # a larger dividend is believed only if the price falls with it


@dataclass(frozen=True)
class Flaw:
    since: date  # the days that it touches
    until: date
    note: str  # what follows the symbol in a sentence


def repair(bars: pd.DataFrame, is_fund: bool = False) -> tuple[pd.DataFrame, list[Flaw]]:
    """The bars that have a close, mended, with what was found. Each check relies on the repairs before it."""
    blank = bars["close"].isna() | (bars["close"] == 0)
    flaws = list(_blanks(bars, blank))
    bars = bars[~blank].copy()
    if len(bars) > 1:
        flaws += [*_hundredfold(bars), *_unapplied_splits(bars), *_dividends(bars, is_fund)]
        flaws += [*_unscaled_dividends(bars), *_jumps(bars), *_repeats(bars)]
    return bars, flaws


def _blanks(bars: pd.DataFrame, blank: "pd.Series[bool]") -> Iterator[Flaw]:
    edges = np.flatnonzero(np.diff([0, *blank.to_numpy().astype(int), 0]))
    for first, after in edges.reshape(-1, 2).tolist():
        since, until = day_of(bars, first), day_of(bars, after - 1)
        days = f"on {since}" if since == until else f"from {since} to {until}"
        yield Flaw(since, until, f"{BLANK} {days}, so that is left out.")


def _steps(bars: pd.DataFrame) -> np.ndarray:
    """Each close over the one before it; 1 for the first."""
    close = np.abs(bars["close"].to_numpy())
    return np.append(1, close[1:] / close[:-1])


def _is_near(ratios: np.ndarray | float, target: float, within: float = 0.15) -> np.ndarray:
    return np.asarray(np.abs(np.asarray(ratios) / target - 1) < within)


def _scale(bars: pd.DataFrame, rows: slice | np.ndarray, columns: list[str], factor: float | np.ndarray) -> None:
    for column in columns:
        values = bars[column].to_numpy(copy=True)
        values[rows] *= factor
        bars[column] = values


def _hundredfold(bars: pd.DataFrame) -> Iterator[Flaw]:
    """Days in pounds among days in pence, or the reverse. One jump with no way back may be real, so it is left."""
    steps = _steps(bars)
    jumps = _is_near(steps, 100, 0.3).astype(int) - _is_near(steps, 0.01, 0.3)
    if not (jumps.max() > 0 > jumps.min()):
        return
    levels = jumps.cumsum()
    traded = bars["volume"].to_numpy() > 0
    right = max(set(levels), key=lambda level: ((traded & (levels == level)).sum(), (levels == level).sum()))
    wrong = np.flatnonzero(levels != right)
    _scale(bars, wrong, _PRICES, 100.0 ** (right - levels[wrong]))
    since, until = day_of(bars, wrong[0]), day_of(bars, wrong[-1])
    yield Flaw(since, until, f"was 100 times off at Yahoo on some days from {since} to {until}; they were rescaled.")


def _unapplied_splits(bars: pd.DataFrame) -> Iterator[Flaw]:
    """A listed split that earlier prices weren't adjusted for, or were adjusted for twice."""
    splits = bars["split"].to_numpy()
    for position in np.flatnonzero((splits >= 1.5) | ((splits > 0) & (splits <= 0.67))):
        start = max(position - _NEAR_A_SPLIT, 0)
        for factor in (1 / splits[position], splits[position]):
            if (found := np.flatnonzero(_is_near(_steps(bars)[start : position + _NEAR_A_SPLIT], factor, 0.12))).size:
                earlier = slice(start + found[0])
                _scale(bars, earlier, [*_PRICES, "dividend"], factor)
                _scale(bars, earlier, ["volume"], 1 / factor)
                note = f"was not rightly adjusted at Yahoo for its split of {day_of(bars, position)}; it is here."
                yield Flaw(day_of(bars, 0), day_of(bars, earlier.stop - 1), note)
                break


def _dividends(bars: pd.DataFrame, is_fund: bool) -> Iterator[Flaw]:
    """A dividend that disagrees with the step that it leaves in the adjusted closes."""
    close, paid = bars["close"].to_numpy(), bars["dividend"].to_numpy(copy=True)
    kept = bars["adj_close"].to_numpy() / close
    splits = bars["split"].to_numpy()
    for day in np.flatnonzero(paid[1:] > 0) + 1:
        listed, implied = paid[day] / close[day - 1], 1 - kept[day - 1] / kept[day]
        # A fund's step also holds its capital gains.
        if abs(listed - implied) < max(0.0005, 0.2 * listed) or (is_fund and implied > listed):
            continue
        when = day_of(bars, day)
        is_believable = listed < _USUAL_YIELD or listed < min(2 * (1 - close[day] / close[day - 1]), 1)
        if splits[day] and _is_near(listed, implied * splits[day] or 1):
            right = implied
        elif not is_believable and listed / 100 < _USUAL_YIELD and implied < listed / 50:
            right = listed / 100
        elif is_believable and implied < listed / 50:
            right = listed
        else:
            yield Flaw(
                when, when, f"has a dividend on {when} that Yahoo's adjusted closes disagree with; one is wrong."
            )
            continue
        paid[day] = right * close[day - 1]
        bars["dividend"] = paid.copy()
        _scale(bars, slice(day), ["adj_close"], (1 - right) / (1 - implied))
        yield Flaw(when, when, f"had a dividend on {when} that was out of scale or not counted at Yahoo; it is mended.")


def _unscaled_dividends(bars: pd.DataFrame) -> Iterator[Flaw]:
    """A spin-off's factor leaves no dividend in whole cents, unless it was applied to the prices alone."""
    splits, paid = bars["split"].to_numpy(), bars["dividend"].to_numpy()
    for day in np.flatnonzero(splits > _SMALL_SPIN_OFF):
        cents = 100 * paid[:day][paid[:day] > 0][-4:]
        if len(cents) > 1 and not is_true_split(splits[day]) and np.allclose(cents, cents.round(), rtol=0, atol=1e-4):
            note = (
                f"has prices that Yahoo adjusted for the spin-off of {day_of(bars, day)}, and dividends that it seems "
                "not to have. Total returns and yields from before then are probably too high."
            )
            yield Flaw(day_of(bars, 0), day_of(bars, np.flatnonzero(paid[:day] > 0)[-1]), note)


def _jumps(bars: pd.DataFrame) -> Iterator[Flaw]:
    """A move of a split's size, with no split listed."""
    steps = _steps(bars)
    sizes = np.maximum(steps, 1 / steps)
    for day in np.flatnonzero((sizes > 2.8) | _is_near(sizes, 2, 0.035)):
        note = (
            f"moves by a factor of {sizes[day]:.3g} on {day_of(bars, day)}. That may be an error or a split that Yahoo "
            "missed, so check any figure that spans that day or rests on the prices around it."
        )
        yield Flaw(day_of(bars, day - 1), day_of(bars, day if day + _NEAR_A_SPLIT < len(bars) else -1), note)


def _repeats(bars: pd.DataFrame) -> Iterator[Flaw]:
    """A copy of the day before. Thin stocks do repeat a round volume, so those don't count."""
    values = bars[["open", "high", "low", "close", "volume"]].to_numpy()
    for day in np.flatnonzero((values[1:] == values[:-1]).all(axis=1) & (values[1:, 4] % 1000 > 0)) + 1:
        when = day_of(bars, day)
        yield Flaw(when, when, f"has the same prices and volume on {when} as the day before, which may be an error.")
