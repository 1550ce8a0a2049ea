"""llama.cpp in this process: one copy of each model, loaded in the background, which any thread may use."""

import os
import secrets
import threading
from collections.abc import Callable
from concurrent.futures import Future, wait
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import psutil

from sql_market_agent.agents.small.weights import GB, check_memory, fetch_weights, stored_weights
from sql_market_agent.errors import ServiceError
from sql_market_agent.evidence.events import Progress

CONTEXT_TOKENS = 2048
MOST_OUTPUT_TOKENS = 120
MOST_THREADS = 8  # past this, memory is the limit


@dataclass(frozen=True)
class Completion:
    text: str
    input_tokens: int
    output_tokens: int


class Engine:
    def __init__(self, weights: Path, threads: int | None) -> None:
        # Threads that spin while they wait are many times slower when other work takes a core from one of them.
        os.environ.setdefault("GOMP_SPINCOUNT", "3000")
        import xllamacpp

        params = xllamacpp.CommonParams()
        params.model.path = str(weights)
        params.n_ctx, params.n_parallel, params.cache_ram_mib = CONTEXT_TOKENS, 1, 0
        params.cpuparams.n_threads = params.cpuparams_batch.n_threads = threads or _cores()
        params.verbosity, params.warmup = -1, False
        # The library always listens on a loopback port. We call it directly, so that port gets a key nobody has.
        params.ui, params.api_keys = False, [secrets.token_hex()]
        try:
            self._server = xllamacpp.Server(params)
        except RuntimeError as error:
            raise ServiceError(f"llama.cpp can't load {weights}. Delete it, or choose another model.") from error
        self._lock = threading.Lock()
        self.has_failed = False

    def complete(self, prompt: str, grammar: str) -> Completion:
        """The likeliest line to follow `prompt`, of those that the GBNF `grammar` allows."""
        request = {
            "prompt": prompt,
            "grammar": grammar,
            "max_tokens": MOST_OUTPUT_TOKENS,
            "temperature": 0,
            "stop": ["\n"],
        }
        try:
            with self._lock:
                reply: dict[str, Any] = self._server.handle_completions(request)
            if reply.get("error", reply).get("type") == "server_error":
                raise RuntimeError(reply)
        except RuntimeError as error:
            self.has_failed = True
            raise ServiceError("The embedded model failed. Ask again, and it will be loaded afresh.") from error
        if "choices" not in reply or reply["choices"][0]["finish_reason"] != "stop":
            raise ServiceError("That is more than the embedded model can handle. Ask for one thing, in fewer words.")
        return Completion(
            reply["choices"][0]["text"], reply["usage"]["prompt_tokens"], reply["usage"]["completion_tokens"]
        )


class _Load:
    """It has its own thread, so a download goes on when the question that began it is stopped."""

    def __init__(self, name: str, threads: int | None) -> None:
        self.engine: Future[Engine] = Future()
        self.progress = Progress("Loading the model")
        threading.Thread(target=self._run, args=(name, threads), daemon=True).start()

    @property
    def has_failed(self) -> bool:
        return self.engine.done() and bool(self.engine.exception() or self.engine.result().has_failed)

    def _run(self, name: str, threads: int | None) -> None:
        try:
            weights = stored_weights(name) or fetch_weights(name, lambda progress: setattr(self, "progress", progress))
            self.progress = Progress("Loading the model")
            check_memory(weights.stat().st_size)
            self.engine.set_result(Engine(weights, threads))
        except Exception as error:  # noqa: BLE001 - raised again in whoever waits
            self.engine.set_exception(error)


_loads: dict[str, _Load] = {}
_loads_lock = threading.Lock()


def load_engine(name: str, threads: int | None, report: Callable[[Progress], None]) -> Engine:
    """Wait for the model, reporting progress. One that failed, in loading or since, is loaded again."""
    with _loads_lock:
        if name not in _loads or _loads[name].has_failed:
            _loads[name] = _Load(name, threads)
        load = _loads[name]
    while not load.engine.done():
        report(load.progress)
        wait([load.engine], timeout=0.5)
    return load.engine.result()


def engine_status(name: str) -> str:
    """Whether the model is ready to run, found without loading it or using the network."""
    if name in _loads and _loads[name].engine.done() and not _loads[name].has_failed:
        return f"The embedded model {name} is loaded."
    free = f"{psutil.virtual_memory().available / GB:.1f} GB of memory is free"
    if not (weights := stored_weights(name)):
        return f"The embedded model {name} will be fetched at the first question; {free}."
    check_memory(weights.stat().st_size)
    return f"The embedded model {name} is ready ({weights.stat().st_size / GB:.1f} GB); {free}."


def _cores() -> int:
    allowed = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else MOST_THREADS
    return min(psutil.cpu_count(logical=False) or 1, allowed, MOST_THREADS)
