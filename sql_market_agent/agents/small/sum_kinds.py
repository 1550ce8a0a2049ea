"""The kinds of worded sum in sums.toml, and the ways in which a question's numbers could fill each."""

import math
import re
import tomllib
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache
from importlib.resources import files
from itertools import pairwise, permutations
from typing import Any

from sql_market_agent.agents.small.reading.numbers import EVERY, Number, Sort, currencies, read_numbers

MOST_ROLES = 6
SPANS: tuple[Sort, ...] = ("years", "months", "weeks", "days")
# What may play a role that is not a rate. Any other is an amount of money, or a plain number.
SORTS: dict[str, tuple[Sort, ...]] = {
    "years": SPANS,
    "multiple": ("multiple", "plain"),
    "periods": (*SPANS, "plain"),
    "days": ("days", "plain"),
    **dict.fromkeys(("shares", "units"), ("count", "plain")),
    **dict.fromkeys(("beta", "duration", "correlation"), ("plain", "years")),
    **dict.fromkeys(("count", "people"), ("count", "plain", "multiple", *SPANS)),
    **dict.fromkeys(
        ("part", "whole", "old", "new", "start", "end", "factor", "per", "wanted", "top", "bottom", "amount"),
        ("money", "count", "plain", "multiple"),
    ),
}
# The result by one word, after the numbers: "…. DSCR?"
_NAMED_LAST = re.compile(
    r"(?i)(?:[.,] (?:what.?s (?:our|my|the) )?|(?<=\d) )(?!years|months|days|weeks)([a-z/]{2,})\?$"
)
_SLOT = re.compile(r"\{(\w+) ([^}]+)\}")

Roles = tuple[str, ...]  # one for each of a question's numbers, in their order


@dataclass(frozen=True)
class Kind:
    """A table of sums.toml, which explains the fields."""

    name: str
    formula: str
    asked: tuple[str, ...]
    gives: str = "amount"
    many: str = ""
    each: str = "value"
    needs: tuple[str, ...] = ()
    unless: str = ""
    rising: tuple[str, ...] = ()
    whole: tuple[str, ...] = ()
    yearly: tuple[str, ...] = ()
    flow: bool = False
    currencies: int = 0

    def suits(self, text: str) -> bool:
        """It gives what is asked for, and knows each of the question's words that would change a sum."""
        if self.gives not in _asked_for(text) or (self.unless and _says(self.unless, text)):
            return False
        if (len(currencies(text)) > 1) != bool(self.currencies):
            return False
        if (name := _NAMED_LAST.search(text)) and not self._knows(name[1]):
            return False
        return all(_says(pattern, text) for pattern in self.needs) and _terms(text) <= self._known_terms

    def castings(self, given: Sequence[Number]) -> dict[Roles, int]:
        """The ways to give every number a role that it can play, each with how well the question supports it."""
        if self.many:
            is_alike = len({number.sort == "rate" for number in given}) == 1 < len(given)
            is_fit = self.each == "value" or (given and given[0].sort == "rate")
            return {("values",) * len(given): 0} if is_alike and is_fit else {}
        return {
            roles: self._support(given, roles)
            for cast in dict.fromkeys(tuple(sorted(order)) for order in self._orders)
            if len(cast) == len(given) <= MOST_ROLES
            for roles in dict.fromkeys(permutations(cast))
            if self._can_play(given, roles)
        }

    def written(self, given: Sequence[Number], roles: Roles, text: str) -> str | None:
        """The formula over these numbers. Those that share a role take its places in turn.

        None if the question mixes months or the like with years, and this kind can't convert them.
        """
        stated = [number.every for number in given if number.every]
        spans = [span for span, says in EVERY.items() if len(re.findall(says, text.lower())) > stated.count(span)]
        short = {*stated, *spans} - {"year"}
        is_mixed = len({*stated, *spans, *("year" for number in given if number.sort == "years")}) > 1
        converted = {number.every for number, role in zip(given, roles, strict=True) if role in self.yearly}
        converted |= {span for span in short if span in self.formula or (self.flow and span in spans)}
        if is_mixed and short - converted:
            return None
        formula = self._filled(given, roles)
        span = next(iter([one for one in spans if one != "year"] + spans + stated), "year")
        if self.flow and span != "year":
            times = f" * {span}s_a_year"
            return formula.replace(times, "") if formula.count(times) == 1 else f"({formula}) / {span}s_a_year"
        return formula

    def examples(self) -> Iterator[tuple[str, Roles]]:
        return zip((_SLOT.sub(r"\2", marked) for marked in self.asked), self._orders, strict=True)

    def _knows(self, name: str) -> bool:
        is_needed = any(_says(pattern, name) for pattern in self.needs)
        return is_needed or _says(_table()["words"]["any_result"], name) or _says(re.escape(name), " ".join(self.asked))

    def _filled(self, given: Sequence[Number], roles: Roles) -> str:
        if self.many:
            texts = [number.text for number in given] if self.each == "value" else _signed(given)
            written = self.formula.replace("count", f"({' + '.join('1' * len(given))})")
            return written.replace("values", self.many.join(self.each.replace("value", text) for text in texts))
        used: Counter[str] = Counter()

        def value(name: re.Match[str]) -> str:
            players = [number for number, role in zip(given, roles, strict=True) if role == name[0]]
            used[name[0]] += 1
            return self._text(players[(used[name[0]] - 1) % len(players)], name[0]) if players else name[0]

        return re.sub(r"[a-z_]+\b(?!\()", value, self.formula)

    def _text(self, number: Number, role: str) -> str:
        text = number.bare if self.gives in ("count", "multiple", "time") else number.text
        if role == "move":
            return f"({next(_signed([number]))})".replace("+ ", "")
        if role == "years" and number.sort != "years":
            return f"({text} / {number.sort}_a_year)"
        return (
            f"({text} * {number.every}s_a_year)" if role in self.yearly and number.every not in ("", "year") else text
        )

    def _can_play(self, given: Sequence[Number], roles: Roles) -> bool:
        cast = list(zip(given, roles, strict=True))
        if not all(number.sort in self._sorts[role] and not _is_barred(number, role) for number, role in cast):
            return False
        monies = [number.currency for number in given]
        if self.currencies and (None in monies or len(set(monies)) != self.currencies):
            return False
        return not self.whole or math.isclose(sum(number.value for number, role in cast if role in self.whole), 1)

    def _support(self, given: Sequence[Number], roles: Roles) -> int:
        """How far the words around the numbers, their sizes and lastly their order speak for these roles."""
        cast = list(zip(given, roles, strict=True))
        values = {role: abs(number.value) for number, role in cast}
        is_odd = not all(values[low] < values[high] for low, high in pairwise(self.rising))
        first = next(order for order in self._orders if sorted(order) == sorted(roles))
        cues = sum(_called(number, role) + (number.sort == "count" and role in SORTS) for number, role in cast)
        return 4 * (cues - 4 * is_odd) - math.ceil(
            sum(one != other for one, other in zip(first, roles, strict=True)) / 2
        )

    @cached_property
    def _orders(self) -> list[Roles]:
        return [tuple(role for role, _ in _SLOT.findall(marked)) for marked in self.asked]

    @cached_property
    def _sorts(self) -> dict[str, tuple[Sort, ...]]:
        slots = _SLOT.findall(" ".join(self.asked))
        rates = {role for role, value in slots if read_numbers(value)[0].sort == "rate"}
        return {role: ("rate",) if role in rates else SORTS.get(role, ("money", "plain")) for role, _ in slots}

    @cached_property
    def _known_terms(self) -> frozenset[str]:
        return _terms(" ".join(question for question, _ in self.examples()))


