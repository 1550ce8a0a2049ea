"""A result's text, written a paragraph at a time."""

from typing import Any

from sql_market_agent.evidence.figure import Figure
from sql_market_agent.evidence.markup import written_mark
from sql_market_agent.evidence.result import Result
from sql_market_agent.evidence.units import format_value


class Writing:
    """Call it on a figure to state that figure: `say.add(f"Revenue was {say(revenue)}.")`."""

    def __init__(self) -> None:
        self._paragraphs: list[str] = []
        self._figures: dict[str, Figure] = {}

    def __call__(self, figure: Figure) -> str:
        self._figures[figure.id] = figure
        return figure.mark

    def change(self, figure: Figure) -> str:
        """ "up 5.00%" or "down 5.00%"."""
        mark, size = self(figure), format_value(abs(figure.value), figure.unit)
        return f"down {written_mark(figure.id, size)}" if figure.value < 0 else f"up {mark}"

    def add(self, *sentences: str | None) -> None:
        """One paragraph of Markdown, less the sentences that are missing."""
        if paragraph := " ".join(filter(None, sentences)):
            self._paragraphs.append(paragraph)

    def bullets(self, points: list[str]) -> None:
        self.add("\n".join(f"- {point}" for point in points))

    def result(self, **fields: Any) -> Result:
        return Result(text="\n\n".join(self._paragraphs), figures=tuple(self._figures.values()), **fields)
