"""Likeness in meaning between a question and a document's text.

Embedding a whole filing would take many seconds. Its words and headings are short, so they are embedded instead. They
lead to a shortlist of chunks, and only those are embedded whole.
"""

from collections import Counter
from collections.abc import Sequence
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from sql_market_agent.documents.chunks import Chunk
from sql_market_agent.documents.embedding import Shelf, embed, embed_together, no_shelf
from sql_market_agent.documents.question import SYNONYM, Question
from sql_market_agent.documents.terms import stemmed, words
from sql_market_agent.errors import ServiceError

MOST_WORDS = 1200  # of the document's commonest
MOST_KEYWORDS = 6  # a longer question has words enough of its own
KIN = 3  # of each keyword
LEAST_KINSHIP = 0.6
MOST_HEADINGS = 500
BY_WORD = 60  # chunks on the shortlist
BY_HEADING = 20


def has_model() -> bool:
    try:
        embed(["ready"])
    except ServiceError:
        return False
    return True


def kindred_terms(held: Sequence[Chunk], question: Question, shelf: Shelf) -> dict[str, float]:
    """The document's own words for what is asked, with their weights: "footwear" for "shoes"."""
    if not 0 < len(question.keywords) <= MOST_KEYWORDS:
        return {}
    vocabulary = _vocabulary(tuple(held))
    # `@` would wake BLAS's threads, which then spin for longer than the whole search takes.
    kinship = np.vecdot(embed(question.keywords)[:, None], embed_together(vocabulary, shelf))
    nearest = ((row, at) for row in kinship for at in np.argsort(-row)[: KIN + 1])
    return {stemmed(vocabulary[at]): SYNONYM for row, at in nearest if row[at] >= LEAST_KINSHIP}


@lru_cache(maxsize=4)
def _vocabulary(held: tuple[Chunk, ...]) -> tuple[str, ...]:
    """The commonest words that are not all over the document, one for each stem."""
    counts = Counter(word for chunk in held for word in set(words(chunk.text)) if word.isalpha() and len(word) > 3)
    telling = [word for word, count in counts.items() if count <= max(len(held) // 4, 3)]
    commonest = sorted(telling, key=lambda word: (-counts[word], word))[:MOST_WORDS]
    return tuple({stemmed(word): word for word in reversed(commonest)}.values())


def shortlist_likeness(
    held: Sequence[Chunk], question: Question, by_word: NDArray[np.float64], shelf: Shelf
) -> NDArray[np.float64]:
    """From 0 to 1 for the chunks that match best by word or by heading, and 0 for the rest."""
    shortlist = set(np.argsort(-by_word, kind="stable")[:BY_WORD].tolist())
    openers = {chunk.heading: at for at, chunk in reversed(list(enumerate(held))) if chunk.heading}
    headings = tuple(sorted(openers, key=openers.__getitem__)[:MOST_HEADINGS])
    by_heading = embed_together(headings, shelf) @ embed([question.gist])[0]
    shortlist |= {openers[headings[at]] for at in np.argsort(-by_heading)[:BY_HEADING]}
    places, scores = sorted(shortlist), np.zeros(len(held))
    scores[places] = likeness([f"{held[at].heading}. {held[at].text}" for at in places], question, shelf)
    return scores


def likeness(texts: Sequence[str], question: Question, shelf: Shelf = no_shelf) -> NDArray[np.float64]:
    return np.asarray(embed(texts, shelf) @ embed([question.gist])[0], float).clip(0)
