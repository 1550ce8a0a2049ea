"""A column of dates, read both day first and month first."""

import re
from calendar import monthrange
from dataclasses import dataclass
from datetime import datetime, timedelta

import pandas as pd

from sql_market_agent.documents.dates import MONTH, Readings, read_date

_MONTH = re.compile(rf"[12]\d{{3}}-\d\d|{MONTH}[- ]\d{{4}}", re.IGNORECASE)
_SERIAL_ZERO, _EPOCH = datetime(1899, 12, 30), datetime(1970, 1, 1)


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
    readings = [_readings(cell, counted) for cell in distinct.tolist()]
    frame = pd.DataFrame(readings, columns=Readings._fields, dtype=object).astype("datetime64[us]")
    frame = frame.take(codes).set_axis(cells.index)
    return Dates(frame["day_first"], frame["month_first"])


def _readings(cell: str, counted: bool) -> Readings:
    printed = read_date(cell)
    if any(printed) or not counted:
        return printed
    moment = _counted(cell)
    return Readings(moment, moment)


def _counted(cell: str) -> datetime | None:
    """20240131, a spreadsheet's count of days, Unix seconds or milliseconds, or a month for its end."""
    if _MONTH.fullmatch(cell) and (first := read_date(f"{cell}-01" if cell[0].isdigit() else f"1 {cell}").day_first):
        return first.replace(day=monthrange(first.year, first.month)[1])
    if re.fullmatch(r"(?:19|20)\d{6}", cell):
        return read_date(f"{cell[:4]}-{cell[4:6]}-{cell[6:]}").day_first
    if re.fullmatch(r"[1-6]\d{4}(?:\.\d+)?", cell):
        return _SERIAL_ZERO + timedelta(seconds=round(float(cell) * 86_400))
    if re.fullmatch(r"(?:[3-9]|[12]\d)\d{8}(?:\d{3})?", cell):
        return _EPOCH + timedelta(seconds=int(cell[:-3] if len(cell) > 10 else cell))
    return None
