"""Answers as a typeset PDF. They reach `pdf.typ` as JSON, so no text of theirs is ever read as Typst markup."""

import json
from collections.abc import Sequence
from dataclasses import asdict
from importlib.resources import files
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import typst

from sql_market_agent.evidence import Answer
from sql_market_agent.evidence.cells import is_numeric, printed_rows
from sql_market_agent.evidence.markup import is_web
from sql_market_agent.evidence.provenance import cite, summary
from sql_market_agent.evidence.vega import chart_png
from sql_market_agent.exports.outline import outline
from sql_market_agent.exports.report import Exhibit, Report, Section, report

MOST_COLUMNS = 7  # across a page; a wider table continues below, with its first column again


def write(answers: Sequence[Answer]) -> bytes:
    with TemporaryDirectory() as name:
        folder = Path(name)
        written = [_answer(report(answer), folder, place) for place, answer in enumerate(answers)]
        (folder / "answers.json").write_text(json.dumps(written), "utf-8")
        (folder / "pdf.typ").write_bytes((files(__package__) / "pdf.typ").read_bytes())
        return typst.compile(str(folder / "pdf.typ"), root=name)


def _answer(report: Report, folder: Path, place: int) -> dict[str, Any]:
    return {
        "place": place,
        "title": " ".join(report.title.split()),
        "subtitles": [*report.subtitles, summary(report.answer)],
        "left-out": report.left_out,
        "sections": [_section(one, report, folder, f"{place}-{number}") for number, one in enumerate(report.sections)],
        "numbers": report.numbers,
        "passages": [
            {"text": " ".join(one.text.split()), "cite": cite(one), "url": is_web(one.url) and one.url}
            for one in report.passages
        ],
        "footnotes": [[asdict(node) for node in outline(footnote, {})] for footnote in report.footnotes],
    }


def _section(section: Section, report: Report, folder: Path, place: str) -> dict[str, Any]:
    charts = {f"chart-{place}-{number}.png": chart for number, chart in enumerate(section.charts)}
    for name, chart in charts.items():
        (folder / name).write_bytes(chart_png(chart))
    return {
        "body": [asdict(node) for node in outline(section.words.marked, section.words.cited)],
        "charts": [{"file": name, "title": chart.title} for name, chart in charts.items()],
        "tables": [_table(exhibit, report) for exhibit in section.exhibits],
    }


def _table(exhibit: Exhibit, report: Report) -> dict[str, Any]:
    table, width = exhibit.table, len(exhibit.table.columns)
    rows = [
        [{"text": words, "note": report.number(exhibit, cell)} for cell, words in zip(row, printed, strict=True)]
        for row, printed in zip(table.rows, printed_rows(table), strict=True)
    ]
    starts = range(1, max(width, 2), MOST_COLUMNS - 1)
    return {
        "title": table.title,
        "caption": exhibit.caption,
        "columns": [{"name": column.name, "numeric": is_numeric(table, i)} for i, column in enumerate(table.columns)],
        "rows": rows,
        "parts": [[0, *range(start, min(start + MOST_COLUMNS - 1, width))] for start in starts],
    }
