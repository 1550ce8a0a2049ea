"""A question as a run of parts, each with what it could mean. It says what is mentioned, never what is asked."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from datetime import date
from typing import Any

from sql_market_agent.agents.small.reading.vocabulary import vocabulary

STAND_INS = ("Acme", "Bolt", "Cora", "Dyna")
DEFINING = "defined define calculated computed using meaning"
SHORT_CLAUSE = 5
MOST_SHOWN_PARTS = 70


@dataclass(frozen=True, eq=False)
class Part:
    """A phrase, a word or a sign. `means` is by kind: company, period, metric (of the statements), measure (of prices),
    statement, number, url, file, sector, industry, series, form, chart, operator, bound, cue, filler,
    listed (with other metrics), partial (a company by the first words of its name) or unknown."""

    text: str
    means: Mapping[str, str] = field(default_factory=dict)
    space: str = " "  # before it

    @property
    def word(self) -> str:
        return self.text.lower()

    @property
    def is_loose(self) -> bool:
        return self.word in vocabulary().loose and "listed" not in self.means

    def names(self, kind: str) -> bool:
        """Whether it is a metric or a measure beyond doubt."""
        return kind in self.means and not self.is_loose


@dataclass(frozen=True)
class Call:
    tool: str
    args: dict[str, Any]


def call(tool: str, **args: Any) -> Call:
    """Without the arguments that are empty."""
    return Call(tool, {name: value for name, value in args.items() if value})


@dataclass(frozen=True)
class Question:
    text: str  # as typed
    parts: tuple[Part, ...]
    today: date
    earlier: tuple[Call, ...] = ()  # the calls behind the thread's last answer
    earlier_period: str | None = None  # that of its main figure
    earlier_screen: tuple[Part, ...] = ()  # the question behind it, if it was a screen
    document: str | None = None  # a filing that is linked, attached or named
    sheet: str | None = None  # a table that is attached or named

    def having(self, kind: str) -> list[Part]:
        return [part for part in self.parts if kind in part.means]

    def values(self, kind: str) -> list[str]:
        return list(dict.fromkeys(part.means[kind] for part in self.having(kind)))

    def value(self, kind: str) -> str | None:
        return next(iter(self.values(kind)), None)

    def named(self, kind: str) -> list[Part]:
        return [part for part in self.parts if part.names(kind)]

    def says(self, words: str) -> bool:
        return any(part.word in words.split() for part in self.parts)

    def beside(self, part: Part, offset: int) -> Part:
        """The part so many places on, or an empty one."""
        place = self.parts.index(part) + offset
        return self.parts[place] if 0 <= place < len(self.parts) else Part("")

    def split(self, signs: str) -> list[Question]:
        """After each of these signs, where it ends a word outside brackets."""
        runs: list[list[Part]] = [[]]
        depth = 0
        for part in self.parts:
            runs[-1].append(part)
            depth += (part.text == "(") - (part.text == ")")
            if part.text in signs and depth <= 0 and self.beside(part, 1).space:
                runs.append([])
        return [replace(self, parts=tuple(run)) for run in runs if run]

    def gist(self) -> Question:
        """A question about a metric, without the clauses that only set the scene, instruct or define."""
        sentences = self.split(".?!")
        about = [sentence for sentence in sentences if sentence.named("metric")]
        if not about:
            return self
        asking = [sentence for sentence in about if sentence.parts[-1].text == "?"] or about[:1]
        kept = [
            sentence
            for sentence in sentences
            if sentence in asking or not (sentence in about and sentence.says(DEFINING))
        ]
        clauses = [clause for sentence in kept for clause in sentence.split(",:;") if clause._matters()]
        return replace(self, parts=tuple(part for clause in clauses for part in clause.parts))

    def _matters(self) -> bool:
        is_named = any(not part.text.islower() and part is not self.parts[0] for part in self.having("unknown"))
        mentions = (
            any(map(self.having, ("company", "period", "url", "file", "sector")))
            or self.named("metric")
            or self.named("measure")
        )
        is_short = len(self.parts) <= SHORT_CLAUSE and not self.says("assume answer round")
        return bool(is_named or mentions or is_short or self.says("excluding exclude except adjusted"))

    def shown(self, any_metric: bool) -> str:
        """For the model, with stand-ins for what code fills in, so that every company and year is treated alike."""
        companies = self.values("company")

        def show(part: Part) -> str:
            if "company" in part.means:
                return STAND_INS[min(companies.index(part.means["company"]), len(STAND_INS) - 1)]
            if "url" in part.means or "file" in part.means:
                return "the document"
            if "period" in part.means and (companies or any_metric):
                return re.sub(r"(?i)(?:fy ?|fiscal (?:year )?)(?:19|20)?\d\d|(?:19|20)\d\d", "2023", part.text)
            return "revenue" if any_metric and part.names("metric") and "measure" not in part.means else part.text

        return "".join(part.space + show(part) for part in self.gist().parts[:MOST_SHOWN_PARTS]).strip()


def spelt(parts: Iterable[Part]) -> str:
    return "".join(part.space + part.text for part in parts).strip()
