"""The word lists in words.toml."""

import re
import tomllib
from dataclasses import dataclass
from functools import cache
from importlib.resources import files

from rapidfuzz import process
from rapidfuzz.distance import OSA

from sql_market_agent.finance.catalogue import catalogue
from sql_market_agent.finance.periods import MONTHS, NUMBER_WORDS, ORDINALS
from sql_market_agent.tools.prices.metrics import GROUPS, METRICS


@dataclass(frozen=True)
class Vocabulary:
    ordinary: frozenset[str]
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
        *(*GROUPS, *MONTHS, *NUMBER_WORDS, *ORDINALS, *phrases, "percentile previous yesterday beginning"),
    ]
    ordinary = frozenset(table["ordinary"].split())
    lists = (frozenset(table["acronyms"].split()), frozenset(table["loose"]), frozenset(table["mistaken"]))
    return Vocabulary(ordinary, *lists, phrases, ordinary | set(phrase_key(" ".join(names)).split()))


def is_known(word: str) -> bool:
    return word.lower() in vocabulary().known or word.lower().removesuffix("s") in vocabulary().known


def respelt(word: str) -> str | None:
    """The known word that is a slip of the keyboard away. In a short word, only swapped or dropped letters count."""
    word = word.lower()
    slips = 1 + len(word) // 9
    near = process.extract(word, sorted(vocabulary().known), scorer=OSA.distance, score_cutoff=slips, limit=None)
    likely = [
        known
        for known, *_ in near
        if known[0] == word[0] and (len(word) > 5 or sorted(known) == sorted(word) or len(known) > len(word) > 2)
    ]
    # A misspelt metric matters more than a misspelt filler.
    return min(likely, key=lambda known: (OSA.distance(word, known), known in vocabulary().ordinary), default=None)
