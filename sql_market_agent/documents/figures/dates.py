"""The period that a column's heading names."""

import re
from contextlib import suppress
from dataclasses import dataclass
from datetime import date

from sql_market_agent.finance.periods import MONTHS, NUMBER_WORDS, ORDINALS

_COUNTS = NUMBER_WORDS | {"thirteen": 13, "fourteen": 14, "sixteen": 16, "seventeen": 17, "forty": 40}
_COUNT = rf"(?:\d\d?|(?:(?:twenty|thirty|forty|fifty)[- ])?(?:{'|'.join(sorted(_COUNTS, key=len, reverse=True))}))"
_MONTH = rf"(?:{'|'.join(sorted(MONTHS, key=len, reverse=True))})"
_YEAR = r"(?:19|20)\d\d"

PERIOD_WORDS = re.compile(
    rf"\b(?:(?P<length>months?|weeks?|years?|quarters?|ytd)|(?P<day>{_MONTH}\.? ?\d|\d\d? {_MONTH}\b))", re.IGNORECASE
)
DAY = re.compile(
    rf"""\b(?:(?P<month>{_MONTH})\.?\ ?(?P<day>\d\d?)(?:st|nd|rd|th)?(?!\d)
      |(?P<day_first>\d\d?)(?:st|nd|rd|th)?[\ -](?P<month_second>{_MONTH})\b\.?)(?:\ ?[,-]?\ ?(?P<year>{_YEAR})\b)?""",
    re.IGNORECASE | re.VERBOSE,
)
_NUMERIC_DAY = re.compile(rf"\b(\d\d?)[/.](\d\d?)[/.]({_YEAR}|\d\d)\b")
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
    days = {_month_day(match) for match in DAY.finditer(text)}
    for first, second, year in (map(int, parts) for parts in _NUMERIC_DAY.findall(text)):
        days.add((second, first) if first > 12 else (first, second))
        years.add(year if year > 99 else year + (2000 if year < 70 else 1900))
    quarters = set()
    for match in _QUARTER.finditer(text):
        quarters.add(int(match[1] or match[2] or ORDINALS[match[3]]))
        years |= {2000 + int(match[4])} if match[4] else set()
    months, weeks = _counts(text, "month"), _counts(text, "week")
    if not months and not weeks:
        months = _named_lengths(text) | ({3} if quarters else set())
    return Heading(_only(years), next(iter(days)) if len(days) == 1 else None, *map(_only, (months, weeks, quarters)))


def full_dates(text: str) -> list[date]:
    headings = (Heading(int(match["year"]), _month_day(match)) for match in DAY.finditer(text) if match["year"])
    return [heading.day for heading in headings if heading.day]


def _month_day(match: re.Match[str]) -> tuple[int, int]:
    return MONTHS[(match["month"] or match["month_second"]).lower()], int(match["day"] or match["day_first"])


def read_count(words: str) -> int | None:
    """ "13", "thirteen" or "fifty-two"."""
    if not re.fullmatch(_COUNT, words):
        return None
    return sum(_COUNTS.get(word) or int(word) for word in re.split("[- ]", words))


def _counts(text: str, unit: str) -> set[int]:
    if unit not in text:
        return set()
    found = re.findall(rf"\b(?:({_COUNT})-? (?:and|or) )?({_COUNT})[- ](?:fiscal )?{unit}", text)
    return {count for pair in found for words in pair if (count := read_count(words))}


def _named_lengths(text: str) -> set[int]:
    if re.search(r"year[- ]to[- ]date|\bytd\b", text):
        return {0}  # a length of its own, so that no other is taken for it
    if match := re.search(r"\b(two|three) (?:fiscal )?quarters", text):
        return {3 * _COUNTS[match[1]]}
    names = {3: r"\bquarters?\b", 6: r"\bhalf\b|\bh1\b", 12: r"(?<!half.)\byears?\b|\bfy"}
    return {months for months, name in names.items() if re.search(name, text)}


def _only(values: set[int]) -> int | None:
    return next(iter(values)) if len(values) == 1 else None
