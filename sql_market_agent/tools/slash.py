"""Slash commands, read as people type them: /prices AAPL MSFT 2024. An argument can also be named: period="Q3 2023"."""

import re
from collections.abc import Callable, Sequence
from itertools import takewhile
from typing import Any

from sql_market_agent.errors import InputError
from sql_market_agent.evidence.markup import listing
from sql_market_agent.market.directory import WELL_KNOWN, aliases, directory, name_key
from sql_market_agent.market.market import Market
from sql_market_agent.tools.context import Context
from sql_market_agent.tools.definition import Tool

FILLERS = {"and", "vs", "vs.", "versus", "against", "for", "of", "in", "on", "with", "over", "during", "the", "&"}
LONGEST_PHRASE = 9
LARGE = 500  # a rank
SHORTHAND = {"NI", "MTD", "3M"}  # large companies, but only as a command's first word


def read_command(context: Context, tool: Tool, words: str) -> dict[str, Any]:
    fields = tool.arguments.model_fields
    if not tool.read_words:
        return {next(iter(fields)): words} if words and fields else {}
    named: dict[str, Any] = {}

    def take(match: re.Match[str]) -> str:
        value = match[2] or match[3]
        is_list = tool.schema()["properties"][match[1]].get("type") == "array"
        named[match[1]] = [part.strip() for part in re.split(r",(?![^()]*\))", value)] if is_list else value
        return " "

    rest = re.sub(rf'(?<!\S)({"|".join(fields)})=(?:"([^"]+)"|(\S+))', take, words)
    return tool.read_words(context, rest.strip()) | named


def sort_words(market: Market, text: str, **kinds: Callable[[str], object]) -> dict[str, list[str]]:
    """Sort a command's words into phrases of each kind, longest first. Whatever is left names `companies`.

    Each kind is a test of a phrase, which fails by giving None or raising InputError.
    """
    found: dict[str, list[str]] = {kind: [] for kind in [*kinds, "companies"]}
    words = re.findall(r'"[^"]+"|(?:[^\s,]|,(?=\d{3}\b))+|,', text.rstrip("?! "))
    rest: list[str] = []
    while words:
        size, kind = _longest(words, kinds)
        if kind and (size == 1 or kind == "period") and _is_ticker(market, words[0], is_first=not rest):
            kind = None
        name_size = _name_length(market, words) if kind and size < len(words) else 0
        if kind and size >= name_size:
            found[kind].append(" ".join(words[:size]))
            rest.append(",")
        else:
            size = max(name_size, 1)
            rest += words[:size]
        words = words[size:]
    found["companies"] = company_names(market, rest)
    return found


def one_period(phrases: Sequence[str]) -> str | None:
    if len(phrases) > 1:
        raise InputError(f"Give one period, not {listing(phrases)}. For a range, write 2022 to 2024.")
    return next(iter(phrases), None)


def company_names(market: Market, words: Sequence[str]) -> list[str]:
    """Words as company names: "home depot bank of america ko" is three."""
    names: list[str] = []
    while words:
        size = _name_length(market, words) or _unlisted_length(market, words)
        if size > 1 or (words[0] != "," and words[0] not in FILLERS):
            names.append(" ".join(words[:size]).strip('"'))
        words = words[size:]
    return names


def _is_ticker(market: Market, word: str, is_first: bool) -> bool:
    """In capitals, DE and MAR are Deere and Marriott, not debt to equity and March."""
    if not word.isupper() or (word in SHORTHAND and not is_first):
        return False
    company = directory(market).by_symbol.get(word)
    return word == "3M" or bool(company and company.rank <= LARGE)


def _name_length(market: Market, words: Sequence[str]) -> int:
    """How many of the first words make one company's name, if two or more do."""
    most = min(len(words), LONGEST_PHRASE, words.index(",") if "," in words else len(words))
    if most < 2 or all(word.isupper() and len(word) <= 5 and word.isalpha() for word in words[:2]):
        return 0
    known = directory(market)
    for size in range(most, 1, -1):
        phrase = " ".join(words[:size])
        if words[size - 1] not in FILLERS and (phrase.lower() in aliases() or known.named(name_key(phrase))):
            return size
    return 0


def _unlisted_length(market: Market, words: Sequence[str]) -> int:
    """Words in a row that each name nothing on our lists are one name, for Yahoo to find: Siemens Energy."""

    def is_unlisted(word: str) -> bool:
        if not word.isalpha() or word.isupper() or word in FILLERS or word.lower() in aliases():
            return False
        known = directory(market)
        return word.upper() not in known.by_symbol and all(
            one.rank > WELL_KNOWN for one, _ in known.named(word.lower())
        )

    return max(len(list(takewhile(is_unlisted, words))), 1) if words[1:] else 1


def _longest(words: Sequence[str], kinds: dict[str, Callable[[str], object]]) -> tuple[int, str | None]:
    for size in range(min(len(words), LONGEST_PHRASE), 0, -1):
        for kind, test in kinds.items():
            try:
                if "," not in (words[0], words[size - 1]) and test(" ".join(words[:size])) is not None:
                    return size, kind
            except InputError:
                continue
    return 0, None
