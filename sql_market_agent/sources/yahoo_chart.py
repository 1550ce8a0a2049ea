"""Yahoo's chart reply, read as daily bars. yfinance's own reading of it takes longer than all the rest of a load."""

from collections.abc import Sequence
from typing import TypeVar

import numpy as np
import pandas as pd
from pydantic import BaseModel, ConfigDict
from pydantic.alias_generators import to_camel

from sql_market_agent.finance.history import BAR_COLUMNS

MONEY = ["open", "high", "low", "close", "adj_close", "dividend"]
HOUR, DAY = 3600, 86400

Values = list[float | None]


class _Part(BaseModel):
    model_config = ConfigDict(alias_generator=to_camel, frozen=True, defer_build=True)


class Hours(_Part):
    start: int  # every moment is in seconds since the epoch
    end: int


class Sessions(_Part):
    regular: Hours


class About(_Part):
    exchange_timezone_name: str
    current_trading_period: Sessions
    currency: str | None = None
    instrument_type: str | None = None
    long_name: str | None = None
    short_name: str | None = None
    full_exchange_name: str | None = None
    exchange_name: str | None = None


class Dividend(_Part):
    date: int
    amount: float


class Split(_Part):
    date: int
    numerator: float
    denominator: float


Event = TypeVar("Event", Dividend, Split)


class Events(_Part):
    dividends: dict[str, Dividend] = {}
    splits: dict[str, Split] = {}


class Indicators(_Part):
    quote: list[dict[str, Values]]
    adjclose: list[dict[str, Values]] = []


class Chart(_Part):
    meta: About
    indicators: Indicators
    timestamp: list[int] = []
    events: Events = Events.model_construct()


class Charts(_Part):
    result: list[Chart] | None = None


class Reply(_Part):
    chart: Charts


def read_chart(content: bytes) -> Chart | None:
    """None if Yahoo has no prices. A reply of any other shape is a ValueError."""
    charts = Reply.model_validate_json(content).chart.result
    return charts[0] if charts and charts[0].timestamp else None


def daily_bars(chart: Chart, now: float) -> pd.DataFrame:
    """BAR_COLUMNS for each finished day, as they stood at the last close. A day with no close is kept."""
    zone, session = chart.meta.exchange_timezone_name, chart.meta.current_trading_period.regular
    unfinished = _days([session.start], zone)[0] if now < session.end else np.datetime64("9999-12-31")
    days = _days(_mend_midnights(chart.timestamp, zone), zone)
    rows = _one_for_each_day(days, chart.timestamp)
    rows = rows[days[rows] < unfinished]
    days, bars = days[rows], {name: values[rows] for name, values in _columns(chart).items()}

    traded = np.flatnonzero(np.nan_to_num(bars["close"]))
    bars["dividend"], bars["split"] = np.zeros(len(days)), np.zeros(len(days))
    for day, dividend in _by_day([*chart.events.dividends.values()], zone, now):
        bars["dividend"][_first_traded(days, traded, day)] += dividend.amount
    for day, split in _by_day([*chart.events.splits.values()], zone, now):
        ratio, row = split.numerator / split.denominator, _first_traded(days, traded, day)
        bars["split"][row] = np.where(bars["split"][row], bars["split"][row], 1) * ratio
        if day >= unfinished:  # Yahoo has already applied it
            bars |= {name: bars[name] * ratio for name in MONEY} | {"volume": bars["volume"] / ratio}
    index = pd.DatetimeIndex(days.astype("datetime64[s]"), name="date")
    return pd.DataFrame(np.array([bars[name] for name in BAR_COLUMNS]).T, index, BAR_COLUMNS)


def _columns(chart: Chart) -> dict[str, np.ndarray]:
    quote = chart.indicators.quote[0]
    adjusted = chart.indicators.adjclose[0]["adjclose"] if chart.indicators.adjclose else quote["close"]
    listed = {name: quote[name] for name in ("open", "high", "low", "close", "volume")} | {"adj_close": adjusted}
    if any(len(values) != len(chart.timestamp) for values in listed.values()):
        raise ValueError("The columns differ in length.")
    columns = {name: np.array(values, float) for name, values in listed.items()}
    for values in columns.values():
        values[np.isinf(values)] = np.nan
    return columns | {"volume": np.nan_to_num(columns["volume"])}


def _local(moments: Sequence[int] | np.ndarray, zone: str) -> np.ndarray:
    """As the exchange's clocks showed them."""
    in_utc = pd.DatetimeIndex(np.array(moments, "datetime64[s]"), tz="UTC")
    return in_utc.tz_convert(zone).tz_localize(None).to_numpy().astype(np.int64)


def _days(moments: Sequence[int] | np.ndarray, zone: str) -> np.ndarray:
    return np.array(_local(moments, zone) // DAY, "datetime64[D]")


def _mend_midnights(moments: Sequence[int], zone: str) -> np.ndarray:
    """Where Yahoo has summer time wrong, a bar meant for midnight is stamped 22:00 or 23:00 on the day before."""
    to_midnight = -_local(moments, zone) % DAY
    return np.asarray(moments + np.where((to_midnight == HOUR) | (to_midnight == 2 * HOUR), to_midnight, 0))


def _one_for_each_day(days: np.ndarray, moments: Sequence[int]) -> np.ndarray:
    """Rows in order. Of a repeated day the first counts, but the newest day's repeat is its final quote."""
    in_order = np.argsort(moments, kind="stable")
    rows = in_order[np.unique(days[in_order], return_index=True)[1]]
    return np.append(rows[:-1], in_order[-1])


def _by_day(events: list[Event], zone: str, now: float) -> list[tuple[np.datetime64, Event]]:
    """Without those that are only announced."""
    past = [event for event in events if event.date <= now]
    return list(zip(_days([event.date for event in past], zone), past, strict=True)) if past else []


def _first_traded(days: np.ndarray, traded: np.ndarray, day: np.datetime64) -> np.ndarray:
    """The row whose close first shows an event of that day. There is none for a day outside the bars."""
    if not len(days) or day < days[0]:
        return traded[:0]
    return traded[np.searchsorted(traded, np.searchsorted(days, day)) :][:1]
