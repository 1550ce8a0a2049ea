"""The passages that answer a question, by word and by meaning."""

import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from sql_market_agent.documents.chunks import Chunk, chunks, passage
from sql_market_agent.documents.document import Document
from sql_market_agent.documents.figures.locating import statement_pages
from sql_market_agent.documents.meaning import kindred_terms, likeness, shortlist_likeness
from sql_market_agent.documents.question import Question, read_question
from sql_market_agent.documents.sections import Section, is_report
from sql_market_agent.documents.terms import bm25, sentences, stemmed
from sql_market_agent.errors import ServiceError
from sql_market_agent.evidence import Passage
from sql_market_agent.evidence.events import Progress

MOST_PASSAGES = 8
LEADING = 5  # passages, each from a page of its own
MOST_CANDIDATES = 60
LONGEST_STATEMENT = 6000
LONGEST_QUOTE = 450

PAGE_WEIGHT = 0.5  # of the page's words, beside 1 for the chunk's
MEANING_WEIGHT = 2.5
LEAST_LIKENESS = 0.3  # for a chunk that has none of the words
BOILERPLATE_WEIGHT = 0.75
RISK_WORDS = ("risk", "threat", "uncertainty")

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
    exact = [pair for pair in held if all(phrase in pair[1].stems for phrase in question.exact)]
    if not (held := exact if exact or stemmed(query) in question.exact else held):
        return Findings(())
    report(Progress(f"Searching {documents[0].title}"))
    texts, by_meaning = [chunk for _, chunk in held], True
    try:
        question = replace(question, terms=kindred_terms(texts, question) | question.terms)
        by_word = _by_word(held, question)
        alike = shortlist_likeness(texts, question, by_word)
    except ServiceError:
        by_word, alike, by_meaning = _by_word(held, question), np.zeros(len(held)), False
    scores = (by_word + MEANING_WEIGHT * alike) * ((by_word > 0) | (alike >= LEAST_LIKENESS)) * _weights(held, question)
    best = [held[at] for at in np.argsort(-scores, kind="stable")[:MOST_CANDIDATES] if scores[at] > 0]
    found = [passage(document, chunk.text, chunk.page, chunk.section) for document, chunk in best]
    statements = [] if within else _statements(documents, question)
    passages = _ordered(found, statements, question.statements_first)
    is_prose = passages and passages[0] not in statements
    return Findings(passages, _quote(passages[0].text, question, by_meaning) if is_prose else "", by_meaning)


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
    around: Scores = np.array([by_page[document, chunk.page] for document, chunk in held])
    return own + PAGE_WEIGHT * np.where(own > 0, around, 0)


def _weights(held: Sequence[tuple[Document, Chunk]], question: Question) -> Scores:
    """Risk factors, disclaimers and appended contracts mention everything, so they count less unless asked for."""
    about_risk = any(stemmed(word) in question.terms for word in RISK_WORDS)
    reports = {document for document in dict(held) if is_report(document.body)}
    last_item = max((chunk.block for document, chunk in held if document in reports and chunk.item), default=0)

    def counts_less(document: Document, chunk: Chunk) -> bool:
        item = chunk.item or ""
        is_appended = document in reports and (item.endswith(". Exhibits") or chunk.block > last_item)
        if about_risk:
            return is_appended or (document in reports and not item.endswith("Risk Factors"))
        return is_appended or item.endswith("Risk Factors") or " forward look statement " in chunk.stems

    return np.array([BOILERPLATE_WEIGHT if counts_less(*pair) else 1.0 for pair in held])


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


def _quote(text: str, question: Question, by_meaning: bool) -> str:
    """The best whole sentence, and those after it that there is room for."""
    parts = [sentence for line in text.split("\n") for sentence in sentences(line)]
    is_whole = [part.rstrip('”")').endswith((".", "?", "!")) for part in parts]
    scores = bm25([stemmed(part) for part in parts], question.terms)
    scores = (scores + (MEANING_WEIGHT * likeness(parts, question) if by_meaning else 0)) * is_whole
    if not scores.any():
        return ""
    start = end = int(scores.argmax())
    while end + 1 < len(parts) and is_whole[end + 1] and sum(map(len, parts[start : end + 2])) <= LONGEST_QUOTE:
        end += 1
    return " ".join(parts[start : end + 1])
