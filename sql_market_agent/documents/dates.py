"""Dates as they are printed: 2024-01-31, 1/31/24, 31.01.2024, Jan 31, 2024, 31-Jan-24, each with or without a time."""

import re
from datetime import datetime
from typing import NamedTuple

from sql_market_agent.finance.periods import MONTHS

LAST_SHORT_YEAR = 68  # as in POSIX: 68 is 2068, and 69 is 1969

MONTH = f"(?:{'|'.join(sorted(MONTHS, key=len, reverse=True))})"
_YEAR = r"\d{4}|\d\d"
DAY = re.compile(
    rf"""(?P<y1>\d{{4}})[-/.](?P<m1>\d\d?)[-/.](?P<d1>\d\d?)
    |(?P<first>\d\d?)(?P<mark>[-/.])(?P<second>\d\d?)(?P=mark)(?P<y2>{_YEAR})
    |(?P<d3>\d\d?)(?:st|nd|rd|th)?[-/. ]*(?P<m3>{MONTH})[-/., ]*(?P<y3>{_YEAR})
    |(?P<m4>{MONTH})[-/. ]+(?P<d4>\d\d?)(?:st|nd|rd|th)?[-/, ]+(?P<y4>{_YEAR})""",
    re.VERBOSE | re.IGNORECASE,
)
_CELL = re.compile(
    rf"""(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,?\ )?(?:{DAY.pattern})
    (?:[T,; ]+(?P<hour>\d\d?):(?P<minute>\d\d)(?::(?P<seconds>\d\d)(?:\.\d+)?)?\ ?(?P<half>[ap]m)?
       \ ?(?:[a-z]{{1,4}})?(?:[-+]\d\d:?(?:\d\d)?)?)?
    (?:\ as\ of\ .*)?""",
    re.VERBOSE | re.IGNORECASE,
)


class Readings(NamedTuple):
    """A cell under each order, or None where it is no date that way."""

    day_first: datetime | None = None
    month_first: datetime | None = None


def read_date(cell: str) -> Readings:
    """Those who write a date with points put the day first."""
    if not (match := _CELL.fullmatch(cell)):
        return Readings()
    if match["first"]:
        first, second = match["first"], match["second"]
        day_first = _moment(match["y2"], second, first, match)
        month_first = _moment(match["y2"], first, second, match)
        return Readings(day_first, None if match["mark"] == "." and day_first else month_first)
    form = "1" if match["y1"] else "3" if match["y3"] else "4"
    moment = _moment(match[f"y{form}"], match[f"m{form}"], match[f"d{form}"], match)
    return Readings(moment, moment)


def _moment(year: str, month: str, day: str, clock: re.Match[str]) -> datetime | None:
    """The time is kept as written, whatever zone follows it: that is the day on which it traded."""
    century = 0 if len(year) == 4 else 2000 if int(year) <= LAST_SHORT_YEAR else 1900
    hour, minute, second = int(clock["hour"] or 0), int(clock["minute"] or 0), int(clock["seconds"] or 0)
    if clock["half"]:
        hour = hour % 12 + 12 * (clock["half"].lower() == "pm")
    try:
        return datetime(century + int(year), MONTHS.get(month.lower()) or int(month), int(day), hour, minute, second)
    except ValueError:
        return None
