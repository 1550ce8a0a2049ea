"""A name in a text, and what a number is said to be of."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

Kind = Literal["company", "part", "metric", "time", "quarter"]
Subject = dict[Kind, frozenset[str]]  # what a number is said to be of; any one name of each kind will do

PORTFOLIO = "Portfolio"  # spoken of like a company, though its figures have none


@dataclass(frozen=True)
class Mention:
    kind: Kind
    start: int
    end: int
    names: frozenset[str]  # symbols, metrics' names, "2023", "2023-09-30" or "Q4"


def subject_of(mentions: Iterable[Mention]) -> Subject:
    subject: Subject = {}
    for mention in mentions:
        subject[mention.kind] = subject.get(mention.kind, frozenset()) | mention.names
    return subject
