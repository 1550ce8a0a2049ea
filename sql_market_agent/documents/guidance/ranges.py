"""A guided number or range: "between $1.1 and $1.2 billion", "$45.0 billion, plus or minus 2%", "$(0.10) - $(0.05)"."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from sql_market_agent.evidence.units import NUMBER
from sql_market_agent.finance.amounts import AMOUNT, SCALES, SPELLED_NUMBERS, Amount, read_amount

MOST_APART = 10
# "Decline to $5 million" is a level, and "decline 5%" a change.
FALLING = re.compile(r"(?i)\b(?:loss(?!\))|(?:down|decline|decrease|fall)(?! to\b))\b")
CHANGING = re.compile(r"(?i)\b(?:up|down|grow|increase|rise|decline|decrease|fall)\b(?! to\b)")
_TURN = r"(?P<turn>up|down|positive|(?:an? )?(?:net )?(?:profit|income|earnings|loss|increase|decrease|decline) of)?"
_TO = re.compile(rf"(?i)\s*(?:to|[-–—]|through|(?P<both>and))\s*{_TURN}\s*")
_BETWEEN = re.compile(rf"(?i)(?:between|range of)\s*{_TURN}\s*$")
_NOTHING = re.compile(r"(?i)\b(?:flat|break-?even)(?= to | and )|(?<= to )(?:flat|break-?even)\b")
_SPELLED = re.compile(rf"(?i)\b(?:{'|'.join(SPELLED_NUMBERS)})(?= (?:to \w+ |and \w+ )?percent\b)")
_EITHER_WAY = re.compile(r"(?i)[\s,(]*(?:respectively,? )?(?:plus or minus|\+ ?/ ?[-–−]|±)\s*")
_BRACKETED = re.compile(r"(?P<sign>[$€£]?) ?\( ?(?P<inner>[$€£]?)(?P<digits>[\d,.]+) ?(?P<percent>%?)\)(?P<after> ?%)?")


@dataclass(frozen=True)
class Range:
    """From `low` to `high`, or `low` give or take `margin`, or `low` alone."""

    low: Amount
    high: Amount | None
    margin: Amount | None
    start: int
    end: int
    turn: str = ""  # the second end's own direction: "up" in "down 2% to up 1%"


@dataclass(frozen=True)
class _Number:
    amount: Amount
    power: int | None  # of the scale that it is written with: -2 for cents and percentages
    start: int
    end: int


def plain(text: str) -> str:
    """With one space between words, footnote marks dropped, numbers in digits, and a negative one with its sign."""
    text = re.sub(r"(?<=[A-Za-z]) ?(?:\(\d\)|\*+)", "", " ".join(text.replace("‑", "-").split()))
    text = re.sub(r"(?<=[$€£]) | (?=%)", "", text)
    text = re.sub(r"(?i)\bnegative (?=[$€£]?\d)", "−", _NOTHING.sub("0", text))
    text = _SPELLED.sub(lambda found: str(SPELLED_NUMBERS[found[0].lower()]), text)

    def negative(found: re.Match[str]) -> str:
        sign, percent = found["sign"] + found["inner"], found["percent"] + (found["after"] or "").strip()
        return (
            f" −{sign}{found['digits']}{percent}" if sign or percent or re.search("[.,]", found["digits"]) else found[0]
        )

    return _BRACKETED.sub(negative, text)


def ranges(text: str) -> Iterator[Range]:
    """`text` has been through `plain`. A bare whole number, such as a year, starts none."""
    numbers = [_number(text, found) for found in AMOUNT.finditer(text)]
    while numbers:
        first = numbers.pop(0)
        second = numbers[0] if numbers else None
        between = text[first.end : second.start] if second else ""
        joint = _TO.fullmatch(between)
        is_joined = joint and (not joint["both"] or _BETWEEN.search(text[: first.start]))
        if second and joint and is_joined:
            numbers.pop(0)
            if pair := _pair(first, second):  # or neither end stands alone
                yield Range(*pair, None, first.start, second.end, joint["turn"] or "")
        elif second and _EITHER_WAY.fullmatch(between):
            yield Range(first.amount, None, second.amount, first.start, numbers.pop(0).end)
        elif first.amount.unit != NUMBER or first.power or re.search(r"[.,]", first.amount.written):
            yield Range(first.amount, None, None, first.start, first.end)


def _number(text: str, found: re.Match[str]) -> _Number:
    amount, start = read_amount(found), found.start()
    if re.search(r"−$|(?:^|(?:of|to|and|be|between) )-$", text[:start]):
        amount, start = replace(amount, value=-amount.value), start - 1
    hundredths = found["percent"] or found["minor"]
    power = SCALES[found["scale"].lower()] if found["scale"] else -2 if hundredths else None
    return _Number(amount, power, start, found.end())


def _pair(first: _Number, second: _Number) -> tuple[Amount, Amount] | None:
    """Each end takes the unit and the scale that only the other is written with."""
    low, high = first.amount, second.amount
    if NUMBER not in (low.unit, high.unit) and low.unit != high.unit:
        return None
    if second.power and not first.power and (second.power > 0 or low.unit == NUMBER):
        low = replace(low, value=low.value.scaleb(second.power))
        if low.value > MOST_APART * high.value > 0:  # "$950 to $1.05 billion" means millions, but doesn't say so
            return None
    if first.power and not second.power and high.value:
        return None
    unit = high.unit if low.unit == NUMBER else low.unit
    if unit == NUMBER and not re.search(r"[.,]", low.written + high.written) and not second.power:
        return None
    return replace(low, unit=unit), replace(high, unit=unit)
