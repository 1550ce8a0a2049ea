"""The order in which an answer is shown: its text, cut wherever a section ends with charts or tables."""

import re
from dataclasses import dataclass

from sql_market_agent.evidence.answer import Answer
from sql_market_agent.evidence.chart import Chart
from sql_market_agent.evidence.table import Table

_SECTION = re.compile(r"^(?=#{2,3} )", re.MULTILINE)


@dataclass(frozen=True)
class Part:
    words: Answer  # with only this part's text
    charts: tuple[Chart, ...]
    tables: tuple[Table, ...]


def parts(answer: Answer) -> list[Part]:
    """Whatever no result has placed under a heading of the text comes last. Most answers are one part."""
    placed = {title: heading for result in answer.results for title, heading in result.placed.items()}
    charts, tables, found, text = answer.charts, answer.tables, [], ""
    *sections, last = _SECTION.split(answer.marked)
    for section in sections:
        text += section
        here = {title for title, heading in placed.items() if section.partition("\n")[0].lstrip("# ") == heading}
        shown = tuple(c for c in charts if c.title in here), tuple(t for t in tables if t.title in here)
        if any(shown):
            found.append(Part(answer.model_copy(update={"marked": text}), *shown))
            charts, tables = [c for c in charts if c.title not in here], [t for t in tables if t.title not in here]
            text = ""
    return [*found, Part(answer.model_copy(update={"marked": text + last}), tuple(charts), tuple(tables))]
