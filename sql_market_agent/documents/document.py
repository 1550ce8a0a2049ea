"""A filing or an attached file, read into pages of blocks."""

from __future__ import annotations

from dataclasses import dataclass, field
from datetime import date
from functools import cached_property
from itertools import groupby
from typing import TYPE_CHECKING, Literal, NamedTuple

if TYPE_CHECKING:
    from lxml.etree import _Element as Element

LONGEST_FRONT = 20_000  # characters: an old filing may be one page


class Cell(NamedTuple):
    """A table cell that has text. It covers `span` columns of the table's grid, from `column` (the first is 0)."""

    text: str
    column: int
    span: int


Row = tuple[Cell, ...]


class Block(NamedTuple):
    """A paragraph or a table of an HTML document, or one line of a PDF or of plain text."""

    text: str  # a table's has one line for each row
    page: int
    rows: tuple[Row, ...] = ()  # a table's, without the empty ones
    element: Element | None = None  # the <table>
    heading: str = ""  # the words in bold or italics that it starts with
    is_line: bool = False  # its sentence may go on in the next block


@dataclass(frozen=True)
class Page:
    number: int  # its place in the file, from 1, whatever number is printed on it
    blocks: tuple[Block, ...]

    @cached_property
    def text(self) -> str:
        return "\n".join(block.text for block in self.blocks)

    @property
    def lines(self) -> list[str]:
        return self.text.splitlines()


@dataclass(frozen=True, eq=False)
class Body:
    """What a file's content says, wherever it came from."""

    kind: Literal["html", "pdf", "text"]
    blocks: tuple[Block, ...]
    tree: Element | None = None  # from lxml's HTML parser, so names are in lower case: "ix:nonfraction", "contextref"

    @cached_property
    def pages(self) -> tuple[Page, ...]:
        """Every page up to the last with text, so page n is `pages[n - 1]`."""
        held = {number: tuple(blocks) for number, blocks in groupby(self.blocks, lambda block: block.page)}
        return tuple(Page(number, held.get(number, ())) for number in range(1, max(held, default=0) + 1))

    @cached_property
    def text(self) -> str:
        """All of it, on one line."""
        return " ".join(page.text for page in self.pages).replace("\n", " ")


@dataclass(frozen=True)
class Document:
    """Equal each time that it is opened, so what is worked out from it can be cached."""

    digest: str  # the SHA-256 of the file
    content: bytes = field(repr=False, compare=False)
    body: Body = field(repr=False)
    title: str  # "Acme Inc. 10-K for 2024-12-31", or the attached file's name
    provider: str  # "SEC", a web site's host, or the attached file's name
    url: str | None = None
    form: str | None = None
    accession: str | None = None
    filed: date | None = None
    period_end: date | None = None
    company: str | None = None  # the symbol, or the name if there is none
    company_name: str | None = None
    cik: int | None = None

    @property
    def kind(self) -> Literal["html", "pdf", "text"]:
        return self.body.kind

    @property
    def tree(self) -> Element | None:
        return self.body.tree

    @property
    def blocks(self) -> tuple[Block, ...]:
        return self.body.blocks

    @property
    def pages(self) -> tuple[Page, ...]:
        return self.body.pages

    @property
    def text(self) -> str:
        return self.body.text

    def front(self, pages: int) -> str:
        """The words of its first pages, on one line."""
        return " ".join(" ".join(page.text for page in self.pages[:pages])[:LONGEST_FRONT].split())
