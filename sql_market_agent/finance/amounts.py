"""Numbers as people write them: $96.995B, 110,543 million, 18%, 99.58bn USD, 31x."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from decimal import Decimal

from sql_market_agent.evidence.units import CURRENCY_SIGNS, FRACTION, MULTIPLE, NUMBER

SCALES = {
    **dict.fromkeys(("k", "thousand", "thousands"), 3),
    **dict.fromkeys(("m", "mm", "mn", "mln", "mil", "million", "millions"), 6),
    **dict.fromkeys(("b", "bn", "bln", "bil", "billion", "billions"), 9),
    **dict.fromkeys(("t", "tn", "trn", "trillion", "trillions"), 12),
}
_CODES = "USD EUR GBP JPY CNY CHF CAD AUD HKD TWD KRW INR SEK NOK DKK BRL MXN SGD ZAR ILS"
CURRENCIES = {
    **{code: code for code in _CODES.split()},
    **{sign: code for code, sign in CURRENCY_SIGNS.items()},
    "US$": "USD",
    "C$": "CAD",
    "A$": "AUD",
    "HK$": "HKD",
    "NT$": "TWD",
    "R$": "BRL",
    "RMB": "CNY",
}
_CURRENCY_WORDS = {"dollars": "USD", "euros": "EUR", "yen": "JPY", "pounds": "GBP", "yuan": "CNY"}
_MINOR_UNITS = {"cents": "USD", "pence": "GBP"}
_SMALL = "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen"
SPELLED_NUMBERS = {
    **{word: number for number, word in enumerate(f"{_SMALL} seventeen eighteen nineteen".split())},
    **{word: 10 * tens for tens, word in enumerate("twenty thirty forty fifty sixty seventy eighty ninety".split(), 2)},
}


def _either(words: Iterable[str]) -> str:
    return "|".join(map(re.escape, sorted(words, key=len, reverse=True)))


AMOUNT = re.compile(
    rf"""(?<![\w.])(?:(?P<before>{_either(CURRENCIES)})\ ?)?
    (?P<digits>(?:\d{{1,3}}(?:,\d{{3}})+(?!\d)|\d+)(?:\.\d+)?(?:[eE][-+]?\d{{1,3}})?|\.\d+)
    (?:\ ?(?P<percent>%|(?i:per\ ?cent|pct)\b)
      |[\ -]?(?P<whole_points>(?i:percentage[\ -]points?|ppt?s?))\b
      |\ (?P<minor>{_either(_MINOR_UNITS)})\b
      |\ ?(?P<points>(?i:bps?|basis\ points?))\b
      |(?P<times>[x×])(?!\ ?[\w($])|(?P<times_word>x)(?=\ [A-Za-z])
      |(?:\ ?(?P<scale>(?i:{_either(SCALES)}))\b)?(?:\ (?P<after>{_either([*_CODES.split(), *_CURRENCY_WORDS])})\b)?
    )""",
    re.VERBOSE,
)
_SPELLED_NUMBER = _either([*SPELLED_NUMBERS, "hundred"])
# Only with a scale or a unit: "two" alone is seldom a figure.
SPELLED = re.compile(
    rf"\b(?i:(?:{_SPELLED_NUMBER})(?:[ -](?:and |point )?(?:{_SPELLED_NUMBER}))*"
    r"(?: (?:thousand|[mb]illion|trillion)(?: dollars| euros)?| per ?cent(?:age points?)?| dollars| euros))\b"
)


@dataclass(frozen=True)
class Amount:
    value: Decimal  # in whole units, with the precision that was written
    unit: str
    written: str

    @property
    def slack(self) -> float:
        """Half of the last digit that was written: how far off a value that rounds to this one can be."""
        return 0.500001 * 10.0 ** min(int(self.value.as_tuple().exponent), 300)


def read_amount(match: re.Match[str]) -> Amount:
    """The value of a match of AMOUNT. A sign in front of it is the caller's to read."""
    digits = Decimal(match["digits"].replace(",", ""))
    if match["percent"] or match["whole_points"] or match["points"]:
        return Amount(digits.scaleb(-4 if match["points"] else -2), FRACTION, match[0])
    if match["minor"]:
        return Amount(digits.scaleb(-2), _MINOR_UNITS[match["minor"]], match[0])
    if match["times"] or match["times_word"]:
        return Amount(digits, MULTIPLE, match[0])
    unit = (CURRENCIES | _CURRENCY_WORDS).get(match["before"] or match["after"], NUMBER)
    return Amount(digits.scaleb(SCALES[match["scale"].lower()]) if match["scale"] else digits, unit, match[0])


def read_spelled(written: str) -> Amount:
    """The value of a match of SPELLED: "two hundred and six point five billion dollars"."""
    whole, _, decimals = written.lower().replace("-", " ").partition(" point ")
    number = 0
    for word in whole.split():
        number = (number or 1) * 100 if word == "hundred" else number + SPELLED_NUMBERS.get(word, 0)
    places = "".join(str(SPELLED_NUMBERS[word]) for word in decimals.split() if word in SPELLED_NUMBERS)
    unit = " ".join(word for word in f"{whole} {decimals}".split() if not re.fullmatch(f"and|{_SPELLED_NUMBER}", word))
    match = AMOUNT.match(f"{number}{places and '.'}{places} {unit}")
    assert match
    return replace(read_amount(match), written=written)
