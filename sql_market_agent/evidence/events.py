"""What an interface can show while an answer is on its way."""

from dataclasses import dataclass

from sql_market_agent.evidence.answer import Step
from sql_market_agent.evidence.result import Task


@dataclass(frozen=True)
class StepStarted:
    step: Step


@dataclass(frozen=True)
class StepFinished:
    step: Step


@dataclass(frozen=True)
class Progress:
    """A download or a load. `done` runs from 0 to 1, or is None when the total isn't known."""

    text: str
    done: float | None = None
    timed: bool = True  # whether the wait counts against the question's time cap


@dataclass(frozen=True)
class Draft:
    """All that the model has written of its answer so far, as Markdown. Nothing in it has been checked."""

    text: str


@dataclass(frozen=True)
class Planned:
    """The whole plan of a tool that takes many steps, each time that any of it changes."""

    tasks: tuple[Task, ...]


Event = StepStarted | StepFinished | Progress | Draft | Planned
