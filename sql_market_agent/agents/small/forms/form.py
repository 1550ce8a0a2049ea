"""A form is one kind of request. The model picks one, and completes it under the form's grammar."""

import json
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass

from sql_market_agent.agents.small.examples import Example
from sql_market_agent.agents.small.reading.question import Call, Question

LINE_END = r'"\n"'  # a model ends its line readily, but would go on for ever rather than end its text
FILLED = ""  # the grammar of a form that leaves nothing to complete


@dataclass(frozen=True)
class Form:
    word: str  # what the model writes to pick it, and its table in examples.toml
    tool: str | None  # it is offered only where that tool is
    # The GBNF of what may follow the word, narrowed to what the question mentions. None if the form can't apply.
    offer: Callable[[Question], str | None]
    # The calls for what the model wrote. It raises InputError to ask back, when they would not fit the question.
    fill: Callable[[Question, str], list[Call]]
    rules: Callable[[Question], str] = lambda _: ""  # further GBNF rules that the offer may name
    # Examples with their likeness to the question, from a form that finds its own. Else those of examples.toml serve.
    examples: Callable[[Question], Mapping[Example, float]] = lambda _: {}


def literal(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)


def one_of(options: Iterable[str]) -> str:
    return f"({' | '.join(map(literal, dict.fromkeys(options)))})"
