from collections.abc import Iterator
from typing import Literal

from pydantic import Field

from sql_market_agent.evidence.chart import Chart
from sql_market_agent.evidence.figure import Figure, Passage, Source, with_inputs
from sql_market_agent.evidence.record import Record
from sql_market_agent.evidence.table import Table


class Task(Record):
    """One line in the plan of a tool that takes many steps."""

    role: str
    title: str
    state: Literal["waiting", "running", "done", "failed"] = "waiting"
    detail: str = ""  # what was read or decided, or why it failed
    seconds: float = 0


class Result(Record):
    """What a tool returns. It is already a good answer when no model words it."""

    text: str  # Markdown that states figures by their marks, the main one first
    reading: str = ""  # how the request was read, as plain text: "Apple Inc. (AAPL) · revenue · FY2023"
    notes: tuple[str, ...] = ()  # Markdown that the reader must see however the answer is worded: stale, partial
    figures: tuple[Figure, ...] = ()  # those in the text and notes; a table holds its own
    tables: tuple[Table, ...] = ()
    charts: tuple[Chart, ...] = ()
    passages: tuple[Passage, ...] = ()
    # For a text with headings: a table's or a chart's title, to the heading of the section that it ends.
    placed: dict[str, str] = Field(default_factory=dict)
    log: tuple[Task, ...] = ()
    partial: bool = False  # a service failed on part of it, so it is not reused

    def citable(self) -> dict[str, Figure]:
        """Every figure here by its id, with table cells and the inputs of formulas."""
        return {figure.id: figure for figure in self._all_figures()}

    def sources(self) -> Iterator[Source]:
        yield from (figure.source for figure in self._all_figures())
        yield from (table.source for table in self.tables if table.source)

    def _all_figures(self) -> Iterator[Figure]:
        return with_inputs([*self.figures, *(figure for table in self.tables for figure in table.figures())])
