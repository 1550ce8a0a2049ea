"""The numbers that a question gives, with what the words around each say of it."""

import re
from dataclasses import dataclass
from typing import Literal

from sql_market_agent.agents.small.reading.question import Question, spelt
from sql_market_agent.evidence.units import FRACTION, MULTIPLE, is_money
from sql_market_agent.finance.amounts import AMOUNT, read_amount
from sql_market_agent.finance.periods import in_digits

Sort = Literal["rate", "multiple", "money", "years", "count", "date", "plain"]

LEAD_WORDS = 5
TAIL_WORDS = 3

_WORDED = {
    r"\b(?:y|yr|year ?)[1-5]\b|\b(?:my|a|the|her|his) 401 ?\(?k\)?": "",
    r"(?<!-for-)(?<! for )\b(?:1|one) (?=share|year|unit|stock)|\byear (?:one|two|three|[123])\b|\bone\b": "",
    r"\brule of 72\b": "",
    r"\bhalf of\b": "50% of",
    r"\ba quarter of\b": "25% of",
    r"\bthree quarters of\b": "75% of",
    r"\ba fifth of\b": "20% of",
    r"\ba tenth of\b": "10% of",
    r"\ba decade\b": "10 years",
    r"\bsquared\b": "^ 2",
    r"\bcubed\b": "^ 3",
    r"(?<=\d) ?x ?(?=[\d$])": " * ",
    r"(?<=\d)(?=y\b|yrs?\b)": " ",
}
_YEARS = re.compile(r"[ -](?:years?|yrs?|y)\b")
_COUNTED = re.compile(r"[ -](?:more )?(?:shares|shs|sh|units|people|persons|friends|ways|of us|months|weeks|days)\b")
_DATING = re.compile(r"\b(?:in|fy|from|to|by|since|fiscal|for|during|through|until|of) ?$")


@dataclass(frozen=True)
class Number:
    text: str  # with no thousands commas, which would pass for those between a function's values
    value: float
    sort: Sort
    lead: str = ""  # the few words before it, back to the number before
    tail: str = ""  # and those after it, up to a sign


def in_figures(question: Question) -> str:
    """The question with its numbers in digits."""
    text = spelt(question.parts)
    text = re.sub(r"(?i)\bone (?=hundred|thousand|[mb]illion)|(?<=for[ -])one\b", "1 ", text)
    for pattern, figures in _WORDED.items():
        text = re.sub(pattern, figures, text, flags=re.IGNORECASE)
    return " ".join(re.sub(r"[A-Za-z]+(?:[ -][a-z]+)*", _spelt_in_digits, text).split())


def _spelt_in_digits(words: re.Match[str]) -> str:
    digits = in_digits(words[0].lower())
    return words[0] if digits == words[0].lower() else digits


def numbers(question: Question) -> list[Number]:
    return read_numbers(in_figures(question))


def read_numbers(text: str) -> list[Number]:
    found = []
    for match in AMOUNT.finditer(text):
        before, after = text[: match.start()].lower(), text[match.end() :].lower()
        sign = "-" if re.search(r"(?:^|[a-z(,] )-$", before) else ""
        written = re.sub(r"(?i) ?(?:per ?cent|pct)", "%", match[0].replace(",", ""))
        value = float(read_amount(match).value) * (-1 if sign else 1)
        lead = re.split(r"\d|[.,?!;] ", before)[-1].split()[-LEAD_WORDS:]
        tail = re.split(r"[\d$.,?!;]| and | then ", after)[0].split()[:TAIL_WORDS]
        found.append(Number(sign + written, value, _sort(match, before, after), " ".join(lead), " ".join(tail)))
    return found


def _sort(match: re.Match[str], before: str, after: str) -> Sort:
    unit = read_amount(match).unit
    if unit in (FRACTION, MULTIPLE):
        return "rate" if unit == FRACTION else "multiple"
    if is_money(unit):
        return "money"
    if _YEARS.match(after):
        return "years"
    if _COUNTED.match(after):
        return "count"
    return "date" if re.fullmatch(r"(?:19[89]|20[0-4])\d", match[0]) and _DATING.search(before) else "plain"
