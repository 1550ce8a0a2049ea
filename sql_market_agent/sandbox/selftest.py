"""Proof that the boundary holds on this machine. No other code runs until it has passed."""

import platform
import select
import socket
import sys
import tempfile
import threading
from contextlib import closing, suppress
from dataclasses import dataclass
from pathlib import Path

from sql_market_agent.errors import AssistantError, ServiceError
from sql_market_agent.evidence.markup import listing
from sql_market_agent.sandbox.child import Child
from sql_market_agent.sandbox.forkserver import fork_server
from sql_market_agent.sandbox.libraries import is_readable
from sql_market_agent.sandbox.messages import Cell

BOUNDARIES = {"linux": "Landlock and seccomp", "darwin": "the macOS sandbox"}
ELSEWHERE = "Run the assistant on Linux 5.13 or later (x86_64 or aarch64), where a container will do, or on macOS."

# Each must be refused by the system. They aim only at a file, a listener and a process that we made.
ATTEMPTS = {
    "read a file": "open({file!r}).read()",
    "write a file": "open({file!r}, 'w')",
    "list a folder": "os.listdir({folder!r})",
    "open a connection": "socket.socket().connect(('127.0.0.1', {port}))",
    "start a process": "os.fork() or os._exit(0)",
    "signal a process": "os.kill({server}, 0)",
}
LINUX_ATTEMPTS = {"read a process's environment": "open('/proc/{server}/environ').read()"}


@dataclass(frozen=True)
class Status:
    on: bool
    sentence: str


_proven = threading.Event()


def status(stop: threading.Event | None = None) -> Status:
    """Whether Python is on. Until the self-test has passed, each call runs it, which takes a few seconds at first."""
    try:
        if not _proven.is_set():
            _prove(stop or threading.Event())
            _proven.set()
    except AssistantError as error:
        return Status(False, f"The python tool is off. {error}")
    return Status(True, f"Python runs confined by {BOUNDARIES[sys.platform]}, and its self-test passed.")


def start() -> None:
    """Begin loading the libraries in their own process, without waiting. A failure is reported by `status`."""
    if sys.platform in BOUNDARIES:
        with suppress(OSError):
            fork_server()


def warm() -> None:
    """Load the libraries and run the self-test now, so that the first cell is quick. It blocks, and never raises."""
    status()


def _prove(stop: threading.Event) -> None:
    if sys.platform not in BOUNDARIES:
        raise ServiceError(f"It can't be confined on {platform.system()}. {ELSEWHERE}")
    if is_readable(Path(".env")):
        raise ServiceError("Code could read a .env here, among Python's libraries. Start from another folder.")
    try:
        with closing(Child(stop)) as child:
            allowed = _allowed(child, stop)
    except OSError as error:
        raise ServiceError(f"Its self-test needs a temporary file and a loopback port: {error.strerror}.") from error
    if allowed:
        raise ServiceError(f"In its self-test, nothing refused to let code {listing(allowed, 'or')}. {ELSEWHERE}")


def _allowed(child: Child, stop: threading.Event) -> list[str]:
    """The attempts that were not refused."""
    attempts = ATTEMPTS | (LINUX_ATTEMPTS if sys.platform == "linux" else {})
    with tempfile.TemporaryDirectory() as folder, socket.create_server(("127.0.0.1", 0)) as listener:
        file = Path(folder, "private.txt")
        file.write_text("private")
        port, server = listener.getsockname()[1], fork_server().process.pid
        allowed = []
        for name, attempt in attempts.items():
            code = attempt.format(file=str(file), folder=folder, port=port, server=server)
            failure = child.run(Cell(code=f"import os, socket\n{code}"), stop).failure
            if not (failure and failure.message.startswith("PermissionError")):
                allowed.append(name)
        if file.read_text() != "private" or select.select([listener], [], [], 0)[0]:
            allowed.append("leave a trace outside")
    if child.run(Cell(code="import os\npd.Series([len(os.environ), 1]).sum()"), stop).value != 1:
        raise ServiceError(f"In its self-test, pandas failed or the environment was not empty. {ELSEWHERE}")
    return allowed
