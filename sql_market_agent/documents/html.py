"""HTML as paragraphs and tables, on the pages that its page breaks make."""

import re
from functools import lru_cache
from typing import NamedTuple

from lxml import etree
from lxml.etree import _Element as Element

from sql_market_agent.documents.document import Block, Body, Cell, Row
from sql_market_agent.documents.text import PAGE_BREAK, text_lines
from sql_market_agent.errors import InputError

MOST_COLUMNS = 200

_BLOCKS = set(
    "article blockquote body center dd div dl dt footer h1 h2 h3 h4 h5 h6 header hr li ol p page pre section table td"
    " th tr ul".split()
)
_UNSEEN = set("head ix:header noscript script style template title".split())
_EMPHASIS = set("b em h1 h2 h3 h4 h5 h6 i strong u".split())
_BREAK_COMMENT = re.compile(r"<!--\s*(?:PAGEBREAK|Field: /Page)\s*-->")
_FOOTNOTE = re.compile(r"\s*\(?(\d\d?(?:, ?\d\d?)?)\)?\s*")
_INVISIBLE = re.compile("[\u200b\u200c\u200d\ufeff\xad]")


class _Style(NamedTuple):
    hidden: bool
    emphasis: bool
    break_before: bool
    break_after: bool
    padded: bool
    raised: bool


def read_html(markup: str, name: str) -> Body:
    parser = etree.HTMLParser(encoding="utf-8", huge_tree=True, remove_comments=True, remove_pis=True)
    tree = etree.fromstring(_BREAK_COMMENT.sub("<page></page>", markup).encode(), parser)
    if any(error.type_name == "ERR_RESOURCE_LIMIT" for error in parser.error_log):  # the parser dropped the rest
        raise InputError(f"{name} is nested too deeply to read whole. Print it to PDF, and attach that.")
    reader = _Reader()
    if tree is not None:
        reader.read(tree)
    return Body("html", tuple(reader.blocks), tree)


class _Reader:
    def __init__(self) -> None:
        self.blocks: list[Block] = []
        self._page = 1
        self._words: list[str] = []  # of the paragraph being read
        self._emphasised = 0  # how many of them, from the first, are its heading

    def read(self, tree: Element) -> None:
        emphasis = [False]
        walk = etree.iterwalk(tree, events=("start", "end"))
        for event, element in walk:
            tag, style = element.tag, _style(element.get("style"))
            if event == "start":
                emphasis.append(emphasis[-1] or style.emphasis or tag in _EMPHASIS)
                if style.hidden or tag in _UNSEEN or self._open(element, style):
                    walk.skip_subtree()
                else:
                    self._add(element.text, emphasis[-1])
                continue
            emphasis.pop()
            if tag in _BLOCKS:
                self._end_paragraph()
            if style.break_after:
                self._turn_page()
            self._add(" " if style.padded else None, emphasis[-1])
            self._add(element.tail, emphasis[-1])

    def _open(self, element: Element, style: _Style) -> bool:
        """Start on an element, and say whether that has read the whole of it."""
        tag = element.tag
        if tag in _BLOCKS or tag == "br":
            self._end_paragraph()
        if style.break_before or tag == "page":
            self._turn_page()
        if tag == "pre":
            for number, page in enumerate(PAGE_BREAK.split(_preformatted(element))):
                if number:
                    self._turn_page()
                self.blocks += text_lines(page, self._page)
            return True
        # A table that holds another only lays the page out.
        if tag == "table" and element.find(".//table") is None:
            if rows := _rows(element):
                text = "\n".join(" ".join(cell.text for cell in row) for row in rows)
                self.blocks.append(Block(text, self._page, rows, element))
            return True
        return False

    def _add(self, words: str | None, emphasis: bool) -> None:
        if words:
            if self._emphasised == len(self._words) and (emphasis or words.isspace()):
                self._emphasised += 1
            self._words.append(words)

    def _end_paragraph(self) -> None:
        if self._words and (text := _tidy("".join(self._words))):
            self.blocks.append(Block(text, self._page, heading=_tidy("".join(self._words[: self._emphasised]))))
        self._words, self._emphasised = [], 0

    def _turn_page(self) -> None:
        """Filings often mark one break twice, so a page with nothing on it is not counted."""
        self._end_paragraph()
        if self.blocks and self.blocks[-1].page == self._page:
            self._page += 1


def _rows(table: Element) -> tuple[Row, ...]:
    _set_apart(table)
    rows = []
    taken_until: dict[int, int] = {}  # the last row that a cell from above covers, by column
    for number, row in enumerate(table.iter("tr")):
        cells, column = [], 0
        for cell in row.iter("td", "th"):
            while taken_until and taken_until.get(column, -1) >= number:
                column += 1
            span = columns_of(cell)
            if (height := _span(cell.get("rowspan"))) > 1:
                taken_until |= dict.fromkeys(range(column, column + span), number + height - 1)
            if (text := text_of(cell)) and not _style(cell.get("style")).hidden:
                cells.append(Cell(text, column, span))
            column += span
        if cells:
            rows.append(tuple(cells))
    return tuple(rows)


def _set_apart(table: Element) -> None:
    """Keep a cell's lines from running together, and write a footnote's number as [1], which is no amount."""
    for element in table.iter("br", "div", "p"):
        element.tail = " " + (element.tail or "")
    for element in table.iter("sup", "span", "font"):
        if (mark := _FOOTNOTE.fullmatch(element.text or "")) and _is_raised(element):
            is_whole_cell = any(text_of(cell) == mark[0].strip() for cell in element.iterancestors("td"))
            if is_whole_cell or "(" not in mark[0]:
                element.text = f" [{mark[1]}]"


def _is_raised(element: Element) -> bool:
    return any(one.tag == "sup" or _style(one.get("style")).raised for one in (element, *element.iterancestors("sup")))


def _preformatted(element: Element) -> str:
    for page in element.iter("page"):
        page.text = "\f" + (page.text or "")
    return etree.tostring(element, method="text", encoding=str, with_tail=False)


def text_of(element: Element) -> str:
    """All the words inside it, on one line."""
    words = etree.tostring(element, method="text", encoding=str, with_tail=False) if len(element) else element.text
    return _tidy(words) if words else ""


def columns_of(cell: Element) -> int:
    return _span(cell.get("colspan"))


def _tidy(words: str) -> str:
    return " ".join(_INVISIBLE.sub("", words).split())


@lru_cache(maxsize=256)
def _span(attribute: str | None) -> int:
    return min(max(int(attribute), 1), MOST_COLUMNS) if attribute and re.fullmatch(r"[0-9]{1,9}", attribute) else 1


@lru_cache(maxsize=8192)
def _style(attribute: str | None) -> _Style:
    style = "".join((attribute or "").lower().split())
    return _Style(
        hidden="display:none" in style,
        emphasis=bool(re.search(r"font(?:-weight|-style)?:(?:bold|italic|[6-9]00)|decoration:underline", style)),
        break_before=bool(re.search(r"break-before:(?:always|page)", style)),
        break_after=bool(re.search(r"break-after:(?:always|page)", style)),
        padded=bool(re.search(r"padding-right:[1-9]", style)),
        raised=bool(re.search(r"vertical-align:super|(?<![\w-])top:-", style)),
    )
