"""The boundary on macOS: a profile for the system's own sandbox, the one that `sandbox-exec` applies."""

import ctypes
import json
from pathlib import Path

REMEDY = "Start the assistant outside any other sandbox, or in a Linux container."

SYSTEM_LIBRARIES = [Path("/usr/lib"), Path("/System/Library")]

# Only hardware facts may be read by sysctl: kern.procargs2 would show other processes' environments.
PROFILE = """
(version 1)
(deny default)
(deny process-info*)
(allow process-info* (target self))
(allow sysctl-read (sysctl-name-prefix "hw.") (sysctl-name-prefix "kern.os") (sysctl-name "kern.version"))
(allow file-read-metadata)
(allow file-read* file-map-executable {folders})
"""


def confine(folders: list[Path]) -> None:
    quoted = [json.dumps(str(folder), ensure_ascii=False) for folder in [*folders, *SYSTEM_LIBRARIES]]
    profile = PROFILE.format(folders=" ".join(f"(subpath {folder})" for folder in quoted))
    problem = ctypes.c_char_p()
    if ctypes.CDLL(None).sandbox_init(profile.encode(), ctypes.c_uint64(0), ctypes.byref(problem)):
        raise OSError((problem.value or b"sandbox_init failed").decode().strip())
