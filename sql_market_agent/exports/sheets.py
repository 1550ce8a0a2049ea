"""A worksheet that is filled from the top down, and in which text is only ever text."""

import io
import math
import re
from collections.abc import Sequence
from datetime import date
from functools import cache
from typing import Any

from PIL import Image
from xlsxwriter import Workbook
from xlsxwriter.utility import quote_sheetname, xl_rowcol_to_cell

from sql_market_agent.evidence import Figure
from sql_market_agent.evidence.markup import is_web
from sql_market_agent.exports.formulas import number_format

MOST_CHARACTERS = 32_000  # in a cell
LINE_POINTS, ROW_PIXELS, PICTURE_PIXELS = 15, 20, 720
STYLES: dict[str, dict[str, Any]] = {
    "plain": {},
    "title": {"bold": True, "font_size": 14},
    "heading": {"bold": True},
    "words": {"align": "left"},
    "among numbers": {"align": "right"},
    "note": {"font_color": "#667085"},
    "column": {"bold": True, "bottom": 1, "bg_color": "#eef1f6"},
    "number column": {"bold": True, "bottom": 1, "bg_color": "#eef1f6", "align": "right"},
    "link": {"font_color": "#1d5fd1", "underline": 1, "align": "right"},
    "input": {"font_color": "#0000ff"},  # as in any financial model
    "assumption": {"font_color": "#0000ff", "bg_color": "#fff6d6", "border": 1, "border_color": "#d9c77e"},
}


class Book:
    def __init__(self, file: io.BytesIO) -> None:
        self.workbook = Workbook(file, {"in_memory": True})
        self.format = cache(self._format)

    def sheet(self, title: str, widths: Sequence[float]) -> "Sheet":
        """Excel's names are unique and up to 31 characters long, with none of []:*?/\\."""
        name = " ".join(re.sub(r"[^\w &,.()%·-]", " ", title, flags=re.ASCII).split())[:27].strip() or "Table"
        taken = {sheet.name.lower() for sheet in self.workbook.worksheets()} | {"history"}
        names = (name if copy == 1 else f"{name} {copy}" for copy in range(1, len(taken) + 2))
        return Sheet(self, next(name for name in names if name.lower() not in taken), widths)

    def _format(self, style: str, digits: str = "General", wrap: bool = False, indent: bool = False) -> Any:
        laid_out = {"valign": "top", "num_format": digits, "text_wrap": wrap}
        return self.workbook.add_format(laid_out | ({"align": "left", "indent": 1} if indent else {}) | STYLES[style])


class Sheet:
    def __init__(self, book: Book, name: str, widths: Sequence[float]) -> None:
        self.book, self.widths, self.row = book, widths, 0
        self.cells = book.workbook.add_worksheet(name)
        self.prefix = f"{quote_sheetname(name)}!"
        self.cells.hide_gridlines(2)
        self.cells.set_landscape()
        self.cells.fit_to_pages(1, 0)
        for column, width in enumerate(widths):
            self.cells.set_column(column, column, width)

    def address(self, column: int, below: int = 0) -> str:
        """That of a cell in the present row or below it, as a formula on any sheet writes it."""
        return self.prefix + str(xl_rowcol_to_cell(self.row + below, column, True, True))

    def text(self, column: int, words: str, style: str = "plain", wrap: bool = False) -> None:
        # XlsxWriter takes a string within <r> and </r> for XML of its own.
        kept = words[:MOST_CHARACTERS] + " " * words.startswith("<r>")
        indent = column > 0 and "align" not in STYLES[style]  # or it would touch the number to its left
        self.cells.write_string(self.row, column, kept, self.book.format(style, wrap=wrap, indent=indent))

    def note(self, column: int, words: str) -> None:
        """It wraps, or a printed page would shrink to fit the longest."""
        self.text(column, words, "note", wrap=True)
        self.cells.set_row(self.row, min(409, math.ceil(len(words) / self.widths[column] or 1) * LINE_POINTS))

    def paragraph(self, words: str, style: str = "plain") -> None:
        """Across the sheet, on a row of its own. A merged cell doesn't grow to fit, so its height is estimated."""
        across = sum(self.widths) * (0.72 if style == "title" else 1)
        lines = sum(math.ceil(len(line) / across) or 1 for line in words.splitlines()) or 1
        if len(self.widths) > 1:
            self.cells.merge_range(self.row, 0, self.row, len(self.widths) - 1, "", self.book.format(style))
        self.text(0, words, style, wrap=True)
        self.cells.set_row(self.row, min(409, lines * LINE_POINTS * (1.3 if style == "title" else 1) + 3))
        self.row += 1

    def header(self, names: Sequence[str], numeric: Sequence[int] = ()) -> None:
        for column, name in enumerate(names):
            self.text(column, name, "number column" if column in numeric else "column")
        self.row += 1

    def freeze(self, columns: int = 0) -> None:
        """Keep the header just written in sight, on the screen and on each printed page."""
        self.cells.freeze_panes(self.row, columns)
        self.cells.repeat_rows(self.row - 1)

    def number(self, column: int, value: float, unit: str | None, style: str = "plain") -> None:
        self.cells.write_number(self.row, column, value, self.book.format(style, number_format(value, unit)))

    def day(self, column: int, day: date, is_numeric: bool) -> None:
        style = self.book.format(
            "among numbers" if is_numeric else "words", "yyyy-mm-dd", indent=column > 0 and not is_numeric
        )
        self.cells.write_datetime(self.row, column, day, style)

    def formula(self, column: int, formula: str, figure: Figure) -> None:
        """With our value stored beside it, for viewers that don't calculate."""
        style = self.book.format("plain", number_format(figure.value, figure.unit))
        self.cells.write_formula(self.row, column, formula, style, figure.value)

    def refuse_typing(self, column: int, why: str) -> None:
        rule = {"validate": "custom", "value": "=FALSE", "input_message": why, "error_message": why}
        self.cells.data_validation(self.row, column, self.row, column, rule)

    def link(self, column: int, url: str | None) -> None:
        if is_web(url):
            self.cells.write_url(self.row, column, url, self.book.format("link"), "Open")

    def picture(self, png: bytes, title: str) -> None:
        image = Image.open(io.BytesIO(png))
        scale = PICTURE_PIXELS / image.width
        shown = scale * image.info.get("dpi", (96, 96))[0] / 96
        options = {"image_data": io.BytesIO(png), "x_scale": shown, "y_scale": shown, "description": title}
        self.cells.insert_image(self.row, 0, "chart.png", options)
        self.row += math.ceil(image.height * scale / ROW_PIXELS) + 1
