"""The catalogue of economic series, and the look-up from what people call them."""

import re
import tomllib
from collections.abc import Callable, Iterator
from datetime import date
from functools import cache
from importlib.resources import files
from typing import Any

from pydantic import Field

from sql_market_agent.errors import InputError
from sql_market_agent.evidence.markup import listing
from sql_market_agent.evidence.record import Record
from sql_market_agent.evidence.units import FRACTION, NUMBER
from sql_market_agent.finance.periods import NUMBER_WORDS

CURVE = "yield curve"  # every Treasury maturity on one day, rather than a series over time
CURVE_ALIASES = (CURVE, "treasuries", "term structure", "yield curve inversion")
FRED_ID = re.compile(r"[A-Z][A-Z0-9_]{1,39}")
LONGEST_NAME = 8  # words

# Applied in order, to aliases and to what is asked alike.
_SPELLINGS: dict[str, str | Callable[[re.Match[str]], str]] = {
    r"\bu\.s\.|\bunited states\b|\bconstant maturity\b|['’]s\b": " ",
    r"\b(year|month)[ -](?:on|over)[ -]\1\b": lambda match: f"{match[1][0]}o{match[1][0]}",
    r"\by/y\b": "yoy",
    r"\bminus\b": "less",
    rf"\b({'|'.join(NUMBER_WORDS)})\b": lambda match: str(NUMBER_WORDS[match[1]]),
    r"\b(\d+)[ -]?(?:(y)(?:ears?|rs?)?|(m)(?:onths?|os?)?)\b": r"\1\2\3",
    r"\bu-(\d)\b": r"u\1",
    r"\bnon-farm\b": "nonfarm",
    r"\bfederal(?= funds| reserve)(?: reserve)?": "fed",
    r"\b(?:treasur(?:ies|ys?)|yields?|t-?bills?|bills?|notes?|bonds?|ust)\b": "treasury",
}
_IGNORED = {"the", "us", "usa", "american", "of", "fixed"}
_JOINTS = {",", "and", "or", "vs", "versus"}
_MATURITY = re.compile(r"\d+[ym]|spread|less")


class Delay(Record):
    first: date
    last: date
    days: int


class Indicator(Record):
    """One entry of indicators.toml, which explains the fields."""

    key: str
    name: str
    aliases: tuple[str, ...] = ()
    unit: str = FRACTION
    fred: str | None = None
    scale: float = 0.01
    formula: str | None = None
    inputs: dict[str, tuple[str, int]] = Field(default_factory=dict)
    lag: int | None = 0  # None if it isn't known
    delays: tuple[Delay, ...] = ()
    revised: bool = False
    flow: bool = False
    yearly: str | None = None

    @property
    def fetched(self) -> list["Indicator"]:
        """The FRED series that it is, or is made from."""
        return [catalogue()[key] for key in dict.fromkeys(key for key, _ in self.inputs.values())] or [self]


@cache
def catalogue() -> dict[str, Indicator]:
    delays = _written()["delays"]
    return {
        key: Indicator(key=key, **row | {"delays": delays[row["delays"]] if "delays" in row else ()})
        for key, row in _written()["series"].items()
    }


def indicator(key: str) -> Indicator:
    """A series in the catalogue, or any other by its FRED id, about which nothing more is known."""
    unlisted = Indicator(key=key, name=f"FRED series {key}", fred=key, unit=NUMBER, scale=1, lag=None, revised=True)
    return catalogue().get(key, unlisted)


def known_series(name: str) -> tuple[str, ...] | None:
    """The keys that an everyday name, a key or a listed FRED id stands for. One of them may be CURVE."""
    words = frozenset(_words(name))
    bare = words - {"rate"}
    if bare and all(map(_MATURITY.fullmatch, bare)):  # "10y" alone is a Treasury
        bare |= {"treasury"}
    return next((_names()[tried] for tried in (words, bare, bare | {"rate"}) if tried in _names()), None)


def find_series(name: str) -> tuple[str, ...]:
    """As `known_series`, and any FRED id. An id needs capitals or a digit: a plain word might be one by chance."""
    name = name.strip()
    if keys := known_series(name[:200]):
        return keys
    if FRED_ID.fullmatch(name.upper()) and (name.isupper() or not name.replace("_", "").isalpha()):
        return (name.upper(),)
    from rapidfuzz import fuzz, process

    choices = [key.replace("_", " ") for key in [CURVE, *catalogue()]]
    near = [choice for choice, *_ in process.extract(name[:60].lower(), choices, scorer=fuzz.QRatio, limit=3)]
    raise InputError(
        f'I know no US series called "{name[:60]}". The nearest names are {listing(near)}. '
        "Any other needs its id from fred.stlouisfed.org, in capitals."
    )


def mentioned_series(question: str) -> list[str]:
    """The series that a question names, each as a name that the macro tool takes. It narrows a model's choices."""
    words, found = _words(question), []
    for position in reversed(range(len(words) - 3)):  # "2y and 10y Treasuries" names two
        first, joint, _, last = words[position : position + 4]
        if _MATURITY.fullmatch(first) and joint in _JOINTS and last == "treasury":
            words.insert(position + 1, last)
    while words:
        sizes = range(min(len(words), LONGEST_NAME), 0, -1)
        size = next((size for size in sizes if frozenset(words[:size]) in _names()), 0)
        if size and words[:size] != ["treasury"]:  # a dividend yield is no Treasury
            keys = _names()[frozenset(words[:size])]
            found.append(keys[0] if len(keys) == 1 else next(name for name, same in _groups() if same == keys))
        words = words[size or 1 :]
    if len(found) == 2 and "spread" in question.lower():
        return list(known_series(" ".join([*found, "spread"])) or found)
    return list(dict.fromkeys(found))


def _words(text: str) -> list[str]:
    text = text.lower().replace("_", " ")
    for pattern, spelling in _SPELLINGS.items():
        text = re.sub(pattern, spelling, text)
    singular = [word.removesuffix("s") if len(word) > 4 else word for word in re.findall(r"\w+|,", text)]
    return [word for word in singular if word not in _IGNORED]


def all_names() -> Iterator[tuple[str, tuple[str, ...]]]:
    """Every name in the catalogue, with its keys. An everyday name comes after a FRED id of the same spelling."""
    yield from ((entry.fred, (key,)) for key, entry in catalogue().items() if entry.fred)
    yield from ((name, (key,)) for key, entry in catalogue().items() for name in (key, entry.name, *entry.aliases))
    yield from ((name, (CURVE,)) for name in CURVE_ALIASES)
    yield from _groups()


def _groups() -> list[tuple[str, tuple[str, ...]]]:
    return [(name, tuple(keys)) for name, keys in _written()["groups"].items()]


@cache
def _names() -> dict[frozenset[str], tuple[str, ...]]:
    return {frozenset(_words(name)): keys for name, keys in all_names()}


@cache
def _written() -> dict[str, Any]:
    return tomllib.loads((files(__package__) / "indicators.toml").read_text("utf-8"))
