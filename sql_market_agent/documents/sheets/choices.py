"""The user's answers to questions about a file: "day first; close is Last"."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import date
from typing import Any, Literal

from sql_market_agent.documents.currencies import currency_code
from sql_market_agent.documents.sheets.headings import KINDS
from sql_market_agent.errors import InputError

ALL_SHEETS = "*"


@dataclass(frozen=True)
class Choices:
    day_first: bool | None = None
    decimal_mark: str | None = None
    columns: tuple[tuple[str, str], ...] = ()  # (role, heading)
    currency: str | None = None
    dated: date | None = None
    sheet: str | None = None
    several_dates: Literal["purchases", "snapshots"] | None = None
    no_splits: bool = False


_ROLE = "|".join(role.replace("_", "[_ ]") for role in KINDS)
_PHRASES: dict[str, Callable[[re.Match[str]], dict[str, Any]]] = {
    r"day[- ]?first|dd?/mm?(?:/y+)?|dmy": lambda _: {"day_first": True},
    r"month[- ]?first|mm?/dd?(?:/y+)?|mdy": lambda _: {"day_first": False},
    r"decimal commas?": lambda _: {"decimal_mark": ","},
    r"decimal (?:point|dot)s?": lambda _: {"decimal_mark": "."},
    r"dated (\d{4}-\d\d-\d\d)": lambda match: {"dated": date.fromisoformat(match[1])},
    r"all sheets": lambda _: {"sheet": ALL_SHEETS},
    r"sheet (.+)": lambda match: {"sheet": match[1].strip("\"'")},
    r"purchases|snapshots": lambda match: {"several_dates": match[0].lower()},
    r"no splits": lambda _: {"no_splits": True},
}


def ask(question: str, *answers: str) -> str:
    """A question, with the commands that answer it."""
    return f"{question} Answer with {' or '.join(f'/table {answer}' for answer in answers)}."


def read_choices(words: str) -> Choices:
    """A later answer replaces an earlier one."""
    choices = Choices()
    for phrase in filter(None, (part.strip(" .") for part in re.split(r"[;,]", words))):
        try:
            choices = _with(choices, phrase)
        except ValueError:
            raise InputError(
                f'"{phrase[:60]}" is not a way to read a file. Say day first, month first, decimal comma, decimal '
                "point, in EUR, dated 2024-03-31, sheet NAME, or which column is which, such as close is Last."
            ) from None
    return choices


def _with(choices: Choices, phrase: str) -> Choices:
    for pattern, meaning in _PHRASES.items():
        if match := re.fullmatch(pattern, phrase, re.IGNORECASE):
            return replace(choices, **meaning(match))
    if (match := re.fullmatch(r"in (\S+)", phrase, re.IGNORECASE)) and (code := currency_code(match[1])):
        return replace(choices, currency=code)
    if match := re.fullmatch(rf"({_ROLE})(?: is | ?= ?)(.+)", phrase, re.IGNORECASE):
        role, heading = match[1].lower().replace(" ", "_"), match[2].strip("\"' ")
        kept = [(other, words) for other, words in choices.columns if other != role and words != heading]
        return replace(choices, columns=(*kept, (role, heading)))
    raise ValueError(phrase)
