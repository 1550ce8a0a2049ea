"""Lines of positioned text as tables: a caption for each row, a heading for each column, and numbers between."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from decimal import Decimal
from itertools import groupby

from sql_market_agent.documents.document import Document
from sql_market_agent.documents.figures.dates import PERIOD_WORDS, read_heading
from sql_market_agent.documents.figures.layout import Line, Span, html_line, text_line
from sql_market_agent.documents.figures.numbers import FOOTNOTE, Number
from sql_market_agent.documents.figures.scales import read_scales

MOST_ROWS = 500
MOST_CELLS = 60  # in a row
MOST_LINES_ABOVE = 12
MOST_HEADING_LINES = 8
PROSE = 60  # characters: words this long that reach into the columns are no part of a table

_OF_THE_WHOLE_TABLE = re.compile(
    r"(?i)statements? of|balance sheet|in (?:thousands|millions|billions)|except|\d{4}(?:,| and| &) .*\d{4}"
)
_OPEN_ENDED = re.compile(r"(?i)(?:\b(?:and|of|in|to|for|from|by|on|or|the|at|with|per)|[,;&/–-]|\([^)]*)$")


@dataclass(frozen=True)
class Row:
    caption: str
    cells: tuple[Number | None, ...]
    section: str  # the nearest lines above that have no numbers
    opens_section: bool
    page: int

    @property
    def values(self) -> list[Decimal | None]:
        return [cell and cell.value for cell in self.cells]

    @property
    def has_sign(self) -> bool:
        """Of a currency."""
        return any(cell and cell.sign for cell in self.cells)

    @property
    def section_title(self) -> str:
        return self.section.rpartition(" · ")[2].rstrip(":")


@dataclass(frozen=True)
class Grid:
    above: tuple[str, ...]  # the lines between the last table and this one's numbers, less the columns' headings
    columns: tuple[str, ...]
    rows: tuple[Row, ...]
    page: int


@dataclass
class _Draft:
    top: list[Line] = field(default_factory=list)
    body: list[Line] = field(default_factory=list)  # from the first line of numbers to the last

    @property
    def is_readable(self) -> bool:
        return 0 < len(self.body) <= MOST_ROWS and max(map(len, self.body)) <= MOST_CELLS


def page_grids(document: Document, number: int) -> Iterator[Grid]:
    if document.kind == "pdf":
        from sql_market_agent.documents.figures.pdf_layout import pdf_lines

        yield from read_grids(pdf_lines(document.content, number), number)
        return
    above: list[str] = []
    for is_line, blocks in groupby(document.pages[number - 1].blocks, lambda block: block.is_line):
        if is_line:
            yield from read_grids([text_line(block.text) for block in blocks], number, above)
            continue
        for block in blocks:
            grids = read_grids([html_line(row) for row in block.rows], number, above)
            # The later parts of one table stand under the same scale as its first.
            scale = [line for grid in grids[:1] for line in grid.above[-3:] if read_scales([line]).money]
            grids[1:] = [replace(grid, above=(*scale, *grid.above)) for grid in grids[1:]]
            above = [] if grids else [*above, *block.text.splitlines()][-MOST_LINES_ABOVE:]
            yield from grids


def read_grids(lines: Sequence[Line], page: int, above: Sequence[str] = ()) -> list[Grid]:
    drafts = [_Draft()]
    waiting: list[Line] = []  # words since the last numbers
    for line in filter(None, lines):
        if not numbers_in(line) or (len(line) == 1 and re.fullmatch(r"\d{1,3}", line[0].text)):  # a page number
            waiting.append(line)
            continue
        if drafts[-1].body and any(_interrupts(words, drafts[-1].body[-1]) for words in waiting):
            drafts.append(_Draft())
        (drafts[-1].body or drafts[-1].top).extend(waiting)
        drafts[-1].body.append(line)
        waiting = []
    return [_grid(draft, page, above if draft is drafts[0] else ()) for draft in drafts if draft.is_readable]


def numbers_in(line: Line) -> list[Span]:
    """The line's cells. A line of years is a heading, and a number before the words belongs to the caption."""
    start = next((at for at, span in enumerate(line[:2]) if len(span.text) > 3 and not span.number), 0)
    cells = [(span, number) for span in line[start:] if (number := span.number)]
    others = [span for span, number in cells if not number.could_be_year and not re.fullmatch(FOOTNOTE, span.text)]
    dated = any(number.could_be_year for _, number in cells) or any(PERIOD_WORDS.search(s.text) for s in line[1:])
    is_sentence = len(cells) == 1 and len(line[-1].text) > PROSE / 2
    # In a table of maturities, the year that starts a row is its caption.
    amounts = [span for span, number in cells if not (span is line[0] and number.could_be_year)]
    return [] if (dated and not others) or is_sentence else amounts


def _interrupts(words: Line, last_row: Line) -> bool:
    """New column headings, or a paragraph."""
    cells = numbers_in(last_row)
    over = [span for span in words if span.left >= cells[0].left or span.right > cells[0].right]
    if words[0].left < cells[0].left and len(words) == 1:
        return len(words[0].text) > PROSE and words[0].right > cells[0].right and words[0].text.endswith(".")
    return any(len(span.text) > 3 for span in over)


