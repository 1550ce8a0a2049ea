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
WIDTHS = (56, 18, 9, 96)
MOST_SPELLED_CHARACTERS = 280  # three lines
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
    sheets = [(_headed_sheet(book, table), table) for table in tables]
    for sheet, table in sheets:
        addresses = _places(sheet, table) | addresses
    _formulas(formulas, figures, addresses)
    for answer in answers:
        _answer(front, answer, addresses)
    for sheet, table in sheets:
        _rows(sheet, table, addresses)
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
        sheet.note(SOURCE, describe(figure.source))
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
        if isinstance(figure.source, Formula):
            addresses.setdefault(figure.id, sheet.address(VALUE))
            sheet.text(0, figure.label)
            _figure(sheet, VALUE, figure, addresses)
            sheet.note(SOURCE, _in_words(figure))
            sheet.row += 1


def _figure(sheet: Sheet, column: int, figure: Figure, addresses: Addresses) -> None:
    """Its formula if this is its own cell, and otherwise a reference to that."""
    source, own = figure.source, addresses[figure.id]
    if isinstance(source, Formula) and own == sheet.address(column):
        cells = {name: addresses[part.id].removeprefix(sheet.prefix) for name, part in source.inputs.items()}
        if len(formula := spreadsheet_formula(source.expression, cells)) <= MOST_FORMULA_CHARACTERS:
            sheet.formula(column, formula, figure)
        else:
            sheet.number(column, figure.value, figure.unit, "input")
            sheet.cells.write_comment(sheet.row, column, "A fixed value: its formula is longer than Excel allows.")
    else:
        sheet.formula(column, f"={own}", figure)
        if isinstance(source, Stated):  # a number typed here would seem to be used, and change nothing
            sheet.refuse_typing(column, f"Change this at {own.replace('$', '')}, and the workbook follows.")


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
        _figure(sheet, VALUE, figure, addresses)
        sheet.note(SOURCE, _in_words(figure))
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


def _headed_sheet(book: Book, table: Table) -> Sheet:
    names = [column.name for column in table.columns]
    first = printed_rows(table.model_copy(update={"rows": table.rows[:100]}))
    widths = [min(MOST_WIDTH, max(12, *map(len, column)) + 3) for column in zip(names, *first, strict=True)]
    sheet = book.sheet(table.title, widths)
    sheet.text(0, table.title, "title")
    sheet.row += 1
    if table.source:
        sheet.text(0, describe(table.source), "note")
    sheet.row += 1
    sheet.header(names, _numeric(table))
    sheet.freeze(columns=1)
    return sheet


def _numeric(table: Table) -> list[int]:
    return [index for index in range(len(table.columns)) if is_numeric(table, index)]


def _places(sheet: Sheet, table: Table) -> Addresses:
    """A formula stands in the first table that shows it, so that a forecast reads down its own sheet."""
    places: Addresses = {}
    for below, row in enumerate(table.rows):
        for column, cell in enumerate(row):
            if isinstance(cell, Figure):
                places.setdefault(cell.id, sheet.address(column, below))
    return places


def _rows(sheet: Sheet, table: Table, addresses: Addresses) -> None:
    numeric = _numeric(table)
    for row in table.rows:
        for index, cell in enumerate(row):
            if isinstance(cell, Figure):
                _figure(sheet, index, cell, addresses)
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
    if not isinstance(source, Formula):
        return describe(source)
    spelled = spell(source, lambda _, part: f"[{part.label}]")
    if len(spelled) <= MOST_SPELLED_CHARACTERS:
        return spelled
    return f"A long formula over {', '.join(f'[{part.label}]' for part in source.inputs.values())}"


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
