"""Currencies as documents and spreadsheets write them: by code, by sign or by name."""

import re
from functools import lru_cache

from sql_market_agent.documents.document import Document
from sql_market_agent.finance.amounts import CURRENCIES as MAJOR_CURRENCIES

PENCE = "GBX"
CURRENCIES = (
    MAJOR_CURRENCIES
    | {code: code for code in "NZD PLN CZK HUF TRY IDR THB MYR AED SAR".split()}
    | {"CA$": "CAD", "CDN$": "CAD", "AU$": "AUD", "NZ$": "NZD", "S$": "SGD", "Rs": "INR", "Rs.": "INR"}
    | dict.fromkeys(("GBX", "GBp", "p", "pence"), PENCE)
)
SIGN = r"(?:[A-Z]{0,3}\$|[€£¥₹₩]|RMB|Rs\.?)"
MINOR_UNITS = re.compile(r"(?i)\b(?:pence|cents)\b|\(p\)")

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


def currency_code(written: str) -> str | None:
    """For a sign or a code alone, in any case."""
    return CURRENCIES.get(written) or CURRENCIES.get(written.upper()) or CURRENCIES.get(written.lower())


@lru_cache(maxsize=256)
def named_currency(words: str) -> str | None:
    """The first that the words name. A bare $ names none, as many countries use it."""
    named = {match.start(): code for code, name in _NAMES.items() if (match := re.search(name, words.lower()))}
    signed = {match.start(): CURRENCIES.get(match[0], match[0]) for match in _CODE.finditer(words) if match[0] != "$"}
    return next((code for _, code in sorted([*named.items(), *signed.items()]) if code.isalpha()), None)


def document_currency(document: Document) -> str | None:
    """The currency that it says it is presented in, or else the one whose sign it uses most."""
    text = document.text
    if "currency is" in text or "statements are " in text:  # far quicker than the pattern
        for match in _PRESENTED.finditer(text):
            if code := named_currency(match[0]):
                return code
    commonest = max(("$", "€", "£", "¥", "₹", "RMB"), key=text.count)
    return CURRENCIES[commonest] if commonest in text else None
