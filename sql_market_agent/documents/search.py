"""The passages that answer a question, by word and by meaning."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from sql_market_agent.documents.chunks import chunks
from sql_market_agent.documents.citing import passage
from sql_market_agent.documents.document import Document
from sql_market_agent.documents.embedding import Shelf, no_shelf
from sql_market_agent.documents.figures.locating import statement_pages
from sql_market_agent.documents.meaning import has_model, kindred_terms, likeness
from sql_market_agent.documents.question import Question, read_question
from sql_market_agent.documents.scoring import MEANING_WEIGHT, Held, Scores, bm25, scores
from sql_market_agent.documents.sections import Section
from sql_market_agent.documents.terms import sentences, stemmed
from sql_market_agent.evidence import Passage
from sql_market_agent.evidence.events import Progress

MOST_PASSAGES = 8
LEADING = 5  # passages, each from a page of its own
FEWEST_LEADING = 3  # before statements that are only background
MOST_CANDIDATES = 60
MOST_REPEATED = 0.6  # of a passage
LONGEST_STATEMENT = 6000
LONGEST_QUOTE = 450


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
    shelf: Shelf = no_shelf,
) -> Findings:
    """`documents` are a filing and its exhibits. With `within`, a section, give only the one that holds it."""
    question = read_question(query, _registrant(documents[0]))
    held = [Held(document, chunk) for document in documents for chunk in chunks(document.body, within)]
    exact = [one for one in held if all(phrase in one.chunk.stems for phrase in question.exact)]
    if exact or stemmed(query) in question.exact:  # a quoted phrase that isn't there is ignored, if more was asked
        held = exact
    if question.exact:  # each phrase would store a list of words of its own
        shelf = no_shelf
    if not held:
        return Findings(())
    report(Progress(f"Searching {documents[0].title}"))
    if by_meaning := has_model():
        question = replace(question, terms=kindred_terms([one.chunk for one in held], question, shelf) | question.terms)
    found = _best(held, scores(held, question, by_meaning, shelf))
    statements = [] if within else _statements(documents, question)
    passages = _ordered(found, statements, question.statements_first)
    is_prose = passages and passages[0] not in statements
    return Findings(passages, _quote(passages[0].text, question, by_meaning) if is_prose else "", by_meaning)


def _best(held: Sequence[Held], scored: Scores) -> list[Passage]:
    best = [held[at] for at in np.argsort(-scored, kind="stable")[:MOST_CANDIDATES] if scored[at] > 0]
    return [passage(document, chunk.text, chunk.page, chunk.section) for document, chunk in _unrepeated(best)]


def _unrepeated(best: Sequence[Held]) -> Iterator[Held]:
    """A report says some things in its business, its risks and its discussion alike. The best placed copy is kept."""
    said: set[str] = set()
    for one in best:
        parts = [sentence for line in one.chunk.text.split("\n") for sentence in sentences(line)]
        if sum(len(part) for part in parts if part in said) <= MOST_REPEATED * len(one.chunk.text):
            said.update(parts)
            yield one


def _registrant(document: Document) -> str:
    named = re.search(r"(.*)\n?\(\s*exact name of", document.pages[0].text[:5000], re.IGNORECASE)
    name = document.company_name or (named[1] if named else "")
    return " ".join(name.split()[:2])  # later words tend to name its trade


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
    """The leading passages are each from a page of their own, with the statements first or last among them."""
    whole_pages = {(one.document, one.page) for one in statements}
    found = [one for one in found if (one.document, one.page) not in whole_pages]
    best_of_page: dict[tuple[str | None, int | None], Passage] = {}
    for one in found:
        best_of_page.setdefault((one.document, one.page), one)
    spread = list(best_of_page.values())[: max(LEADING - len(statements), 0 if statements_first else FEWEST_LEADING)]
    leading = [*statements, *spread] if statements_first else [*spread, *statements]
    return tuple(dict.fromkeys([*leading, *found]))[:MOST_PASSAGES]


def _quote(text: str, question: Question, by_meaning: bool) -> str:
    """The best whole sentence, and those after it that there is room for."""
    parts = [sentence for line in text.split("\n") for sentence in sentences(line)]
    is_whole = [part.rstrip('”")').endswith((".", "?", "!")) for part in parts]
    by_word = bm25([stemmed(part) for part in parts], question.terms)
    scored = (by_word + (MEANING_WEIGHT * likeness(parts, question) if by_meaning else 0)) * is_whole
    if not scored.any():
        return ""
    start = end = int(scored.argmax())
    while end + 1 < len(parts) and is_whole[end + 1] and sum(map(len, parts[start : end + 2])) <= LONGEST_QUOTE:
        end += 1
    return " ".join(parts[start : end + 1])
