"""Where a text names a period by its distance from today or from another one: "last year", "the prior quarter"."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from sql_market_agent.finance.amounts import SPELLED_NUMBERS

MONTHS_IN = {"month": 1, "quarter": 3, "year": 12}

_SPAN = r"(?:fiscal |calendar )?(?P<span>year|quarter)\b"
_COUNT = rf"(?:(?P<count>\d\d?|{'|'.join(SPELLED_NUMBERS)})|an?|the)[ -]"
_IS_NOW = r"it|the|stock|shares?|price|is|are|at|of|stands?|trades?|sits?|earns?|yields?|has|holds?"
_IS_NOW += r"|totals?|worth|about|around|just"
_WAYS = {
    "ago": rf"(?:{_COUNT})?(?P<span>year|quarter|month)s?[ -]ago",
    "earlier": rf"(?:{_COUNT})?(?P<span>year|quarter|month)s?[ -]"
    r"(?:earlier|(?:before|prior)(?= *(?:[,.;:)|]|$)| (?:and|but|it|that|when|while)\b))",
    "later": rf"{_COUNT}(?P<span>year|quarter|month)s? later",
    "next": rf"the (?:next|following) {_SPAN}",
    "prior": rf"(?:prior|previous|preceding)[ -]{_SPAN}",
    "last": rf"(?<!the )(?<!its )(?<!their )(?<!'s )last {_SPAN}(?! of\b)",
    "this": r"this (?:fiscal |calendar )?year",
    "to date": r"year.to.date|ytd|since the (?:start|beginning) of (?:the|this) year",
    "latest": rf"(?:latest|most recent)(?: full| reported)? (?:{_SPAN}|period|balance sheet|close)"
    r"|(?:year|quarter) just ended",
    "now": r"(?:now|currently|today(?:['’]s)?|current(?= (?:share |stock )?price)|last (?:closed|traded)|the latest)"
    rf"(?=,?(?: (?:{_IS_NOW}))* [*_~]*[-−$€£{{\d])|(?:(?<=[\d%}}] )|(?<=illion )|(?<=\d[xBM] ))(?:now|today)(?!['’])",
}
_PATTERNS = {way: re.compile(rf"\b(?:{pattern})\b", re.I) for way, pattern in _WAYS.items()}
_ANY = re.compile(r"year|quarter|month|ytd|latest|recent|now|current|today|last", re.I)
_AS_BASE = re.compile(
    r"\b(?:from|than|over|on|versus|vs\.?|against|with|to|since|above|below) (?:the )?(?:same \w+ )?$", re.I
)


@dataclass(frozen=True)
class Relative:
    way: str  # one of _WAYS, or "same" for a change that stands beside its level
    months: int = 0  # how far back; for "latest", the length of the period

    @property
    def name(self) -> str:
        """As one of a mention's names. That of a fixed period starts with a digit."""
        return f"{self.way}:{self.months}"

    @staticmethod
    def named(name: str) -> "Relative | None":
        way, _, months = name.partition(":")
        return Relative(way, int(months)) if months else None


def relative_periods(text: str) -> Iterator[tuple[int, int, Relative]]:
    """Each one's start and end, and its meaning."""
    for way, pattern in _PATTERNS.items() if _ANY.search(text) else ():
        for found in pattern.finditer(text):
            words = {name: (said or "").lower() for name, said in found.groupdict().items()}
            count = words.get("count") or "1"
            months = MONTHS_IN.get(words.get("span", ""), 0) * int(SPELLED_NUMBERS.get(count, count))
            yield *found.span(), Relative(way, -months if way in ("later", "next") else months)


def is_base(text: str, start: int, end: int) -> bool:
    """Whether the words there are what a change is measured against, as in "up from a year ago", and date no number."""
    return bool(_AS_BASE.search(text, max(0, start - 30), start)) and not text.startswith(("'s", "’s"), end)
