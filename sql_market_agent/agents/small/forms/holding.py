"""The amount that a question about prices invests, and the period that it is held for."""

import re

from sql_market_agent.agents.small.forms.fit import COMPARING, is_checking
from sql_market_agent.agents.small.reading.question import Part, Question
from sql_market_agent.errors import InputError
from sql_market_agent.finance.periods import NUMBER_WORDS

_OPENING = re.compile(r"(?i)^(?:start|beginning)(?: of)? ")
_LENGTH = re.compile(rf"(?i)(?:\d+|{'|'.join(NUMBER_WORDS)})[ -]?(?:day|week|month|year|[dwmy])s?")
_CLOSING = re.compile(r"(?i)^(?:year )?(?:end|close)(?: of)? ")


def invested(question: Question) -> list[Part]:
    """Sums of money that could have been invested."""
    is_of_returns = all("return" in part.word or "value" in part.word for part in question.named("measure"))
    if not is_of_returns or is_checking(question):
        return []
    return [
        part
        for part in question.having("number")
        if not part.text.endswith("%")
        and not part.text.isalpha()
        and not re.fullmatch(r"\d\d?", part.text)
        and question.beside(part, 1).word not in ("shares", "share", "-", "day", "days")
        and question.beside(part, -1).word not in (*COMPARING, "hit", "reach")
        and ("period" not in part.means or question.beside(part, -1).word in ("invested", "invest", "put"))
    ]


def holding_periods(question: Question, at_a_point: bool) -> list[str | None]:
    """A return runs over a span, so the days on which it starts and ends are joined into one."""
    amounts = invested(question)
    phrases = [part.means["period"] for part in question.having("period") if part not in amounts]
    if at_a_point or not phrases:
        return [re.sub(r"(?i)^from (?=\S+$|\w+ \w+,? \d{4}$)", "", phrase) for phrase in phrases]
    first, last = _OPENING.sub("", phrases[0]), _CLOSING.sub("", phrases[-1])
    if (ago := re.fullmatch(r"(?i)(?:since )?(.+) ago", first)) and phrases[1:] in ([], ["today"]):
        return [re.sub(r"^an? ", "1 ", ago[1])]
    if len(phrases) > 1 and any(map(_LENGTH.fullmatch, phrases)) and re.search(r"\d{4}", "".join(phrases)):
        raise InputError("Which days does that run over? Give its start and its end, such as 2021 to 2023.")
    is_joined = question.says("between through until till")
    if len(phrases) == 2 and (amounts or is_joined or first != phrases[0] or last != phrases[-1] or last == "today"):
        return [f"{first.removeprefix('since ')} to {last}"]
    if len(phrases) > 1:
        return [*phrases]
    if "year_end" in question.values("cue"):
        if not (year := re.search(r"\d{4}", first)):
            raise InputError("Which year's end do you mean? Give the period, such as 2020 to 2024.")
        return [first if first == year[0] else f"{first} to {year[0]}"]
    if last != phrases[0] and not amounts:  # a return "at the end of 2023" is that year's
        return [last]
    is_span = re.search(r"(?i)\b(?:since|from|to|through|between|last|past|this|ytd)\b|\d{4} ?-\D*\d{4}", first)
    runs_on = (
        first != phrases[0]
        or question.says("now")
        or (amounts and not question.has("during|over|just|only|through\\w*|year end"))
    )
    return [f"since {first}" if runs_on and not is_span else first]
