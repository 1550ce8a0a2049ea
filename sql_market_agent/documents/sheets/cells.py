"""From a file's bytes to rows of text, within the limits."""

import csv
import io
import re
import unicodedata
import zipfile
import zlib
from collections import Counter
from datetime import date
from functools import reduce
from itertools import islice

from sql_market_agent.documents.sheets.headings import count_roles
from sql_market_agent.documents.text import decoded
from sql_market_agent.errors import InputError

Row = list[str]

MOST_BYTES = 50 * 2**20
MOST_UNZIPPED_BYTES = 250 * 2**20
MOST_ROWS = 500_000
MOST_COLUMNS = 500
MOST_CELLS = 5_000_000
SEPARATORS = "\t;|,"  # a tie goes to the first, since commas also stand in numbers and dates

_ZIP, _OLD_EXCEL = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_RAISED = re.compile("[⁰¹²³⁴⁵⁶⁷⁸⁹]")
_FILLED_CELL = re.compile(rb"""\sr=["']([A-Z]+)(\d+)["'][^>]*(?<!/)>""")


def read_cells(content: bytes, name: str) -> dict[str, list[Row]]:
    """Each worksheet's rows, by its name. A text file is one sheet with no name."""
    if len(content) > MOST_BYTES:
        raise _too_big(name, f"{MOST_BYTES // 2**20} MB")
    if not content:
        return {}
    if content.startswith((_ZIP, _OLD_EXCEL)):
        return _excel(content, name)
    text = decoded(content)
    if "\0" in text:
        raise InputError(f"{name} has NUL bytes, so it is not plain CSV or TSV. Save it as one of those, or as Excel.")
    return {"": _delimited(text, name)}


def _too_big(name: str, limit: str) -> InputError:
    return InputError(f"{name} is over the limit for a table, {limit}. Attach the part that you need.")


def _check_size(name: str, rows: int, columns: int, cells: int) -> None:
    limits = {"rows": (rows, MOST_ROWS), "columns": (columns, MOST_COLUMNS), "cells": (cells, MOST_CELLS)}
    for what, (count, most) in limits.items():
        if count > most:
            raise _too_big(name, f"{most:,} {what}")


def _tidy(text: str) -> str:
    """No-break spaces, full-width digits and minus signs become plain ones. A footnote's raised number is dropped."""
    return unicodedata.normalize("NFKC", _RAISED.sub("", text)).replace("−", "-")


def _delimited(text: str, name: str) -> list[Row]:
    first_lines = [*islice(io.StringIO(text[:100_000], newline=None), 200)]
    separator = max(SEPARATORS, key=lambda candidate: _fit(first_lines, candidate))
    lines = max(text.count("\n"), text.count("\r"))
    _check_size(name, lines, 0, lines + text.count(separator))
    reader = csv.reader(io.StringIO(_tidy(text), newline=None), delimiter=separator, skipinitialspace=True, strict=True)
    rows: list[Row] = []
    try:
        rows.extend([*map(str.strip, row)] for row in reader)
    except csv.Error:
        raise InputError(f"Row {len(rows) + 1} of {name} has a stray quotation mark. Remove or close it.") from None
    width = max(map(len, rows), default=0)
    _check_size(name, len(rows), width, len(rows) * width)
    return rows


def _fit(lines: list[str], separator: str) -> tuple[int, int]:
    """How well a separator splits lines: by the headings that it uncovers, then by the rows of one width."""
    rows = [row for line in lines for row in csv.reader([line], delimiter=separator) if len(row) > 1]
    return max(map(count_roles, rows), default=0), max(Counter(map(len, rows)).values(), default=0)


def _excel(content: bytes, name: str) -> dict[str, list[Row]]:
    from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum

    try:
        if content.startswith(_ZIP):
            _check_archive(zipfile.ZipFile(io.BytesIO(content)), name)
        book = CalamineWorkbook.from_filelike(io.BytesIO(content))
        sheets = {}
        for about in book.sheets_metadata:
            if about.typ == SheetTypeEnum.WorkSheet:
                sheet = book.get_sheet_by_name(about.name, load_merged_cells=False)
                _check_size(name, sheet.height, sheet.width, sheet.height * sheet.width)
                sheets[about.name] = [[*map(_as_text, row)] for row in sheet.to_python(skip_empty_area=False)]
        return sheets
    except (CalamineError, zipfile.BadZipFile, zlib.error, EOFError, RuntimeError):
        raise InputError(f"{name} is damaged or has a password. Save it again as plain .xlsx or CSV.") from None


def _check_archive(archive: zipfile.ZipFile, name: str) -> None:
    """A small file can unzip to gigabytes, or have one far cell, for which the whole rectangle would be allocated."""
    if sum(part.file_size for part in archive.infolist()) > MOST_UNZIPPED_BYTES:
        raise _too_big(name, f"{MOST_UNZIPPED_BYTES // 2**20} MB unzipped")
    if "xl/workbook.xml" not in archive.namelist():
        raise InputError(f"{name} is not an Excel workbook. Save the table as .xlsx or CSV, and attach that.")
    cells = 0
    for part in archive.infolist():
        if places := _FILLED_CELL.findall(archive.read(part)):
            rows = max(map(int, {row for _, row in places}))
            columns = max(map(_column_number, {column for column, _ in places}))
            cells += rows * columns
            _check_size(name, rows, columns, cells)


def _column_number(letters: bytes) -> int:
    return reduce(lambda number, letter: number * 26 + letter - ord("A") + 1, letters[:4], 0)


def _as_text(cell: object) -> str:
    if isinstance(cell, float):
        text = f"{cell:.15g}"
        return text + "0" if text[-4:-3] == "." and "e" not in text else text  # 1.234 could be read as thousands
    return cell.isoformat() if isinstance(cell, date) else _tidy(str(cell)).strip()
