"""Putting right a question's slips of the keyboard."""

from collections.abc import Sequence
from dataclasses import replace

from rapidfuzz import fuzz, process
from rapidfuzz.distance import OSA

from sql_market_agent.agents.small.reading.names import Names
from sql_market_agent.agents.small.reading.question import Part, joined_unknowns, spelt
from sql_market_agent.agents.small.reading.vocabulary import (
    ENDINGS,
    is_english,
    is_known,
    is_ordinary,
    stems,
    vocabulary,
)
from sql_market_agent.documents.embedding import is_common_word

OF_TIME = "since through until between year years quarter quarters month months week weeks last past fiscal"
ALIKE = 75  # of 100, as "glow" is to "flow"


def corrected(parts: Sequence[Part], names: Names) -> str:
    """An English word is taken for a slip only where another would complete a metric's name: "free cash glow"."""
    words = [part.word.split()[-1] for part in parts]
    parts = [_in_a_name(part, words, place) if "unknown" in part.means else part for place, part in enumerate(parts)]
    runs = list(joined_unknowns(parts))
    for place, part in enumerate(runs):
        before = runs[place - 1]
        if "unknown" not in part.means or (place and before.word in ("its", "their") and not _respelt(part.text)):
            continue
        if place and "partial" in before.means and (symbol := names.misspelt(f"{before.text} {part.text}")):
            runs[place - 1 : place + 1] = replace(before, text=symbol), Part("", space="")
        else:
            runs[place] = replace(part, text=_correct(part.text, names))
    return spelt(runs)


def _in_a_name(part: Part, words: list[str], place: int) -> Part:
    alike = process.extract(part.word, sorted(vocabulary().known), scorer=fuzz.ratio, score_cutoff=ALIKE)
    for word, *_ in alike:
        phrases = {" ".join([*words[max(place - back, 0) : place], word]) for back in (1, 2)}
        phrases.add(" ".join([word, *words[place + 1 : place + 2]]))
        if word != part.word and phrases & vocabulary().long_names:
            return Part(word, space=part.space)
    return part


def _is_odd(word: str) -> bool:
    return word.isalpha() and not (word.isupper() or is_known(word) or is_ordinary(word) or is_common_word(word))


def _correct(words: str, names: Names) -> str:
    if " " in words:
        symbol = any(_is_odd(word) and not is_english(word) for word in words.split()) and names.misspelt(words)
        return symbol or " ".join(_correct(word, names) for word in words.split())
    if not _is_odd(words):
        return words
    if stem := next((stem for stem in stems(words, "es d ed") if stem in vocabulary().known), None):
        return stem  # "growed", "volatilities"
    word = _respelt(words)
    if is_english(words):  # "begining" is "beginning", but "lagged" is not "logged"
        return word if word and set(stems(word, ENDINGS)) & set(stems(words, ENDINGS)) else words
    symbol = names.misspelt(words) or names.misspelt(words.removesuffix("s"))
    return (symbol if not word or _is_filler(word) else None) or word or words


def _is_filler(word: str) -> bool:
    return word in vocabulary().ordinary and word not in OF_TIME.split()


def _respelt(word: str) -> str | None:
    """The known word that is a slip of the keyboard away. In a short word, only swapped or dropped letters count."""
    word = word.lower()
    slips = 1 + (len(word) > 6)
    near = process.extract(word, sorted(vocabulary().known), scorer=OSA.distance, score_cutoff=slips, limit=None)
    likely = [
        known
        for known, *_ in near
        if not _is_filler(known) or OSA.distance(word, known) == 1  # or a word that matters could vanish
        if known[0] == word[0] and (len(word) > 4 or sorted(known) == sorted(word) or len(known) > len(word) > 2)
    ]
    # A misspelt metric or word of time matters more than a misspelt filler.
    return min(likely, key=lambda known: (OSA.distance(word, known), _is_filler(known)), default=None)
