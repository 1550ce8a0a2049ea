"""The kinds of worded sum in sums.toml, and the ways in which a question's numbers could fill each."""

import re
import tomllib
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from itertools import pairwise, permutations
from typing import Any

from sql_market_agent.agents.small.reading.numbers import Number, Sort, read_numbers

MOST_ROLES = 5
# What may play a role that is not a rate. Any other is an amount of money, or a plain number.
SORTS: dict[str, tuple[Sort, ...]] = {
    "years": ("years",),
    "multiple": ("multiple", "plain"),
    **dict.fromkeys(("count", "shares", "people"), ("count", "years", "plain")),
    **dict.fromkeys(
        ("part", "whole", "old", "new", "start", "end", "factor", "per", "wanted"), ("money", "count", "plain")
    ),
}
_SLOT = re.compile(r"\{(\w+) ([^}]+)\}")
_SHORT_SPANS = r"\b(?:month|quarter|week|semi|daily)"

Roles = tuple[str, ...]  # one for each of a question's numbers, in their order


@dataclass(frozen=True)
class Kind:
    name: str
    formula: str
    asked: tuple[str, ...]
    many: str = ""
    needs: tuple[str, ...] = ()
    unless: str = ""
    each: str = ""
    rising: tuple[str, ...] = ()

    def suits(self, text: str) -> bool:
        """By the question's words. One that mixes months or quarters with years needs a kind that converts them."""
        spans = re.findall(_SHORT_SPANS, text.lower()) if re.search(r"(?i)year|annual|\byr|yield", text) else []
        converts = all(span in " ".join(self.needs) for span in spans)
        is_ruled_out = bool(self.unless) and _says(self.unless, text)
        return converts and not is_ruled_out and all(_says(pattern, text) for pattern in self.needs)

    def castings(self, given: Sequence[Number]) -> list[Roles]:
        """The ways to give every number a role that it can play, of those that the question's words best support."""
        if self.many:
            is_alike = len({number.sort == "rate" for number in given}) == 1
            return [("values",) * len(given)] if is_alike and len(given) > 1 else []
        support = {
            roles: self._support(given, roles)
            for cast in self._casts()
            if len(cast) == len(given) <= MOST_ROLES
            for roles in permutations(cast)
            if all(number.sort in self._sorts(role) for role, number in zip(roles, given, strict=True))
        }
        return [roles for roles, score in support.items() if score == max(support.values())]

    def written(self, given: Sequence[Number], roles: Roles) -> str:
        """The formula over these numbers. Those that share a role take its places in turn."""
        if self.many:
            values = [self.each.replace("value", text) for text in _signed(given)] if self.each else None
            written = self.formula.replace("count", f"({' + '.join('1' * len(given))})")
            return written.replace("values", self.many.join(values or (number.text for number in given)))
        used: Counter[str] = Counter()

        def value(name: re.Match[str]) -> str:
            players = [number for number, role in zip(given, roles, strict=True) if role == name[0]]
            used[name[0]] += 1
            return players[(used[name[0]] - 1) % len(players)].text if players else name[0]

        return re.sub(r"[a-z_]+\b(?!\()", value, self.formula)

    def examples(self) -> Iterator[tuple[str, str]]:
        """Each question, with what the model should say of it."""
        for marked in self.asked:
            roles, values = zip(*_SLOT.findall(marked), strict=True)
            yield _SLOT.sub(r"\2", marked), self.said(values, roles)

    def said(self, values: Sequence[str], roles: Roles) -> str:
        cast = ", ".join(f"{value} {role}" for value, role in zip(values, roles, strict=True))
        return self.name if self.many else f"{self.name} ({cast})"

    def _casts(self) -> list[Roles]:
        return sorted({tuple(sorted(role for role, _ in _SLOT.findall(marked))) for marked in self.asked})

    def _support(self, given: Sequence[Number], roles: Roles) -> int:
        """How far the words around the numbers, and their sizes, speak for these roles."""
        values = {role: abs(number.value) for role, number in zip(roles, given, strict=True)}
        is_usual = bool(self.rising) and all(values[low] < values[high] for low, high in pairwise(self.rising))
        return is_usual + sum(_called(number, role) for role, number in zip(roles, given, strict=True))

    def _sorts(self, role: str) -> tuple[Sort, ...]:
        example = next(value for marked in self.asked for name, value in _SLOT.findall(marked) if name == role)
        if read_numbers(example)[0].sort == "rate":
            return ("rate",)
        return SORTS.get(role, ("money", "plain"))


def _called(number: Number, role: str) -> int:
    """In "debt is 900" the number is the debt. A word before it counts for more than one after it."""
    cues = _table()["roles"].get(role, {})
    before, after = (_spelt_out("|".join(filter(None, (cues.get(side), role)))) for side in ("before", "after"))
    is_led = re.search(rf"(?<![a-z])(?:{before})(?:\W+(?:is|was|are|were|of|at|for|about|it|them|s))*\W*$", number.lead)
    return 2 * bool(is_led) + bool(re.match(rf"(?:(?:of|in|a|an|the) )?(?:{after})(?![a-z])", number.tail))


def _signed(given: Sequence[Number]) -> Iterator[str]:
    """A move with no word of its own goes the way of the one before: "drops 10%, then another 15%"."""
    falls = False
    for number in given:
        for words in (number.tail.partition(" ")[0], number.lead):
            ways = re.findall(_spelt_out(r"\b(?:(<falls>)|<up>)\b"), words)
            falls = bool(ways[-1]) if ways else falls
        yield f"- {number.text.lstrip('-')}" if falls or number.value < 0 else f"+ {number.text}"


def _says(pattern: str, text: str) -> bool:
    return bool(re.search(rf"(?<![a-z])(?:{pattern})(?![a-z])", text, re.IGNORECASE))


def _spelt_out(pattern: str) -> str:
    return re.sub(r"<(\w+)>", lambda name: _table()["words"][name[1]], pattern)


@cache
def _table() -> dict[str, Any]:
    return tomllib.loads((files(__package__) / "sums.toml").read_text("utf-8"))


@cache
def kinds() -> list[Kind]:
    return [
        Kind(
            name,
            row["formula"],
            tuple(row["asked"]),
            row.get("many", ""),
            tuple(map(_spelt_out, row.get("needs", ()))),
            _spelt_out(row.get("unless", "")),
            row.get("each", ""),
            tuple(row.get("rising", ())),
        )
        for name, row in _table().items()
        if "formula" in row
    ]
