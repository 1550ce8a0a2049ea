"""The part of a price history that a period covers."""

from dataclasses import dataclass
from datetime import date, timedelta
from typing import SupportsInt

import pandas as pd

from sql_market_agent.errors import InputError, NoDataError
from sql_market_agent.finance.periods import EARLIEST, Period

LONGEST_CLOSURE = timedelta(days=10)  # a longer gap than any holiday is missing data
WEEKEND = timedelta(days=4)


@dataclass(frozen=True)
class Window:
    days: pd.DataFrame  # the bars within the period
    run: pd.DataFrame  # the same from the last close before it, which is where returns and risk start
    label: str
    notes: tuple[str, ...]  # where the data falls short of what was asked

    @property
    def start(self) -> date:
        return day_of(self.days, 0)

    @property
    def end(self) -> date:
        return day_of(self.days, -1)


def day_of(bars: pd.DataFrame, position: SupportsInt) -> date:
    day: date = bars.index[int(position)].date()
    return day


def is_daily(bars: pd.DataFrame) -> bool:
    """Whether most bars follow the last by a day or a weekend, as weekly and monthly ones don't."""
    return len(bars) < 2 or bool(bars.index.to_series().diff().median() <= WEEKEND)


def close_near(closes: "pd.Series[float]", day: date) -> float | None:
    """The last close by that day, unless it is older than any holiday explains."""
    recent = closes.loc[pd.Timestamp(day - LONGEST_CLOSURE) : pd.Timestamp(day)]
    return float(recent.iloc[-1]) if len(recent) else None


def select(symbol: str, bars: pd.DataFrame, period: Period, today: date) -> Window:
    """A day with no trading gives the one before. `bars` must end by `today`."""
    if period.start > today:
        raise InputError(f"{period.label} is after today, {today}, so it has no prices. Choose an earlier period.")
    first, last = day_of(bars, 0), day_of(bars, -1)
    end = int(bars.index.searchsorted(pd.Timestamp(min(period.end, today)), side="right"))
    if period.trading_days:
        start = max(end - period.trading_days, 0)
    elif period.is_day:
        is_near = end and (period.end == today or period.end - day_of(bars, end - 1) <= LONGEST_CLOSURE)
        start = end - 1 if is_near else end
    else:
        start = int(bars.index.searchsorted(pd.Timestamp(max(period.start, EARLIEST))))
    if start >= end:
        raise NoDataError(f"{symbol} has no prices for {period.label}. Its prices run from {first} to {last}.")

    has_base = start > 0 and day_of(bars, start) - day_of(bars, start - 1) <= 3 * LONGEST_CLOSURE
    days, run = bars.iloc[start:end], bars.iloc[start - has_base : end]
    return Window(days, run, _label(days, period, today), _shortfalls(symbol, days, period, today, has_base))


def _label(days: pd.DataFrame, period: Period, today: date) -> str:
    """A period that the prices cover only the end of is named by their dates: five years are not "the last 10"."""
    first, last = day_of(days, 0), day_of(days, -1)
    if period.is_day:
        return str(first)
    starts_late = period.start != EARLIEST and first - period.start > LONGEST_CLOSURE
    if starts_late or len(days) < (period.trading_days or 0):
        return f"{first} to {last}"
    return f"{period.label} to date" if period.end > today else period.label


def _shortfalls(symbol: str, days: pd.DataFrame, period: Period, today: date, has_base: bool) -> tuple[str, ...]:
    first, last, notes = day_of(days, 0), day_of(days, -1), []
    if period.is_day:
        if last != period.end and (period.end != today or today - last > WEEKEND):
            notes.append(f"{symbol} has no close on {period.end}, so the one before it is given, from {last}.")
        return tuple(notes)
    if not has_base and (period.start != EARLIEST or period.trading_days):
        notes.append(f"{symbol} has no close before {first}, so its figures run from that day's close.")
    if min(period.end, today) - last > WEEKEND:
        notes.append(f"{symbol}'s prices end on {last}, before the period does.")
    return tuple(notes)
