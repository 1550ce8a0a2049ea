"""Where a text names a year, a quarter or a day."""

import re
from collections.abc import Iterable, Iterator

from sql_market_agent.checking.labels import DAY, MONTH, YEAR
from sql_market_agent.checking.mention import Mention
from sql_market_agent.checking.relative import is_base, relative_periods
from sql_market_agent.finance.periods import MONTHS, ORDINALS

WHOLE_YEAR = "FY"
QUARTERS = frozenset({"Q1", "Q2", "Q3", "Q4"})

_TIME = re.compile(
    rf"(?<![\w$€£.,])(?:(?P<iso>(?:19|20)\d\d-[01]\d(?:-[0-3]\d)?)(?!\d)"
    rf"|(?:(?P<first_day>{DAY}) )?(?P<month>{MONTH})(?: (?P<day>{DAY}))?,? (?P<of>{YEAR})"
    rf"|(?:(?:FY|CY|[Ff]iscal(?: year)?) ?)?(?P<year>{YEAR})|(?:FY|CY|[Ff]iscal ) ?['’]?(?P<short>\d\d)\b)"
)
_PUBLISHED = re.compile(r"\b(?:filed|published)(?: on| in)? $")  # the day of a report is not that of its figures
_STARTED = re.compile(r"\b(?:started|began|entered|opened|(?:start|beginning) of|into) $")  # where the last one ended
_YEARS = re.compile(rf"\b(?:[Bb]etween (?:FY)?({YEAR}) and|(?:FY)?({YEAR})(?: to| through| ?[-–])) ?(?:FY)?({YEAR})")
_QUARTER = re.compile(
    rf"\b(?:Q(?P<number>[1-4])|(?P<first>[1-4])Q|(?P<ordinal>{'|'.join(ORDINALS)})[ -](?:fiscal )?quarter)(?![^\W\d])"
    r"|(?<!\b4 )(?<!four )\bquarter(?:s|ly)?\b(?! of (?:an?|its|all)\b)|\b(?P<whole>full[ -]year)\b",
    re.I,
)


def periods(text: str) -> Iterator[Mention]:
    """A span of years comes before the two years in it."""
    for found in _YEARS.finditer(text):
        first, last = (int(year) for year in found.groups() if year)
        if first < last:
            yield Mention("time", *found.span(), frozenset(map(str, range(first, last + 1))))
    for found in _TIME.finditer(text):
        if _PUBLISHED.search(text, max(found.start() - 20, 0), found.start()):
            continue
        name = _time_name(found)
        is_start = name.isdigit() and _STARTED.search(text, max(found.start() - 20, 0), found.start())
        yield Mention("time", *found.span(), frozenset({name, str(int(name) - 1) if is_start else name}))
    for found in _QUARTER.finditer(text):
        number = found["number"] or found["first"] or ORDINALS.get((found["ordinal"] or "").lower())
        names = {f"Q{number}"} if number else {WHOLE_YEAR} if found["whole"] else QUARTERS
        yield Mention("quarter", *found.span(), frozenset(names))


def relative_mentions(text: str) -> Iterator[Mention]:
    for start, end, period in relative_periods(text):
        if not is_base(text, start, end):
            yield Mention("time", start, end, frozenset({period.name}))


def fixed(times: Iterable[str]) -> frozenset[str]:
    """Without those such as "last year"."""
    return frozenset(time for time in times if time[0].isdigit())


def _time_name(found: re.Match[str]) -> str:
    if not found["month"]:
        return found["iso"] or found["year"] or f"20{found['short']}"
    month = f"{found['of']}-{MONTHS[found['month'][:3].lower()]:02}"
    day = re.sub(r"\D", "", found["day"] or found["first_day"] or "")
    return f"{month}-{day:0>2}" if day else month
