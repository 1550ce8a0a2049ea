"""A company's fiscal years and quarters, worked out from the dates of what it reports."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import date, timedelta
from itertools import pairwise
from typing import Literal

from dateutil.relativedelta import relativedelta

DAY = timedelta(days=1)
SLACK = timedelta(days=10)  # between two dates that mean the same period end
YEAR_DAYS = range(350, 381)
QUARTER_DAYS = 91.3
NAMING_REPORTS = 5

Span = tuple[date, date]  # the day before a period starts, and its last day


@dataclass(frozen=True)
class FiscalPeriod:
    """Both ends are included."""

    start: date
    end: date
    label: str  # "FY2023", "Q2 FY2024", "9M FY2024", "TTM to 2024-06-29"
    kind: Literal["year", "quarter", "part", "ttm", "transition"]
    year: int  # the company's name for the fiscal year that it ends in
    quarter: int  # the quarter that it ends with

    @property
    def days(self) -> int:
        return (self.end - self.start).days + 1

    @property
    def span(self) -> Span:
        return self.start - DAY, self.end

    @property
    def slug(self) -> str:
        """The label as part of a name in a formula."""
        return self.label.lower().replace(" ", "_").replace("-", "_")


class FiscalCalendar:
    def __init__(
        self, spans: Counter[Span], names: Mapping[date, int], year_end: date | None = None, others: Iterable[Span] = ()
    ) -> None:
        """`spans` counts the values reported for each period, and `names` has the fiscal year of some end dates.

        `year_end` is any fiscal year end, for reports that show only quarters. `others` can only mark quarter ends.
        """
        whole = _whole_years(spans)
        self._year_ends = sorted(_with_open_years(whole, spans, year_end))
        self._quarters: dict[date, tuple[date, int]] = {}  # each quarter end, to its year's opening and its number
        for opening, closing in whole:
            self._quarters[closing] = (opening, 4)
        self._mark_quarters([*(span for span, _ in spans.most_common()), *others])
        self.ends = sorted({*self._year_ends, *self._quarters})
        self._snapped: dict[date, date | None] = {}
        self._names = [(opened, name) for day, name in sorted(names.items()) if (opened := self._opening(day))]
        self._named: dict[date, int] = {}
        self.years = [self.between(*span) for span in sorted(whole)]
        self.transitions = [
            self.between(*span) for span in pairwise(self._year_ends) if span in spans and _days(span) < YEAR_DAYS[0]
        ]

    def snap(self, day: date) -> date | None:
        """The quarter end that `day` stands for."""
        if day not in self._snapped:
            self._snapped[day] = _near(self.ends, day, SLACK)
        return self._snapped[day]

    @property
    def quarters(self) -> list[FiscalPeriod]:
        """Those whose two ends are known, oldest first."""
        periods = (self.between(*span) for span in pairwise(self.ends) if span[1] in self._quarters)
        return [period for period in periods if period.kind == "quarter"]

    def between(self, opening: date, closing: date) -> FiscalPeriod:
        """The period from the day after one quarter end to another."""
        year_opening, number = self._quarters.get(closing) or (self._opening(closing) or opening, 4)
        year, length = self._name(year_opening), round(_days((opening, closing)) / QUARTER_DAYS)
        start = opening + DAY
        if _days((opening, closing)) in YEAR_DAYS:
            if opening == year_opening:
                return FiscalPeriod(start, closing, f"FY{year}", "year", year, 4)
            return FiscalPeriod(start, closing, f"TTM to {closing}", "ttm", year, number)
        if opening == year_opening and closing in self._year_ends:
            return FiscalPeriod(start, closing, f"transition period to {closing}", "transition", year, number)
        if length == 1:
            return FiscalPeriod(start, closing, f"Q{number} FY{year}", "quarter", year, number)
        part = {(2, 2): "H1", (2, 4): "H2", (3, 3): "9M"}.get((length, number))
        label = f"{part} FY{year}" if part else f"{start} to {closing}"
        return FiscalPeriod(start, closing, label, "part", year, number)

    def quarter_end(self, year: int, number: int) -> date | None:
        """The last day of a quarter. Quarter 0 is the day before the year."""
        for end, (opening, found) in sorted(self._quarters.items(), reverse=True):
            if self._name(opening) == year and number in (0, found):
                return end if number else opening
        return None

    def to_date(self, end: date) -> FiscalPeriod | None:
        """From the start of the fiscal year to a quarter end."""
        opening = self._opening(end)
        return self.between(opening, end) if opening else None

    def year_before(self, day: date, years: int = 1) -> date | None:
        return _near(self.ends, day - timedelta(days=round(365.25 * years)), SLACK)

    def trailing(self, end: date) -> FiscalPeriod | None:
        """The twelve months to a quarter end."""
        opening = self.year_before(end)
        return self.between(opening, end) if opening else None

    def earlier(self, period: FiscalPeriod, years: int = 1) -> FiscalPeriod | None:
        """The same period of an earlier year. If only its end is known, its balances can still be read."""
        opening, closing = (self.year_before(day, years) for day in period.span)
        if closing and closing not in self._quarters and not opening:
            year = period.year - years
            label = f"FY{year}" if period.kind == "year" else f"the period to {closing}"
            return FiscalPeriod(closing + DAY - timedelta(period.days), closing, label, period.kind, year, 4)
        return self.between(opening, closing) if opening and closing else None

    def _opening(self, day: date) -> date | None:
        """The year end before the fiscal year that holds `day`."""
        index = bisect_left(self._year_ends, day - SLACK) - 1
        opening = self._year_ends[index] if index >= 0 else None
        return opening if opening and (day - opening).days <= YEAR_DAYS[-1] else None

    def _mark_quarters(self, spans: Iterable[Span]) -> None:
        taken = set(self._quarters.values())
        for day in dict.fromkeys(day for span in spans if 70 < _days(span) <= YEAR_DAYS[-1] for day in span):
            if (opening := self._opening(day)) and not _near(self._year_ends, day, SLACK):
                quarters = (day - opening).days / QUARTER_DAYS
                number = round(quarters)
                # Some companies' quarters are 12 or 16 weeks long.
                if 1 <= number <= 4 and abs(quarters - number) < 0.3 and (opening, number) not in taken:
                    self._quarters[day] = (opening, number)
                    taken.add((opening, number))

    def _name(self, opening: date) -> int:
        """Companies mistag a report now and then, so the newest few reports on the same calendar vote."""
        if opening not in self._named:
            alike = {day: name for day, name in self._names if (day - opening + SLACK * 2).days % 365.25 < 40}
            offsets = [name - nominal_year(day) for day, name in reversed(alike.items())][:NAMING_REPORTS]
            offset = Counter(offset for offset in offsets if abs(offset) <= 1).most_common(1)
            self._named[opening] = nominal_year(opening) + (offset[0][0] if offset else 0)
        return self._named[opening]


def _days(span: Span) -> int:
    return (span[1] - span[0]).days


def nominal_year(opening: date) -> int:
    """The calendar year in which a fiscal year ends. One that ends in the first days of January counts as December."""
    return (opening + timedelta(days=350)).year


def _near(days: list[date], day: date, slack: timedelta) -> date | None:
    index = bisect_left(days, day)
    nearest = min(days[max(index - 1, 0) : index + 1], key=lambda other: abs(other - day), default=None)
    return nearest if nearest and abs(nearest - day) <= slack else None


def _whole_years(spans: Counter[Span]) -> list[Span]:
    """Year-long periods that don't overlap, the most reported first. Each opens on the day the last one closed."""
    years: list[Span] = []
    for span, _ in spans.most_common():
        if _days(span) in YEAR_DAYS and not any(_overlap(span, year) for year in years):
            years.append(span)
    closings = sorted(closing for _, closing in years)
    return [(_near(closings, opening, SLACK) or opening, closing) for opening, closing in years]


def _overlap(one: Span, other: Span) -> bool:
    return min(one[1], other[1]) - max(one[0], other[0]) > SLACK


def _with_open_years(whole: list[Span], spans: Counter[Span], year_end: date | None) -> set[date]:
    """The ends of whole years, and the opening of each year of which only a part is reported."""
    ends = {day for span in whole for day in span}
    parts = [span for span, _ in spans.most_common() if 70 < _days(span) < YEAR_DAYS[0]]
    # The longest part of a year runs from its start.
    for span in sorted(parts, key=lambda span: (-round(_days(span) / QUARTER_DAYS), span)):
        if any(_overlap(span, (end, end + timedelta(days=364))) for end in ends):
            continue
        known = year_end or (min(ends, key=lambda end: abs(end - span[0])) if ends else None)
        if known and _days(span) < 1.5 * QUARTER_DAYS:
            anniversary = known + relativedelta(years=int((span[0] + SLACK - known).days // 365.25))
            ends.add(span[0] if abs(anniversary - span[0]) <= SLACK else anniversary)
        else:
            ends.add(span[0])
    return ends
