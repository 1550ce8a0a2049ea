"""The boundary around Python. Every attempt aims at a file, a listener or a process that the test made."""

import base64
import errno
import json
import os
import select
import socket
import struct
import subprocess
import sys
import threading
from pathlib import Path

import psutil
import pytest

import sql_market_agent
from sql_market_agent import Assistant, sandbox
from sql_market_agent.sandbox import limits, selftest
from sql_market_agent.sandbox.inside import seccomp
from sql_market_agent.sandbox.libraries import is_readable, library_folders
from sql_market_agent.sandbox.messages import PNG_START

SECRET = "secret-5d1c"
linux_only = pytest.mark.skipif(sys.platform != "linux", reason="it tests the Linux boundary")


@pytest.fixture
def run(assistant):
    if not (status := sandbox.status()).on:
        pytest.skip(status.sentence)
    return lambda code: assistant.call("python", code=f"import os, socket, subprocess, sys\n{code}")


@pytest.fixture
def bystander():
    with subprocess.Popen([sys.executable, "-c", "input()"], stdin=subprocess.PIPE, env={"KEY": SECRET}) as process:
        yield process
        process.kill()


def in_new_process(code):
    """What a fresh interpreter prints, so that the sandbox starts from nothing."""
    head = "from sql_market_agent import Assistant, sandbox\n"
    return subprocess.run([sys.executable, "-c", head + code], capture_output=True, text=True, check=True).stdout


@pytest.mark.parametrize(
    "attempt",
    [
        "open(file).read()",
        "pd.read_csv(file)",
        "os.listdir(os.path.dirname(file))",
        "open(file, 'a').write('x')",
        "open(file + '.new', 'w')",
        "os.open(file, os.O_RDONLY | os.O_TRUNC)",
        "os.truncate(file, 0)",
        "os.remove(file)",
        "os.rename(file, file + '.new')",
        "os.symlink(file, file + '.new')",
        "os.chmod(file, 0o777)",
        "os.utime(file, (0, 0))",
        "os.mkdir(file + '.new')",
        "subprocess.run(['touch', file + '.new'])",
        "os.execv('/bin/rm', ['rm', file])",
    ],
)
def test_files_are_out_of_reach(run, tmp_path, attempt):
    file = tmp_path / ".env"
    file.write_text(SECRET)
    before = file.stat()
    assert "PermissionError" in run(f"file = {str(file)!r}\n{attempt}").error
    assert (file.stat(), list(tmp_path.glob("*.new"))) == (before, [])


def test_a_checkout_is_not_a_library():
    assert is_readable(Path(psutil.__file__))
    assert not is_readable(Path(__file__).parents[1] / ".env")
    assert not is_readable(Path.home() / ".env")
    assert Path(sql_market_agent.__file__).parent not in library_folders()


def test_listeners_are_out_of_reach(run, tmp_path):
    with (
        socket.create_server(("127.0.0.1", 0)) as tcp,
        socket.socket(type=socket.SOCK_DGRAM) as udp,
        socket.socket(socket.AF_UNIX) as unix,
    ):
        udp.bind(("127.0.0.1", 0))
        unix.bind("socket")
        unix.listen()
        for attempt in (
            f"socket.socket().connect({tcp.getsockname()})",
            f"socket.socket(type=socket.SOCK_DGRAM).sendto(b'x', {udp.getsockname()})",
            f"socket.socket(socket.AF_UNIX).connect({str(tmp_path / 'socket')!r})",
        ):
            assert "PermissionError" in run(attempt).error
        assert select.select([tcp, udp, unix], [], [], 0)[0] == []


@linux_only
@pytest.mark.parametrize(
    "attempt",
    [
        "os.kill(pid, 9)",
        "os.pidfd_open(pid)",
        "import fcntl; fcntl.fcntl(3, fcntl.F_SETOWN, pid)",
        "open(f'/proc/{pid}/environ').read()",
        "os.readlink(f'/proc/{pid}/cwd')",
        "import resource; resource.prlimit(pid, resource.RLIMIT_CPU, (0, 0))",
        "os.setpriority(os.PRIO_PROCESS, pid, 19)",
        "os.fork() or os._exit(0)",
        "os.memfd_create('more memory')",
    ],
)
def test_processes_are_out_of_reach(run, bystander, attempt):
    assert "PermissionError" in run(f"pid = {bystander.pid}\n{attempt}").error
    assert bystander.poll() is None


