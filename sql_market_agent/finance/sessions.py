"""Trading days of the New York Stock Exchange."""

from datetime import date
from functools import cache

from sql_market_agent.errors import InputError

FIRST_YEAR, LAST_YEAR = 1970, 2100


def sessions(start: date, end: date) -> list[date]:
    if start.year < FIRST_YEAR or end.year > LAST_YEAR:
        raise InputError(f"Trading days are known from {FIRST_YEAR} to {LAST_YEAR}. Choose dates within those years.")
    return [day for day in _sessions(start.year, end.year) if start <= day <= end]


def step(day: date, count: int) -> date:
    """The `count`th trading day after `day`, or before it if negative."""
    years = abs(count) // 240 + 1
    if count < 0:
        return [one for one in sessions(date(max(day.year - years, 1), 1, 1), day) if one < day][count]
    return [one for one in sessions(day, date(min(day.year + years, 9999), 12, 31)) if one > day][count - 1]


@cache
def _sessions(first_year: int, last_year: int) -> list[date]:
    import exchange_calendars

    calendar = exchange_calendars.get_calendar("XNYS", start=f"{first_year}-01-01", end=f"{last_year}-12-31")
    return list(calendar.sessions.date)
