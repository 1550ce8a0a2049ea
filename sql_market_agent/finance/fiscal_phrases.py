"""Fiscal periods from the phrases that analysts use: FY24, Q3 2023, TTM, last 3 years, 2019-2021, last 8 quarters."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import date
from typing import Literal

from sql_market_agent.errors import InputError, NoDataError
from sql_market_agent.finance.fiscal import FiscalCalendar, FiscalPeriod
from sql_market_agent.finance.periods import ORDINALS, finance_period, in_digits

Kind = Literal["year", "quarter", "part", "ttm", "ytd"]
Place = tuple[int, int]  # a fiscal year and a quarter of it
LAST = 9999
DAYS_AROUND = 7  # between a day that someone names and the period end they mean


@dataclass(frozen=True)
class Periods:
    """What a phrase asks for, before any company's calendar is known."""

    kind: Kind
    first: Place | None = None
    last: Place | None = None
    day: date | None = None  # in place of those: the period that ends about then
    days_before: int = 0  # a month's last day stands for the days before it too
    count: int = 1  # with no place or day: the latest so many
    number: int | None = None  # of those, only this quarter of each year
    back: int = 0  # leaving out the very latest so many
    also: tuple["Periods", ...] = ()

    def select(self, calendar: FiscalCalendar) -> list[FiscalPeriod]:
        """Those that the company has reported, oldest first."""
        found = {period for part in (self, *self.also) for period in part._select(calendar)}
        if not found:
            raise NoDataError(f"Nothing is reported for {self}. {_reported(calendar)}")
        return sorted(found, key=lambda period: (period.end, period.start))

    def lacking(self, selected: list[FiscalPeriod]) -> list[str]:
        """The years that are named but not among those selected."""
        named = [part for part in (self, *self.also) if part.kind == "year" and part.first and part.last]
        years = {year for part in named for year, _ in filter(None, (part.first, part.last)) if year != LAST}
        return [f"FY{year}" for year in sorted(years - {period.year for period in selected})]

    def _select(self, calendar: FiscalCalendar) -> list[FiscalPeriod]:
        if self.kind == "part" and self.first and self.last:
            opening = calendar.quarter_end(self.first[0], self.first[1] - 1)
            closing = calendar.quarter_end(*self.last)
            return [calendar.between(opening, closing)] if opening and closing else []
        periods = _candidates(self.kind, calendar)
        if self.day:
            around = range(-DAYS_AROUND, self.days_before + DAYS_AROUND + 1)
            return [period for period in periods if (self.day - period.end).days in around]
        if self.first and self.last:
            stubs = calendar.transitions if self.kind == "year" and self.first[0] != self.last[0] else []
            return [period for period in periods + stubs if self.first <= (period.year, period.quarter) <= self.last]
        periods = [period for period in periods if self.number in (None, period.quarter)]
        return periods[: len(periods) - self.back][-self.count :]

    def __str__(self) -> str:
        if self.day:
            return f"a {'period' if self.kind == 'ttm' else self.kind} ending about {self.day}"
        if not (self.first and self.last):
            return {"year": "a whole year", "ttm": "twelve months"}.get(self.kind, "a quarter")
        places = [place for place in (self.first, self.last) if place[0] != LAST]
        names = dict.fromkeys(f"FY{year}" if self.kind == "year" else f"Q{number} FY{year}" for year, number in places)
        return " to ".join(names) + (" or later" if self.last[0] == LAST else "")


def parse_periods(phrase: str, today: date) -> Periods:
    """A year is the company's fiscal year, and "last quarter" its latest reported one."""
    text = _plain(phrase[:200])
    if periods := _read(text, today) or _list(text, today):
        return periods
    raise InputError(
        f'"{phrase[:60]}" is not a fiscal period that I know. Try FY2024, Q3 FY2024, TTM, last quarter, '
        "last 5 years, last 8 quarters or FY2020 to FY2024."
    )


def _plain(phrase: str) -> str:
    """One spelling for each word, and none that adds nothing: "the third quarter of fiscal 2024" is "q3 fy2024"."""
    text = re.sub(r"[_'’]|(?<=[a-z])\.|(?<=[a-z])-(?=[a-z])", " ", re.sub("[–—]", "-", phrase.lower()))
    text = " ".join(in_digits(text).replace("qtr", "quarter").split())
    text = re.sub(rf"\b({'|'.join(ORDINALS)}) (?:fiscal )?([qh])(?:uarter|alf)\b", _short_part, text)
    text = re.sub(r"\b(?:fiscal|financial|full)(?: year)?s? ?(?=\d)|\bfye? ?(?=\d)", "fy", text)
    return " ".join(re.sub(rf"\b(?:{_FILLERS})\b", " ", text).split())


