"""A document in pieces that are short enough to quote."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from textwrap import wrap

from sql_market_agent.documents.document import Body
from sql_market_agent.documents.layout import LONGEST_TITLE, Paragraph, paragraphs
from sql_market_agent.documents.sections import Section, section_names
from sql_market_agent.documents.terms import sentences, stemmed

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
    found = []
    heading = ""  # the last one so far
    for group in _groups((piece for one in held for piece in _pieces(one)), items):
        first, text = group[0], "\n".join(paragraph.text for paragraph in group)
        titles = [one.heading for one in group if 0 < len(one.heading) <= LONGEST_TITLE]
        stems = stemmed(text if first.heading else f"{heading} {text}")
        own = titles[0] if titles and first.heading else heading
        found.append(Chunk(text, first.page, first.block, items.get(first.block), own, stems))
        heading = titles[-1] if titles else heading
    return found


def _groups(pieces: Iterable[Paragraph], items: dict[int, str]) -> Iterator[Sequence[Paragraph]]:
    group: list[Paragraph] = []
    size = 0
    for piece in pieces:
        if group:
            last = group[-1]
            has_moved = (piece.page, items.get(piece.block)) != (last.page, items.get(last.block))
            if has_moved or (size >= SHORTEST and _starts_anew(piece, last, size)):
                yield group
                group, size = [], 0
        group.append(piece)
        size += len(piece.text)
    if group:
        yield group


def _starts_anew(piece: Paragraph, last: Paragraph, size: int) -> bool:
    in_table = piece.is_table or (last.is_table and len(piece.text) <= LONGEST_TITLE and not piece.heading)
    is_full = size + len(piece.text) > (LONGEST_TABLE if in_table else LONGEST)
    return is_full or (bool(piece.heading) and not last.is_heading and not last.is_table)


def _pieces(paragraph: Paragraph) -> Iterator[Paragraph]:
    """A long paragraph is cut between sentences, and a long table between rows."""
    longest, joint = (LONGEST_TABLE, "\n") if paragraph.is_table else (LONGEST, " ")
    if len(paragraph.text) <= longest:
        yield paragraph
        return
    wholes = paragraph.text.split("\n") if paragraph.is_table else sentences(paragraph.text)
    parts = [part for whole in wholes for part in (wrap(whole, longest) if len(whole) > longest else [whole])]
    text, heading = "", paragraph.heading
    for part in parts:
        if text and len(text) + len(part) > longest:
            yield replace(paragraph, text=text, heading=heading)
            text, heading = "", ""
        text = f"{text}{joint}{part}" if text else part
    yield replace(paragraph, text=text, heading=heading)
