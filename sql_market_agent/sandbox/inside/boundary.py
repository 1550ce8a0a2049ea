"""A process giving up, for good, all but computing and reading the libraries."""

import os
import resource
import sys
from pathlib import Path

from sql_market_agent.sandbox import limits
from sql_market_agent.sandbox.inside import linux, macos

RESOURCES = {
    resource.RLIMIT_CPU: limits.CPU_SECONDS,
    resource.RLIMIT_CORE: 0,
    resource.RLIMIT_FSIZE: 0,
    resource.RLIMIT_NOFILE: 128,
}


def confine(folders: list[Path]) -> str | None:
    """Confine this process. If that can't be done, give the reason and the remedy."""
    os.environ.clear()
    for name, value in limits.ONE_THREAD.items():  # for C libraries loaded later, such as scipy's
        os.putenv(name, value)
    sys.path[:] = [entry for entry in sys.path if any(map(Path(entry).resolve().is_relative_to, folders))]
    sys.dont_write_bytecode = True
    system = macos if sys.platform == "darwin" else linux
    try:
        for kind, most in RESOURCES.items():
            resource.setrlimit(kind, (most, most))
        system.confine(folders)
    except (OSError, ValueError) as error:
        return f"The system would not confine it ({error}). {system.REMEDY}"
    return None
