"""Worded arithmetic. Code finds the kind of sum and each number's role in it, or asks back."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import pairwise

from sql_market_agent.agents.small.examples import Example, likeness
from sql_market_agent.agents.small.forms.form import FILLED, Form, one_of
from sql_market_agent.agents.small.forms.labelled import labelled_sum
from sql_market_agent.agents.small.reading.numbers import Number, in_figures, numbers, read_numbers
from sql_market_agent.agents.small.reading.question import Call, Question
from sql_market_agent.agents.small.sum_kinds import kinds
from sql_market_agent.errors import InputError
from sql_market_agent.evidence import Figure, Stated
from sql_market_agent.finance.amounts import AMOUNT, Amount
from sql_market_agent.finance.arithmetic import derive
from sql_market_agent.finance.calculation import read_calculation

MOST_NUMBERS = 12
MARGIN = 0.06  # by which a sum must be likelier than any with another result
LIKE_ENOUGH = 0.55
WORDS_NEEDED = 0.05  # added for each pattern that a kind needs, since the question has shown it
SUPPORT = 0.005  # added for each point by which the words support a number's role
SPARE_NUMBER = 0.1  # taken off for leaving out a number that may be no part of the sum
UNKNOWN_SUM = "I can't tell which sum that is. Write it out, as in /calculator 18% of 2300."
_OPENING = re.compile(r"(?i)^(?:(?:what|['’]s|whats|is|how|much|calculate|calc|compute|work|out)\b[ :]*)+")
_SIGNS = r"[-+*/^×÷x]|plus|minus|times|divided by|multiplied by"
_OPERATION = re.compile(r"(?i) [-+*/^×÷] |\b(?:plus|minus|less|times|add|subtract|multipl[yi]\w*|divide\w*)\b")
_AGE = re.compile(  # with # for the number
    r"\b(?:aged?|i['’]?m|i am|he.s|she.s|they.re|turns?|until|by|(?<!\S )at|(?:retir\w+|have|worth|it|be|get) at)"
    r" #(?! (?:each|a|per)\b)|# years old"
)


@dataclass(frozen=True)
class Sum:
    score: float
    written: str
    value: float
    examples: dict[Example, float]  # of its kind, with their likeness to the question


def _written_out(question: Question) -> str | None:
    """The question's own expression, if that is all that it holds. The model could only miscopy it."""
    rest = _OPENING.sub("", in_figures(question)).rstrip("?.= ")
    for part in question.named("metric"):  # in "EV 54b / EBITDA 4.5b" the names only label the numbers
        rest = re.sub(rf"\b{re.escape(part.text)} (?=[$\d])", "", rest)
    outline = AMOUNT.sub(lambda number: "%" if read_numbers(number[0])[0].sort == "rate" else "N", rest)
    is_plain = re.fullmatch(rf"(?:{_SIGNS}|% of|[%N() ])+", outline) and re.search(rf"{_SIGNS}|of", outline)
    return rest if is_plain and len(numbers(question)) > 1 else labelled_sum(question)


def _readings(text: str) -> Iterator[tuple[list[Number], float]]:
    """The numbers that the sum may be of, each way with what it costs in likeness."""
    found = read_numbers(text)
    dates, given = ([number for number in found if (number.sort == "date") == side] for side in (True, False))
    if len(given) > 2 and re.search(r"(?i)mid-?point|middle of", text):
        given = _with_midpoint(given)
    yield given, 0
    ages = [number for number in given if number.sort == "plain" and _AGE.search(f"{number.lead} # {number.tail}")]
    for ends in (dates, [age for age in ages if 0 < age.value < 100]):  # two of either may give the sum's length
        if len(ends) == 2:
            first, last = sorted(ends, key=lambda number: number.value)
            years = Number(f"({last.text} - {first.text})", last.value - first.value, "years")
            yield [*(number for number in given if number not in ends), years], 0
    for spare in given:
        is_said_again = any(number.value == spare.value for number in given[: given.index(spare)])
        only_counts = spare.sort != "rate" and (spare.value == 1 or spare.value == len(given) - 1 > 1)
        only_names = re.match(r"-(?:year|month|day)", spare.tail) or (len(ages) == 1 and spare in ages)
        if is_said_again or only_counts or only_names:
            yield [number for number in given if number is not spare], SPARE_NUMBER


