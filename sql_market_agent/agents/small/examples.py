"""Worked examples for the model's prompt: of those in examples.toml, the few most like the question."""

import re
import tomllib
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cache
from importlib.resources import files

import numpy as np
from numpy.typing import NDArray

from sql_market_agent.agents.small.reading.question import Question, spelt
from sql_market_agent.documents.embedding import embed
from sql_market_agent.finance.amounts import AMOUNT

SHOWN = 5
MOST_FORMS = 3
MARGIN = 0.1  # a form is in the running if one of its examples is this nearly as like as the likest
DESCRIBES = 0.5  # a description this like the question is level with the likest example
SAME_NUMBERS = 0.1
_NUMBER = re.compile(rf"(?!2023){AMOUNT.pattern}", re.VERBOSE)  # 2023 stands for any year


@dataclass(frozen=True)
class Example:
    question: str
    form: str
    detail: str = ""

    def __str__(self) -> str:
        return f"Q: {self.question}\nA: {self.form}{self.detail and ': '}{self.detail}\n"


@cache
def bank() -> tuple[list[Example], NDArray[np.float32]]:
    table = tomllib.loads((files(__package__) / "examples.toml").read_text("utf-8"))
    examples = [Example(question, form, detail) for form, rows in table.items() for question, detail in rows.items()]
    return examples, _vectors([example.question for example in examples])


def nearest(question: Question, forms: Collection[str], described: Sequence[Example]) -> list[Example]:
    """Some of each form that is in the running, the likest last. `described` stand for tools with no examples."""
    (examples, vectors), shown = bank(), question.shown(any_metric=True)
    likeness = {
        example: score + SAME_NUMBERS * _has_same_numbers(example.question, shown)
        for example, score in zip(examples, vectors @ _vectors([shown])[0], strict=True)
        if example.form in forms
    }
    best, subject = max(likeness.values()), spelt(part for part in question.parts if "company" not in part.means)
    for example in described:
        asked, description = embed([subject, example.question])
        likeness[example] = best + asked @ description - DESCRIBES
    ranked = sorted(likeness, key=likeness.__getitem__, reverse=True)
    firsts = {example.form: example for example in reversed(ranked)}
    leaders = [one for one in ranked if firsts[one.form] is one and likeness[one] >= likeness[ranked[0]] - MARGIN][
        :MOST_FORMS
    ]
    others = [one for one in ranked if firsts[one.form] in leaders and one not in leaders]
    return sorted([*leaders, *others][:SHOWN], key=likeness.__getitem__)


def _vectors(questions: list[str]) -> NDArray[np.float32]:
    return embed(
        [_NUMBER.sub(lambda number: "10%" if number["percent"] else "100", question) for question in questions]
    )


def _has_same_numbers(one: str, other: str) -> bool:
    """As many rates and as many amounts, which says much about a sum or a screen."""
    first, second = (sorted(bool(number["percent"]) for number in _NUMBER.finditer(text)) for text in (one, other))
    return len(first) > 1 and first == second