def _short_part(match: re.Match[str]) -> str:
    return f"{match[2]}{ORDINALS[match[1]]}"


def _read(text: str, today: date) -> Periods | None:
    for pattern, build in _PHRASES:
        if (match := re.fullmatch(pattern, text)) and (periods := build(match, today)):
            return periods
    return _range(text, today) or _dated(text, today)


def _list(text: str, today: date) -> Periods | None:
    parts: list[Periods | None] = []
    for words in reversed(re.split(r",? (?:and|vs|versus|&) |, ?|(?<=\d{4}) (?=(?:fy)?\d{4})", text)):
        # "Q1 and Q2 2024" names its year once.
        place = parts[0].first if parts and parts[0] and re.fullmatch(_PART, words) else None
        parts.insert(0, _read(f"{words} {place[0]}" if place else words, today))
    if any(part and part.number for part in parts) and any(part and part.first for part in parts):
        return None  # "2023 and Q2" leaves the year of Q2 unsaid
    return replace(parts[0], also=tuple(filter(None, parts[1:]))) if parts[0] and all(parts) else None


def _range(text: str, today: date) -> Periods | None:
    match = re.fullmatch(r"(?:from )?(.+?) ?(?:-|\.\.|:|\b(?:to|through|thru|until)\b) ?(.+)", text)
    if not (match := match or re.fullmatch(r"between (.+) and (.+)", text)) or re.search(r"\d{4}-[01]\d\b", text):
        return None
    last = _read(f"fy{match[2]}" if re.fullmatch(r"\d\d", match[2]) else match[2], today)
    if not (last and last.last):
        return None
    first = _read(f"{match[1]} {last.last[0]}" if re.fullmatch(_PART, match[1]) else match[1], today)
    if not (first and first.first):
        return None
    if first.first > last.last:
        raise InputError("The period starts after it ends. Swap the two.")
    return Periods("year" if first.kind == last.kind == "year" else "quarter", first.first, last.last)


def _dated(text: str, today: date) -> Periods | None:
    """ "The quarter ended June 2024", or a bare day, which is the twelve months to it."""
    match = re.fullmatch(rf"(?:(year|fy|quarter|3 months|[69] months|{_TTM}) (?:end(?:ed|ing)? |to )?)?(.+)", text)
    period = finance_period(match[2], today) if match and re.search(r"\d{4}", match[2]) else None
    if not (match and period) or (period.end - period.start).days > 31:
        return None
    kind = _DATED_KINDS.get(match[1], "ttm")
    return Periods(kind, day=period.end, days_before=(period.end - period.start).days)


def _year(digits: str) -> int:
    return int(digits) if len(digits) == 4 else int(digits) + (2000 if int(digits) < 70 else 1900)


def _whole_year(match: re.Match[str], _: date) -> Periods:
    year = _year(match[1] or match[2])
    return Periods("year", (year, 1), (year, 4))


def _part(match: re.Match[str], _: date) -> Periods:
    first, last = _PARTS["".join(sorted(match["part"], reverse=True))]
    year = _year(match["year"])
    return Periods("quarter" if first == last else "part", (year, first), (year, last))


def _latest(match: re.Match[str], _: date) -> Periods | None:
    count = int(match[1] or 1)
    return Periods("quarter" if match[2][0] == "q" else "year", count=count) if count else None


def _months(match: re.Match[str], _: date) -> Periods | None:
    quarters, over = divmod(int(match[1]), 3)
    return Periods("quarter", count=quarters) if quarters and not over else None


def _each_year(match: re.Match[str], _: date) -> Periods:
    return Periods("quarter", number=int(match[1]), count=int(match[2]))


def _since(match: re.Match[str], today: date) -> Periods | None:
    if ranged := _range(match[0], today):
        return ranged
    first = _read(match[1] or match[2], today)
    return replace(first, last=(LAST, 4)) if first and first.first and first.kind != "part" else None


def _by_quarter(match: re.Match[str], today: date) -> Periods | None:
    whole = _read(match[1] or match[2], today)
    if not whole or whole.day:
        return None
    return replace(whole, kind="quarter", count=whole.count * (1 if whole.kind == "quarter" else 4))


