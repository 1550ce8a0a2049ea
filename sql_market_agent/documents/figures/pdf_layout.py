"""A PDF page's lines, rebuilt from where its words stand. A PDF's own line breaks often run table rows together."""

import math
import re
from collections.abc import Iterator
from contextlib import closing
from typing import NamedTuple

import pypdfium2 as pdfium

from sql_market_agent.documents.currencies import SIGN
from sql_market_agent.documents.figures.layout import Line, Span, line_of
from sql_market_agent.documents.figures.numbers import FOOTNOTE
from sql_market_agent.documents.pdf import open_pdf

CELL_GAP = 0.6  # of the text's height: a wider gap is more than a space between words
STRAY_SPACE = 0.06  # a narrower one is inside a word
SUPERSCRIPT = 0.8  # of the line's height
COLUMN_RISE = 100  # points: text that goes on this far up, and in the right half, has begun a second column


class _Word(NamedTuple):
    span: Span
    middle: float  # its height on the page
    size: float


def pdf_lines(content: bytes, number: int) -> list[Line]:
    with open_pdf(content) as pdf, closing(pdf[number - 1]) as page, closing(page.get_textpage()) as text:
        words = list(_words(text))
    return [line for column in _page_columns(words) for row in _rows(column) if (line := line_of(_spans(row)))]


def _words(text: pdfium.PdfTextPage) -> Iterator[_Word]:
    found = list(re.finditer(r"(?:(?!\.\.)[^\s\0])+", text.get_text_range().replace("\ufffe", "-")))
    ends = [[pdfium.raw.FPDFText_GetCharIndexFromTextIndex(text, at) for at in (w.start(), w.end() - 1)] for w in found]
    # A page set sideways is turned upright, by the angle of a word in the middle of it.
    angle = pdfium.raw.FPDFText_GetCharAngle(text, ends[len(ends) // 2][0]) if ends else 0
    turn = 1j ** round(angle / (math.pi / 2))
    for word, (first, last) in zip(found, ends, strict=True):
        if min(first, last) < 0 or word[0] == ".":
            continue
        (left, right, low, high), (last_left, last_right, _, _) = _box(text, first, turn), _box(text, last, turn)
        right = max(right, last_right) if last_left >= left else right
        yield _Word(Span(word[0], left, right), (low + high) / 2, high - low)


def _box(text: pdfium.PdfTextPage, index: int, turn: complex) -> tuple[float, float, float, float]:
    left, bottom, right, top = text.get_charbox(index, loose=True)
    one, other = complex(left, bottom) * turn, complex(right, top) * turn
    return min(one.real, other.real), max(one.real, other.real), min(one.imag, other.imag), max(one.imag, other.imag)


def _page_columns(words: list[_Word]) -> list[list[_Word]]:
    if not words:
        return []
    centre = (min(word.span.left for word in words) + max(word.span.right for word in words)) / 2
    for at in range(1, len(words)):
        word = words[at]
        if word.middle - words[at - 1].middle > COLUMN_RISE and abs(word.span.left - centre) < 0.1 * abs(centre):
            return [words[:at], words[at:]]
    return [words]


def _rows(words: list[_Word]) -> list[list[_Word]]:
    rows: list[list[_Word]] = []
    for word in sorted(words, key=lambda word: -word.middle):
        if rows and rows[-1][0].middle - word.middle < 0.5 * max(word.size, rows[-1][0].size):
            rows[-1].append(word)
        else:
            rows.append([word])
    return rows


def _spans(row: list[_Word]) -> list[Span]:
    size = sorted(word.size for word in row)[len(row) // 2] or 1
    spans: list[Span] = []
    for word in sorted(row, key=lambda word: word.span.left):
        if word.size < SUPERSCRIPT * size and re.fullmatch(rf"{FOOTNOTE}+|[\d,]{{1,3}}", word.span.text):
            continue
        gap = (word.span.left - spans[-1].right) / size if spans else math.inf
        if abs(gap) < STRAY_SPACE and not ("," in word.span.text and _next_cell(spans[-1], word.span)):
            spans[-1] = Span(spans[-1].text + word.span.text, spans[-1].left, word.span.right)
        elif gap < CELL_GAP and not _next_cell(spans[-1], word.span):
            spans[-1] = spans[-1].joined(word.span)
        else:
            spans.append(word.span)
    return spans


def _next_cell(before: Span, word: Span) -> bool:
    """Two numbers side by side are two cells however close they stand, unless a space sets off thousands."""
    starts_number = word.number or re.fullmatch(SIGN, word.text)
    return bool(before.number and starts_number and not (word.text[:3].isdigit() and before.joined(word).number))
