"""What a tool can reach while one question is answered."""

import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

from sql_market_agent.errors import InputError
from sql_market_agent.evidence import Answer, Figure, Result, Stated, Step, Usage
from sql_market_agent.evidence.markup import listing
from sql_market_agent.market.market import Market
from sql_market_agent.store.threads import Thread, Upload

RECENT_ANSWERS = 20  # what a question reads of its thread, so that a long one is no slower


class Turn:
    """The work on one question so far. Tools that run in parallel share it."""

    def __init__(
        self,
        question: str,
        read_earlier: Callable[[], list[Answer]],
        stop: threading.Event,
        number_after: Callable[[int], int] | None = None,
    ) -> None:
        self.question = question
        self.stop = stop  # set when the answer is stopped or out of time; anything slow must watch it
        self.started = time.monotonic()
        self.steps: list[Step] = []  # finished ones, in the order they began
        self.usage = Usage()
        self._handles = 0
        self._read_earlier = read_earlier
        self._number_after = number_after or self._unused_after
        self._lock = threading.Lock()

    @cached_property
    def earlier(self) -> list[Answer]:
        """The recent answers, until a tool recalls them all. Most commands never read them."""
        return self._read_earlier()

    @property
    def seconds(self) -> float:
        return time.monotonic() - self.started

    def new_handle(self) -> str:
        with self._lock:
            self._handles = self._number_after(self._handles)
            return f"r{self._handles}"

    def _unused_after(self, last: int) -> int:
        return max([last, *(int(step.handle[1:]) for answer in self.earlier for step in answer.steps)]) + 1

    def record(self, step: Step) -> None:
        with self._lock:
            self.steps = sorted([*self.steps, step], key=lambda step: int(step.handle[1:]))

    def spend(self, model_calls: int = 0, input_tokens: int = 0, output_tokens: int = 0) -> None:
        with self._lock:
            self.usage = Usage(
                model_calls=self.usage.model_calls + model_calls,
                input_tokens=self.usage.input_tokens + input_tokens,
                output_tokens=self.usage.output_tokens + output_tokens,
            )


@dataclass(frozen=True)
class Context:
    market: Market
    thread: Thread
    turn: Turn = field(repr=False)
    by: Literal["user", "model"] = "user"  # who chose the tool's arguments

    def recall(self) -> None:
        """Read the whole thread, for a tool that needs more than its recent answers."""
        if len(self.turn.earlier) == RECENT_ANSWERS:
            self.turn.earlier = self.thread.answers()

    def steps(self) -> list[Step]:
        """The finished steps of the earlier answers and of this one, oldest first."""
        return [*(step for answer in self.turn.earlier for step in answer.steps), *self.turn.steps]

    def results(self) -> dict[str, Result]:
        """The thread's results by handle."""
        return {step.handle: step.result for step in self.steps() if step.result}

    def user_words(self) -> list[str]:
        """The earlier questions and this one."""
        return [*(answer.question for answer in self.turn.earlier), self.turn.question]

    def stated(self, label: str, value: float, unit: str, words: str) -> Figure:
        """A number from a tool's arguments. If a model gave it, the number check looks for its support."""
        return Figure(label=label, value=value, unit=unit, source=Stated(by=self.by, words=words))

    def upload(self, name: str | None = None) -> Upload:
        """The attached file of that name, or the newest. A tool never opens a path."""
        uploads = self.thread.uploads()
        named = [upload for upload in uploads if name is None or upload.name.casefold() == name.casefold()]
        if named:
            return named[-1]
        if not uploads:
            raise InputError("No file is attached. Attach one in the chat, or pass it with --file.")
        raise InputError(f'"{name}" is not attached. The files here are {listing(file.name for file in uploads)}.')
