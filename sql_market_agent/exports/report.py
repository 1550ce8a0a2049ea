"""What a document shows of an answer: its shorter tables, its passages, and a numbered source for each figure."""

from dataclasses import dataclass

from sql_market_agent.evidence import Answer, Cell, Figure, Passage, Table
from sql_market_agent.evidence.provenance import describe, footnote, footnoted_figures

MOST_ROWS = 60
MOST_NOTED_CELLS = 200  # in one table
MOST_PASSAGES = 6


@dataclass(frozen=True)
class Exhibit:
    table: Table
    caption: str


@dataclass(frozen=True)
class Report:
    answer: Answer
    readings: tuple[str, ...]
    exhibits: tuple[Exhibit, ...]
    passages: tuple[Passage, ...]
    numbers: dict[str, int]  # each figure's footnote, by id
    footnotes: tuple[str, ...]  # Markdown, from number 1

    def number(self, cell: Cell) -> int | None:
        return self.numbers.get(cell.id) if isinstance(cell, Figure) else None


def report(answer: Answer) -> Report:
    """The text's footnotes keep the numbers that they have everywhere else, and those of table cells follow."""
    exhibits = tuple(_exhibit(table) for table in answer.tables if table.rows and not table.detail)
    cells = [figure for exhibit in exhibits if _is_noted(exhibit.table) for figure in exhibit.table.figures()]
    inputs = [part for figure in cells for part in figure.lineage()]
    figures = {figure.id: figure for figure in [*footnoted_figures(answer), *cells, *inputs]}
    numbers = {id: number for number, id in enumerate(figures, 1)}
    return Report(
        answer,
        readings(answer),
        exhibits,
        tuple(answer.passages[:MOST_PASSAGES]),
        numbers,
        tuple(footnote(figure, numbers) for figure in figures.values()),
    )


def readings(answer: Answer) -> tuple[str, ...]:
    return tuple(dict.fromkeys(result.reading for result in answer.results if result.reading))


def _exhibit(table: Table) -> Exhibit:
    shown = table.model_copy(update={"rows": table.rows[:MOST_ROWS]})
    caption = [f"Source: {describe(table.source).rstrip('.')}."] if table.source else []
    if len(table.rows) > MOST_ROWS:
        caption.append(f"These are the first {MOST_ROWS} of {len(table.rows):,} rows; the Excel export has them all.")
    if not _is_noted(shown):
        caption.append("The Excel export has each cell's source.")
    return Exhibit(shown, " ".join(caption))


def _is_noted(table: Table) -> bool:
    return len(table.figures()) <= MOST_NOTED_CELLS
