"""A question as a run of parts, each with what it could mean. It says what is mentioned, never what is asked."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from typing import Any

from sql_market_agent.agents.small.reading.vocabulary import vocabulary


@dataclass(frozen=True, eq=False)
class Part:
    """A phrase, a word or a sign. `means` is by kind: company, period, metric (of the statements), measure (of prices),
    statement, number, url, file, sector, industry, series, form, chart, operator, bound, cue, filler,
    listed (with other metrics), partial (a company by the first words of its name), unknown,
    or idle (unknown, but like the words that change nothing)."""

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


UNANSWERED = "unanswered"  # in place of a tool


@dataclass(frozen=True)
class Call:
    tool: str
    args: dict[str, Any]


def call(tool: str, **args: Any) -> Call:
    """Without the arguments that are empty."""
    return Call(tool, {name: value for name, value in args.items() if value})


@dataclass(frozen=True)
class Earlier:
    """The thread's last answer, or the subject of a question that got none. It is false if there is neither."""

    calls: tuple[Call, ...] = ()
    text: str = ""  # its question
    period: str | None = None  # that of its main figure
    screen: tuple[Part, ...] = ()  # its question, if it was a screen
    ranked: tuple[str, ...] = ()  # the companies that the screen gave
    recent: tuple[str, ...] = ()  # those of the last two answers

    def __bool__(self) -> bool:
        return bool(self.calls)


@dataclass(frozen=True)
class Question:
    text: str  # as typed
    parts: tuple[Part, ...]
    today: date
    earlier: Earlier = field(default_factory=Earlier)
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

    @property
    def amounts(self) -> list[Part]:
        """The numbers that are not years."""
        return [part for part in self.having("number") if "period" not in part.means]

    @property
    def is_fiscal(self) -> bool:
        return any("fy" in part.word or "fiscal" in part.word for part in self.having("period"))

    def says(self, words: str) -> bool:
        return any(part.word in words.split() for part in self.parts)

    def has(self, *patterns: str) -> bool:
        """Whether any of these matches whole words, even within a longer part."""
        text = spelt(self.parts).lower()
        return any(re.search(rf"\b(?:{pattern})\b", text) for pattern in patterns)

    def follows(self, *tools: str) -> bool:
        return any(call.tool in tools for call in self.earlier.calls)

    def without(self, parts: Collection[Part]) -> Question:
        return replace(self, parts=tuple(part for part in self.parts if part not in parts))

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


def spelt(parts: Iterable[Part]) -> str:
    return "".join(part.space + part.text for part in parts).strip()


def joined_unknowns(parts: Sequence[Part]) -> tuple[Part, ...]:
    """Unknown words in a row are one name, such as "data center"."""
    joined: list[Part] = []
    for part in parts:
        is_hyphen = part.text == "-" and not part.space
        is_owned = len(joined) > 1 and joined[-1].word in ("'s", "’s") and part.text.istitle()  # Sam's Club
        if is_owned and "unknown" in joined[-2].means and "unknown" in part.means:
            name = spelt([*joined[-2:], part])
            joined[-2:] = [Part(name, {"unknown": name}, joined[-2].space)]
        elif joined and "unknown" in joined[-1].means and ("unknown" in part.means or is_hyphen):
            name = spelt([joined[-1], part])
            joined[-1] = Part(name, {"unknown": name}, joined[-1].space)
        else:
            joined.append(part)
    return tuple(joined)
