"""Our end of one confined process: it sends a cell, and watches the clock, the memory and the stop button."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

import psutil
from pydantic import ValidationError

from sql_market_agent.errors import InputError, ServiceError, StoppedError
from sql_market_agent.sandbox import limits
from sql_market_agent.sandbox.forkserver import fork_server
from sql_market_agent.sandbox.messages import Cell, Ready, Reply

WATCH_SECONDS = 0.05
OUT_OF_MEMORY = f"The code needed over {limits.MEMORY_BYTES // 2**30} GB of memory. Work on less data at a time."


class LostError(InputError):
    """The cell passed a limit or crashed, and its child is gone."""


class Child:
    def __init__(self, stop: threading.Event) -> None:
        deadline = time.monotonic() + limits.START_SECONDS
        try:
            self._connection = fork_server().fork()
            self._connection.settimeout(WATCH_SECONDS)
            try:
                ready = Ready.model_validate_json(self._receive(lambda: _check_time(stop, deadline)))
                if ready.problem:
                    raise ServiceError(ready.problem)
                self._process = psutil.Process(ready.pid)
                self._most_memory = self._process.memory_info().rss + limits.MEMORY_BYTES
            except BaseException:
                self._connection.close()
                raise
        except (OSError, LostError, psutil.Error) as error:
            raise ServiceError("Python's process did not start. Check that memory is free, then try again.") from error

    @property
    def is_alive(self) -> bool:
        return self._connection.fileno() != -1 and self._process.is_running()

    def run(self, cell: Cell, stop: threading.Event) -> Reply:
        deadline = time.monotonic() + limits.SECONDS

        def watch() -> None:
            _check_time(stop, deadline)
            if self._process.memory_info().rss > self._most_memory:  # macOS doesn't enforce a limit of its own
                raise LostError(OUT_OF_MEMORY)

        try:
            with self._awake():
                self._send(cell.model_dump_json().encode() + b"\n", watch)
                return Reply.model_validate_json(self._receive(watch))
        except (OSError, psutil.Error, ValidationError) as error:
            raise LostError("The code crashed Python. Try it another way, or on less data.") from error

    def close(self) -> None:
        with suppress(psutil.NoSuchProcess):
            self._process.kill()
        self._connection.close()

    @contextmanager
    def _awake(self) -> Iterator[None]:
        """A child is suspended between cells, or code could send an early reply and run on."""
        try:
            self._process.resume()
            yield
            self._process.suspend()
        except BaseException:
            self.close()
            raise

    def _send(self, line: bytes, watch: Callable[[], None]) -> None:
        rest = memoryview(line)
        while rest:
            watch()
            with suppress(TimeoutError):
                rest = rest[self._connection.send(rest) :]

    def _receive(self, watch: Callable[[], None]) -> bytearray:
        line = bytearray()
        while not line.endswith(b"\n"):
            watch()
            with suppress(TimeoutError):
                if not (piece := self._connection.recv(2**20)):
                    raise ConnectionResetError
                line += piece
            if len(line) > limits.MOST_REPLY_BYTES:
                raise LostError(f"The code's output is over {limits.MOST_REPLY_BYTES // 2**20} MB. Return less of it.")
        return line


def _check_time(stop: threading.Event, deadline: float) -> None:
    if stop.is_set():
        raise StoppedError
    if time.monotonic() > deadline:
        raise LostError(f"The code was stopped at its limit of {limits.SECONDS} seconds. Do less in one step.")
