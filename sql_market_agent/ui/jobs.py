"""Questions being answered. Each runs on its own thread, so it outlives a redraw, a change of page and a reload."""

import threading
import time
from collections.abc import Sequence

from sql_market_agent.assistant import Assistant
from sql_market_agent.evidence import Answer, Step
from sql_market_agent.evidence.events import Draft, Event, Planned, Progress, StepFinished, StepStarted
from sql_market_agent.evidence.result import Task

Attachment = tuple[str, bytes]

FAULT = "Something went wrong in the app. Ask again; if it goes on, the terminal that runs it has the details."


class Job:
    """What the page shows of an answer on its way. Only the worker writes to it, apart from `stop`."""

    def __init__(self, question: str, files: Sequence[Attachment], thread: str, position: int) -> None:
        names = tuple(name for name, _ in files)
        # It stands if the worker dies, so the page always has something to show.
        self.answer = Answer(question=question, marked=FAULT, error=FAULT, files=names, thread=thread)
        self.position = position  # how many answers come before it in its thread
        self.steps: dict[str, Step] = {}
        self.plan: tuple[Task, ...] = ()
        self.progress: Progress | None = None
        self.draft = ""
        self.started = time.monotonic()
        self.stop = threading.Event()
        self.done = threading.Event()

    def run(self, assistant: Assistant, files: Sequence[Attachment]) -> None:
        asked = self.answer
        try:
            self.answer = assistant.ask(asked.question, files, asked.thread, on_event=self._note, stop=self.stop)
        finally:
            self.done.set()

    def _note(self, event: Event) -> None:
        match event:
            case StepStarted(step) | StepFinished(step):
                self.steps[step.handle] = step
                self.progress, self.draft = None, ""
            case Progress(done=None) if self.progress and self.progress.done not in (None, 1):
                pass  # one item of a load mustn't take the place of the whole load's bar
            case Progress():
                self.progress = event
            case Planned(tasks):
                self.plan = tasks
            case Draft(text):
                self.progress, self.draft = None, text


JOBS: dict[str, Job] = {}  # by thread, until a page has shown the answer
UNCLAIMED_SECONDS = 3600  # after which its tab is taken to be closed; the thread holds the answer


def start(assistant: Assistant, question: str, files: Sequence[Attachment], thread: str, position: int) -> Job:
    for key, other in list(JOBS.items()):
        if other.done.is_set() and time.monotonic() - other.started > UNCLAIMED_SECONDS:
            JOBS.pop(key, None)
    job = JOBS[thread] = Job(question, files, thread, position)
    threading.Thread(target=job.run, args=(assistant, files), daemon=True).start()
    return job


def stop_all() -> None:
    for job in list(JOBS.values()):
        job.stop.set()
