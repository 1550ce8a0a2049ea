"""Several readings of one value. Agreement decides between them, and they are never averaged."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import TypeVar

from sql_market_agent.evidence import Figure

T = TypeVar("T")


@dataclass(frozen=True)
class Candidate:
    figure: Figure
    slack: float  # how far it may be from the true value, for how it was rounded

    def agrees_with(self, other: "Candidate") -> bool:
        gap = abs(self.figure.value - other.figure.value)
        return self.figure.unit == other.figure.unit and gap <= max(self.slack, other.slack)


@dataclass(frozen=True)
class Verdict:
    figure: Figure | None  # the most exact of those that most agree on, if they are over half
    support: int
    dissent: tuple[Figure, ...]  # one for each other value, or for every value if none won


def decide(candidates: Sequence[Candidate]) -> Verdict:
    groups: list[list[Candidate]] = []
    for candidate in sorted(candidates, key=lambda candidate: candidate.slack):
        fitting = [group for group in groups if group[0].agrees_with(candidate)]
        if not fitting:
            groups.append([candidate])
        elif len(fitting) == 1:  # one too rough to tell two values apart backs neither
            fitting[0].append(candidate)
    groups.sort(key=len, reverse=True)
    values = tuple(group[0].figure for group in groups)
    if groups and 2 * len(groups[0]) > sum(map(len, groups)):
        return Verdict(values[0], len(groups[0]), values[1:])
    return Verdict(None, 0, values)


def only(values: Iterable[T], otherwise: T | None = None) -> T | None:
    """The one value that they all are."""
    distinct = set(values)
    return distinct.pop() if len(distinct) == 1 else otherwise
