"""A document in pieces that are short enough to quote."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from textwrap import wrap
from urllib.parse import quote

from sql_market_agent.documents.document import Body, Document
from sql_market_agent.documents.layout import LONGEST_TITLE, Paragraph, paragraphs
from sql_market_agent.documents.sections import Section, section_names
from sql_market_agent.documents.terms import sentences, stemmed
from sql_market_agent.evidence import Passage

SHORTEST = 200
LONGEST = 1000
LONGEST_TABLE = 2500


@dataclass(frozen=True)
class Chunk:
    text: str
    page: int
    block: int
    item: str | None
    heading: str  # the last one at or above its start
    stems: str  # of its text and its heading

    @property
    def section(self) -> str | None:
        return self.item or self.heading or None


@lru_cache(maxsize=4)
def chunks(body: Body, section: Section | None) -> list[Chunk]:
    """A chunk stays within one page and one Item. A table stays with the words that introduce it."""
    held = section.paragraphs if section else paragraphs(body)
    items = {paragraph.block: str(section) for paragraph in held} if section else section_names(body)
    found, heading = [], ""
    for group in _groups((piece for one in held for piece in _pieces(one)), items):
        first, text = group[0], "\n".join(paragraph.text for paragraph in group)
        titles = [one.heading for one in group if 0 < len(one.heading) <= LONGEST_TITLE]
        above = "" if first.heading else heading
        own = titles[0] if titles and first.heading else heading
        found.append(Chunk(text, first.page, first.block, items.get(first.block), own, stemmed(f"{above} {text}")))
        heading = titles[-1] if titles else heading
    return found


def _groups(pieces: Iterable[Paragraph], items: dict[int, str]) -> Iterator[Sequence[Paragraph]]:
    group: list[Paragraph] = []
    size = 0
    for piece in pieces:
        if group:
            last = group[-1]
            in_table = piece.is_table or (last.is_table and len(piece.text) <= LONGEST_TITLE and not piece.heading)
            is_full = size + len(piece.text) > (LONGEST_TABLE if in_table else LONGEST)
            has_moved = (piece.page, items.get(piece.block)) != (last.page, items.get(last.block))
            is_new_subject = piece.heading and not last.is_heading and not last.is_table
            if has_moved or (size >= SHORTEST and (is_full or is_new_subject)):
                yield group
                group, size = [], 0
        group.append(piece)
        size += len(piece.text)
    if group:
        yield group


def _pieces(paragraph: Paragraph) -> Iterator[Paragraph]:
    """A long paragraph is cut between sentences, and a long table between rows."""
    longest, joint = (LONGEST_TABLE, "\n") if paragraph.is_table else (LONGEST, " ")
    if len(paragraph.text) <= longest:
        yield paragraph
        return
    parts = paragraph.text.split("\n") if paragraph.is_table else sentences(paragraph.text)
    text, heading = "", paragraph.heading
    for part in (cut for whole in parts for cut in (wrap(whole, longest) if len(whole) > longest else [whole])):
        if text and len(text) + len(part) > longest:
            yield replace(paragraph, text=text, heading=heading)
            text, heading = "", ""
        text = f"{text}{joint}{part}" if text else part
    yield replace(paragraph, text=text, heading=heading)


def passage(document: Document, text: str, page: int, section: str | None) -> Passage:
    return Passage(
        text=text,
        title=document.title,
        section=section,
        page=page,
        url=link_to(document, text, page),
        published=document.filed,
        document=document.digest,
    )


def link_to(document: Document, text: str, page: int) -> str | None:
    """An address that a browser opens at the page of a PDF, or at the words of a web page."""
    if not document.url:
        return None
    if document.kind == "pdf":
        return f"{document.url}#page={page}"
    opening = " ".join(max(text.split("\n")[:4], key=len).split()[:8])
    return f"{document.url}#:~:text={quote(opening, safe='').replace('-', '%2D')}"
