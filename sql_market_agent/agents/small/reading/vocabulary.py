"""The word lists in words.toml, and the patterns in spellings.toml."""

import re
import tomllib
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import Literal

from rapidfuzz import process
from rapidfuzz.distance import OSA

from sql_market_agent.evidence.units import FRACTION, is_money
from sql_market_agent.finance.amounts import SPELLED, read_spelled
from sql_market_agent.finance.catalogue import catalogue
from sql_market_agent.finance.periods import MONTHS, NUMBER_WORDS, ORDINALS
from sql_market_agent.tools.prices.metrics import GROUPS, METRICS

OF_TIME = "since through until between year years quarter quarters month months week weeks last past fiscal"


@dataclass(frozen=True)
class Vocabulary:
    ordinary: frozenset[str]
    narrowing: frozenset[str]
    telling: frozenset[str]
    acronyms: frozenset[str]
    loose: frozenset[str]
    mistaken: frozenset[str]
    phrases: dict[str, dict[str, str]]  # a phrase's key, to its meaning as each kind of mention
    known: frozenset[str]  # every word of all these, and of the metrics' names


def phrase_key(phrase: str) -> str:
    return " ".join(re.findall(r"[^\W_]+|%", phrase.lower()))


@cache
def vocabulary() -> Vocabulary:
    table = tomllib.loads((files(__package__) / "words.toml").read_text("utf-8"))
    phrases: dict[str, dict[str, str]] = {}
    for kind, meanings in table["phrases"].items():
        for meaning, spellings in meanings.items():
            for spelling in spellings:
                phrases.setdefault(phrase_key(spelling), {})[kind] = meaning
    names = [
        *(words for metric in catalogue().values() for words in (metric.name, metric.label, *metric.aliases)),
        *(f"{metric.label} {metric.aliases}" for metric in METRICS),
        *(*GROUPS, *MONTHS, *NUMBER_WORDS, *ORDINALS, *phrases, "percentile previous yesterday beginning discount"),
    ]
    return Vocabulary(
        **{name: frozenset(table[name].split()) for name in ("ordinary", "narrowing", "telling", "acronyms")},
        **{name: frozenset(table[name]) for name in ("loose", "mistaken")},
        phrases=phrases,
        known=frozenset(phrase_key(" ".join([table["ordinary"], *names])).split()),
    )


@cache
def _spellings() -> dict[str, list[tuple[re.Pattern[str], str]]]:
    table = tomllib.loads((files(__package__) / "spellings.toml").read_text("utf-8"))
    whole_words = r"(?<![\w/.$-])(?:{})(?![\w/-]|\.\w)"
    return {
        name: [(re.compile(whole_words.format(pattern), re.IGNORECASE), usual) for pattern, usual in rows.items()]
        for name, rows in table.items()
    }


def reworded(text: str, scope: Literal["any", "of_a_company"]) -> str:
    """In the usual words. A text that is all courtesy is left as it is."""
    usual = text
    for pattern, replacement in _spellings()[scope]:
        usual = " ".join(pattern.sub(replacement, usual).split())
    usual = SPELLED.sub(_in_figures, usual).lstrip(",: ")
    return usual if re.search(r"\w", usual) else text


def _in_figures(words: re.Match[str]) -> str:
    amount = read_spelled(words[0])
    if amount.unit == FRACTION:
        return f"{amount.value.scaleb(2):f}%"
    return f"{amount.value:f} {amount.unit}" if is_money(amount.unit) else f"{amount.value:f}"


def is_ordinary(word: str) -> bool:
    """With any ending but -ing, which makes the names of so many lines of business."""
    stems = [word.lower().removesuffix(ending) for ending in ("s", "es", "d", "ed", "ly")] if len(word) > 3 else []
    return any(stem in vocabulary().ordinary for stem in (word.lower(), *stems))


def is_known(word: str) -> bool:
    singular = word.lower().removesuffix("s") if len(word) > 3 else word.lower()
    return word.lower() in vocabulary().known or singular in vocabulary().known


def respelt(word: str) -> str | None:
    """The known word that is a slip of the keyboard away. In a short word, only swapped or dropped letters count."""
    word = word.lower()
    slips = 1 + (len(word) > 6)
    near = process.extract(word, sorted(vocabulary().known), scorer=OSA.distance, score_cutoff=slips, limit=None)
    likely = [
        known
        for known, *_ in near
        if known[0] == word[0] and (len(word) > 4 or sorted(known) == sorted(word) or len(known) > len(word) > 2)
    ]
    # A misspelt metric or word of time matters more than a misspelt filler.
    fillers = vocabulary().ordinary - set(OF_TIME.split())
    return min(likely, key=lambda known: (OSA.distance(word, known), known in fillers), default=None)
