"""An economic series as it was known on a day: fetched from FRED, or computed from series that are."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from decimal import Decimal
from functools import cache, lru_cache, partial
from itertools import pairwise

from dateutil.relativedelta import relativedelta

from sql_market_agent.errors import NoDataError, ServiceError
from sql_market_agent.finance.arithmetic import evaluate
from sql_market_agent.market.indicators import Indicator, catalogue
from sql_market_agent.market.market import Market, Save
from sql_market_agent.sources import fred
from sql_market_agent.store.database import Database
from sql_market_agent.store.fetches import last_fetch
from sql_market_agent.store.macro import Observation, load_series, replace_series

MAX_AGE = timedelta(hours=3)
DAY = timedelta(days=1)
MOST_KEPT = 16  # series in memory


@dataclass(frozen=True)
class History:
    indicator: Indicator
    observations: list[Observation]  # oldest first, and never empty
    inputs: Mapping[str, "History"]  # of its formula, by their keys


def history(market: Market, indicator: Indicator) -> History:
    """What had been published by the market's day."""
    ensure_series(market, indicator)
    inputs = {part.key: _load(market, part, {}) for part in indicator.fetched if indicator.formula}
    return _load(market, indicator, inputs)


def ensure_series(market: Market, indicator: Indicator, max_age: timedelta | None = None) -> None:
    for part in indicator.fetched:
        market.refresh(_fetch_name(part), max_age or MAX_AGE, partial(_fetch, market, part))


def months_before(day: date, months: int) -> date:
    return day - relativedelta(months=months) if months else day


def _load(market: Market, indicator: Indicator, inputs: Mapping[str, History]) -> History:
    versions = tuple(last_fetch(market.database, _fetch_name(part)).fetched for part in indicator.fetched)
    known = [
        row for row in _stored(market.database, indicator.key, market.as_of, versions) if row.start <= market.today
    ]
    if not known:
        raise NoDataError(f"The {indicator.name} had no published value by {market.today}. Try a later day.")
    return History(indicator, known, inputs)


@lru_cache(maxsize=MOST_KEPT)
def _stored(database: Database, key: str, as_of: date | None, versions: object) -> list[Observation]:
    return load_series(database, key, as_of)


def _fetch_name(indicator: Indicator) -> str:
    return f"FRED series {indicator.fred}"


def _fetch(market: Market, indicator: Indicator) -> Save:
    values = fred.observations(market.settings, str(indicator.fred), indicator.scale)
    days = list(values)
    if (stored := load_series(market.database, indicator.key)) and days[-1] < stored[-1].start:  # a CSV has no end mark
        raise ServiceError(f"FRED sent {indicator.fred} only up to {days[-1]}, less than is stored. Try again later.")
    months, today = _months_each(days), date.today()
    lag = _cautious_lag(days) if indicator.lag is None else indicator.lag
    rows = []
    for start, value in values.items():
        end = start + relativedelta(months=months) - DAY if months else start
        late = sum(delay.days for delay in indicator.delays if delay.first <= end <= delay.last)
        rows.append(Observation(start, end, min(_release_day(end, lag + late), today), value))
    return partial(_save, market.database, indicator, rows)


def _save(database: Database, indicator: Indicator, rows: list[Observation]) -> None:
    """Computed series are stored too, for SQL, and always from the inputs as they are stored."""
    with database.write(alone="computed FRED series"):
        replace_series(database, indicator.key, indicator.name, indicator.unit, rows)
        for other in catalogue().values():
            if other.formula and indicator in other.fetched:
                _compute(database, other)


def _compute(database: Database, indicator: Indicator) -> None:
    """Inputs are matched by date, never by position: a missing month must not shift the comparison."""
    stored = {part.key: {row.start: row for row in load_series(database, part.key)} for part in indicator.fetched}
    rows = []
    for row in stored[indicator.fetched[0].key].values():
        found = {name: stored[key].get(months_before(row.start, ago)) for name, (key, ago) in indicator.inputs.items()}
        inputs = {name: input for name, input in found.items() if input}
        if len(inputs) == len(found):
            value = evaluate(str(indicator.formula), {name: Decimal(repr(one.value)) for name, one in inputs.items()})
            rows.append(row._replace(value=float(value), published=max(one.published for one in inputs.values())))
    if rows:
        replace_series(database, indicator.key, indicator.name, indicator.unit, rows)


def _months_each(days: Sequence[date]) -> int:
    """How many months an observation covers, or 0 if it is for a day. The download doesn't say."""
    if any(day.day != 1 for day in days):
        return 0
    return min((12 * (after.year - day.year) + after.month - day.month for day, after in pairwise(days)), default=1)


def _cautious_lag(days: Sequence[date]) -> int:
    """For a series whose schedule we don't know: a week and three observations, up to a year."""
    return min(7 + 3 * (days[-1] - days[0]).days // max(len(days) - 1, 1), 365)


def _release_day(end: date, lag: int) -> date:
    day = end + lag * DAY
    while lag and (day.weekday() >= 5 or day in _federal_holidays()):
        day += DAY
    return day


@cache
def _federal_holidays() -> frozenset[date]:
    from pandas.tseries.holiday import USFederalHolidayCalendar

    return frozenset(USFederalHolidayCalendar().holidays().date)
