"""What a document shows of an answer: its shorter tables, its passages, and a numbered source for each figure."""

from dataclasses import dataclass

from sql_market_agent.evidence import Answer, Cell, Chart, Figure, Passage, Table
from sql_market_agent.evidence.figure import with_inputs
from sql_market_agent.evidence.layout import parts, titled
from sql_market_agent.evidence.provenance import describe, footnote, footnoted_figures

MOST_ROWS = 60
MOST_NOTED_CELLS = 200  # in one table
MOST_FOOTNOTES = 60  # of the text. With more, those of its tables too would outweigh the document
MOST_PASSAGES = 6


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
    readings: tuple[str, ...]
    sections: tuple[Section, ...]
    passages: tuple[Passage, ...]
    numbers: dict[str, int]  # each figure's footnote, by id
    footnotes: tuple[str, ...]  # Markdown, from number 1

    def number(self, exhibit: Exhibit, cell: Cell) -> int | None:
        return self.numbers.get(cell.id) if exhibit.is_noted and isinstance(cell, Figure) else None


def report(answer: Answer) -> Report:
    """The text's footnotes keep the numbers that they have everywhere else, and those of table cells follow."""
    title, body = titled(answer)
    has_room = len(footnoted_figures(answer)) <= MOST_FOOTNOTES
    sections = tuple(
        Section(part.words, part.charts, tuple(_exhibit(t, has_room) for t in part.tables if t.rows and not t.detail))
        for part in parts(body)
    )
    noted = [exhibit.table for section in sections for exhibit in section.exhibits if exhibit.is_noted]
    cells = [figure for table in noted for figure in table.figures()]
    figures = {figure.id: figure for figure in [*footnoted_figures(answer), *cells, *with_inputs(cells)]}
    numbers = {id: number for number, id in enumerate(figures, 1)}
    return Report(
        answer,
        title,
        readings(answer),
        sections,
        tuple(answer.passages[:MOST_PASSAGES]),
        numbers,
        tuple(footnote(figure, numbers) for figure in figures.values()),
    )


def readings(answer: Answer) -> tuple[str, ...]:
    return tuple(dict.fromkeys(result.reading for result in answer.results if result.reading))


def _exhibit(table: Table, has_room: bool) -> Exhibit:
    shown = table.model_copy(update={"rows": table.rows[:MOST_ROWS]})
    caption = [f"Source: {describe(table.source).rstrip('.')}."] if table.source else []
    if len(table.rows) > MOST_ROWS:
        caption.append(f"These are the first {MOST_ROWS} of {len(table.rows):,} rows; the Excel export has them all.")
    is_noted = len(shown.figures()) <= (MOST_NOTED_CELLS if has_room else 0)
    if not is_noted:
        caption.append("The Excel export has each cell's source.")
    return Exhibit(shown, " ".join(caption), is_noted)
