"""Two numbers that a sentence ties together: "fell from A to B", "rose to B from A", "B, up 5%"."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

from sql_market_agent.checking.claims import DOWN, UP, Claim

MOVED = r"go(?:es|ing|ne)?|went|mov\w+|sw[iu]ng\w*|chang\w+|improv\w+|worsen\w*|widen\w*|recover\w*|rebound\w*"
MOVED += r"|[ad]e?c?celerat\w+|slow\w+|drift\w*|doubl\w+|tripl\w+|halv\w+|swell\w*|compress\w+|deteriorat\w+"
_VERB = rf"\b(?!growth)(?:(?P<up>{UP})|(?P<down>{DOWN})|{MOVED})\b"
_SMALL_WORDS = r"\w+ly|by|about|around|just|in|at|on|of|for|during|the|an?|its|back|again|end|half|points?"
_FILL = rf"(?:[\s,*_()~]|['’]s|\b(?:{_SMALL_WORDS})\b)*"
_FROM = re.compile(rf"{_VERB}{_FILL}\bfrom\b{_FILL}$", re.I)  # with no such verb, it may be a range
_TO = re.compile(rf"(?:{_VERB}{_FILL}|, )\bto\b{_FILL}$", re.I)
_THEN_TO, _THEN_FROM = (re.compile(rf"{_FILL}\b{word}\b{_FILL}", re.I) for word in ("to", "from"))
_UP_FROM = re.compile(rf"{_FILL}(?:(?P<up>up)|(?P<down>down))\b{_FILL}\bfrom\b{_FILL}", re.I)
_THEN_CHANGE = re.compile(rf"{_FILL}(?:up|down|(?:increase|decrease|rise|gain|fall|drop|decline) of)\b{_FILL}", re.I)


@dataclass(frozen=True)
class Movement:
    old: Claim
    new: Claim
    direction: str | None  # "up" or "down", if the verb says which
    is_dated: bool = False  # each number has its own period, so their order implies none


def movements(bare: str, claims: Sequence[Claim]) -> Iterator[Movement]:
    """`bare` is the sentence with its names and numbers blanked out."""
    for first, second in pairwise(claims):
        lead, joint = _squeezed(bare[: first.start])[-80:], _squeezed(bare[first.end : second.start])
        if _THEN_TO.fullmatch(joint) and (verb := _FROM.search(lead)):
            yield Movement(first, second, verb.lastgroup)
        elif verb := _TO.search(lead) if _THEN_FROM.fullmatch(joint) else _UP_FROM.fullmatch(joint):
            yield Movement(second, first, verb.lastgroup)


def changes_beside_levels(bare: str, claims: Sequence[Claim]) -> Iterator[Claim]:
    """The 5% in "rose 5% to $9B" and in "$9B, up 5%"."""
    for first, second in pairwise(claims):
        joint = _squeezed(bare[first.end : second.start])
        if first.is_change and not second.is_change and _THEN_TO.fullmatch(joint):
            yield first
        elif second.is_change and not first.is_change and _THEN_CHANGE.fullmatch(joint):
            yield second


def _squeezed(text: str) -> str:
    return re.sub(" +", " ", text)
