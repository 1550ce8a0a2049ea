"""The allow-list in syscalls.toml, as a program for the kernel's filter. Any other call fails with EPERM."""

import errno
import struct
import tomllib
from pathlib import Path

ARCHITECTURES = {"x86_64": 0xC000003E, "aarch64": 0xC00000B7}
SYSCALLS = tomllib.loads(Path(__file__).with_name("syscalls.toml").read_text(encoding="utf-8"))

LOAD, IF_EQUAL, IF_ANY_BIT, RETURN = 0x20, 0x15, 0x45, 0x06
NUMBER, ARCHITECTURE, ARGUMENTS = 0, 4, 16  # offsets in the kernel's struct seccomp_data
ALLOW, REFUSE, KILL = 0x7FFF0000, 0x00050000 | errno.EPERM, 0x80000000


def program(machine: str) -> bytes:
    # A call made in another architecture's convention would have another meaning for each number.
    steps = [_step(LOAD, ARCHITECTURE), _step(IF_EQUAL, ARCHITECTURES[machine], yes=1), _step(RETURN, KILL)]
    steps.append(_step(LOAD, NUMBER))
    for call in SYSCALLS.values():
        if machine in call:
            verdict = [_step(RETURN, ALLOW)]
            if "argument" in call:
                load = _step(LOAD, ARGUMENTS + 8 * call["argument"])
                verdict = [load, _step(IF_ANY_BIT, call["refused_bits"], yes=1), *verdict, _step(RETURN, REFUSE)]
            steps += [_step(IF_EQUAL, call[machine], no=len(verdict)), *verdict]
    return b"".join([*steps, _step(RETURN, REFUSE)])


def _step(operation: int, value: int, yes: int = 0, no: int = 0) -> bytes:
    """`yes` and `no` are how many steps a test skips."""
    return struct.pack("HBBI", operation, yes, no, value)
