"""The passages that answer a question, by word and by meaning.

Embedding a whole filing would take many seconds. So words and headings make a shortlist, and only that is embedded.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from sql_market_agent.documents.chunks import Chunk, chunks, passage
from sql_market_agent.documents.document import Document
from sql_market_agent.documents.embedding import embed
from sql_market_agent.documents.figures.locating import statement_pages
from sql_market_agent.documents.question import Question, read_question
from sql_market_agent.documents.sections import Section
from sql_market_agent.documents.terms import bm25, sentences, stemmed
from sql_market_agent.errors import ServiceError
from sql_market_agent.evidence import Passage
from sql_market_agent.evidence.events import Progress

MOST_PASSAGES = 8
LEADING = 5  # passages, each from a page of its own
BY_WORD = 60  # chunks on the shortlist
BY_HEADING = 20
MOST_HEADINGS = 600
LONGEST_STATEMENT = 6000
LONGEST_QUOTE = 450

PAGE_WEIGHT = 0.5  # of the page's words, beside 1 for the chunk's
MEANING_WEIGHT = 2.5
LEAST_LIKENESS = 0.3  # for a chunk that has none of the words
BOILERPLATE_WEIGHT = 0.75

Scores = NDArray[np.float64]


@dataclass(frozen=True)
class Findings:
    passages: tuple[Passage, ...]  # best first
    quote: str = ""  # the sentences of the first that answer best, unless it is a table
    by_meaning: bool = True  # False if the model could not be had


def search(
    documents: Sequence[Document],
    query: str,
    within: Section | None = None,
    report: Callable[[Progress], None] = lambda _: None,
) -> Findings:
    """`documents` are a filing and its exhibits. With `within`, a section, give only the one that holds it."""
    question = read_question(query, _registrant(documents[0]))
    held = [(document, chunk) for document in documents for chunk in chunks(document.body, within)]
    held = [pair for pair in held if all(phrase in pair[1].stems for phrase in question.exact)] or (
        [] if stemmed(query) in question.exact else held
    )
    if not held:
        return Findings(())
    scores, by_meaning = _by_word(held, question), True
    report(Progress(f"Searching {documents[0].title}"))
    try:
        scores = _with_meaning([chunk for _, chunk in held], question, scores)
    except ServiceError:
        by_meaning = False
    scores *= _weights(held, question)
    best = [held[at] for at in np.argsort(-scores, kind="stable")[:BY_WORD] if scores[at] > 0]
    found = [passage(one, chunk.text, chunk.page, chunk.section) for one, chunk in best]
    statements = [] if within else _statements(documents, question)
    passages = _ordered(found, statements, question.statements_first)
    quote = _quote(passages[0].text, question) if passages and passages[0] not in statements else ""
    return Findings(passages, quote, by_meaning)


def _registrant(document: Document) -> str:
    named = re.search(r"(.*)\n?\(\s*exact name of", document.pages[0].text[:5000], re.IGNORECASE)
    name = document.company_name or (named[1] if named else "")
    return " ".join(name.split()[:2])  # later words tend to name its trade


def _by_word(held: Sequence[tuple[Document, Chunk]], question: Question) -> Scores:
    pages: dict[tuple[Document, int], list[str]] = defaultdict(list)
    for document, chunk in held:
        pages[document, chunk.page].append(chunk.stems)
    by_page = dict(zip(pages, bm25(["".join(texts) for texts in pages.values()], question.terms), strict=True))
    own = bm25([chunk.stems for _, chunk in held], question.terms)
    return own + PAGE_WEIGHT * np.array([by_page[document, chunk.page] for document, chunk in held]) * (own > 0)


def _with_meaning(held: Sequence[Chunk], question: Question, by_word: Scores) -> Scores:
    asked = embed([question.gist])[0]
    shortlist = set(np.argsort(-by_word, kind="stable")[:BY_WORD].tolist())
    openers = {chunk.heading: at for at, chunk in reversed(list(enumerate(held))) if chunk.heading}
    headings = sorted(openers, key=openers.__getitem__)[:MOST_HEADINGS]
    shortlist |= {openers[headings[at]] for at in np.argsort(-(embed(headings) @ asked))[:BY_HEADING]}
    places = sorted(shortlist)
    likeness = embed([f"{held[at].heading}. {held[at].text}" for at in places]) @ asked
    scores = np.zeros(len(held))
    is_relevant = (by_word[places] > 0) | (likeness >= LEAST_LIKENESS)
    scores[places] = (by_word[places] + MEANING_WEIGHT * likeness.clip(0)) * is_relevant
    return scores


def _weights(held: Sequence[tuple[Document, Chunk]], question: Question) -> Scores:
    """Risk factors, disclaimers and appended contracts mention everything, so they count less unless asked for."""
    about_risk = any(stemmed(word) in question.terms for word in ("risk", "threat", "uncertainty", "forward"))
    last_item = {
        document: chunk.block for document, chunk in held if chunk.item and not re.match(r"Item \d\.\d", chunk.item)
    }

    def is_boilerplate(document: Document, chunk: Chunk) -> bool:
        item = chunk.item or ""
        is_warning = item.endswith("Risk Factors") or " forward look statement " in chunk.stems
        is_appended = item.endswith(". Exhibits") or chunk.block > last_item.get(document, chunk.block)
        return is_appended or (is_warning != about_risk and (is_warning or bool(item)))

    return np.array([BOILERPLATE_WEIGHT if is_boilerplate(*pair) else 1.0 for pair in held])


def _statements(documents: Sequence[Document], question: Question) -> list[Passage]:
    """The pages of the statements that the question needs: each one's first page, then those that it runs on to."""
    for document in documents if question.statements else ():
        if located := statement_pages(document):
            runs = [located[kind] for kind in question.statements if kind in located]
            pages = dict.fromkeys([*(run[0] for run in runs), *(page for run in runs for page in run[1:])])
            return [_whole_page(document, page) for page in pages]
    return []


def _whole_page(document: Document, page: int) -> Passage:
    parts = [chunk for chunk in chunks(document.body, None) if chunk.page == page]
    text = "\n".join(chunk.text for chunk in parts)[:LONGEST_STATEMENT] or document.pages[page - 1].text
    return passage(document, text, page, parts[-1].item if parts else None)


def _ordered(found: list[Passage], statements: list[Passage], statements_first: bool) -> tuple[Passage, ...]:
    taken = {(one.document, one.page) for one in statements}
    found = [one for one in found if (one.document, one.page) not in taken]
    by_page = {(one.document, one.page): one for one in reversed(found)}
    spread = [one for one in found if by_page[one.document, one.page] is one][:LEADING]
    before = 0 if statements_first else max(LEADING - len(statements), 3)
    leading = [*spread[:before], *statements, *spread[before:]][: max(LEADING, before + len(statements))]
    return tuple(dict.fromkeys([*leading, *found]))[:MOST_PASSAGES]


def _quote(text: str, question: Question) -> str:
    parts = [sentence for line in text.split("\n") for sentence in sentences(line)]
    scores = bm25([stemmed(part) for part in parts], question.terms)
    scores *= [part.rstrip('”")').endswith((".", "?", "!")) or len(part) > 150 for part in parts]
    if not scores.any():
        return ""
    start = end = int(scores.argmax())
    while (
        end + 1 < len(parts) and sum(map(len, parts[start : end + 2])) <= LONGEST_QUOTE and parts[end + 1][-1:] == "."
    ):
        end += 1
    return " ".join(parts[start : end + 1])
