"""The kinds of worded sum in sums.toml, and the ways in which a question's numbers could fill each."""

import re
import tomllib
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from itertools import permutations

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

    def suits(self, text: str) -> bool:
        """By the question's words. One that mixes months or quarters with years needs a kind that converts them."""
        spans = re.findall(_SHORT_SPANS, text.lower()) if re.search(r"(?i)year|annual|\byr", text) else []
        converts = all(span in " ".join(self.needs) for span in spans)
        is_ruled_out = bool(self.unless) and _says(self.unless, text)
        return converts and not is_ruled_out and all(_says(pattern, text) for pattern in self.needs)

    def castings(self, given: Sequence[Number]) -> list[Roles]:
        """Each way to give every number a role that it can play."""
        if self.many:
            is_alike = len({number.sort == "rate" for number in given}) == 1
            return [("values",) * len(given)] if is_alike and len(given) > 1 else []
        return [
            roles
            for cast in self._casts()
            if len(cast) == len(given) <= MOST_ROLES
            for roles in dict.fromkeys(permutations(cast))
            if all(self._can_play(number, role, cast) for role, number in zip(roles, given, strict=True))
        ]

    def written(self, given: Sequence[Number], roles: Roles) -> str:
        """The formula over these numbers. Those that share a role take its places in turn."""
        if self.many:
            return self.formula.replace("values", self.many.join(number.text for number in given))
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

    def _can_play(self, number: Number, role: str, cast: Roles) -> bool:
        """In "debt is 900", the number can only be the debt."""
        words = [word for word in number.lead.split() if word not in ("is", "was", "are", "of", "at")]
        is_of_the_last = len(words) > 1 and words[-2].endswith("%")  # as in "70% equity at 10%"
        is_called = words and words[-1] in cast and not is_of_the_last and number.sort in self._sorts(words[-1])
        called = words[-1] if is_called else role
        return called == role and number.sort in self._sorts(role)

    def _sorts(self, role: str) -> tuple[Sort, ...]:
        example = next(value for marked in self.asked for name, value in _SLOT.findall(marked) if name == role)
        if read_numbers(example)[0].sort == "rate":
            return ("rate",)
        return SORTS.get(role, ("money", "plain"))


def _says(pattern: str, text: str) -> bool:
    return bool(re.search(rf"(?<![a-z])(?:{pattern})(?![a-z])", text, re.IGNORECASE))


@cache
def kinds() -> list[Kind]:
    table = tomllib.loads((files(__package__) / "sums.toml").read_text("utf-8"))
    words = table.pop("words")

    def spelt_out(pattern: str) -> str:
        return re.sub(r"<(\w+)>", lambda name: words[name[1]], pattern)

    return [
        Kind(
            name,
            row["formula"],
            tuple(row["asked"]),
            row.get("many", ""),
            tuple(map(spelt_out, row.get("needs", ()))),
            spelt_out(row.get("unless", "")),
        )
        for name, row in table.items()
    ]
