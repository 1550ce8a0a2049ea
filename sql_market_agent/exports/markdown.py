"""Answers as one Markdown file that needs no other: its charts are inside it."""

import base64
import re
from collections.abc import Iterable, Iterator, Sequence

from sql_market_agent.evidence import Answer, escape
from sql_market_agent.evidence.cells import is_numeric, printed_rows
from sql_market_agent.evidence.markup import link
from sql_market_agent.evidence.provenance import cite, numbered_text, summary
from sql_market_agent.evidence.vega import chart_png
from sql_market_agent.exports.report import Exhibit, Report, report

_CODE_OR_DOLLAR = re.compile(r"(?s)(`+).*?\1|\]\(\S*\)|\\.|([$~])")


def write(answers: Sequence[Answer]) -> bytes:
    text = "\n\n---\n\n".join("\n\n".join(filter(None, _blocks(report(answer)))) for answer in answers)
    # Many viewers read "$5 to $6" as a formula, and "~5 to ~6" as struck out.
    return (_CODE_OR_DOLLAR.sub(lambda found: f"\\{found[2]}" if found[2] else found[0], text) + "\n").encode()


def _blocks(report: Report) -> Iterator[str]:
    answer = report.answer
    yield f"# {escape(report.title)}"
    yield from (f"*{escape(subtitle)}*" for subtitle in report.subtitles)
    for section in report.sections:
        yield numbered_text(section.words, report.numbers).strip()
        for chart in section.charts:
            yield f"![{escape(chart.title)}](data:image/png;base64,{base64.b64encode(chart_png(chart)).decode()})"
        for exhibit in section.exhibits:
            yield from (f"**{escape(exhibit.table.title)}**", _table(exhibit, report), escape(exhibit.caption))
    for passage in report.passages:
        yield f"> “{escape(passage.text)}”\n>\n> — {link(cite(passage), passage.url or '')}"
    if report.footnotes:
        yield "**Sources**"
        yield "\n".join(f"{number}. {footnote}" for number, footnote in enumerate(report.footnotes, 1))
    yield report.left_out
    yield f"*{escape(summary(answer))}*"


def _table(exhibit: Exhibit, report: Report) -> str:
    table = exhibit.table
    lines = [
        _line(escape(column.name) for column in table.columns),
        _line("---:" if is_numeric(table, index) else "---" for index in range(len(table.columns))),
    ]
    for row, printed in zip(table.rows, printed_rows(table), strict=True):
        notes = [rf" \[{number}\]" if (number := report.number(exhibit, cell)) else "" for cell in row]
        lines.append(_line(escape(words) + note for words, note in zip(printed, notes, strict=True)))
    return "\n".join(lines)


def _line(cells: Iterable[str]) -> str:
    return f"| {' | '.join(cells)} |"
