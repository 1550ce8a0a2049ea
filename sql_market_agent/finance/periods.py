"""Calendar periods from the phrases that analysts use: YTD, last quarter, Q3 2023, since 2021, last 100 days."""

import calendar
import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import date, datetime, timedelta

from dateutil.relativedelta import relativedelta

from sql_market_agent.errors import InputError
from sql_market_agent.finance.amounts import SPELLED_NUMBERS

EARLIEST = date(1900, 1, 1)
NUMBER_WORDS = {word: number for word, number in SPELLED_NUMBERS.items() if number}
ORDINALS = {"first": 1, "1st": 1, "second": 2, "2nd": 2, "third": 3, "3rd": 3, "fourth": 4, "4th": 4}
MONTHS = {
    spelling: number
    for number, name in enumerate(
        "january february march april may june july august september october november december".split(), 1
    )
    for spelling in (name, name[:3])
} | {"sept": 9}

_SPANS = {
    "day": relativedelta(days=1),
    "week": relativedelta(weeks=1),
    "month": relativedelta(months=1),
    "quarter": relativedelta(months=3),
    "year": relativedelta(years=1),
    "decade": relativedelta(years=10),
}
_SHORT_SPANS = {
    "d": "day",
    "w": "week",
    "wk": "week",
    "m": "month",
    "mo": "month",
    "q": "quarter",
    "y": "year",
    "yr": "year",
}
_DAY = timedelta(days=1)
_TENS = "|".join(word for word, number in NUMBER_WORDS.items() if number >= 20)
_ONES = "|".join(word for word, number in NUMBER_WORDS.items() if number < 10)
_NUMBER_WORD = re.compile(rf"\b(?:({_TENS})[ -](?=(?:{_ONES})\b))?({'|'.join(NUMBER_WORDS)})\b")


@dataclass(frozen=True)
class Period:
    """Both ends are included. With `trading_days`, it is the last so many sessions up to `end`."""

    start: date
    end: date
    label: str
    trading_days: int | None = None

    @property
    def is_day(self) -> bool:
        return self.start == self.end


def parse_period(phrase: str, today: date) -> Period:
    """The period that a phrase means on `today`. It may run past today; that is the caller's to judge."""
    if period := finance_period(phrase, today):
        return period
    if re.search(r"\bfy|fiscal", phrase, re.IGNORECASE):
        raise InputError(f'"{phrase}" is a fiscal period, which differs by company. Give a calendar year or dates.')
    if len(phrase) < 40 and (day := _spoken_day(phrase, today)):
        return _one_day(day)
    raise InputError(
        f'"{phrase[:60]}" is not a period that I know. Try 2024, Q3 2023, March 2020, 2024-03-15, YTD, '
        "last quarter, last 100 days, since 2021 or 2022 to 2024."
    )


def finance_period(phrase: str, today: date) -> Period | None:
    """As `parse_period`, for our own phrases alone."""
    text = re.sub(rf"\b({_MONTH_NAMES})-(?=(?:{_MONTH_NAMES})\b)", r"\1 to ", phrase.lower().replace("–", "-"))
    text = in_digits(" ".join(re.sub(r"[,_]|(?<=[a-z])\.|(?<=[a-z])-(?=[a-z])", " ", text).split()))
    try:
        return _read(text, today)
    except (ValueError, OverflowError):
        raise InputError(f'"{phrase[:60]}" is not a real date. Write it as YYYY-MM-DD.') from None


def in_digits(text: str) -> str:
    """Lower-case text with its numbers under a hundred in digits: "twenty four months" is "24 months"."""
    return _NUMBER_WORD.sub(lambda words: str(NUMBER_WORDS.get(words[1], 0) + NUMBER_WORDS[words[2]]), text)


def _read(text: str, today: date) -> Period | None:
    text = re.sub(r"^(?:(?:in|on|at|for|during|over|the|calendar(?: year)?|cy|as of) ?\b)+|^cy(?=\d)", "", text).strip()
    for pattern, build in _PHRASES:
        if (match := re.fullmatch(pattern, text)) and (period := build(match, today)):
            return period
    return _range(text, today)


def _range(text: str, today: date) -> Period | None:
    bare = re.sub(r"^(?:from|between) ", "", text)
    for joint in re.finditer(r" (?:to|through|thru|until|till|and|-) |\.\.|(?<=\d{4})[-:/](?=\d{4})", bare[:80]):
        last = _read(bare[joint.end() :], today)
        if not (last and (first := _first_of_range(bare[: joint.start()], last, today))):
            continue
        if joint[0] == " and " and bare == text and first.end + _DAY != last.start:
            return None  # "2020 and 2024" leaves out the years between
        if first.start > last.end:
            raise InputError(f"The period starts on {first.start}, after it ends on {last.end}. Swap the two.")
        return Period(first.start, last.end, f"{first.label} to {last.label}")
    return None


