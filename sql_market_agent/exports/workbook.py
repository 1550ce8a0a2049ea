"""Answers as an Excel model: each figure stands once, as an input or as a live formula, and all else refers to it."""

import io
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from datetime import date

from sql_market_agent.evidence import Answer, Figure, Formula, Stated, Table
from sql_market_agent.evidence.cells import is_numeric, printed_rows
from sql_market_agent.evidence.provenance import address, cite, describe, spell, summary
from sql_market_agent.evidence.vega import chart_png
from sql_market_agent.exports.formulas import spreadsheet_formula
from sql_market_agent.exports.outline import Node, outline
from sql_market_agent.exports.report import MOST_PASSAGES, titled
from sql_market_agent.exports.sheets import Book, Sheet

MOST_FORMULA_CHARACTERS = 8192  # Excel's limit
VALUE, LINK, SOURCE = 1, 2, 3  # columns of the first three sheets
WIDTHS = (56, 18, 9, 70)
MOST_WIDTH = 70  # of a table's column, in characters

Addresses = dict[str, str]  # each figure's own cell, by id


def write(answers: Sequence[Answer]) -> bytes:
    file = io.BytesIO()
    book = Book(file)
    front, inputs, formulas = (book.sheet(name, WIDTHS) for name in ("Answers", "Inputs", "Formulas"))
    tables = [table for answer in answers for table in answer.tables]
    shown = [*(f for answer in answers for f in answer.stated), *(f for t in tables for f in t.figures())]
    figures = _inputs_first(shown, {}).values()
    addresses = _inputs(inputs, [figure for figure in figures if not isinstance(figure.source, Formula)])
    _formulas(formulas, figures, addresses)
    for answer in answers:
        _answer(front, answer, addresses)
    for table in tables:
        _table(book, table, addresses)
    book.workbook.close()
    return file.getvalue()


def _inputs_first(figures: Iterable[Figure], placed: dict[str, Figure]) -> dict[str, Figure]:
    for figure in figures:
        if figure.id not in placed:
            _inputs_first(figure.inputs(), placed).setdefault(figure.id, figure)
    return placed


def _inputs(sheet: Sheet, figures: Sequence[Figure]) -> Addresses:
    sheet.paragraph("Inputs", "title")
    sheet.paragraph("Values are in whole units. Change one and the workbook follows. Assumptions are shaded.", "note")
    sheet.header(["Input", "Value", "Link", "Source"], [VALUE, LINK])
    sheet.freeze()
    addresses = {}
    for figure in sorted(figures, key=lambda figure: not isinstance(figure.source, Stated)):
        sheet.text(0, figure.label)
        sheet.number(VALUE, figure.value, figure.unit, "assumption" if isinstance(figure.source, Stated) else "input")
        sheet.text(SOURCE, describe(figure.source), "note")
        sheet.link(LINK, address(figure.source))
        addresses[figure.id] = sheet.address(VALUE)
        sheet.row += 1
    return addresses


def _formulas(sheet: Sheet, figures: Iterable[Figure], addresses: Addresses) -> None:
    """`figures` has each one after its inputs."""
    sheet.paragraph("Formulas", "title")
    sheet.header(["Figure", "Value", "", "Formula"], [VALUE, LINK])
    sheet.freeze()
    for figure in figures:
        if isinstance(source := figure.source, Formula):
            cells = {name: addresses[part.id] for name, part in source.inputs.items()}
            formula = spreadsheet_formula(source.expression, cells).replace(f"{sheet.cells.name}!", "")
            sheet.text(0, figure.label)
            if len(formula) <= MOST_FORMULA_CHARACTERS:
                sheet.formula(VALUE, formula, figure)
                sheet.text(SOURCE, _in_words(figure), "note")
            else:
                sheet.number(VALUE, figure.value, figure.unit, "input")
                sheet.text(SOURCE, "A fixed value: its formula is longer than Excel allows.", "note")
            addresses[figure.id] = sheet.address(VALUE)
            sheet.row += 1


def _answer(sheet: Sheet, answer: Answer, addresses: Addresses) -> None:
    title, subtitles, body = titled(answer)
    sheet.paragraph(title, "title")
    sheet.paragraph("\n".join([*subtitles, summary(answer)]), "note")
    for node in outline(body.marked, body.cited):
        for line in _lines(node):
            sheet.paragraph(line, "heading" if node.kind == "heading" else "plain")
    sheet.row += 1
    if figures := answer.stated:
        sheet.header(["Figure", "Live value", "Link", "Source"], [VALUE, LINK])
    for figure in figures:
        sheet.text(0, figure.label)
        sheet.formula(VALUE, f"={addresses[figure.id]}", figure)
        sheet.text(SOURCE, _in_words(figure), "note")
        sheet.link(LINK, address(figure.source))
        sheet.row += 1
    sheet.row += 1
    for chart in answer.charts:
        sheet.picture(chart_png(chart), chart.title)
    for passage in answer.passages[:MOST_PASSAGES]:
        sheet.paragraph(f"“{' '.join(passage.text.split())}”")
        sheet.text(0, cite(passage), "note")
        sheet.link(LINK, passage.url)
        sheet.row += 2


def _table(book: Book, table: Table, addresses: Addresses) -> None:
    names = [column.name for column in table.columns]
    first = printed_rows(table.model_copy(update={"rows": table.rows[:100]}))
    widths = [min(MOST_WIDTH, max(12, *map(len, column)) + 3) for column in zip(names, *first, strict=True)]
    sheet = book.sheet(table.title, widths)
    sheet.text(0, table.title, "title")
    sheet.row += 1
    if table.source:
        sheet.text(0, describe(table.source), "note")
    sheet.row += 1
    numeric = [index for index in range(len(names)) if is_numeric(table, index)]
    sheet.header(names, numeric)
    sheet.freeze(columns=1)
    for row in table.rows:
        for index, cell in enumerate(row):
            if isinstance(cell, Figure):
                sheet.formula(index, f"={addresses[cell.id]}", cell)
            elif isinstance(cell, int | float):
                sheet.number(index, cell, table.columns[index].unit)
            elif cell:
                _words(sheet, index, cell, index in numeric)
        sheet.row += 1


def _words(sheet: Sheet, column: int, words: str, is_numeric: bool) -> None:
    sheet.text(column, words, "among numbers" if is_numeric else "plain", wrap=len(words) > MOST_WIDTH)
    if re.fullmatch(r"(?:19|20)\d\d-\d\d-\d\d", words):
        with suppress(ValueError):  # it only looks like a date
            sheet.day(column, date.fromisoformat(words), is_numeric)


def _in_words(figure: Figure) -> str:
    source = figure.source
    return spell(source, lambda _, part: f"[{part.label}]") if isinstance(source, Formula) else describe(source)


def _lines(node: Node) -> Iterator[str]:
    """A block of Markdown as lines of plain text."""
    if node.kind in ("bullet_list", "ordered_list"):
        for number, item in enumerate(node.children, int(node.target or 1)):
            for place, line in enumerate(_lines(item)):
                yield ("    " if place else "• " if node.kind == "bullet_list" else f"{number}. ") + line
    elif node.kind == "tr":
        yield "  |  ".join(cell.words() for cell in node.children)
    elif node.kind in ("paragraph", "heading", "fence"):
        yield node.words()
    else:
        for child in node.children:
            yield from _lines(child)
