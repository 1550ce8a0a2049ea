"""Whether an English word on no list could change which figure is meant, judged by the words that it is like."""

from functools import cache

import numpy as np
from numpy.typing import NDArray

from sql_market_agent.agents.small.reading.question import Part, Question
from sql_market_agent.agents.small.reading.vocabulary import is_english, stems, vocabulary
from sql_market_agent.documents.embedding import embed

# An ordinary word scores about 0 and a telling one about 1. The nearer it stands to what is asked, the lower the bar.
BESIDE_A_METRIC = 0.15
LINKED = 0.36
APART = 0.7
RIDGE = 3

# After one of these, a word may narrow what is meant or be what is asked for: revenue from cloud, how many patents.
LINKS = (
    "about from in for of on by at during after before since until with within outside under against "
    "vs versus and than /"
)
OPENS_A_SLOT = "'s ’s its their many much what which that most least highest lowest biggest best worst top"
DETERMINERS = "the its their a an"
OF_MANY = "stock stocks company companies names firms shares sector"
SENTENCE_ENDS = ("", ".", "?", "!", ":")


def is_idle(question: Question, part: Part) -> bool:
    """ "Neighbour" and "painful" are idle, while "lithium" and "europe" are not."""
    words = (part.word if question.beside(part, -1).text in SENTENCE_ENDS else part.text).split()
    if not part.text.isascii() or {*part.word.split()} <= vocabulary().idle or _is_a_verb(question, part):
        return "metric" not in question.beside(part, 1).means
    if not all(len(word) > 2 and word.islower() and (is_english(word) or word in vocabulary().idle) for word in words):
        return False
    return telling(words) < _bar(question, part)


def telling(words: list[str]) -> float:
    """The score of the most telling of these."""
    if vocabulary().telling & set(words):
        return 1
    unlisted = [word for word in words if not vocabulary().idle & {word, *stems(word)}]
    return float((_features(unlisted) @ weights()).max()) if unlisted else 0


def _is_a_verb(question: Question, part: Part) -> bool:
    """ "What should I hardcode", "was Acme carrying"."""
    before = question.beside(part, -1)
    is_a_participle = part.word.endswith(("ing", "ed")) and ("company" in before.means or before.word in ("is", "are"))
    is_plain = " " not in part.text and part.text.islower() and part.word not in vocabulary().telling
    return is_plain and (is_a_participle or before.word in ("i", "you", "we"))


def _bar(question: Question, part: Part) -> float:
    before, after = question.beside(part, -1), question.beside(part, 1)
    if "metric" in after.means or before.word in ("from", "did", "does"):
        return BESIDE_A_METRIC
    before = question.beside(part, -2) if before.word in DETERMINERS.split() else before
    is_linked = before.word in f"{LINKS} {OPENS_A_SLOT}".split() or after.word in OF_MANY.split()
    is_beside = bool((before.means.keys() | after.means.keys()) & {"company", "metric", "measure"})
    return LINKED if is_linked or is_beside or len(question.parts) <= 3 else APART


@cache
def weights() -> NDArray[np.floating]:
    """A ridge regression from a word's vector to its list, with the two sides weighted alike."""
    tells = sorted(vocabulary().telling)
    idle = sorted(word for word in (vocabulary().ordinary | vocabulary().idle) - vocabulary().telling if len(word) > 2)
    features = _features([*idle, *tells])
    is_telling = np.arange(len(features)) >= len(idle)
    weighted = features.T * np.where(is_telling, len(idle) / len(tells), 1)
    return np.linalg.solve(weighted @ features + RIDGE * np.eye(features.shape[1]), weighted @ is_telling)


def _features(words: list[str]) -> NDArray[np.floating]:
    return np.column_stack([embed(words), np.ones(len(words))])