def _with_midpoint(given: list[Number]) -> list[Number]:
    for at, (low, high) in enumerate(pairwise(given)):
        if re.fullmatch(r"(?:\w+ |% )?(?:to|and)|.*[-–]", high.lead) and low.value < high.value:
            middle = replace(low, text=f"average({low.text}, {high.text})", value=(low.value + high.value) / 2)
            return [*given[:at], replace(middle, lead="to"), *given[at + 2 :]]
    return []


def _value(expression: str) -> float | None:
    def state(amount: Amount) -> Figure:
        return Figure(label="", value=float(amount.value), unit=amount.unit, source=Stated(by="user", words=""))

    try:
        formula, inputs, _ = read_calculation(expression, {}, state)
        return derive(formula, inputs, label="").value
    except InputError:
        return None


def _candidates(text: str) -> Iterator[Sum]:
    """Of each kind that suits the question, the best ways to fill it."""
    readings = list(_readings(text))
    for kind in (kind for kind in kinds() if kind.suits(text)):
        for given, cost in readings:
            castings = kind.castings(given)
            for roles in (roles for roles, support in castings.items() if support == max(castings.values())):
                if (written := kind.written(given, roles, text)) and (value := _value(written)) is not None:
                    examples = likeness(text, [Example(asked, SUMS.word) for asked, _ in kind.examples()])
                    score = max(examples.values()) + WORDS_NEEDED * len(kind.needs) - cost
                    yield Sum(score + SUPPORT * castings[roles] / len(given), written, value, examples)


@lru_cache(maxsize=8)
def _recognised(text: str) -> Sum | None:
    """The likeliest sum, unless one with another result is nearly as likely."""
    candidates = list(_candidates(text))
    best = max(candidates, key=lambda one: one.score, default=None)
    if not best or best.score < LIKE_ENOUGH:
        return None
    rivals = [one for one in candidates if one.score > best.score - MARGIN]
    return best if all(math.isclose(one.value, best.value) for one in rivals) else None


def _spells_out_each_step(question: Question) -> bool:
    count = len(numbers(question))
    return count > 2 and len(_OPERATION.findall(in_figures(question))) >= count - 1


def _offer(question: Question) -> str | None:
    given = [number for number in numbers(question) if number.sort != "date"]
    if _written_out(question):
        return FILLED
    is_screen = question.says("stocks companies names gainers losers performers") and question.has(
        "(?<!, )(?<!of )which|top|best|worst|biggest|many|rank|list"
    )
    is_of_data = question.having("company") and len(question.amounts) < 2
    if question.document or is_screen or is_of_data or not 0 < len(given) <= MOST_NUMBERS:
        return None
    if _recognised(in_figures(question)):
        return FILLED
    has_money = any(number.sort == "money" for number in given)
    if (
        question.having("company")
        or (question.having("series") and not has_money)
        or question.says("stocks companies which")
    ):
        return None
    return "sum" if _spells_out_each_step(question) else FILLED if len(question.amounts) > 1 else None


def _examples(question: Question) -> dict[Example, float]:
    found = _recognised(in_figures(question))
    likest = sorted(found.examples, key=found.examples.__getitem__)[-2:] if found else []
    return {example: max(found.score, found.examples[example]) for example in likest if found}


def _rules(question: Question) -> str:
    given = numbers(question)
    return (
        f'sum ::= term ((" + " | " - " | " * " | " / " | " ^ ") term){{1,{max(len(given) - 1, 1)}}}\n'
        f'term ::= {one_of(number.text for number in given)} | "(" sum ")"'
    )


def _fill(question: Question, said: str) -> list[Call]:
    if question.has(r"(?:one|\d+|dollars) (?:twenty|thirty|forty|fifty|sixty|seventy|eighty|ninety)"):
        raise InputError("I can't tell what those numbers are. Write them in digits.")  # "one sixty four", "89 fifty"
    found = _recognised(in_figures(question))
    expression = _written_out(question) or (found and found.written)
    if not expression:
        used = sorted(filter(None, re.split(r" [-+*/^] |[()]", said)))
        if used != sorted(number.text for number in numbers(question)):
            raise InputError(UNKNOWN_SUM)
    return [Call("calculator", {"expression": expression or said})]


SUMS = Form("math", "calculator", _offer, _fill, _rules, _examples)
