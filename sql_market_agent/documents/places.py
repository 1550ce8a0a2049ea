"""Where in a document a value or a passage is printed."""

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, takewhile

from lxml.etree import _Element as Element
from rapidfuzz import fuzz

from sql_market_agent.documents.document import Block, Document
from sql_market_agent.documents.figures.inline import Tagged, read_inline
from sql_market_agent.documents.figures.locating import primary_pages
from sql_market_agent.documents.html import text_of
from sql_market_agent.documents.terms import letters
from sql_market_agent.evidence import Fact
from sql_market_agent.finance.catalogue import catalogue

SCALES = (1, 1e3, 1e6, 1e9)
FEWEST_DIGITS = 4
LEAST_CAPTION_LIKENESS = 60  # of 100

_NUMBER = re.compile(r"(?<![\w.,])\d+(?:,\d{3})*(?:\.\d+)?")
_NIL = re.compile(r"(?<!\S)[—–-]+(?!\S)")


@dataclass(frozen=True)
class Place:
    block: Block
    row: int = 0  # of a table
    cell: int | None = None

    @property
    def page(self) -> int:
        return self.block.page

    @property
    def text(self) -> str:
        return self.block.text.split("\n")[self.row]


def place_of_fact(document: Document, fact: Fact, value: float) -> Place | None:
    """By its tag where there is inline XBRL, and otherwise by its printed number beside its caption."""
    statements = primary_pages(document)
    if tagged := list(_tagged(document, fact, value)):
        return max(tagged, key=lambda at: (at.page == fact.page, at.page in statements, bool(at.block.rows)))
    for pages in [{fact.page}] if fact.page else [statements, range(1, len(document.pages) + 1)]:
        blocks = (block for page in document.pages if page.number in pages for block in page.blocks)
        printed = [place for block in blocks for place in _printing(block, value, fact.scale)]
        # One row alone with a number that is too long for chance needs no caption, which may be on the line above.
        if len(printed) == 1 and (fact.page or len(f"{abs(value):.0f}".strip("0")) >= FEWEST_DIGITS):
            return printed[0]
        if place := _best_captioned(printed, [fact.row] if fact.row else _captions(fact.tag or "")):
            return place
    return None


def _best_captioned(places: Sequence[Place], captions: Sequence[str]) -> Place | None:
    def likeness(place: Place) -> float:
        return max(fuzz.token_set_ratio(caption.lower(), place.text.lower()) for caption in captions)

    best = max(places, key=likeness, default=None)
    return best if best and likeness(best) >= LEAST_CAPTION_LIKENESS else None


def places_of_text(document: Document, text: str, page: int) -> list[Place]:
    """The lines, paragraphs and rows of a page that a passage covers."""
    blocks = document.pages[page - 1].blocks if 0 < page <= len(document.pages) else ()
    places = [Place(block, row) for block in blocks for row in range(len(block.rows) or 1)]
    keys = [letters(place.text) for place in places]
    whole, starts = "".join(keys), [0, *accumulate(map(len, keys))]
    # A passage may skip with "…", and may run on to the next page.
    parts = [(whole.find(key[:200]), len(key)) for part in text.split("…") if (key := letters(part))]
    return [
        place
        for place, key, start in zip(places, keys, starts, strict=False)
        if any(at >= 0 and start < at + size and at < start + len(key) for at, size in parts)
    ]


def _tagged(document: Document, fact: Fact, value: float) -> Iterator[Place]:
    """A fact with no page is from the SEC's company facts, which are all the whole company's."""
    tables = {block.element: block for block in document.blocks if block.rows}
    for tagged in read_inline(document.tree).facts if fact.tag else ():
        if _is_same(tagged, fact, value) and (fact.page or not tagged.context.members):
            table = tables.get(next(tagged.element.iterancestors("table"), None))
            if place := _in_table(table, tagged.element) if table else _in_prose(document, tagged.element):
                yield place


def _is_same(tagged: Tagged, fact: Fact, value: float) -> bool:
    start, end, _ = tagged.context
    is_named = tagged.tag.rpartition(":")[2] == (fact.tag or "").rpartition(":")[2]
    is_dated = fact.end is not None and abs((end - fact.end).days) <= 1 and bool(start) == bool(fact.start)
    return is_named and is_dated and math.isclose(abs(tagged.value), abs(value))


def _in_table(block: Block, number: Element) -> Place | None:
    row = next(number.iterancestors("tr"), number)
    cells = [cell for cell in row.iter("td", "th") if text_of(cell)]
    holder = next((at for at, cell in enumerate(cells) if cell in number.iterancestors()), None)
    at = next((at for at, line in enumerate(block.text.split("\n")) if letters(line) == letters(text_of(row))), None)
    return None if at is None else Place(block, at, holder if len(cells) == len(block.rows[at]) else None)


def _in_prose(document: Document, number: Element) -> Place | None:
    key = letters(text_of(next(number.iterancestors("div", "p"), number)))
    return next((Place(block) for block in document.blocks if not block.rows and letters(block.text) == key), None)


def _captions(tag: str) -> list[str]:
    metrics = [metric for metric in catalogue().values() if any(tag == known for known, _ in metric.tags())]
    spelled = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", tag.rpartition(":")[2])
    return [spelled, *(name for metric in metrics for name in (metric.label, *metric.aliases))]


def _printing(block: Block, value: float, scale: float | None) -> Iterator[Place]:
    """A cell is named only if it is the one in its row with that number."""
    sizes = [abs(value) / one for one in ([scale] if scale else SCALES)]

    def prints(text: str) -> bool:
        numbers = (float(number.replace(",", "")) for number in _NUMBER.findall(_NIL.sub("0", text)))
        return any(math.isclose(number, size) for number in numbers for size in sizes)

    if not block.rows and prints(block.text):
        yield Place(block)
    for at, row in enumerate(block.rows):
        if cells := [place for place, cell in enumerate(row) if prints(cell.text)]:
            yield Place(block, at, cells[0] if len(cells) == 1 else None)


def caption_of(document: Document, table: Block) -> str:
    """The few lines above a table, which name it and give its scale."""
    above = list(takewhile(lambda block: block is not table, document.pages[table.page - 1].blocks))[-3:]
    lines = list(takewhile(lambda block: len(block.rows) < 2 and len(block.text) < 300, reversed(above)))
    return " · ".join(block.text for block in reversed(lines))
