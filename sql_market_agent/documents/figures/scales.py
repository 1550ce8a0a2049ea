"""What a table's heading says of its numbers: "(in millions of euros, except per share data)"."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache

from sql_market_agent.documents.document import Document
from sql_market_agent.documents.figures.numbers import SIGN
from sql_market_agent.finance.amounts import CURRENCIES

_SCALES = {
    10**3: r"thousands?\b|(?<![\d,.])000['’]?s?\b",
    10**6: r"millions?\b|(?:(?<=[$€£¥])|(?<=[$€£¥] )|(?<=eur )|(?<=usd )|(?<=chf ))m[mn]?\b|(?:\(|\bin )mm\b",
    10**7: r"crores?\b",
    10**9: r"billions?\b|(?<=[$€£¥])bn?\b",
}
_SCALE = re.compile(r"(?<!\d )(?<!\d\) )(?<!\d)(?:" + "|".join(f"({words})" for words in _SCALES.values()) + ")")
_SHARES_IN = re.compile(r"(?<!per )(?<!per-)\bshares?\b[a-z ,]{0,35}?\(?\bin (?:thousands|millions|000)|\w+ of shares")
_SIGNS = CURRENCIES | {"RMB": "CNY", "Rs": "INR", "Rs.": "INR", "CA$": "CAD", "CDN$": "CAD", "S$": "SGD"}
_NAMES = {
    "USD": r"(?:u\.? ?s\.?|united states) ?(?:dollars|\$)",
    "CAD": r"canadian dollars?",
    "AUD": r"australian dollars?",
    "HKD": r"hong kong dollars?",
    "SGD": r"singapore dollars?",
    "NZD": r"new zealand dollars?",
    "TWD": r"taiwan dollars?",
    "EUR": r"\beuros?\b",
    "GBP": r"pounds? sterling|\bsterling\b",
    "JPY": r"\byen\b",
    "CNY": r"renminbi|\byuan\b",
    "CHF": r"swiss francs?",
    "INR": r"indian rupees?",
    "KRW": r"korean won",
    "BRL": r"\breais\b",
    "MXN": r"mexican pesos?",
    "ARS": r"argentine pesos?",
    "CLP": r"chilean pesos?",
    "COP": r"colombian pesos?",
    "DKK": r"danish kroner?",
    "NOK": r"norwegian kroner?",
    "SEK": r"swedish kron",
    "ILS": r"shekels?|\bnis\b",
    "ZAR": r"african rand",
}
_CODE = re.compile(rf"(?<![A-Za-z])(?:{SIGN}|{'|'.join(_NAMES)})(?![A-Za-z]{{3}})")
_PRESENTED = re.compile(
    r"(?:statements are (?:presented|expressed|stated) in|(?:reporting|presentation) currency is).{40}"
)


@dataclass(frozen=True)
class Scales:
    money: int | None = None  # None when the heading doesn't say
    shares: int | None = None
    exceptions: str = ""  # the words after "except"
    of_money: bool = False  # it says "dollars in millions", and not just "in millions"


def read_scales(lines: Iterable[str]) -> Scales:
    """From the last line that gives a scale, which is the nearest to the numbers."""
    lines = [line.lower() for line in lines]
    for at in reversed(range(len(lines))):
        if not _SCALE.search(lines[at]):
            continue
        unclosed = lines[at].count("(") > lines[at].count(")") or lines[at].endswith((",", "except"))
        line = " ".join(lines[at : at + 1 + 2 * unclosed])
        if len(line) > 160:  # a paragraph, which may end "as follows (in millions):"
            line = " ".join(re.findall(r"\([^()]*\)|in \w+ions|in thousands", line))
        rule, _, exceptions = line.partition("except")
        shares = _scale(match[0]) if (match := _SHARES_IN.search(line)) else None
        together = re.search(r"(?:amounts|dollars|\$) (?:and|&) (?:number of )?share", rule)
        if money := _scale(rule if together else _SHARES_IN.sub("", rule)):
            unscaled = re.search(r"(?<!per )(?<!per-)(?<!per common )\bshares?\b", exceptions)
            of_money = bool(re.search(r"[$€£¥]|dollars", rule) or named_currency(rule.upper()))
            return Scales(money, shares or (1 if unscaled or of_money else money), exceptions, of_money)
    return Scales()


def _scale(words: str) -> int | None:
    match = _SCALE.search(words)
    return list(_SCALES)[match.lastindex - 1] if match and match.lastindex else None


@lru_cache(maxsize=256)
def named_currency(words: str) -> str | None:
    """The first that the words name. A bare $ names none, as many countries use it."""
    found = [(match.start(), code) for code, name in _NAMES.items() if (match := re.search(name, words.lower()))]
    found += [(match.start(), _SIGNS.get(match[0], match[0])) for match in _CODE.finditer(words) if match[0] != "$"]
    return min(((at, code) for at, code in found if code.isalpha()), default=(0, None))[1]


def document_currency(document: Document) -> str | None:
    """The currency that it says it is presented in, or else the one whose sign it uses most."""
    text = " ".join(page.text for page in document.pages).replace("\n", " ")
    if "currency is" in text or "statements are " in text:
        for match in _PRESENTED.finditer(text):
            if code := named_currency(match[0]):
                return code
    sign, count = Counter({sign: text.count(sign) for sign in ("$", "€", "£", "¥", "₹", "RMB")}).most_common(1)[0]
    return _SIGNS[sign] if count else None
