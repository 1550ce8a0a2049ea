"""The last sum again, with one number changed."""

import re

from sql_market_agent.agents.small.forms.fit import IN_FULL
from sql_market_agent.agents.small.reading.numbers import Number, numbers, read_numbers
from sql_market_agent.agents.small.reading.question import Question
from sql_market_agent.agents.small.reading.vocabulary import reworded
from sql_market_agent.errors import InputError

# A follow-up that brings in one of these is another sum.
OPERATIONS = (
    "add plus minus subtract times multiply divide divided split of off then up down rises falls drops many buy"
)
SAY_NOTHING = {"and", "what", "if", "it", "i", "is", "was", "the", "a", "at", "to", "of", "for", "about", "goes"}


def recomputed(question: Question) -> str:
    last = reworded(question.earlier.text, "any")
    added = [part for part in question.parts if part.word in OPERATIONS.split() and part.word not in last.lower()]
    given = numbers(question)
    if added or len(given) != 1 or not (old := _replaced(given[0], read_numbers(last))):
        raise InputError(IN_FULL)
    texts = {old.bare: given[0].bare, old.text: given[0].text}
    pattern = rf"(?<![\w.$])(?:{re.escape(old.text)}|{re.escape(old.bare)})(?![\w.%])"
    expression, count = re.subn(pattern, lambda text: texts[text[0]], question.earlier.calls[0].args["expression"])
    if not count or given[0].every not in ("", old.every or "year"):
        raise InputError(IN_FULL)
    return expression


def _replaced(new: Number, earlier: list[Number]) -> Number | None:
    """The only one of its sort, or the only one that comes after the same word."""
    amounts = [one for one in earlier if {one.sort, new.sort} <= {"money", "plain"}]
    alike = amounts or [one for one in earlier if one.sort == new.sort]
    if len(alike) > 1:
        words = set(new.lead.split()) - SAY_NOTHING
        alike = [one for one in alike if words & set(one.lead.split()[-3:])]
    return alike[0] if len(alike) == 1 else None
