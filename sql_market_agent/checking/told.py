"""The numbers that a text has given so far, each with the figures that it can be."""

from collections.abc import Iterable
from dataclasses import dataclass

from sql_market_agent.checking.held import Held
from sql_market_agent.checking.statement import Statement


@dataclass(frozen=True)
class Read:
    statement: Statement
    figures: list[Held]  # none, if it was marked


class Told:
    def __init__(self) -> None:
        self.main: Read | None = None  # the last number that wasn't only compared with
        self._sentences: dict[int, list[Read]] = {}

    def add(self, read: Read) -> None:
        self._sentences.setdefault(read.statement.sentence, []).append(read)
        self.main = self.main if read.statement.cues.is_compared else read

    def in_sentence(self, statement: Statement) -> list[Read]:
        return self._sentences.get(statement.sentence, [])

    def previous(self, statement: Statement) -> list[Read]:
        """The numbers of the last sentence that had any."""
        return next((reads for start, reads in reversed(self._sentences.items()) if start != statement.sentence), [])

    def bases(self, statement: Statement, held: Held) -> list[Held]:
        """What it can be compared with: its sentence's last main number of the same metric, and those after that."""
        bases: list[Held] = []
        for read in self.in_sentence(statement):
            like = [base for base in read.figures if base.figure.unit == held.figure.unit]
            if not read.statement.cues.is_compared and any(base.figure.metric == held.figure.metric for base in like):
                bases = []
            bases += like
        return bases


def figures_in(reads: Iterable[Read]) -> list[Held]:
    return [held for read in reads for held in read.figures]