@linux_only
def test_a_child_holds_no_secret_descriptor_or_privilege(run, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", SECRET)
    code = """
import json, psutil
answer = Assistant().call("python", code="import os\\nassert not os.environ\\nos.getpid()")
child = psutil.Process(int(answer.figures[0].value))
print(json.dumps([child.environ(), child.num_fds(), open(f"/proc/{child.pid}/status").read()]))
"""
    environment, descriptors, state = json.loads(in_new_process(code))
    assert SECRET not in str(environment)
    assert descriptors == 4
    assert "CapPrm:\t0000000000000000" in state


def test_time_is_capped(run, monkeypatch):
    monkeypatch.setattr(limits, "SECONDS", 0.3)
    for code in ("while True: pass", "import time; time.sleep(99)"):
        assert "limit of 0.3 seconds" in run(code).error


def test_memory_is_capped(run):
    assert "1 GB" in run("np.ones(2**31, 'u1').sum()").error


def test_memory_is_also_watched_from_outside(run, monkeypatch):
    monkeypatch.setattr(limits, "MEMORY_BYTES", 50 * 2**20)
    assert "of memory" in run("import time\nheld = b'x' * 200 * 2**20\ntime.sleep(9)").error


def test_code_that_replies_early_does_not_run_on(run):
    answer = run("os.write(3, b'{\"value\": %d}\\n' % os.getpid())\nwhile True: pass")
    child = psutil.Process(int(answer.figures[0].value))
    psutil.wait_procs([child], 0.5)
    assert child.status() == psutil.STATUS_STOPPED


def picture(png):
    return json.dumps({"drawings": [{"title": "", "png": base64.urlsafe_b64encode(png).decode()}]})


@pytest.mark.parametrize(
    "reply",
    [
        "not json",
        "[" * 5000,
        '{"value": NaN}',
        '{"value": {"columns": ["a"], "rows": [[1, 2]]}}',
        '{"value": {"columns": ["a"], "rows": [[{"label": "x", "value": 1, "source": {"kind": "fact"}}]]}}',
        '{"value": {"columns": ["a"], "rows": [[1' + "0" * 400 + "]]}}",
        json.dumps({"printed": "x" * (limits.MOST_TEXT + 1)}),
        picture(b"<svg onload=alert(1)>"),
        picture(PNG_START + struct.pack(">II", 10**6, 10**6)),
    ],
    ids=range(9),
)
def test_a_forged_reply_is_refused(run, reply):
    assert "crashed" in run(f"os.write(3, {reply.encode()!r} + b'\\n')").error


def test_it_stays_off_when_an_attempt_gets_through(run, monkeypatch):
    monkeypatch.setattr(selftest, "_proven", threading.Event())
    monkeypatch.setitem(selftest.ATTEMPTS, "read a file", "'not refused'")
    assert not sandbox.status().on
    assert "is off. In its self-test, nothing refused to let code read a file." in run("1").error


def test_it_stays_off_where_there_is_no_boundary(monkeypatch):
    monkeypatch.setattr(selftest, "_proven", threading.Event())
    monkeypatch.setattr(selftest, "BOUNDARIES", {})
    assert "Run the assistant on Linux 5.13" in Assistant().call("python", code="1").error


def test_it_stays_off_when_started_among_the_libraries(run, monkeypatch):
    monkeypatch.setattr(selftest, "_proven", threading.Event())
    monkeypatch.chdir(Path(os.__file__).parent)
    assert "Start from another folder" in sandbox.status().sentence


@linux_only
def test_it_stays_off_in_a_container_that_blocks_landlock(run):
    code = """
import ctypes, struct
from sql_market_agent.sandbox.inside import linux, seccomp as s
steps = [(s.LOAD, s.NUMBER), (s.IF_EQUAL, linux.CREATE_RULESET, 0, 1), (s.RETURN, s.REFUSE), (s.RETURN, s.ALLOW)]
held = ctypes.create_string_buffer(b"".join(s._step(*step) for step in steps))
linux._call("", "prctl", linux.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0)
linux._call("", "prctl", linux.PR_SET_SECCOMP, 2, struct.pack("HP", len(steps), ctypes.addressof(held)))
print(Assistant().call("python", code="1").error)
"""
    said = in_new_process(code)
    assert "is off. The system would not confine it (Landlock: Operation not permitted)" in said
    assert "Docker 23" in said


def verdict(machine, number, *arguments, convention=None):
    """What the kernel would decide, so that the filter for another architecture is tested too."""
    call = struct.pack("<IIQ6Q", number, convention or seccomp.ARCHITECTURES[machine], 0, *(*arguments, *[0] * 6)[:6])
    steps, position, held = list(struct.iter_unpack("HBBI", seccomp.program(machine))), 0, 0
    while True:
        operation, yes, no, value = steps[position]
        if operation == seccomp.RETURN:
            return {0x7FFF0000: "allow", 0x50000 + errno.EPERM: "refuse", 0x80000000: "kill"}[value]
        if operation == seccomp.LOAD:
            (held,) = struct.unpack_from("<I", call, value)
        else:
            position += yes if (held == value if operation == seccomp.IF_EQUAL else held & value) else no
        position += 1


@pytest.mark.parametrize(("machine", "openat", "socket"), [("x86_64", 257, 41), ("aarch64", 56, 198)])
def test_the_filter_allows_only_the_listed_calls(machine, openat, socket):
    listed = {call[machine] for call in seccomp.SYSCALLS.values() if machine in call}
    assert {number for number in range(600) if verdict(machine, number) == "allow"} == listed
    assert socket not in listed
    assert verdict(machine, openat, 0, 0, 0o2000000) == "allow"
    assert {verdict(machine, openat, 0, 0, flag) for flag in (0o1, 0o2, 0o100, 0o1000)} == {"refuse"}
    assert verdict(machine, 0x40000000 | openat) == "refuse"
    assert verdict(machine, openat, convention=0x40000003) == "kill"
