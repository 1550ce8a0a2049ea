"""Answers as files: a workbook with live formulas, a PDF, Markdown, CSV and PNG. Each writer is loaded when used."""

from collections.abc import Sequence
from importlib import import_module
from typing import Literal

from sql_market_agent.errors import InputError
from sql_market_agent.evidence import Answer
from sql_market_agent.evidence.vega import chart_png
from sql_market_agent.exports.csv_file import table_csv

__all__ = ["MEDIA_TYPES", "Format", "chart_png", "export", "table_csv"]

Format = Literal["xlsx", "pdf", "md"]

MEDIA_TYPES: dict[Format, str] = {
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
    "pdf": "application/pdf",
    "md": "text/markdown",
}
_WRITERS = {"xlsx": "workbook", "pdf": "pdf", "md": "markdown"}


def export(answers: Sequence[Answer], format: str) -> bytes:
    """One answer or a whole thread, as a file in one of MEDIA_TYPES."""
    if format not in _WRITERS:
        raise InputError(f'Can\'t export as "{format[:20]}". Choose xlsx, pdf or md.')
    if not answers:
        raise InputError("There is nothing to export yet. Ask a question first.")
    content: bytes = import_module(f"{__name__}.{_WRITERS[format]}").write(answers)
    return content
