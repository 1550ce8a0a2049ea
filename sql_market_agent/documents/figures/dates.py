"""The period that a column's heading names."""

import re
from contextlib import suppress
from dataclasses import dataclass
from datetime import date

from sql_market_agent.documents.agreement import only
from sql_market_agent.documents.dates import MONTH, read_date
from sql_market_agent.finance.periods import MONTHS, ORDINALS, in_digits

_YEAR = r"(?:19|20)\d\d"

PERIOD_WORDS = re.compile(
    rf"\b(?:(?P<length>months?|weeks?|years?|quarters?|ytd)|(?P<day>{MONTH}\.? ?\d|\d\d? {MONTH}\b))", re.IGNORECASE
)
_DAY = re.compile(
    rf"""\b(?:(?P<month>{MONTH})\.?\ ?(?P<day>\d\d?)(?:st|nd|rd|th)?(?!\d)
      |(?P<day_first>\d\d?)(?:st|nd|rd|th)?[\ -](?P<month_second>{MONTH})\b\.?)(?:\ ?[,-]?\ ?(?P<year>{_YEAR})\b)?""",
    re.IGNORECASE | re.VERBOSE,
)
_NUMERIC_DAY = re.compile(rf"\b(?:\d\d?[/.]\d\d?[/.](?:{_YEAR}|\d\d)|{_YEAR}-\d\d-\d\d)\b")
_QUARTER = re.compile(rf"\b(?:q([1-4])|([1-4])q|({'|'.join(ORDINALS)})[- ]quarter)(?:[ '’-]*(?:fy)?(\d\d)\b)?")


@dataclass(frozen=True)
class Heading:
    """What some words say of a period. Any part may be missing."""

    year: int | None = None
    month_day: tuple[int, int] | None = None
    months: int | None = None
    weeks: int | None = None
    quarter: int | None = None

    @property
    def day(self) -> date | None:
        with suppress(ValueError):
            return date(self.year, *self.month_day) if self.year and self.month_day else None
        return None


def read_heading(words: str) -> Heading:
    """A part that the words give twice, and differently, is left out: "three and six months ended" has no length."""
    text = words.lower()
    years = {int(year) for year in re.findall(rf"(?<![\d,.$]){_YEAR}(?![\d,]\d)", text)}
    years |= {2000 + int(year) for year in re.findall(r"\bfy ?'?(\d\d)\b", text)}
    days = {_month_day(match) for match in _DAY.finditer(text)}
    for readings in map(read_date, _NUMERIC_DAY.findall(text)):
        if day := readings.month_first or readings.day_first:
            days.add((day.month, day.day))
            years.add(day.year)
    quarters = set()
    for match in _QUARTER.finditer(text):
        quarters.add(int(match[1] or match[2] or ORDINALS[match[3]]))
        years |= {2000 + int(match[4])} if match[4] else set()
    counted = in_digits(text)
    months, weeks = _counts(counted, "month"), _counts(counted, "week")
    if not months and not weeks:
        months = _named_lengths(counted) | ({3} if quarters else set())
    return Heading(only(years), only(days), only(months), only(weeks), only(quarters))


def full_dates(text: str) -> list[date]:
    headings = (Heading(int(match["year"]), _month_day(match)) for match in _DAY.finditer(text) if match["year"])
    return [heading.day for heading in headings if heading.day]


def _month_day(match: re.Match[str]) -> tuple[int, int]:
    return MONTHS[(match["month"] or match["month_second"]).lower()], int(match["day"] or match["day_first"])


def _counts(text: str, unit: str) -> set[int]:
    found = re.findall(rf"\b(?:(\d\d?)-? (?:and|or) )?(\d\d?)[- ](?:fiscal )?{unit}", text)
    return {int(count) for pair in found for count in pair if count} - {0}


def _named_lengths(text: str) -> set[int]:
    if re.search(r"year[- ]to[- ]date|\bytd\b", text):
        return {0}  # a length of its own, so that no other is taken for it
    if match := re.search(r"\b([23]) (?:fiscal )?quarters", text):
        return {3 * int(match[1])}
    names = {3: r"\bquarters?\b", 6: r"\bhalf\b|\bh1\b", 12: r"(?<!half.)\byears?\b|\bfy"}
    return {months for months, name in names.items() if re.search(name, text)}
