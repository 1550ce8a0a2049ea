"""The only folders that confined code may read."""

import sys
import sysconfig
import zoneinfo
from importlib.util import find_spec
from pathlib import Path

PACKAGES = ("matplotlib", "numpy", "pandas", "pydantic")


def library_folders() -> list[Path]:
    """Not `sys.path`: an editable install puts the checkout there, and `.env` with it."""
    specs = [find_spec(name) for name in PACKAGES]
    installed = [str(Path(spec.origin).parents[1]) for spec in specs if spec and spec.origin]
    shared = [f"{sys.base_prefix}/lib", "/lib64", "/usr/lib64"]  # what extension modules link to
    if architecture := sysconfig.get_config_var("MULTIARCH"):
        shared += [f"/lib/{architecture}", f"/usr/lib/{architecture}"]
    folders = [sysconfig.get_path("stdlib"), *installed, *shared, *zoneinfo.TZPATH]
    return sorted({Path(folder).resolve() for folder in folders if Path(folder).is_dir()})


def is_readable(path: Path) -> bool:
    return any(map(path.expanduser().resolve().is_relative_to, library_folders()))
