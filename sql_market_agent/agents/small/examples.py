"""Worked examples for the model's prompt: of those in examples.toml, the few most like the question."""

import re
import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from importlib.resources import files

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
def bank() -> list[Example]:
    """Their vectors are made here, once, so that no question waits for them."""
    table = tomllib.loads((files(__package__) / "examples.toml").read_text("utf-8"))
    examples = [Example(question, form, detail) for form, rows in table.items() for question, detail in rows.items()]
    likeness("", examples)
    return examples


def examples_of(form: str) -> list[Example]:
    return [example for example in bank() if example.form == form]


def likeness(text: str, examples: Sequence[Example]) -> dict[Example, float]:
    """Of each example to the text, whatever the sizes of their numbers."""
    asked, *vectors = embed([_levelled(one) for one in (text, *(example.question for example in examples))])
    return {
        example: float(vector @ asked) + SAME_NUMBERS * _has_same_numbers(example.question, text)
        for example, vector in zip(examples, vectors, strict=True)
    }


def nearest(question: Question, scored: Mapping[Example, float], described: Sequence[Example]) -> list[Example]:
    """Some of each form that is in the running, the likest last. `described` stand for tools with no examples."""
    scores, best = dict(scored), max(scored.values())
    subject = spelt(part for part in question.parts if "company" not in part.means)
    for example in described:
        asked, description = embed([subject, example.question])
        scores[example] = best + asked @ description - DESCRIBES
    ranked = sorted(scores, key=scores.__getitem__, reverse=True)
    firsts = {example.form: example for example in reversed(ranked)}
    near = [one for one in ranked if firsts[one.form] is one and scores[one] >= scores[ranked[0]] - MARGIN]
    leaders = near[:MOST_FORMS]
    others = [one for one in ranked if firsts[one.form] in leaders and one not in leaders]
    return sorted([*leaders, *others][:SHOWN], key=scores.__getitem__)


@lru_cache(maxsize=4096)
def _levelled(text: str) -> str:
    return _NUMBER.sub(lambda number: "10%" if number["percent"] else "100", text)


def _has_same_numbers(one: str, other: str) -> bool:
    """As many rates and as many amounts, which says much about a sum or a screen."""
    first, second = (sorted(re.findall(r"10%|100", _levelled(text))) for text in (one, other))
    return len(first) > 1 and first == second
