"""Dates as they are printed: 2024-01-31, 1/31/24, 31.01.2024, Jan 31, 2024, 31-Jan-24, each with or without a time."""

import re
from calendar import monthrange
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import NamedTuple

import pandas as pd

from sql_market_agent.finance.periods import MONTHS

_MONTH = "|".join(sorted(MONTHS, key=len, reverse=True))
_YEAR = r"\d{4}|\d\d"
DAY = re.compile(
    rf"""(?P<y1>\d{{4}})[-/.](?P<m1>\d\d?)[-/.](?P<d1>\d\d?)
    |(?P<first>\d\d?)(?P<mark>[-/.])(?P<second>\d\d?)(?P=mark)(?P<y2>{_YEAR})
    |(?P<d3>\d\d?)(?:st|nd|rd|th)?[-/. ]*(?P<m3>{_MONTH})[-/., ]*(?P<y3>{_YEAR})
    |(?P<m4>{_MONTH})[-/. ]+(?P<d4>\d\d?)(?:st|nd|rd|th)?[-/, ]+(?P<y4>{_YEAR})""",
    re.VERBOSE | re.IGNORECASE,
)
_CELL = re.compile(
    rf"""(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,?\ )?(?:{DAY.pattern})
    (?:[T,; ]+(?P<hour>\d\d?):(?P<minute>\d\d)(?::(?P<seconds>\d\d)(?:\.\d+)?)?\ ?(?P<half>[ap]m)?
       \ ?(?:[a-z]{{1,4}})?(?:[-+]\d\d:?(?:\d\d)?)?)?
    (?:\ as\ of\ .*)?""",
    re.VERBOSE | re.IGNORECASE,
)
_SERIAL_ZERO, _EPOCH = datetime(1899, 12, 30), datetime(1970, 1, 1)
_LAST_SHORT_YEAR = 68  # as in POSIX: 68 is 2068, and 69 is 1969


class Readings(NamedTuple):
    """A cell under each order, or None where it is no date that way."""

    day_first: datetime | None = None
    month_first: datetime | None = None


@dataclass(frozen=True)
class Dates:
    day_first: "pd.Series[pd.Timestamp]"
    month_first: "pd.Series[pd.Timestamp]"

    @property
    def readable(self) -> "pd.Series[bool]":
        return self.day_first.notna() | self.month_first.notna()

    @property
    def ambiguous(self) -> "pd.Series[bool]":
        return self.day_first.notna() & self.month_first.notna() & (self.day_first != self.month_first)

    @property
    def orders(self) -> set[bool]:
        """True if some cell proves that days come first, and False if one proves that months do."""
        day, month = self.day_first.notna(), self.month_first.notna()
        return {order for order, only in ((True, day & ~month), (False, month & ~day)) if only.any()}

    def values(self, day_first: bool) -> "pd.Series[pd.Timestamp]":
        return self.day_first.fillna(self.month_first) if day_first else self.month_first.fillna(self.day_first)


def read_dates(cells: "pd.Series[str]", counted: bool) -> Dates:
    """`counted` allows bare numbers, which only a column's heading can show to be dates."""
    codes, distinct = pd.factorize(cells)
    readings = [read_date(cell, counted) for cell in distinct.tolist()]
    frame = pd.DataFrame(readings, columns=Readings._fields, dtype=object).astype("datetime64[us]")
    frame = frame.take(codes).set_axis(cells.index)
    return Dates(frame["day_first"], frame["month_first"])


def read_date(cell: str, counted: bool = False) -> Readings:
    if not (match := _CELL.fullmatch(cell)):
        moment = _counted(cell) if counted else None
        return Readings(moment, moment)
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
    century = 0 if len(year) == 4 else 2000 if int(year) <= _LAST_SHORT_YEAR else 1900
    hour, minute, second = int(clock["hour"] or 0), int(clock["minute"] or 0), int(clock["seconds"] or 0)
    if clock["half"]:
        hour = hour % 12 + 12 * (clock["half"].lower() == "pm")
    try:
        return datetime(century + int(year), MONTHS.get(month.lower()) or int(month), int(day), hour, minute, second)
    except ValueError:
        return None


def _counted(cell: str) -> datetime | None:
    """20240131, a spreadsheet's count of days, Unix seconds or milliseconds, or 2024-01 for that month's end."""
    if re.fullmatch(r"[12]\d{3}-\d\d", cell) and (first := read_date(f"{cell}-01").day_first):
        return first.replace(day=monthrange(first.year, first.month)[1])
    if re.fullmatch(r"(?:19|20)\d{6}", cell):
        return read_date(f"{cell[:4]}-{cell[4:6]}-{cell[6:]}").day_first
    if re.fullmatch(r"[1-6]\d{4}(?:\.\d+)?", cell):
        return _SERIAL_ZERO + timedelta(seconds=round(float(cell) * 86_400))
    if re.fullmatch(r"(?:[3-9]|[12]\d)\d{8}(?:\d{3})?", cell):
        return _EPOCH + timedelta(seconds=int(cell[:-3] if len(cell) > 10 else cell))
    return None
