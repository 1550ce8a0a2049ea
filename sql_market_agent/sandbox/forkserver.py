"""A process with no secrets in it, which loads pandas and matplotlib once and forks a child on request."""

import atexit
import os
import socket
import subprocess
import sys
import threading
from pathlib import Path

from platformdirs import user_cache_path

from sql_market_agent.sandbox.limits import ONE_THREAD

# Loading the libraries makes little garbage, and looking for it would take a tenth of the time.
START = "import gc; gc.disable(); from sql_market_agent.sandbox.inside.server import serve; serve()"


class ForkServer:
    def __init__(self) -> None:
        self._requests, theirs = socket.socketpair()
        with theirs:
            self.process = subprocess.Popen(
                [sys.executable, "-P", "-s", "-c", START],
                stdin=theirs.fileno(),
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                env=environment(),
                cwd="/",
                start_new_session=True,
            )
        atexit.register(self.close)

    def fork(self) -> socket.socket:
        """A connection to a new child. The server only passes it on, so it never holds a thread's data."""
        ours, theirs = socket.socketpair()
        with theirs:
            socket.send_fds(self._requests, [b"."], [theirs.fileno()])
        return ours

    def close(self) -> None:
        """The server ends itself and its children when this connection closes, even if we were killed."""
        self._requests.close()


def environment() -> dict[str, str]:
    """All that the server is told: where the libraries are, and to start no threads, which a fork would lose."""
    return {
        "PYTHONPATH": os.pathsep.join(str(Path(entry).resolve()) for entry in sys.path),
        "LD_LIBRARY_PATH": os.environ.get("LD_LIBRARY_PATH", ""),
        "PYTHONHASHSEED": "0",
        "PYTHONUTF8": "1",
        "MPLBACKEND": "agg",
        "MPLCONFIGDIR": str(user_cache_path("sql-market-agent") / "matplotlib"),
        "MPL_IGNORE_SYSTEM_FONTS": "1",
        "ARROW_DEFAULT_MEMORY_POOL": "system",
        "JE_ARROW_MALLOC_CONF": "background_thread:false",
        **ONE_THREAD,
    }


_server: ForkServer | None = None
_starting = threading.Lock()


def fork_server() -> ForkServer:
    """This process's server, started again if it has ended."""
    global _server
    with _starting:
        if _server is None or _server.process.poll() is not None:
            _server = ForkServer()
        return _server
