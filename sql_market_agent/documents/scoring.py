"""How well each chunk of some documents answers a question, by word and by meaning."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sql_market_agent.documents.chunks import Chunk
from sql_market_agent.documents.document import Document
from sql_market_agent.documents.embedding import Shelf
from sql_market_agent.documents.meaning import shortlist_likeness
from sql_market_agent.documents.question import Question
from sql_market_agent.documents.sections import is_report
from sql_market_agent.documents.terms import stemmed

SATURATION = 1.2  # BM25's k1
LENGTH_WEIGHT = 0.6  # its b
PAGE_WEIGHT = 0.5  # of the page's words, beside 1 for the chunk's
MEANING_WEIGHT = 2.5
LEAST_LIKENESS = 0.3  # for a chunk that has none of the words
BOILERPLATE_WEIGHT = 0.75
RISK_WORDS = ("risk", "threat", "uncertainty")

Scores = NDArray[np.float64]


class Held(NamedTuple):
    document: Document
    chunk: Chunk


def scores(held: Sequence[Held], question: Question, by_meaning: bool, shelf: Shelf) -> Scores:
    """0 for a chunk that has nothing to do with the question."""
    by_word = _by_word(held, question)
    parts = [one.chunk for one in held]
    alike = shortlist_likeness(parts, question, by_word, shelf) if by_meaning else np.zeros(len(held))
    is_relevant = (by_word > 0) | (alike >= LEAST_LIKENESS)
    return (by_word + MEANING_WEIGHT * alike) * is_relevant * _weights(held, question)


def bm25(texts: Sequence[str], terms: Mapping[str, float]) -> Scores:
    """Scores for stemmed texts, from stemmed words and phrases with their weights. The best is 1, unless all are 0."""
    lengths = np.array([len(text) for text in texts], float)
    damping = SATURATION * (1 - LENGTH_WEIGHT + LENGTH_WEIGHT * lengths / lengths.mean())
    scores = np.zeros(len(texts))
    for term, weight in terms.items():
        counts = np.array([text.count(term) for text in texts], float)
        holding = np.count_nonzero(counts)
        scores += weight * np.log(1 + (len(texts) - holding + 0.5) / (holding + 0.5)) * counts / (counts + damping)
    return scores / (float(scores.max()) or 1.0)


def _by_word(held: Sequence[Held], question: Question) -> Scores:
    pages: dict[tuple[str, int], str] = defaultdict(str)
    for document, chunk in held:
        pages[document.digest, chunk.page] += chunk.stems
    by_page = dict(zip(pages, bm25(list(pages.values()), question.terms), strict=True))
    own = bm25([chunk.stems for _, chunk in held], question.terms)
    around: Scores = np.array([by_page[document.digest, chunk.page] for document, chunk in held])
    return own + PAGE_WEIGHT * np.where(own > 0, around, 0)


def _weights(held: Sequence[Held], question: Question) -> Scores:
    """Risk factors, disclaimers and appended contracts mention everything, so they count less unless asked for."""
    about_risk = any(stemmed(word) in question.terms for word in RISK_WORDS)
    last_item = max((chunk.block for document, chunk in held if chunk.item and is_report(document.body)), default=0)

    def counts_less(document: Document, chunk: Chunk) -> bool:
        item, in_report = chunk.item or "", is_report(document.body)
        is_appended = in_report and (item.endswith(". Exhibits") or chunk.block > last_item)
        if about_risk:
            return is_appended or (in_report and not item.endswith("Risk Factors"))
        return is_appended or item.endswith("Risk Factors") or " forward look statement " in chunk.stems

    return np.array([BOILERPLATE_WEIGHT if counts_less(*one) else 1.0 for one in held])
