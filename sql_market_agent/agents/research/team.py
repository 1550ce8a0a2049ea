"""Jobs that run in parallel, shown as a live plan and kept as a log."""

import threading
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from typing import Any, Generic, TypeVar

from sql_market_agent.errors import AssistantError, ServiceError
from sql_market_agent.evidence import Result
from sql_market_agent.evidence.events import Event, Planned, Progress
from sql_market_agent.evidence.result import Task
from sql_market_agent.tools.context import Context
from sql_market_agent.tools.definition import Tool
from sql_market_agent.tools.running import run_tool

T = TypeVar("T")

AT_ONCE = 4


@dataclass
class Job(Generic[T]):
    """Once it has run, it has a value or an error."""

    task: Task
    work: Callable[[], T]
    describe: Callable[[T], str]
    value: T | None = None
    error: AssistantError | None = None

    def needed(self) -> T:
        if self.value is None:
            raise self.error or ServiceError(f"{self.task.title} gave nothing.")
        return self.value


class Team:
    def __init__(self, context: Context) -> None:
        self._report = context.market.report
        self._jobs: list[Job[Any]] = []
        self._lock = threading.Lock()
        self.context = replace(context, market=replace(context.market, report=self._relay))

    def plan(self, role: str, title: str, work: Callable[[], T], describe: Callable[[T], str] = lambda _: "") -> Job[T]:
        """Add a job to the plan. `describe` words its outcome for the log."""
        self._jobs.append(job := Job(Task(role=role, title=title), work, describe))
        return job

    def call(self, role: str, title: str, tool: Tool, **args: Any) -> Job[Result]:
        return self.plan(role, title, lambda: run_tool(self.context, tool, args), reading(tool.name))

    def run(self, *jobs: Job[Any]) -> None:
        with ThreadPoolExecutor(AT_ONCE) as pool:
            list(pool.map(self._do, jobs))

    def do(self, role: str, title: str, work: Callable[[], T], describe: Callable[[T], str] = lambda _: "") -> Job[T]:
        self._do(job := self.plan(role, title, work, describe))
        return job

    def sign(self, result: Result) -> Result:
        return result.model_copy(update={"log": self._log})

    @property
    def _log(self) -> tuple[Task, ...]:
        return tuple(job.task for job in self._jobs)

    def _do(self, job: Job[Any]) -> None:
        self._change(job, state="running")
        started, limit = time.perf_counter(), self.context.market.settings.max_seconds
        try:
            if self.context.turn.seconds >= limit:
                raise ServiceError(f"The work had reached its limit of {limit:g} seconds (MARKET_AGENT_MAX_SECONDS).")
            job.value = job.work()
            outcome = {"state": "done", "detail": job.describe(job.value)}
        except AssistantError as error:
            job.error, outcome = error, {"state": "failed", "detail": str(error)}
        self._change(job, seconds=round(time.perf_counter() - started, 3), **outcome)

    def _change(self, job: Job[Any], **fields: Any) -> None:
        with self._lock:
            job.task = job.task.model_copy(update=fields)
            self._report(Planned(self._log))

    def _relay(self, event: Event) -> None:
        """The plan stands for the jobs' own steps, and for progress bars that would fight over one line."""
        if isinstance(event, Progress):
            self._report(Progress(event.text))


def reading(tool: str) -> Callable[[Result], str]:
    return lambda result: f"{tool}: {result.reading}"
