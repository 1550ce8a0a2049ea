"""The watch that a caller keeps on one question, so that nothing in it outlasts the time cap or the stop button."""

import queue
import threading
import time
from collections.abc import Callable
from typing import TypeVar

from sql_market_agent.errors import CapReachedError, StoppedError
from sql_market_agent.evidence.events import Event, Planned, Progress
from sql_market_agent.waiting import wait_for

T = TypeVar("T")


class Watch:
    def __init__(self, seconds: float, on_event: Callable[[Event], None] | None, stop: threading.Event | None) -> None:
        self.ended = threading.Event()  # tells work that was left behind to give up
        self._seconds, self._on_event, self._stop = seconds, on_event, stop or threading.Event()
        self._events: queue.SimpleQueue[Event] = queue.SimpleQueue()
        self._since = time.monotonic()

    def report(self, event: Event) -> None:
        """For the work to call, from any thread."""
        if self._stop.is_set() or self.ended.is_set():
            raise StoppedError
        if _is_headway(event):
            self._since = time.monotonic()
        self._events.put(event)

    def run(self, work: Callable[[], T]) -> T:
        try:
            return wait_for(work, self._check)
        finally:
            self.ended.set()
            self._pass_on()

    def _check(self) -> None:
        self._pass_on()
        if self._stop.is_set():
            raise StoppedError
        if time.monotonic() - self._since >= self._seconds:
            raise CapReachedError(f"{self._seconds:g} seconds", "SECONDS")

    def _pass_on(self) -> None:
        while not self._events.empty():
            event = self._events.get()
            if self._on_event:
                self._on_event(event)


def _is_headway(event: Event) -> bool:
    """It starts the clock again: a load of 500 companies takes longer than the cap, and has not hung."""
    return isinstance(event, Planned) or (isinstance(event, Progress) and (event.done is not None or not event.timed))
