"""What a document shows of an answer: its shorter tables, its passages, and a numbered source for each figure."""

from dataclasses import dataclass

from markdown_it.common.utils import unescapeAll

from sql_market_agent.evidence import Answer, Cell, Chart, Figure, Passage, Table
from sql_market_agent.evidence.figure import with_inputs
from sql_market_agent.evidence.layout import parts
from sql_market_agent.evidence.provenance import describe, footnote, footnoted_figures

MOST_ROWS = 60
MOST_NOTED_CELLS = 200  # in one table
MOST_FOOTNOTES = 60  # of the text. With more, those of its tables too would outweigh the document
MOST_INPUTS = 12  # behind a figure whose working a long document still gives
MOST_PASSAGES = 6
THE_REST = "The Excel export has the source of every table cell, and the whole working of every formula."


@dataclass(frozen=True)
class Exhibit:
    table: Table
    caption: str
    is_noted: bool  # whether its cells have footnotes


@dataclass(frozen=True)
class Section:
    words: Answer
    charts: tuple[Chart, ...]
    exhibits: tuple[Exhibit, ...]


@dataclass(frozen=True)
class Report:
    answer: Answer
    title: str
    subtitles: list[str]
    sections: tuple[Section, ...]
    passages: tuple[Passage, ...]
    numbers: dict[str, int]  # each figure's footnote, by id
    footnotes: tuple[str, ...]  # Markdown, from number 1
    left_out: str  # says where the sources that it has no room for are

    def number(self, exhibit: Exhibit, cell: Cell) -> int | None:
        return self.numbers.get(cell.id) if exhibit.is_noted and isinstance(cell, Figure) else None


def report(answer: Answer) -> Report:
    """The text's footnotes keep the numbers that they have everywhere else, and those of table cells follow."""
    title, subtitles, body = titled(answer)
    has_room = len(footnoted_figures(answer)) <= MOST_FOOTNOTES
    sections = tuple(
        Section(part.words, part.charts, tuple(_exhibit(t, has_room) for t in part.tables if t.rows and not t.detail))
        for part in parts(body)
    )
    exhibits = [exhibit for section in sections for exhibit in section.exhibits]
    cells = [figure for exhibit in exhibits if exhibit.is_noted for figure in exhibit.table.figures()]
    worked = [figure for figure in answer.stated if has_room or len([*figure.lineage()]) <= MOST_INPUTS]
    figures = {figure.id: figure for figure in [*answer.stated, *with_inputs(worked), *cells, *with_inputs(cells)]}
    numbers = {id: number for number, id in enumerate(figures, 1)}
    is_whole = len(worked) == len(answer.stated) and all(exhibit.is_noted for exhibit in exhibits)
    return Report(
        answer,
        title,
        subtitles,
        sections,
        tuple(answer.passages[:MOST_PASSAGES]),
        numbers,
        tuple(footnote(figure, numbers) for figure in figures.values()),
        "" if is_whole else THE_REST,
    )


def titled(answer: Answer) -> tuple[str, list[str], Answer]:
    """A title, the lines under it, and the rest of the answer. A command goes under the words that it was read as."""
    first, _, rest = answer.marked.partition("\n")
    if first.startswith("# ") and any(result.text.startswith(first) for result in answer.results):
        return unescapeAll(first[2:]), answer.readings, answer.model_copy(update={"marked": rest.lstrip()})
    if answer.question.startswith("/") and len(answer.readings) == 1:
        return answer.readings[0], [answer.question], answer
    return answer.question, answer.readings, answer


def _exhibit(table: Table, has_room: bool) -> Exhibit:
    shown = table.model_copy(update={"rows": table.rows[:MOST_ROWS]})
    caption = [f"Source: {describe(table.source).rstrip('.')}."] if table.source else []
    if len(table.rows) > MOST_ROWS:
        caption.append(f"These are the first {MOST_ROWS} of {len(table.rows):,} rows; the Excel export has them all.")
    return Exhibit(shown, " ".join(caption), is_noted=len(shown.figures()) <= (MOST_NOTED_CELLS if has_room else 0))
