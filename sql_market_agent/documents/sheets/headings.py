"""What a heading says of its column: its role, its currency and its scale."""

import re
import tomllib
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from importlib.resources import files

from sql_market_agent.documents.currencies import CURRENCIES, currency_code
from sql_market_agent.finance.amounts import SCALES

# Yahoo's page pastes a tooltip after "Close", and R's quantmod writes AAPL.Close.
_DECORATION = re.compile(r"(?i:(?:adjusted )?close price adjusted for.*)|^\^?[A-Z]{1,5}\.(?=[A-Z][a-z]+$)(?<!ADJ\.)")
_SCALE_WORDS = "|".join(word for word in SCALES if len(word) > 1)
# "in millions", "$bn", "(€k)", or thousands as "'000" and "x 1,000"
_SCALE = re.compile(
    rf"""\b(?:in\ )?(?P<word>{_SCALE_WORDS})\b
    |(?P<letter>(?<=[(\ ])[kmb](?=\))|(?:(?<=[$€£])|(?<=usd|eur|gbp|chf))(?:k|mn?|bn?)\b)
    |(?:\bx\ ?\W?)?(?:\b1,?|\b)000'?s?\b""",
    re.IGNORECASE | re.VERBOSE,
)
_CURRENCY = re.compile(
    "(?:\\bin )?("
    + "|".join(rf"\b{sign}\b" if sign.isalpha() else re.escape(sign) for sign in CURRENCIES if sign != "p")
    + r"|(?<=\()p(?=\)))",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Heading:
    role: str | None = None
    rank: int = 0  # the lower is the better claim to the role
    currency: str | None = None
    scale: float = 1


def heading_key(words: str) -> str:
    return re.sub(r"[^\w%#]|_", "", words.casefold())


_CATALOGUE = tomllib.loads(files(__package__).joinpath("headings.toml").read_text(encoding="utf-8"))
KINDS = {role: kind for kind, roles in _CATALOGUE.items() for role in roles}
_ROLES = {
    heading_key(words): (role, rank)
    for roles in _CATALOGUE.values()
    for role, spellings in roles.items()
    for rank, words in enumerate(spellings.split(","))
}


@lru_cache(maxsize=4096)
def read_heading(written: str) -> Heading:
    words, scale = _DECORATION.sub("", written[:200]).replace("_", " "), 1.0
    if found := _SCALE.search(words):
        words, scale = _SCALE.sub("", words), 10.0 ** SCALES[(found["word"] or found["letter"] or "k").lower()]
    currency = currency_code(found[1]) if (found := _CURRENCY.search(words)) else None
    words = _CURRENCY.sub("", words)
    spelt_out = re.findall(r"\(([^()]{4,})\)", words)  # Qty (Quantity)
    role, rank = next((_ROLES[key] for key in map(heading_key, [words, *spelt_out]) if key in _ROLES), (None, 0))
    return Heading(role, rank, currency, scale)


def count_roles(cells: Iterable[str]) -> int:
    return len({read_heading(cell).role for cell in cells if cell} - {None})
