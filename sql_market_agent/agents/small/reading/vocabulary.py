"""The word lists in words.toml, and the patterns in spellings.toml."""

import re
import tomllib
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import Literal

from sql_market_agent.documents.embedding import is_common_word
from sql_market_agent.evidence.units import FRACTION, is_money
from sql_market_agent.finance.amounts import SPELLED, read_spelled
from sql_market_agent.finance.catalogue import catalogue
from sql_market_agent.finance.periods import MONTHS, NUMBER_WORDS, ORDINALS, in_digits
from sql_market_agent.tools.prices.metrics import GROUPS, METRICS

_NTH = ("first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth")
# "Twenty twenty four" and "the twenty eighth"
_SPOKEN = re.compile(
    r"(?i)\btwenty (?P<year>twenty(?:[ -](?:one|two|three|four|five|six|seven|eight|nine)\b)?|[a-z]{3,5}teen)\b"
    rf"|\b(?P<day>twenty|thirty)[ -](?P<nth>{'|'.join(_NTH)})\b"
)
ENDINGS = "s es d ed ly ing er est able"


@dataclass(frozen=True)
class Vocabulary:
    ordinary: frozenset[str]
    narrowing: frozenset[str]
    telling: frozenset[str]
    idle: frozenset[str]
    acronyms: frozenset[str]
    loose: frozenset[str]
    mistaken: frozenset[str]
    phrases: dict[str, dict[str, str]]  # a phrase's key, to its meaning as each kind of mention
    long_names: frozenset[str]  # the keys of metrics' names that have several words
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
    of_metrics = [words for metric in catalogue().values() for words in (metric.name, metric.label, *metric.aliases)]
    names = [
        *of_metrics,
        *(f"{metric.label} {metric.aliases}" for metric in METRICS),
        *(*GROUPS, *MONTHS, *NUMBER_WORDS, *ORDINALS, *phrases, "percentile previous yesterday beginning discount"),
    ]
    return Vocabulary(
        **{name: frozenset(table[name].split()) for name in ("ordinary", "narrowing", "telling", "idle", "acronyms")},
        **{name: frozenset(table[name]) for name in ("loose", "mistaken")},
        phrases=phrases,
        long_names=frozenset(key for key in map(phrase_key, of_metrics) if " " in key),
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
    usual = _SPOKEN.sub(_in_digits, text)
    for pattern, replacement in _spellings()[scope]:
        usual = " ".join(pattern.sub(replacement, usual).split())
    usual = SPELLED.sub(_in_figures, usual).lstrip(",: ")
    return usual if re.search(r"\w", usual) else text


def _in_digits(spoken: re.Match[str]) -> str:
    if spoken["day"]:
        return str((20 if spoken["day"].lower() == "twenty" else 30) + _NTH.index(spoken["nth"].lower()) + 1)
    return str(2000 + int(in_digits(spoken["year"].lower().replace("-", " "))))


def _in_figures(words: re.Match[str]) -> str:
    amount = read_spelled(words[0])
    if amount.unit == FRACTION:
        return f"{amount.value.scaleb(2):f}%"
    return f"{amount.value:f} {amount.unit}" if is_money(amount.unit) else f"{amount.value:f}"


def stems(word: str, endings: str = "s es d ed ly") -> list[str]:
    """What the word could be a form of. By default -ing is left on, since it names so many lines of business."""
    word = word.lower()
    cut = [word.removesuffix(ending) for ending in endings.split() if word.endswith(ending) and len(word) > 3]
    return [*cut, *(re.sub(r"([^aeiou])\1$", r"\1", stem) for stem in cut), *(re.sub("i$", "y", stem) for stem in cut)]


def is_ordinary(word: str) -> bool:
    return any(stem in vocabulary().ordinary for stem in (word.lower(), *stems(word)))


def is_english(word: str) -> bool:
    return any(len(stem) > 2 and is_common_word(stem) for stem in (word, *stems(word, ENDINGS)))


def is_known(word: str) -> bool:
    singular = word.lower().removesuffix("s") if len(word) > 3 else word.lower()
    return word.lower() in vocabulary().known or singular in vocabulary().known
