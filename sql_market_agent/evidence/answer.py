from __future__ import annotations

import re
from typing import TYPE_CHECKING, Any

from pydantic import Field

from sql_market_agent.evidence.chart import Chart
from sql_market_agent.evidence.figure import Figure, Passage
from sql_market_agent.evidence.markup import MARK, UNSUPPORTED
from sql_market_agent.evidence.record import Record
from sql_market_agent.evidence.result import Result
from sql_market_agent.evidence.table import Table

if TYPE_CHECKING:
    import pandas as pd

MOST_FIGURES = 40


class Step(Record):
    """One tool call. It has a result, or an error."""

    handle: str  # "r1", "r2", …: the name by which `python` and `calculator` reach it later in the thread
    tool: str
    args: dict[str, Any]
    seconds: float = 0
    result: Result | None = None
    error: str | None = None


class Usage(Record):
    model_calls: int = 0
    input_tokens: int = 0
    output_tokens: int = 0


class Answer(Record):
    question: str
    marked: str  # Markdown with marks: see `markup`
    cited: dict[str, Figure] = Field(default_factory=dict)  # the figure behind each mark
    steps: tuple[Step, ...] = ()
    files: tuple[str, ...] = ()  # the names of those attached to the question
    usage: Usage = Usage()
    seconds: float = 0
    thread: str
    error: str | None = None

    @property
    def text(self) -> str:
        """Markdown, with each mark replaced by its number."""
        return MARK.sub(self._print, self.marked)

    def _print(self, mark: re.Match[str]) -> str:
        if mark["id"] == UNSUPPORTED:
            return f"{mark['written']} (unverified)"
        return mark["written"] or str(self.cited[mark["id"]])

    @property
    def figures(self) -> list[Figure]:
        """The first of the numbers that the text states."""
        return self.stated[:MOST_FIGURES]

    @property
    def stated(self) -> list[Figure]:
        """Every figure that the text states, once each, in its order."""
        ids = dict.fromkeys(mark["id"] for mark in MARK.finditer(self.marked) if mark["id"] != UNSUPPORTED)
        return [self.cited[id] for id in ids]

    @property
    def unverified(self) -> list[str]:
        return [mark["written"] for mark in MARK.finditer(self.marked) if mark["id"] == UNSUPPORTED]

    @property
    def results(self) -> list[Result]:
        """Once each, though a model may make the same call twice."""
        results = [step.result for step in self.steps if step.result]
        return [result for position, result in enumerate(results) if result not in results[:position]]

    @property
    def readings(self) -> list[str]:
        """How each request was read."""
        return list(dict.fromkeys(result.reading for result in self.results if result.reading))

    @property
    def tables(self) -> list[Table]:
        return [table for result in self.results for table in result.tables]

    @property
    def charts(self) -> list[Chart]:
        return [chart for result in self.results for chart in result.charts]

    @property
    def passages(self) -> list[Passage]:
        return [passage for result in self.results for passage in result.passages]

    def frames(self) -> list[pd.DataFrame]:
        """Each table as a DataFrame."""
        return [table.to_frame() for table in self.tables]

    def to_frame(self) -> pd.DataFrame:
        """The figures that the text states, one to a row."""
        import pandas as pd

        columns = ["label", "company", "metric", "period", "value", "unit"]
        return pd.DataFrame([[getattr(figure, name) for name in columns] for figure in self.figures], columns=columns)

    def _repr_html_(self) -> str:
        """What a notebook shows."""
        from sql_market_agent.evidence.html import notebook_html

        return notebook_html(self)

    def to_dict(self) -> dict[str, Any]:
        return {
            "question": self.question,
            "text": self.text,
            "readings": self.readings,
            "figures": [figure.model_dump(mode="json") for figure in self.figures],
            "unverified": self.unverified,
            "tables": [
                {"title": table.title, "columns": [column.name for column in table.columns], "rows": table.values()}
                for table in self.tables
            ],
            "charts": [chart.model_dump(mode="json") for chart in self.charts],
            "passages": [passage.model_dump(mode="json") for passage in self.passages],
            "steps": [step.model_dump(mode="json", exclude={"result"}) for step in self.steps],
            "usage": self.usage.model_dump(),
            "seconds": self.seconds,
            "thread": self.thread,
            "error": self.error,
        }
