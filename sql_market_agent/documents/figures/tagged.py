"""Inline XBRL facts as reported values, each with the page, row and column where it is printed."""

from __future__ import annotations

from collections.abc import Iterable
from functools import cached_property
from itertools import takewhile
from typing import TYPE_CHECKING

from sql_market_agent.documents.citing import cite
from sql_market_agent.documents.document import Block, Document
from sql_market_agent.documents.figures.grid import numbers_in
from sql_market_agent.documents.figures.inline import Inline, Tagged
from sql_market_agent.documents.figures.layout import Line, Span, html_line
from sql_market_agent.documents.figures.locating import primary_pages
from sql_market_agent.documents.html import columns_of, text_of
from sql_market_agent.finance.catalogue import read_tags
from sql_market_agent.finance.reported import Reported

if TYPE_CHECKING:
    from lxml.etree import _Element as Element

MOST_HEADING_ROWS = 4
OPENING = 60  # characters by which a paragraph is found again


class TaggedValues:
    def __init__(self, document: Document, inline: Inline) -> None:
        self._document, self.inline = document, inline
        self._tables = {block.element: block for block in document.blocks if block.element is not None}
        self._primary_pages = primary_pages(document)
        self._headings: dict[Element | None, list[Line]] = {}
        end = inline.period_end  # later dates are subsequent events and plans
        self.facts = [fact for fact in inline.facts if fact.tag in read_tags() and not (end and fact.context.end > end)]

    def whole_company(self) -> list[Reported]:
        return self.reported(fact for fact in self.facts if not fact.context.members)

    def reported(self, facts: Iterable[Tagged]) -> list[Reported]:
        """Of a value that is tagged several times, the most exact is cited, and then the one in a statement."""
        best: dict[tuple[object, ...], Tagged] = {}
        for fact in sorted(facts, key=self._rank):
            best.setdefault((fact.tag, fact.context.start, fact.context.end, fact.unit), fact)
        return list(map(self._reported, best.values()))

    def printed_names(self, fact: Tagged) -> list[str]:
        """Its row's caption and its column's headings."""
        return list(filter(None, [self._caption(fact), *self._column(fact)]))

    def _caption(self, fact: Tagged) -> str | None:
        row = next(fact.element.iterancestors("tr"), None)
        cells = takewhile(lambda cell: next(cell.iter("ix:nonfraction"), None) is None, () if row is None else row)
        words = next(filter(None, map(text_of, cells)), "")
        return words if any(map(str.isalpha, words)) else None

    def _rank(self, fact: Tagged) -> tuple[int, bool, bool]:
        table = self._table(fact)
        return -fact.decimals, table is None, table is None or table.page not in self._primary_pages

    def _reported(self, fact: Tagged) -> Reported:
        start, end, _ = fact.context
        table = self._table(fact)
        source = cite(
            self._document,
            form=self._document.form or self.inline.form,
            tag=fact.tag,
            start=start,
            end=end,
            page=table.page if table else self._paragraph_page(fact),
            row=self._caption(fact),
            column=" ".join(self._column(fact)) or None,
            scale=10.0**fact.scale,
        )
        year = self.inline.fiscal_year if end == self.inline.period_end else None
        return Reported(fact.tag, start, end, fact.value, fact.unit, source, year)

    def _table(self, fact: Tagged) -> Block | None:
        return next((self._tables.get(table) for table in fact.element.iterancestors("table")), None)

    def _column(self, fact: Tagged) -> list[str]:
        table, cell = self._table(fact), next(fact.element.iterancestors("td", "th"), None)
        if table is None or cell is None:
            return []
        if table.element not in self._headings:
            lines = takewhile(lambda line: not numbers_in(line), map(html_line, table.rows))
            self._headings[table.element] = list(lines)[:MOST_HEADING_ROWS]
        left = sum(map(columns_of, cell.itersiblings(preceding=True)))
        place = Span("", left, left + columns_of(cell))
        spans = (span for line in self._headings[table.element] for span in line)
        return [span.text for span in spans if span.left and span.overlap(place) > 0]

    def _paragraph_page(self, fact: Tagged) -> int | None:
        paragraph = next(fact.element.iterancestors("div", "p"), None)
        return None if paragraph is None else self._paragraphs.get(text_of(paragraph)[:OPENING])

    @cached_property
    def _paragraphs(self) -> dict[str, int | None]:
        """Paragraphs that open alike on several pages are given none."""
        pages: dict[str, int | None] = {}
        for block in self._document.blocks:
            opening = block.text[:OPENING]
            pages[opening] = block.page if pages.get(opening, block.page) == block.page else None
        return pages
