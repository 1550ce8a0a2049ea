"""Waiting for work that may never end. A blocked thread can't be interrupted, but it can be walked away from."""

import threading
from collections.abc import Callable
from concurrent.futures import Future, wait
from contextvars import copy_context
from typing import TypeVar

T = TypeVar("T")

CHECK_SECONDS = 0.05


def wait_for(work: Callable[[], T], check: Callable[[], None]) -> T:
    """Do `work` on a thread of its own, and call `check` on this one meanwhile. If that raises, the work is left."""
    outcome: Future[T] = Future()

    def run() -> None:
        try:
            outcome.set_result(work())
        except BaseException as error:  # noqa: BLE001 - raised again in whoever waits
            outcome.set_exception(error)

    check()
    threading.Thread(target=copy_context().run, args=(run,), daemon=True).start()
    while not wait([outcome], CHECK_SECONDS).done:
        check()
    return outcome.result()
