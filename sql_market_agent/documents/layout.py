"""What the look of a page says: its printed number, its running heads, and where paragraphs start and end."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

from sql_market_agent.documents.document import Block, Body

EDGE = 2  # blocks at the top and at the foot of a page that may be running heads
FEWEST_REPEATS = 4
LONGEST_TITLE = 90
LONGEST_PARAGRAPH = 10_000

_ENDS_SENTENCE = re.compile(r"[.:!?][)”\"’]*$")
_ENDS_IN_NUMBERS = re.compile(r"(?:[\d—–][)%]*\s+[$(\s]*[\d,.]*[\d—–]|\s[$(\s]*\d{1,3}(?:,\d{3})+)[)%\s]*$")
_BULLET = re.compile(r"[•●▪◦■·]")


@dataclass(frozen=True)
class Paragraph:
    text: str
    page: int
    block: int  # the place of its first block in the document
    heading: str = ""  # all of the text, or the words that it starts with
    is_table: bool = False

    @property
    def is_heading(self) -> bool:
        return self.heading == self.text


@lru_cache(maxsize=4)
def paragraphs(body: Body) -> list[Paragraph]:
    """The text without its running heads, and with lines joined up. No paragraph crosses a page."""
    running = _running_heads(body)
    found: list[Paragraph] = []
    previous: Block | None = None
    for place, block in enumerate(body.blocks):
        if place in running:
            continue
        paragraph = _paragraph(block, place)
        if previous and len(found[-1].text) < LONGEST_PARAGRAPH and _goes_on(previous, block, found[-1], paragraph):
            text = found[-1].text + ("\n" if paragraph.is_table else " ") + paragraph.text
            more = paragraph.heading if found[-1].is_heading else ""
            found[-1] = replace(found[-1], text=text, heading=f"{found[-1].heading} {more}".strip())
        else:
            found.append(paragraph)
        previous = block
    return [replace(one, heading=one.text) if _looks_like_title(one) else one for one in found]


def _paragraph(block: Block, place: int) -> Paragraph:
    if block.is_line:
        text = " ".join(block.text.split())
        is_row = bool(_ENDS_IN_NUMBERS.search(text[-40:]))
        return Paragraph(text, block.page, place, "" if is_row else block.heading, is_row)
    return Paragraph(block.text, block.page, place, block.heading, len(block.rows) > 1)


def _goes_on(previous: Block, block: Block, last: Paragraph, paragraph: Paragraph) -> bool:
    if not block.is_line or previous.page != block.page or last.is_table != paragraph.is_table:
        return False
    if paragraph.is_table or (paragraph.text[0].islower() and not paragraph.heading):
        return True
    if (previous.heading == previous.text) != bool(block.heading) or _BULLET.match(paragraph.text):
        return False
    if " " not in previous.text and " " not in block.text:  # some PDFs give each word as a line
        return True
    is_full = len(previous.text) > max(0.8 * len(block.text), 45)
    is_title = not block.heading and _is_title_case(last.text)
    return (is_full and not is_title and not _ENDS_SENTENCE.search(previous.text)) or paragraph.text[0].islower()


def _is_title_case(text: str) -> bool:
    return len(text) <= 2 * LONGEST_TITLE and not re.search(r"(?<!\S)[a-z]{5}", text)


def _looks_like_title(paragraph: Paragraph) -> bool:
    """Some filings mark headings only by size or colour."""
    text = paragraph.text
    is_short = len(text) <= LONGEST_TITLE and not paragraph.is_table
    return is_short and text[0].isupper() and (text[-1].isalpha() or text.isupper())


def _running_heads(body: Body) -> set[int]:
    """The places of page numbers, and of lines that repeat at the edge of page after page."""
    edges: dict[int, str] = {}
    first = 0
    for page in body.pages:
        for place in _edges(range(first, first + len(page.blocks))):
            text = body.blocks[place].text
            if len(text) < 120 and not text.lower().startswith("item"):
                edges[place] = re.sub(r"\d+", "0", text)
        first += len(page.blocks)
    repeats = Counter(edges.values())
    enough = max(FEWEST_REPEATS, len(body.pages) // 12)
    # The first of them is often the title of the part that they head.
    titles = {shape: place for place, shape in sorted(edges.items(), reverse=True) if "0" not in shape}
    return {place for place, shape in edges.items() if repeats[shape] >= enough and titles.get(shape) != place}


def _edges(places: Sequence[int]) -> Iterable[int]:
    return {*places[:EDGE], *places[-EDGE:]}


def printed_pages(body: Body) -> dict[int, int]:
    """Each printed page number's place in the file. A number counts if a page nearby carries on from it."""
    offsets = {
        (page.number, page.number - int(number))
        for page in body.pages
        for place in _edges(range(len(page.blocks)))
        if len(text := page.blocks[place].text) < 120
        for number in re.findall(r"^\d{1,3}\b(?![,.]\d)|(?<![\w,.-])\d{1,3}$", text.strip("-– "))
    }
    runs = {(page, offset) for page, offset in offsets if any((page + n, offset) in offsets for n in (-2, -1, 1, 2))}
    lengths = Counter(offset for _, offset in runs)
    # Exhibits number their pages from 1 again, so a shorter run must keep to the order of the longer ones.
    places: dict[int, int] = {}
    for page, offset in sorted(runs, key=lambda run: (-lengths[run[1]], run)):
        if all((page - offset - number) * (page - place) > 0 for number, place in places.items()):
            places[page - offset] = page
    return places
