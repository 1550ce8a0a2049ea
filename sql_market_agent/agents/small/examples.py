"""Worked examples for the model's prompt: of those in examples.toml, the few most like the question."""

import tomllib
from collections.abc import Collection
from dataclasses import dataclass
from functools import cache
from importlib.resources import files

import numpy as np
from numpy.typing import NDArray

from sql_market_agent.documents.embedding import embed

SHOWN = 5
HEAD_START = 0.15  # a tool's description is never as like a question as another question is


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
    return examples, embed([example.question for example in examples])


def nearest(question: str, forms: Collection[str], more: list[Example]) -> list[Example]:
    """The likest comes last, next to the question. `more` compete with those of the bank."""
    examples, vectors = bank()
    examples, vectors = [*examples, *more], np.vstack([vectors, embed([example.question for example in more])])
    likeness = vectors @ embed([question])[0] + [HEAD_START * (example in more) for example in examples]
    ranked = (examples[row] for row in np.argsort(-likeness, kind="stable"))
    return [example for example in ranked if example.form in forms][:SHOWN][::-1]
