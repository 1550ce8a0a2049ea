"""One child for each active thread. A lost child is replaced by running the thread's earlier cells again."""

import threading
import time
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Literal

from sql_market_agent.errors import StoppedError
from sql_market_agent.sandbox import limits
from sql_market_agent.sandbox.child import WATCH_SECONDS, Child, LostError
from sql_market_agent.sandbox.messages import Cell, Reply

Variables = Literal["kept", "restored", "lost"]
Earlier = Sequence[tuple[str, Callable[[], Cell]]]  # each cell's code, and how to make it again with its inputs


@dataclass
class _Seat:
    child: Child | None = None
    ran: Counter[str] = field(default_factory=Counter)
    idle: threading.Timer | None = None  # None while a cell runs

    def close(self) -> None:
        if self.idle:
            self.idle.cancel()
        if self.child:
            self.child.close()


_seats: dict[str, _Seat] = {}  # by thread, the least recently used first
_changed = threading.Condition()


def run_cell(thread: str, cell: Cell, earlier: Earlier, stop: threading.Event) -> tuple[Reply, Variables]:
    """Run a cell after the thread's earlier ones, and say what became of their variables."""
    with _seat(thread, stop) as seat:
        variables: Variables = "kept"
        stored = Counter(code for code, _ in earlier)
        # Another process may have added cells to the thread since this child last ran.
        if not (seat.child and seat.child.is_alive and stored <= seat.ran):
            seat.close()
            seat.child, variables = _restore(earlier, stop)
            seat.ran = stored
        reply = seat.child.run(cell, stop)
        seat.ran[cell.code] += 1
        return reply, variables


def _restore(earlier: Earlier, stop: threading.Event) -> tuple[Child, Variables]:
    child, deadline = Child(stop), time.monotonic() + limits.RESTORE_SECONDS
    try:
        for _, make_cell in earlier:
            if time.monotonic() > deadline:
                raise LostError
            child.run(make_cell(), stop)
    except LostError:  # half of the cells would leave variables with old values, which is worse than none
        child.close()
        return Child(stop), "lost"
    return child, "restored" if earlier else "kept"


@contextmanager
def _seat(thread: str, stop: threading.Event) -> Iterator[_Seat]:
    with _changed:
        while not (seat := _take(thread)):
            if stop.is_set():
                raise StoppedError
            _changed.wait(WATCH_SECONDS)
    try:
        yield seat
    finally:
        with _changed:
            seat.idle = threading.Timer(limits.IDLE_SECONDS, _expire, [thread])
            seat.idle.daemon = True
            seat.idle.start()
            _changed.notify_all()


def _take(thread: str) -> _Seat | None:
    """The thread's seat, or a new one in place of the longest idle. None if it must wait."""
    if seat := _seats.get(thread):
        if not seat.idle:
            return None
        seat.idle.cancel()
        seat.idle = None
    elif len(_seats) >= limits.MOST_CHILDREN:
        if not (idle := [name for name, other in _seats.items() if other.idle]):
            return None
        _seats.pop(idle[0]).close()
    _seats[thread] = _seats.pop(thread, _Seat())
    return _seats[thread]


def _expire(thread: str) -> None:
    with _changed:
        if thread in _seats and _seats[thread].idle is threading.current_thread():
            _seats.pop(thread).close()