@lru_cache(maxsize=8)
def _terms(text: str) -> frozenset[str]:
    return frozenset(term for term in _table()["terms"] if _says(term, text))


@lru_cache(maxsize=8)
def _asked_for(text: str) -> list[str]:
    asks: dict[str, str] = _table()["asks"]
    return next(gives.split() for pattern, gives in asks.items() if not pattern or _says(pattern, text))


@lru_cache(maxsize=1024)
def _called(number: Number, role: str) -> int:
    """In "debt is 900" the number is the debt. A word just before it counts for most."""
    cues = _table()["roles"].get(role, {})
    before, after = ("|".join(filter(None, (cues.get(side), cues.get("near"), role))) for side in ("before", "after"))
    is_led = _says(rf"(?:{before})(?:\W+(?:is|was|are|were|of|at|for|about|it|them|s|an?))*\W*$", number.lead)
    is_followed = _says(rf"^(?:(?:of|in|a|an|the|as|for) )*(?:{after})", number.tail)
    return (3 if is_led else _says(before, number.lead)) + 2 * is_followed


def _is_barred(number: Number, role: str) -> bool:
    never = _table()["roles"].get(role, {}).get("never")
    return bool(never) and _says(never, f"{number.lead} # {number.tail}")


def _signed(given: Sequence[Number]) -> Iterator[str]:
    """A move with no word of its own goes the way of the one before: "drops 10%, then another 15%"."""
    falls = False
    for number in given:
        for words in (number.lead, number.tail.partition(" ")[0])[:: 1 if number.lead.endswith(" a") else -1]:
            ways = _compiled(r"(<falls>|off|cuts?|discount\w*|negative|minus)|<up>|return\w*").findall(words)
            falls = bool(ways[-1]) if ways else falls
        is_down = number.value < 0 or (falls and not number.lead.endswith("+"))
        yield f"- {number.text.lstrip('-')}" if is_down else f"+ {number.text}"


def _says(pattern: str, text: str) -> bool:
    return bool(_compiled(pattern).search(text))


@cache
def _compiled(pattern: str) -> re.Pattern[str]:
    spelt_out = re.sub(r"<(\w+)>", lambda name: f"(?:{(_table()['words'] | EVERY)[name[1]]})", pattern)
    return re.compile(rf"(?<![a-z])(?:{spelt_out})(?![a-z])", re.IGNORECASE)


@cache
def _table() -> dict[str, Any]:
    return tomllib.loads((files(__package__) / "sums.toml").read_text("utf-8"))


@cache
def kinds() -> list[Kind]:
    rows: dict[str, dict[str, Any]] = {
        name: {key: tuple(value) if isinstance(value, list) else value for key, value in row.items()}
        for name, row in _table().items()
        if "formula" in row
    }
    return [Kind(name, **row) for name, row in rows.items()]
