"""The boundary on Linux: Landlock decides which files, and seccomp which system calls. Neither needs privileges."""

import ctypes
import os
import resource
import signal
import struct
from pathlib import Path

import psutil

from sql_market_agent.sandbox import limits
from sql_market_agent.sandbox.inside.seccomp import ARCHITECTURES, program

REMEDY = (
    "It needs Linux 5.13 or later on x86_64 or aarch64, with landlock in the kernel's lsm= list; "
    "in a container, also Docker 23 or later, or a seccomp profile that allows the landlock calls."
)

PR_SET_PDEATHSIG, PR_SET_SECCOMP, PR_SET_NO_NEW_PRIVS = 1, 22, 38
SECCOMP_MODE_FILTER = 2
CAPABILITY_VERSION_3 = 0x20080522

CREATE_RULESET, ADD_RULE, RESTRICT_SELF = 444, 445, 446  # Landlock's calls, the same on every architecture
RULE_PATH_BENEATH = 1
READ_FILES_AND_FOLDERS = 0b1100
# Those of Landlock's first version. Seccomp refuses the calls that later versions added rights for.
ALL_FILE_RIGHTS = 2**13 - 1


def confine(folders: list[Path]) -> None:
    machine = os.uname().machine
    if machine not in ARCHITECTURES:
        raise OSError(f"this is {machine}")
    instructions = program(machine)
    memory = psutil.Process().memory_info().vms + limits.MEMORY_BYTES
    resource.setrlimit(resource.RLIMIT_AS, (memory, memory))
    _call("prctl", "prctl", PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0)
    _read_only(folders)
    _call("capset", "capset", struct.pack("Ii", CAPABILITY_VERSION_3, 0), bytes(24))  # root keeps no powers
    _call("prctl", "prctl", PR_SET_PDEATHSIG, signal.SIGKILL)
    held = ctypes.create_string_buffer(instructions)
    header = struct.pack("HP", len(instructions) // 8, ctypes.addressof(held))
    _call("seccomp", "prctl", PR_SET_SECCOMP, SECCOMP_MODE_FILTER, header)


def _read_only(folders: list[Path]) -> None:
    ruleset = _call("Landlock", "syscall", CREATE_RULESET, struct.pack("Q", ALL_FILE_RIGHTS), 8, 0)
    for folder in folders:
        opened = os.open(folder, os.O_RDONLY)
        rule = struct.pack("=Qi", READ_FILES_AND_FOLDERS, opened)
        _call("Landlock", "syscall", ADD_RULE, ruleset, RULE_PATH_BENEATH, rule, 0)
        os.close(opened)
    _call("Landlock", "syscall", RESTRICT_SELF, ruleset, 0)
    os.close(ruleset)


def _call(feature: str, function: str, *arguments: int | bytes) -> int:
    words = [ctypes.c_long(argument) if isinstance(argument, int) else argument for argument in arguments]
    outcome: int = ctypes.CDLL(None, use_errno=True)[function](*words)
    if outcome < 0:
        raise OSError(f"{feature}: {os.strerror(ctypes.get_errno())}")
    return outcome