def _trailing_to(match: re.Match[str], today: date) -> Periods | None:
    end = _read(match[1], today)
    return Periods("ttm", end.last, end.last) if end and end.last else None


def _candidates(kind: str, calendar: FiscalCalendar) -> list[FiscalPeriod]:
    if kind in ("year", "quarter"):
        return calendar.years if kind == "year" else calendar.quarters
    periods = map(calendar.trailing if kind == "ttm" else calendar.to_date, calendar.ends)
    return [period for period in periods if period]


def _reported(calendar: FiscalCalendar) -> str:
    years, quarters = calendar.years, calendar.quarters
    said = [f"years run from {years[0].label} to {years[-1].label}"] if years else []
    said += [f"latest quarter is {quarters[-1].label}"] if quarters else []
    return f"The {', and the '.join(said)}." if said else "No fiscal period could be made out."


_DATED_KINDS: dict[str, Kind] = {
    "year": "year", "fy": "year", "quarter": "quarter", "3 months": "quarter", "6 months": "ytd", "9 months": "ytd",
}  # fmt: skip
_FILLERS = "in|for|each of|of|the|during|over|at|as|on|fiscal|full|reported"
_PARTS = {f"q{n}": (n, n) for n in (1, 2, 3, 4)} | {"h1": (1, 2), "h2": (3, 4), "m9": (1, 3), "m6": (1, 2)}
_PART = r"(?P<part>q[1-4]|[1-4]q|h[12]|[12]h|[69]m)"
_YEAR = r"(?:fy)?(?P<year>(?:19|20)?\d\d)"
_TTM = r"ttm|ltm|(?:trailing |last |past )?12[ -]months?"
_LATEST = r"(?:last|latest|past|previous|prior|most recent|recent|trailing)"
_QUARTERLY = r"(?:quarterly|quarters|(?:by|each|every|per) quarter)"
_ANNUALLY = r"(?:annual|annually|yearly|(?:by|each|every|per) year)"
_PHRASES: list[tuple[str, Callable[[re.Match[str], date], Periods | None]]] = [
    (rf"{_TTM}|trailing(?: year)?|latest|now|today|current|most recent", lambda *_: Periods("ttm")),
    (r"(?:year |year end |end )?(?:fy((?:19|20)?\d\d)|((?:19|20)\d\d))(?: year end)?", _whole_year),
    (rf"{_PART}[ ,/-]*{_YEAR}", _part),
    (rf"{_YEAR}[ /-]?{_PART}", _part),
    (r"q([1-4])", lambda match, _: Periods("quarter", number=int(match[1]))),
    (r"(?:this|current) quarter|mrq", lambda *_: Periods("quarter")),
    (r"f?ytd|year to date|(?:so far )?(?:this|current) year(?: so far)?", lambda *_: Periods("ytd")),
    (rf"{_LATEST} (?:(\d{{1,3}}) ?)?(years?|yrs?|y|fy|annual|quarters?|q)", _latest),
    (r"(\d{1,2})[ -]?(years?|yrs?|y|quarters|q(?<![1-4]q))", _latest),
    (rf"{_LATEST} (\d\d?) months", _months),
    (rf"q([1-4]) {_LATEST} ([1-9]\d?) years", _each_year),
    (rf"(?:{_LATEST} )?decade", lambda *_: Periods("year", count=10)),
    (r"(?:calendar(?: year)? |cy ?)((?:19|20)\d\d)", lambda match, _: Periods("ttm", day=date(int(match[1]), 12, 31))),
    (r"(?:first )?([69]) months (\S+)", lambda match, today: _read(f"{match[1]}m {match[2]}", today)),
    (r"year before last", lambda *_: Periods("year", back=1)),
    (r"annual|fy|lfy", lambda *_: Periods("year")),
    (rf"{_ANNUALLY}|history|trend|time", lambda *_: Periods("year", count=5)),
    (_QUARTERLY, lambda *_: Periods("quarter", count=8)),
    (r"max|all(?: years| time)?", lambda *_: Periods("year", count=LAST)),
    (rf"{_QUARTERLY},? (.+)|(.+?),? {_QUARTERLY}", _by_quarter),
    (rf"{_ANNUALLY},? (.+)|(.+?),? {_ANNUALLY}", lambda match, today: _read(match[1] or match[2], today)),
    (r"(?:since|from) (.+?)|(.+?) (?:onwards?|to (?:date|now|today|present))", _since),
    (rf"(?:{_TTM}) (?:to |end(?:ed|ing) )?(.+)", _trailing_to),
]
