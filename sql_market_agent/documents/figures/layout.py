"""Text with its place across the page, which is all that HTML, PDF and plain-text tables have in common."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from sql_market_agent.documents.currencies import SIGN
from sql_market_agent.documents.document import Row
from sql_market_agent.documents.figures.numbers import RAISED, Number, read_number

_OPENS = re.compile(rf"{SIGN} ?\(?|\({SIGN}?")
_CLOSES = re.compile(r"\)? ?(?:%|x|¢|bps?|pts?)? ?\)?")
_MARK = re.compile(RAISED)
_LEADER = re.compile(r"(?: ?\.){3,}|[-=_]{4,}")


class Span(NamedTuple):
    """`left` and `right` are grid columns in HTML, points in a PDF, and characters in plain text."""

    text: str
    left: float
    right: float

    @property
    def number(self) -> Number | None:
        return read_number(self.text)

    def overlap(self, other: "Span") -> float:
        """The width that the two share, or minus the gap between them."""
        return min(self.right, other.right) - max(self.left, other.left)

    def joined(self, other: "Span") -> "Span":
        return Span(f"{self.text} {other.text}", min(self.left, other.left), max(self.right, other.right))


Line = tuple[Span, ...]


def html_line(row: Row) -> Line:
    return line_of(
        Span(cell.text, cell.column, cell.column + cell.span) for cell in row if not _MARK.fullmatch(cell.text)
    )


def text_line(text: str) -> Line:
    blanked = _LEADER.sub(lambda dots: " " * len(dots[0]), text)
    return line_of(
        Span(words[0], *words.span()) for words in re.finditer(r"\S+(?: (?!\$ |\$\S+(?:$|  ))\S+)*", blanked)
    )


def line_of(spans: Iterable[Span]) -> Line:
    """Puts each number back together: its currency sign, brackets and % are often set apart from it."""
    line: list[Span] = []
    for span in spans:
        if len(span.text) > 3 and (".." in span.text or ". ." in span.text):
            span = span._replace(text=_LEADER.sub("", span.text).strip())
        if not span.text:
            continue
        if line and _OPENS.fullmatch(line[-1].text) and span.number:
            line[-1] = line[-1].joined(span)
        elif line and _CLOSES.fullmatch(span.text) and line[-1].number:
            line[-1] = line[-1]._replace(text=line[-1].text + span.text)
        else:
            line.append(span)
    return tuple(line)
