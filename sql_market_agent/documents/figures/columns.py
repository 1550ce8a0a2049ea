"""The exact period of each column of a table, completing its heading from the rest of the document."""

import re
from calendar import FRIDAY
from collections import Counter
from dataclasses import dataclass, replace
from datetime import date, timedelta
from functools import cached_property

from dateutil.relativedelta import relativedelta

from sql_market_agent.documents.document import Document
from sql_market_agent.documents.figures.dates import Heading, full_dates, read_heading
from sql_market_agent.documents.figures.grid import Grid

COVER_PAGES = 3
PROSE = 110  # characters: the dates in a longer line are not the table's
OFTEN = 10  # mentions
DRIFT = 7  # days by which the end of a 52/53-week period moves from year to year

_DAY = timedelta(days=1)
_NOT_ACTUAL = re.compile(
    r"(?i)%|\b(?:change|percent|increase|decrease|variance|vs\b|pro ?forma|adjustment|(?<!as )adjusted|previously"
    r"|parent|non-gaap|guidance)"
)
_WHOLE_COMPANY = re.compile(r"(?i)consolidated|total|group|restated|revised|adjusted")
_COVER = re.compile(r"(?is)(?:(year)|quarter|quarterly period|period)s?,?(?: which)?\s+end(?:ed|ing):?(.{30})")


@dataclass(frozen=True)
class Dates:
    start: date | None  # None for a balance
    end: date
    fiscal_year: int | None = None  # when the heading names the year in place of a date


class Calendar:
    """The dates that a document mentions."""

    def __init__(self, document: Document) -> None:
        self._document = document

    @cached_property
    def _cover(self) -> tuple[date | None, bool]:
        """The day that it reports up to, and whether it is a year's report."""
        text = self._document.front(COVER_PAGES)
        for match in _COVER.finditer(text):
            if days := full_dates(match[2]):
                return days[0], bool(match[1]) and not re.search(r"(?i)quarter", text[: match.start()])
        return self._document.period_end, bool(re.search(r"(?i)annual report", text[:2000]))

    @property
    def end(self) -> date | None:
        return self._cover[0]

    @property
    def is_annual(self) -> bool:
        return self._cover[1]

    @cached_property
    def _mentions(self) -> Counter[date]:
        text = self._document.text
        dated = Counter(text[max(year.start() - 16, 0) : year.end()] for year in re.finditer(r" (?:19|20)\d\d", text))
        mentions: Counter[date] = Counter()
        for words, count in dated.items():
            mentions.update(dict.fromkeys(full_dates(words), count))
        return mentions

    def months_before(self, end: date, months: int) -> date:
        """The end of the period so many months earlier."""
        plain = end + _DAY - relativedelta(months=months) - _DAY
        if _ends_month(end) and not self._counts_weeks(end):
            return plain
        # Some companies end their quarters on a weekday and their year with a month.
        month_end = plain + timedelta(days=DRIFT) + relativedelta(day=1) - _DAY
        often = any(self._mentions[month_end + relativedelta(years=years)] >= OFTEN for years in (0, 1))
        if often and months < 12 and abs((month_end - plain).days) <= DRIFT:
            return month_end
        near = [day for day in self._mentions if abs((day - plain).days) <= DRIFT and day.weekday() == end.weekday()]
        return max(near, key=self._mentions.__getitem__, default=end - timedelta(weeks=round(months * 13 / 3)))

    def _counts_weeks(self, end: date) -> bool:
        """Whether a period that ends with a month does so by chance, in a calendar of 52 or 53 weeks."""
        if end.weekday() < FRIDAY:
            return False
        by_weeks = sum(self._mentions[end + timedelta(weeks=weeks)] for weeks in (-53, -52, 52, 53))
        return by_weeks > sum(self._mentions[end + relativedelta(years=years, day=31)] for years in (-1, 1))


def _ends_month(day: date) -> bool:
    return (day + _DAY).day == 1


def column_dates(grid: Grid, calendar: Calendar, flows: bool) -> list[Dates | None]:
    """None for a column that is not one period's actual figures, or whose period can't be told."""
    above = [line for line in grid.above[-6:] if len(line) < PROSE or line.endswith(":")]
    common = read_heading(" | ".join(above))
    listed = full_dates(" ".join(above))
    headings = [None if _NOT_ACTUAL.search(words) else read_heading(words) for words in grid.columns]
    if len(headings) == 1 and headings[0] and not headings[0].year:
        headings = [common]
    dated = [heading for heading in headings if heading and heading.year]

    def dates_of(heading: Heading) -> Dates | None:
        if not heading.year or not (end := _end(heading, dated, common, listed, calendar)):
            return None
        start = _start(heading, common, end, calendar) if flows else None
        names_its_day = heading.month_day or common.month_day == (end.month, end.day)
        return None if flows and not start else Dates(start, end, None if names_its_day else heading.year)

    return [dates_of(heading) if heading else None for heading in headings]


def one_for_each_period(columns: tuple[str, ...], dates: list[Dates | None]) -> list[Dates | None]:
    """Of several columns for a period, keeps the whole company's, or the first when the others translate it."""
    kept = list(dates)
    for period in set(filter(None, dates)):
        places = [at for at, other in enumerate(dates) if other == period]
        whole = [at for at in places if _WHOLE_COMPANY.search(columns[at])]
        local = [at for at in places if not re.search(r"US ?\$|USD|U\.S\. [Dd]ollars", columns[at])]
        chosen = next((some for some in (places, whole, local) if len(some) == 1), [])
        for at in set(places) - set(chosen):
            kept[at] = None
    return kept


def _end(
    heading: Heading, dated: list[Heading], common: Heading, listed: list[date], calendar: Calendar
) -> date | None:
    if heading.month_day:
        return heading.day
    years = sorted({other.year for other in dated if other.year})
    if len(set(listed)) == len(years) > 1 and heading.year:  # "Years ended January 1, 2023 and January 2, 2022"
        return sorted(set(listed))[years.index(heading.year)]
    if common.month_day:
        return replace(heading, month_day=common.month_day).day
    latest = max(dated, key=_months)
    if not calendar.end or not latest.year or abs(calendar.end.year - latest.year) > 1:
        return None
    if heading.quarter is None and latest.quarter is not None:
        heading = replace(heading, quarter=latest.quarter)
    back = _months(latest) - _months(heading)
    return calendar.months_before(calendar.end, back) if back else calendar.end


def _months(heading: Heading) -> int:
    return 12 * (heading.year or 0) + 3 * (heading.quarter or 0)


def _start(heading: Heading, common: Heading, end: date, calendar: Calendar) -> date | None:
    stated = heading if heading.weeks or heading.months is not None else common
    if stated.weeks and (stated is heading or stated.weeks < 52):
        return end - timedelta(weeks=stated.weeks) + _DAY
    months = 12 if stated.weeks or (stated.months is None and calendar.is_annual) else stated.months
    return calendar.months_before(end, months) + _DAY if months else None
