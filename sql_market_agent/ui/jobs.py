"""Work in the background. Each job runs on its own thread, so it outlives a redraw, a change of page and a reload."""

import threading
import time
from collections.abc import Callable, Sequence

from sql_market_agent.evidence import Answer, Step
from sql_market_agent.evidence.events import Draft, Event, Planned, Progress, StepFinished, StepStarted
from sql_market_agent.evidence.result import Task

FAULT = "Something went wrong in the app. Ask again; if it goes on, the terminal that runs it has the details."
UNCLAIMED_SECONDS = 3600  # after which its tab is taken to be closed; the thread holds the answer

Work = Callable[..., Answer]  # it is called with `on_event` and `stop`


class Job:
    """What the page shows of an answer on its way. Only the worker writes to it, apart from `stop`."""

    def __init__(self, question: str, files: Sequence[str] = (), position: int = 0) -> None:
        # It stands if the worker dies, so the page always has something to show.
        self.answer = Answer(question=question, marked=FAULT, error=FAULT, files=tuple(files), thread="")
        self.position = position  # how many answers come before it in its thread
        self.steps: dict[str, Step] = {}
        self.plan: tuple[Task, ...] = ()
        self.progress: Progress | None = None
        self.draft = ""
        self.started = time.monotonic()
        self.stop = threading.Event()
        self.done = threading.Event()

    def run(self, work: Work) -> None:
        try:
            self.answer = work(on_event=self._note, stop=self.stop)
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
_starting = threading.Lock()


def start(key: str, job: Job, work: Work) -> bool:
    """Whether it was started. It is not while another job has that key, as one from another tab may."""
    with _starting:
        for other_key, other in list(JOBS.items()):
            if other.done.is_set() and (other_key == key or time.monotonic() - other.started > UNCLAIMED_SECONDS):
                JOBS.pop(other_key, None)
        if JOBS.setdefault(key, job) is not job:
            return False
    threading.Thread(target=job.run, args=(work,), daemon=True).start()
    return True


def stop_all() -> None:
    for job in list(JOBS.values()):
        job.stop.set()