def _first_of_range(text: str, last: Period, today: date) -> Period | None:
    """A range may name its year once: "March to June 2024", or "November to February 2025"."""
    first = _opening(f"{text} {last.end.year}", today)
    if first and first.start.month > last.end.month:
        return _opening(f"{text} {last.end.year - 1}", today)
    return first or _opening(text, today)


def _opening(text: str, today: date) -> Period | None:
    """The first part of a longer period. One that runs from the end of 2024 has none of that year's days."""
    first = _read(text, today)
    if first and re.match(r"(?:the )?(?:year )?(?:end|close)\b", text):
        return replace(first, start=first.end + _DAY)
    return first


def _one_day(day: date) -> Period:
    return Period(day, day, day.isoformat())


def _months(year: int, first: int, count: int, label: str) -> Period:
    start = date(year, first, 1)
    return Period(start, start + relativedelta(months=count) - _DAY, label)


def calendar_span(span: str, day: date) -> Period:
    """The calendar week, month, quarter or year that holds `day`."""
    if span == "week":
        monday = day - timedelta(days=day.weekday())
        return Period(monday, monday + timedelta(days=6), f"the week of {monday}")
    if span == "month":
        return _months(day.year, day.month, 1, f"{calendar.month_name[day.month]} {day.year}")
    if span == "quarter":
        return _part("q", (day.month + 2) // 3, day.year)
    return _months(day.year, 1, 12, str(day.year))


def _part(kind: str, number: int, year: int) -> Period:
    months = 3 if kind == "q" else 6
    return _months(year, (number - 1) * months + 1, months, f"{kind.upper()}{number} {year}")


def _year(digits: str, today: date) -> int:
    year = int(digits)
    return year if year > 99 else year + (2000 if year <= today.year % 100 + 10 else 1900)


def _to_date(span: str, today: date) -> Period:
    whole = calendar_span(span, today)
    return Period(whole.start, today, f"{whole.label} to date")


def _trailing(count: int, span: str, today: date, calendar_days: bool = False) -> Period | None:
    span = _SHORT_SPANS.get(span, span)
    label = f"the last {count} {span}s" if count != 1 else f"the past {span}"
    if count < 1:
        return None
    if span == "day" and not calendar_days:
        return Period(EARLIEST, today, label.replace("day", "trading day"), trading_days=count)
    return Period(today - _SPANS[span] * count + _DAY, today, label)


def _named_part(match: re.Match[str], today: date) -> Period:
    number = ORDINALS.get(match["number"]) or int(match["number"])
    period = _part(match["kind"][0], number, _year(match["year"], today) if match["year"] else today.year)
    return period if match["year"] or period.start <= today else _part(match["kind"][0], number, today.year - 1)


def _named_month(match: re.Match[str], today: date) -> Period:
    month, day = MONTHS[match["month"]], int(match.groupdict().get("day") or 0)
    year = _year(match["year"], today) if match["year"] else today.year - ((month, day) > (today.month, today.day))
    return _one_day(date(year, month, day)) if day else calendar_span("month", date(year, month, 1))


def _numeric_day(match: re.Match[str], today: date) -> Period:
    first, second, year = int(match[1]), int(match[2]), _year(match[3], today)
    if first != second and max(first, second) <= 12:
        raise InputError(f'"{match[0]}" could be day first or month first. Write it as YYYY-MM-DD.')
    return _one_day(date(year, min(first, second), max(first, second)))


def _since(match: re.Match[str], today: date) -> Period | None:
    first = _opening(match[1], today)
    return first and Period(first.start, max(today, first.start), f"since {first.label}", first.trading_days)


def _edge(match: re.Match[str], today: date) -> Period | None:
    whole = _read(re.sub(rf"^(?:the )?{_CALENDAR}$", r"this \1", match["of"]), today)
    if not whole or whole.start == EARLIEST:
        return None
    return _one_day(whole.end if match["edge"] in ("end", "close") else whole.start)


def _year_to_date(match: re.Match[str], today: date) -> Period | None:
    return _to_date("year", today) if int(match[1] or match[2]) == today.year else None


def _whole_years(match: re.Match[str], today: date) -> Period | None:
    return _range(f"{today.year - int(match[1])} to {today.year - 1}", today)


def _ago(match: re.Match[str], today: date) -> Period:
    count = int(match[1]) if match[1].isdigit() else 1
    return _one_day(today - _SPANS[_SHORT_SPANS.get(match[2], match[2])] * count)


def _spoken_day(phrase: str, today: date) -> date | None:
    """ "Last Friday" and the like. Anything with a digit is left alone: dateparser guesses wildly at those."""
    if re.search(r"\d", phrase) or not re.search(r"day\b", phrase, re.IGNORECASE):
        return None
    import dateparser

    found = dateparser.parse(
        re.sub(r"(?i)^(last|on) ", "", phrase),
        languages=["en"],
        settings={"RELATIVE_BASE": datetime(today.year, today.month, today.day), "PREFER_DATES_FROM": "past"},
    )
    return found.date() if found else None


_MONTH_NAMES = "|".join(MONTHS)
_MONTH = rf"(?P<month>{_MONTH_NAMES})"
_YEAR = r"(?:(?: of)? ?'?(?P<year>\d{4}|\d{2}))?"
_FULL_YEAR = r"(?:(?: of)? (?P<year>\d{4}))?"
_SPAN = rf"({'|'.join([*_SPANS, *_SHORT_SPANS])})s?"
_CALENDAR = "(week|month|quarter|year)"
_PHRASES: list[tuple[str, Callable[[re.Match[str], date], Period | None]]] = [
    (r"today|now|latest|current|present|date", lambda _, today: _one_day(today)),
    (r"yesterday", lambda _, today: _one_day(today - _DAY)),
    (r"tomorrow", lambda _, today: _one_day(today + _DAY)),
    (r"max|all(?: time)?|ever|since (?:inception|ipo)", lambda _, today: Period(EARLIEST, today, "all history")),
    (r"((?:19|20)\d\d)", lambda m, _: _months(int(m[1]), 1, 12, m[1])),
    (r"(\d{4})[-/.](\d\d?)[-/.](\d\d?)", lambda m, _: _one_day(date(*map(int, m.groups())))),
    (r"(\d{4})-(0\d|1[012])", lambda m, _: calendar_span("month", date(int(m[1]), int(m[2]), 1))),
    (r"(\d\d?)[-/.](\d\d?)[-/.](\d{4}|\d\d)", _numeric_day),
    (r"((?:19|20)\d\d)-(1[3-9]|[2-9]\d)", lambda m, today: _range(f"{m[1]} to {m[1][:2]}{m[2]}", today)),
    (r"(\d{4}) (?:ytd|so far)|ytd (\d{4})", _year_to_date),
    (r"([wmqy])td", lambda m, today: _to_date(_SHORT_SPANS[m[1]], today)),
    (rf"(?:so far )?(?:this|current) {_CALENDAR}(?: so far)?", lambda m, today: _to_date(m[1], today)),
    (rf"{_CALENDAR} to date", lambda m, today: _to_date(m[1], today)),
    (rf"(?:last|previous|prior) {_CALENDAR}", lambda m, today: calendar_span(m[1], today - _SPANS[m[1]])),
    (rf"next {_CALENDAR}", lambda m, today: calendar_span(m[1], today + _SPANS[m[1]])),
    (r"ttm|ltm", lambda _, today: _trailing(12, "month", today)),
    (rf"(?:past|trailing|last(?= decade)) {_SPAN}", lambda m, today: _trailing(1, m[1], today)),
    (rf"(\d+|an?) {_SPAN} ago", _ago),
    (r"(?:last|past|previous) ([2-9]|[1-9]\d) (?:calendar|full) years", _whole_years),
    (
        r"(?:(?:last|past) )?(\d+) calendar days",
        lambda m, today: _trailing(int(m[1]), "day", today, calendar_days=True),
    ),
    (
        rf"(?:(?:last|past|trailing|previous|prior) )?(\d+)[ -]?(?:trading |business )?{_SPAN}",
        lambda m, today: _trailing(int(m[1]), m[2], today),
    ),
    (rf"(?P<kind>[qh])(?P<number>[1-4]){_YEAR}", _named_part),
    (rf"(?P<number>[1-4])(?P<kind>[qh]){_YEAR}", _named_part),
    (r"(?P<year>\d{4})[ -]?(?P<kind>[qh])(?P<number>[1-4])", _named_part),
    (rf"(?P<number>{'|'.join(ORDINALS)}) (?P<kind>quarter|half){_YEAR}", _named_part),
    (rf"{_MONTH}{_FULL_YEAR}", _named_month),
    (rf"{_MONTH} ?['’](?P<year>\d\d)", _named_month),
    (rf"{_MONTH} (?P<day>\d\d?)(?:st|nd|rd|th)?{_FULL_YEAR}", _named_month),
    (rf"(?P<day>\d\d?)(?:st|nd|rd|th)?(?: of)?[ -]{_MONTH}(?:[ -](?P<year>\d{{4}}))?", _named_month),
    (r"(?:year )?(?P<edge>end|close(?= of)|start|beginning)(?: of)? (?P<of>(?!.* to ).+)", _edge),
    (r"(?:since|from) ((?!.* (?:to|through|until) ).+?)(?: onwards?)?", _since),
]
