"""Worded arithmetic. The model picks the kind of sum and each number's role in it, and code computes."""

import re
from functools import lru_cache

from sql_market_agent.agents.small.examples import Example, likeness
from sql_market_agent.agents.small.forms.form import FILLED, Form, one_of
from sql_market_agent.agents.small.forms.labelled import labelled_sum
from sql_market_agent.agents.small.reading.numbers import Number, in_figures, numbers, read_numbers
from sql_market_agent.agents.small.reading.question import Call, Question
from sql_market_agent.agents.small.sum_kinds import Kind, kinds
from sql_market_agent.errors import InputError
from sql_market_agent.finance.amounts import AMOUNT

MOST_NUMBERS = 12
MOST_KINDS = 3
MARGIN = 0.04  # a kind is in the running if one of its examples is this nearly as like as the likest
LIKE_ENOUGH = 0.3
WORDS_NEEDED = 0.05  # added for each pattern that a kind needs, since the question has shown it
UNKNOWN_SUM = "I can't tell which sum that is. Write it out, as in /calculator 18% of 2300."
_OPENING = re.compile(r"(?i)^(?:(?:what|['’]s|whats|is|how|much|calculate|calc|compute|work|out)\b[ :]*)+")
_SIGNS = r"[-+*/^×÷x]|plus|minus|times|divided by|multiplied by"
_OPERATION = re.compile(r"(?i) [-+*/^×÷] |\b(?:plus|minus|less|times|add|subtract|multipl[yi]\w*|divide\w*)\b")


def _written_out(question: Question) -> str | None:
    """The question's own expression, if that is all that it holds. The model could only miscopy it."""
    rest = _OPENING.sub("", in_figures(question)).rstrip("?.= ")
    for part in question.named("metric"):  # in "EV 54b / EBITDA 4.5b" the names only label the numbers
        rest = re.sub(rf"\b{re.escape(part.text)} (?=[$\d])", "", rest)
    outline = AMOUNT.sub(lambda number: "%" if read_numbers(number[0])[0].sort == "rate" else "N", rest)
    is_plain = re.fullmatch(rf"(?:{_SIGNS}|% of|[%N() ])+", outline) and re.search(rf"{_SIGNS}|of", outline)
    return rest if is_plain and len(numbers(question)) > 1 else labelled_sum(question)


def _readings(text: str) -> list[list[Number]]:
    """A year that dates an amount is no part of the sum, but two of them may give its length."""
    found = read_numbers(text)
    dates, rest = ([number for number in found if (number.sort == "date") == side] for side in (True, False))
    if len(dates) != 2:  # "3 years" may only count the three returns that are given
        rates = [number for number in rest if number.sort == "rate"]
        is_counted = [number.value for number in rest if number not in rates] == [len(rates)] and len(rates) > 1
        return [rates, rest] if is_counted else [rest]
    first, last = sorted(date.text for date in dates)
    return [[*rest, Number(f"({last} - {first})", int(last) - int(first), "years")], rest]


def _sums(kind: Kind, text: str) -> dict[str, str]:
    """What the model may say for this kind, with the expression that each gives."""
    return {
        kind.said([number.text for number in given], roles): kind.written(given, roles)
        for given in _readings(text)
        for roles in kind.castings(given)
    }


@lru_cache(maxsize=8)
def _shortlist(text: str) -> dict[Kind, dict[Example, float]]:
    """The kinds that could take the question's numbers and are most like it, with the likeness of their examples."""
    scored = {}
    for kind in kinds():
        if kind.suits(text) and _sums(kind, text):
            examples = [Example(asked, SUMS.word, said) for asked, said in kind.examples()]
            scores = likeness(text, examples)
            scored[kind] = {example: score + WORDS_NEEDED * len(kind.needs) for example, score in scores.items()}
    best = {kind: max(scores.values()) for kind, scores in scored.items()}
    least = max(LIKE_ENOUGH, max(best.values(), default=0) - MARGIN)
    ranked = sorted(best, key=best.__getitem__, reverse=True)[:MOST_KINDS]
    return {kind: scored[kind] for kind in ranked if best[kind] >= least}


def _choices(question: Question) -> dict[str, str]:
    text = in_figures(question)
    return {said: written for kind in _shortlist(text) for said, written in _sums(kind, text).items()}


def _spells_out_each_step(question: Question) -> bool:
    count = len(numbers(question))
    return count > 2 and len(_OPERATION.findall(in_figures(question))) >= count - 1


def _offer(question: Question) -> str | None:
    given = [number for number in numbers(question) if number.sort != "date"]
    if _written_out(question):
        return FILLED
    is_screen = question.says("stocks companies names gainers losers performers") and question.says(
        "which top best worst biggest many rank list"
    )
    if question.document or is_screen or not 0 < len(given) <= MOST_NUMBERS:
        return None
    if choices := _choices(question):
        return one_of(choices)
    return "sum" if _spells_out_each_step(question) else FILLED if len(question.amounts) > 1 else None


def _examples(question: Question) -> dict[Example, float]:
    """The likest two of each kind."""
    return {
        example: scores[example]
        for scores in _shortlist(in_figures(question)).values()
        for example in sorted(scores, key=scores.__getitem__)[-2:]
    }


def _rules(question: Question) -> str:
    given = numbers(question)
    return (
        f'sum ::= term ((" + " | " - " | " * " | " / " | " ^ ") term){{1,{max(len(given) - 1, 1)}}}\n'
        f'term ::= {one_of(number.text for number in given)} | "(" sum ")"'
    )


def _fill(question: Question, said: str) -> list[Call]:
    expression = _written_out(question) or _choices(question).get(said)
    if not expression:
        used = sorted(filter(None, re.split(r" [-+*/^] |[()]", said)))
        if used != sorted(number.text for number in numbers(question)):
            raise InputError(UNKNOWN_SUM)
    return [Call("calculator", {"expression": expression or said})]


SUMS = Form("math", "calculator", _offer, _fill, _rules, _examples)
