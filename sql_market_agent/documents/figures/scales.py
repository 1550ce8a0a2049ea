"""The scale that a table's heading gives its numbers: "(in millions of euros, except per share data)"."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from sql_market_agent.documents.currencies import named_currency

PARAGRAPH = 160  # characters: a longer line is no heading

_SCALES = {
    10**3: r"thousands?\b|(?<![\d,.])000['’]?s?\b",
    10**6: r"millions?\b|(?:(?<=[$€£¥])|(?<=[$€£¥] )|(?<=eur )|(?<=usd )|(?<=chf ))m[mn]?\b|(?:\(|\bin )mm\b",
    10**7: r"crores?\b",
    10**9: r"billions?\b|(?<=[$€£¥])bn?\b",
}
_SCALE = re.compile(r"(?<!\d )(?<!\d\) )(?<!\d)(?:" + "|".join(f"({words})" for words in _SCALES.values()) + ")")
_SHARES_IN = re.compile(r"(?<!per )(?<!per-)\bshares?\b[a-z ,]{0,35}?\(?\bin (?:thousands|millions|000)|\w+ of shares")


@dataclass(frozen=True)
class Scales:
    money: int | None = None  # None when the heading doesn't say
    shares: int | None = None
    exceptions: str = ""  # the words after "except"
    of_money: bool = False  # it says "dollars in millions", and not just "in millions"


def read_scales(lines: Iterable[str]) -> Scales:
    """From the last line that gives a scale, which is the nearest to the numbers."""
    lines = [line.lower() for line in lines]
    headings = (_whole_heading(lines[at:]) for at in reversed(range(len(lines))) if _SCALE.search(lines[at]))
    return next(filter(None, map(_read, headings)), Scales())


def _whole_heading(lines: list[str]) -> str:
    """The first line, with the next two if it is left open. A paragraph may end "as follows (in millions):"."""
    is_open = lines[0].count("(") > lines[0].count(")") or lines[0].endswith((",", "except"))
    words = " ".join(lines[:3]) if is_open else lines[0]
    return " ".join(re.findall(r"\([^()]*\)|in \w+ions|in thousands", words)) if len(words) > PARAGRAPH else words


def _read(heading: str) -> Scales | None:
    rule, _, exceptions = heading.partition("except")
    is_for_both = re.search(r"(?:amounts|dollars|\$) (?:and|&) (?:number of )?share", rule)
    if not (money := _scale(rule if is_for_both else _SHARES_IN.sub("", rule))):
        return None
    shares = _scale(match[0]) if (match := _SHARES_IN.search(heading)) else None
    excepts_shares = re.search(r"(?<!per )(?<!per-)(?<!per common )\bshares?\b", exceptions)
    of_money = bool(re.search(r"[$€£¥]|dollars", rule) or named_currency(rule.upper()))
    return Scales(money, shares or (1 if excepts_shares or of_money else money), exceptions, of_money)


def _scale(words: str) -> int | None:
    match = _SCALE.search(words)
    return list(_SCALES)[match.lastindex - 1] if match and match.lastindex else None
