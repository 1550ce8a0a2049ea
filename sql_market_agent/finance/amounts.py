"""Numbers as people write them: $96.995B, 110,543 million, 18%, 99.58bn USD, 31x."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from decimal import Decimal

from sql_market_agent.evidence.units import CURRENCY_SIGNS, FRACTION, MULTIPLE, NUMBER

SCALES = {
    **dict.fromkeys(("k", "thousand", "thousands"), 3),
    **dict.fromkeys(("m", "mm", "mn", "million", "millions"), 6),
    **dict.fromkeys(("b", "bn", "billion", "billions"), 9),
    **dict.fromkeys(("t", "tn", "trillion", "trillions"), 12),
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
}
_CURRENCY_WORDS = {"dollars": "USD", "euros": "EUR", "yen": "JPY"}


def _either(words: Iterable[str]) -> str:
    return "|".join(map(re.escape, sorted(words, key=len, reverse=True)))


AMOUNT = re.compile(
    rf"""(?<![\w.])(?:(?P<before>{_either(CURRENCIES)})\ ?)?
    (?P<digits>(?:\d{{1,3}}(?:,\d{{3}})+(?!\d)|\d+)(?:\.\d+)?(?:[eE][-+]?\d{{1,3}})?|\.\d+)
    (?:\ ?(?P<percent>%|(?i:per\ ?cent)\b)
      |\ ?(?P<points>(?i:bps?|basis\ points?))\b
      |(?P<times>[x×])(?!\ ?[\w($])|(?P<times_word>x)(?=\ [A-Za-z])
      |(?:\ ?(?P<scale>(?i:{_either(SCALES)}))\b)?(?:\ (?P<after>{_either([*_CODES.split(), *_CURRENCY_WORDS])})\b)?
    )""",
    re.VERBOSE,
)


@dataclass(frozen=True)
class Amount:
    value: Decimal  # in whole units, with the precision that was written
    unit: str
    written: str


def read_amount(match: re.Match[str]) -> Amount:
    """The value of a match of AMOUNT. A sign in front of it is the caller's to read."""
    digits = Decimal(match["digits"].replace(",", ""))
    if match["percent"] or match["points"]:
        return Amount(digits.scaleb(-2 if match["percent"] else -4), FRACTION, match[0])
    if match["times"] or match["times_word"]:
        return Amount(digits, MULTIPLE, match[0])
    unit = (CURRENCIES | _CURRENCY_WORDS).get(match["before"] or match["after"], NUMBER)
    return Amount(digits.scaleb(SCALES[match["scale"].lower()]) if match["scale"] else digits, unit, match[0])
