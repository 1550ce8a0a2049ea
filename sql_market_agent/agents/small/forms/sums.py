"""Worded arithmetic. The model writes the expression, from the question's own numbers alone, and code computes it."""

import re

from sql_market_agent.agents.small.forms.form import FILLED, Form, literal, one_of
from sql_market_agent.agents.small.reading.question import Call, Question
from sql_market_agent.errors import InputError
from sql_market_agent.finance.amounts import AMOUNT
from sql_market_agent.finance.calculation import NAMED
from sql_market_agent.finance.periods import NUMBER_WORDS

WORDED = {**NUMBER_WORDS, "half": 2, "halve": 2, "double": 2, "twice": 2, "triple": 3, "squared": 2, "cubed": 3}
MOST_NUMBERS = 12
_OPENING = re.compile(r"(?i)^(?:(?:what|['’]s|whats|is|how|much|calculate|calc|compute|work|out|please)\b[ :]*)+")
_YEARS = re.compile(r"(?i)\b(?:in|fy|from|to|by) ?((?:19|20)\d\d)\b(?![.,]?\d)")


def numbers(question: Question) -> list[str]:
    """As written, but with no thousands commas, which would pass for those between a function's values."""
    text = re.sub(rf"(?i)\b({'|'.join(WORDED)})\b", lambda word: str(WORDED[word[0].lower()]), question.text)
    text = re.sub(r"(?i)(?<=\d) ?x ?(?=\d)", " * ", text)
    signed = (
        ("-" if re.search(r"(?:^|[a-z(] )-$", text[: match.start()]) else "") + match[0]
        for match in AMOUNT.finditer(text)
    )
    return [re.sub(r"(?i) ?per ?cent", "%", number.replace(",", "")) for number in signed]


def _written_out(question: Question) -> str | None:
    """The question's own expression, if that is all that it holds. The model could only miscopy it."""
    rest = _OPENING.sub("", question.text).rstrip("?.= ")
    is_plain = re.fullmatch(
        r"(?:[-+*/^×÷x() ]|plus|minus|times|divided by|multiplied by|% of|[%N])+",
        AMOUNT.sub(lambda number: "%" if number["percent"] else "N", rest),
    )
    return rest if is_plain and len(numbers(question)) > 1 else None


def _offer(question: Question) -> str | None:
    plain = [part for part in question.having("number") if "period" not in part.means]
    if question.having("series") and len(plain) < 2:
        return None
    if _written_out(question):
        return FILLED
    if question.document or not 0 < len(numbers(question)) <= MOST_NUMBERS or (question.having("period") and not plain):
        return None
    return "sum" if len(plain) > 1 or not question.having("company") else None


def _rules(question: Question) -> str:
    """Rates go only where a rate belongs."""
    found = numbers(question)
    rates = [number for number in found if number.endswith("%")]
    amounts = one_of([number for number in found if number not in rates] or found)
    calls = [
        literal(f"{name}(")
        + ' ", " '.join(f" {one_of(rates) if slot == 'rate' else 'amount'} " for slot in named.parameters.split())
        + '")"'
        for name, named in NAMED.items()
        if (rates or "rate" not in named.parameters) and len(named.parameters.split()) <= len(found)
    ]
    calls += ['"sqrt(" sum ")"', f'"average(" term (", " term){{0,{len(found) - 1}}} ")"']
    return "\n".join(
        [
            f'sum ::= term ((" + " | " - " | " * " | " / " | " ^ ") term){{0,{len(found) - 1}}}',
            f"term ::= amount | {one_of(found)}",
            f'amount ::= {amounts} | "(" sum ")" | {" | ".join(calls)}',
        ]
    )


def _fill(question: Question, said: str) -> list[Call]:
    if not said:
        return [Call("calculator", {"expression": _written_out(question)})]
    given, used = numbers(question), re.split(r" [-+*/^] |, |[a-z_]*\(|\)", said)
    years = _YEARS.findall(question.text) if "cagr" not in said and "compound" not in said else []
    if unused := [number for number in given if number not in used and number not in years]:
        raise InputError(
            f"I couldn't work out where {unused[0]} belongs in that sum. Write it out, as in /calculator 18% of 2300."
        )
    if any(used.count(number) > given.count(number) + (" - " in said) for number in given):
        raise InputError("I couldn't turn that into a sum. Write it out, as in /calculator 18% of 2300.")
    return [Call("calculator", {"expression": said})]


SUMS = Form("math", "calculator", _offer, _fill, _rules)