def _grid(draft: _Draft, page: int, above: Sequence[str]) -> Grid:
    columns = _columns(draft.body)
    edge = _caption_edge(draft.body, columns)
    headed = [at for at, line in enumerate(draft.top) if line[-1].left >= edge]
    last = headed[-1] + 1 if headed else len(draft.top) - _caption_lines(draft.top, columns)
    first = last
    while first and last - first < MOST_HEADING_LINES and not _is_title(draft.top[first - 1], columns):
        first -= 1
    heads = [[span for span in line if _is_heading(span, line, edge, columns)] for line in draft.top[first:last]]
    taken = {span for line in heads for span in line}
    words = [" ".join(span.text for span in line if span not in taken) for line in draft.top]
    return Grid(
        above=tuple(filter(None, [*above, *words]))[-MOST_LINES_ABOVE:],
        columns=tuple(_heading(column, heads) for column in columns),
        rows=tuple(_rows([*draft.top[last:], *draft.body], columns, page)),
        page=page,
    )


def _columns(body: list[Line]) -> list[Span]:
    """Numbers that overlap are one column. Dashes are left out at first, as they are often centred."""
    cells = [span for line in body for span in numbers_in(line)]
    columns: list[Span] = []
    for span in sorted((s for s in cells if s.number and not s.number.is_dash), key=lambda s: s.left):
        if columns and columns[-1].overlap(span) > 0:
            columns[-1] = Span("", columns[-1].left, max(columns[-1].right, span.right))
        else:
            columns.append(span)
    for line in body:
        spans = numbers_in(line)
        if len({_nearest(span, columns) for span in spans}) < len(spans) or not columns:
            columns += [span for span in spans if all(span.overlap(column) <= 0 for column in columns)]
    return sorted(columns, key=lambda column: column.left)


def _nearest(span: Span, others: Sequence[Span]) -> int:
    return max(range(len(others)), key=lambda at: span.overlap(others[at]), default=0)


def _caption_edge(body: list[Line], columns: list[Span]) -> float:
    """What starts to the right of this stands over the columns."""
    start = min(line[0].left for line in body)
    return start + 0.6 * (columns[0].left - start) if start < columns[0].left else start


def _caption_lines(top: list[Line], columns: list[Span]) -> int:
    return int(bool(top) and top[-1][-1].right <= columns[0].right)


def _is_title(line: Line, columns: list[Span]) -> bool:
    """Or a paragraph. Either can reach over the columns without being their heading."""
    words = line[0].text
    if len(line) > 1 or line[0].right <= columns[0].left or _OF_THE_WHOLE_TABLE.search(words):
        return False
    return len(words) > PROSE or (len(words) > PROSE / 2 and not PERIOD_WORDS.search(words))


def _is_heading(span: Span, line: Line, edge: float, columns: list[Span]) -> bool:
    if _OF_THE_WHOLE_TABLE.search(span.text):  # unless other columns have words of their own beside it
        return span.left >= edge and sum(other.left >= edge for other in line) > 1
    return span.left >= edge and (len(line) > 1 or span.right > columns[0].left)


def _heading(column: Span, heads: list[list[Span]]) -> str:
    spans = [span for line in heads for span in line]
    own = _over(column, heads)
    is_complete = any(read_heading(span.text).quarter and re.search(r"\d\d", span.text) for span in own)  # "2Q24"
    if own and not is_complete:
        own += _shared(column, own, spans)
    return " ".join(span.text for span in sorted(set(own), key=spans.index))


def _over(column: Span, heads: list[list[Span]]) -> list[Span]:
    """The words over a column. If they give no date, the last line's may stand a little to one side."""
    nearest = [line[_nearest(column, line)] for line in heads if line]
    own = [span for span in nearest if span.overlap(column) > 0]
    is_dated = any(re.search(r"\d", span.text) for span in own)
    if not is_dated and heads and heads[-1] and nearest[-1].overlap(column) > -(column.right - column.left) / 2:
        own.append(nearest[-1])
    return own


def _shared(column: Span, own: list[Span], spans: list[Span]) -> list[Span]:
    """A length or a day that several columns share. "Six months ended" is often centred between them, over none."""
    shared: list[Span] = []
    for part in PERIOD_WORDS.groupindex:
        naming = [span for span in spans if any(match[part] for match in PERIOD_WORDS.finditer(span.text))]
        if naming and not set(naming) & {*own, *shared}:
            nearest = min(naming, key=lambda span: abs(span.left + span.right - column.left - column.right))
            if not re.search(r"\d{4}", nearest.text):
                shared.append(nearest)
    return shared


def _rows(lines: list[Line], columns: list[Span], page: int) -> list[Row]:
    rows: list[Row] = []
    section = ""
    waiting: list[str] = []
    for line in lines:
        cells = numbers_in(line)
        caption = " ".join(span.text for span in line if not cells or span.left < cells[0].left)
        if not cells:
            if rows and not waiting and caption[:1].islower():
                rows[-1] = replace(rows[-1], caption=f"{rows[-1].caption} {caption}".strip())
            else:
                waiting.append(caption)
            continue
        while waiting and _runs_on(waiting[-1], caption):
            caption = f"{waiting.pop()} {caption}".strip()
        section = " · ".join(waiting) or section
        placed = {_nearest(span, columns): span.number for span in cells}
        numbers = tuple(placed.get(at) if len(placed) == len(cells) else None for at in range(len(columns)))
        rows.append(Row(caption, numbers, section, bool(waiting), page))
        waiting = []
    return rows


def _runs_on(words: str, caption: str) -> bool:
    """Whether a line without numbers is the start of the caption below it, and not a section's title."""
    if words.endswith(":"):
        return False
    return not re.match(r"\(?[A-Z]|[a-z][A-Z]", caption) or bool(_OPEN_ENDED.search(words))
