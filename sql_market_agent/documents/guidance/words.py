"""Measures, bases and periods as a release words them."""

import re
import tomllib
from collections.abc import Iterator
from dataclasses import dataclass
from importlib.resources import files
from typing import Literal

from sql_market_agent.documents import terms

Basis = Literal["GAAP", "adjusted"]

_WORDS = tomllib.loads((files(__package__) / "words.toml").read_text("utf-8"))
JOINING, LEADING = frozenset(_WORDS["joining"].split()), frozenset(_WORDS["leading"].split())
HEADING = frozenset(_WORDS["heading"].split())
_A_PART = re.compile(r"(?i)\b(?:segment|division|business unit)s?\b")
_OPENING = re.compile(r"(?i)\W*(?:in|for|at(?! the midpoint)|within|excluding) ([^,]*),")
ADJUSTED = re.compile(rf"\b(?:{_WORDS['adjusted']})(?![a-z])", re.IGNORECASE)
GAAP = re.compile(r"(?<!non-)(?<!non )\bgaap\b", re.IGNORECASE)

_ORDINALS = ("first", "second", "third", "fourth")
MONTHS = "january february march april may june july august september october november december".replace(" ", "|")
_YEAR = r"(?:(?:fiscal[\ -]?(?:year\ )?|fy\ ?)['’]?(?:20)?\d\d|20\d\d)\b"
PERIOD = re.compile(
    rf"""(?:{_YEAR}\ )?(?:fiscal\ )?
      (?:(?P<ordinal>{"|".join(_ORDINALS)})[\ -](?:fiscal\ )?quarter
        |\bf?q(?P<number>[1-4])(?:\ ?['’-]\d\d\b)?|\b(?P<before>[1-4])q(?:\d\d)?
        |(?P<coming>(?:next|current|{MONTHS})\ quarter|(?:quarter|three\ months|13\ weeks)\ ending))
      (?:,?\ (?:of\ )?{_YEAR})?(?:,?\ (?:ending\ |ended\ )?(?:{MONTHS})\ \d+,\ 20\d\d)?
    |(?P<other>(?:first|second)[\ -]half|(?:six|nine)\ months|year[\ -]to[\ -]date
        |long[\ -]term|(?:remainder|rest|balance)\ of(?:\ the)?(?:\ (?:fiscal\ )?year)?|\bby\ {_YEAR})
      (?:\ (?:of\ )?{_YEAR})?
    |(?P<whole>(?:full[\ -](?:fiscal\ )?year|the\ (?:fiscal\ )?year|(?:year|twelve[\ -]month\ period)(?=\ ending))
        (?:\ (?:of\ )?{_YEAR})?(?:\ ending\ \w+\ \d+,\ 20\d\d)?
      |(?<![\d$.,])(?<!,\ ){_YEAR}(?:\ full[\ -]year)?)""",
    re.IGNORECASE | re.VERBOSE,
)


@dataclass(frozen=True)
class Measure:
    name: str  # in the catalogue
    label: str
    kind: Literal["money", "per_share", "fraction"]
    says: str
    rows: tuple[str, ...]  # its captions in a table, after "adjusted" or "non-GAAP"
    is_cost: bool = False


@dataclass(frozen=True)
class When:
    kind: Literal["quarter", "year", "other"]
    quarter: int | None = None  # None for "the coming quarter"
    year: int | None = None

    def __str__(self) -> str:
        year = f" FY{self.year}" if self.year else ""
        if self.kind == "year":
            return year.strip() or "the full year"
        return f"Q{self.quarter}{year}" if self.quarter else "the coming quarter"


@dataclass(frozen=True)
class Mention:
    measure: Measure
    bases: tuple[Basis, ...]  # two for "GAAP and non-GAAP gross margins", and none if it doesn't say
    start: int
    end: int
    is_whole: bool  # of the company, and not of some part of it
    is_loss: bool


MEASURES = {name: Measure(name, **row | {"rows": tuple(row["rows"])}) for name, row in _WORDS["measures"].items()}
_BASIS = rf"(?:(?:u\.s\. )?gaap|reported|{_WORDS['adjusted']})"
_MENTION = re.compile(
    rf"(?<![\w-])(?P<bases>{_BASIS}(?: and {_BASIS})? )?(?:total |net |consolidated |all-in )??"
    + f"(?:{'|'.join(f'(?P<{measure.name}>{measure.says})' for measure in MEASURES.values())})(?![a-z])",
    re.IGNORECASE,
)


def mentions(text: str) -> Iterator[Mention]:
    for found in _MENTION.finditer(text):
        measure = next(measure for name, measure in MEASURES.items() if found[name])
        before = re.findall(r"[\w’']+|[^\w\s]", PERIOD.sub(" ", text[: found.start()]).lower())
        while before and before[-1] in ("total", "net", "consolidated"):
            before.pop()
        is_whole = (
            not before or not before[-1][0].isalpha() or before[-1] in LEADING or before[-1].endswith(("’s", "'s"))
        )
        is_whole &= before[-2:] != ["cost", "of"] and before[-2:] not in (
            ["%", "of"],
            ["percent", "of"],
            ["percentage", "of"],
        )
        words = found[0].lower()
        is_whole &= not (measure.name.startswith("revenue") and re.match("comparable|core|underlying", words))
        is_loss = "loss" in words and "(loss)" not in words
        bases = bases_in(re.sub("(?i)reported", "GAAP", found[0]))
        yield Mention(measure, bases, found.start(), found.end(), is_whole, is_loss)


def bases_in(text: str) -> tuple[Basis, ...]:
    """In the order that they are named."""
    named: list[tuple[re.Match[str] | None, Basis]] = [(GAAP.search(text), "GAAP"), (ADJUSTED.search(text), "adjusted")]
    return tuple(basis for _, basis in sorted((found.start(), basis) for found, basis in named if found))


def sentences(text: str) -> list[str]:
    """ "Adj. EBITDA" ends none, and a bare "Adj" stands for it in what is quoted."""
    return terms.sentences(re.sub(r"\b([Aa]dj)\.", r"\1", text))


def periods_in(text: str) -> list[When]:
    return list(dict.fromkeys(map(_when, PERIOD.finditer(text))))


def is_of_a_part(text: str) -> bool:
    """Whether it names a segment, or opens as "In Europe, …" does."""
    opening = _OPENING.match(PERIOD.sub("", re.sub(r"\(.*?\)", "", text)))
    return bool(_A_PART.search(text) or (opening and not only_joins(opening[1], HEADING | {"addition"})))


def only_joins(text: str, also: frozenset[str] = frozenset()) -> bool:
    """Whether the words between a measure and its number leave it the same measure."""
    bare = GAAP.sub("", ADJUSTED.sub("", PERIOD.sub("", text)))
    return all(word in JOINING | also for word in re.findall(r"[^\W\d]+", bare.lower()))


def _when(found: re.Match[str]) -> When:
    # The date that a period ends on may fall in another year than the one that it is named for.
    named = re.findall(r"(?:20)?(\d\d)\b", re.sub(r"(?i)\w+ \d+, 20\d\d|13 weeks", "", found[0]))
    year = 2000 + int(named[-1]) if named else None
    if found["other"] or found["whole"]:
        return When("other" if found["other"] else "year", None, year)
    number = _ORDINALS.index(found["ordinal"].lower()) + 1 if found["ordinal"] else found["number"] or found["before"]
    return When("quarter", int(number) if number else None, year)
