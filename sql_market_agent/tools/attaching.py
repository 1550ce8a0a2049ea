"""Reading the files that a caller attaches. Tools never open paths: they read what was stored with the thread."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from sql_market_agent.errors import InputError

File = str | os.PathLike[str] | tuple[str, bytes]  # a path, or a name with its content

MOST_FILE_BYTES = 100 * 2**20


def paths_among(args: Mapping[str, Any]) -> dict[str, Path]:
    """The arguments of a program's tool call that are paths."""
    return {name: Path(args[name]) for name in ("file", "source") if _is_path(name, args.get(name))}


def _is_path(name: str, value: object) -> bool:
    """`source` may also be a company or a URL, and either argument the name of a file attached earlier."""
    if isinstance(value, os.PathLike):
        return True
    return isinstance(value, str) and (os.path.isfile(value) or (name == "file" and os.sep in value))  # noqa: PTH113


def read_file(file: File) -> tuple[str, bytes]:
    if isinstance(file, tuple):
        name, content = file
    else:
        name = Path(file).name
        try:
            with Path(file).expanduser().open("rb") as opened:
                content = opened.read(MOST_FILE_BYTES + 1)
        except OSError as error:
            raise InputError(f"Can't read {file}: {error.strerror}. Check the path.") from None
    if len(content) > MOST_FILE_BYTES:
        raise InputError(f"{name} is over {MOST_FILE_BYTES // 2**20} MB. Attach the part that you need.")
    return name, content
