"""Several processes on one database."""

import json
import os
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from sql_market_agent import Assistant
from sql_market_agent.sources.sec import REQUESTS_PER_SECOND

START = """
import sys
from sql_market_agent import Assistant
assistant = Assistant(as_of="2025-06-30")
print("ready", flush=True)
sys.stdin.readline()
"""


@pytest.fixture
def start(database):
    """Start a process for each program, and let them go at the same moment."""
    started = []

    def start(*programs):
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        new = [subprocess.Popen([sys.executable, "-c", START + program], **pipes) for program in programs]
        started.extend(new)
        assert {process.stdout.readline() for process in new} == {"ready\n"}
        for process in new:
            os.write(process.stdin.fileno(), b"\n")
        return new

    yield start
    for process in started:
        process.kill()
        process.communicate()


def test_on_a_new_database_they_migrate_once_fetch_a_company_once_and_share_the_sql_login(start, world):
    def slowly(request):
        time.sleep(0.5)  # so that the others arrive meanwhile
        return world.chart(request)

    world.serve("chart/ACME", slowly)
    program = "print(assistant.ask(\"/sql SELECT max(close) FROM prices WHERE symbol = 'ACME'\").figures[0].value)"
    closes = [float(process.stdout.read()) for process in start(*[program] * 3)]
    assert closes == [world.stocks["ACME"].closes.max()] * 3
    assert len([request for request in world.asked("chart/ACME") if "period1" in request.query]) == 1


def test_a_lock_holds_off_another_process_until_its_holder_dies(start):
    (holder,) = start("with assistant.market().database.lock('prices of ACME'): print('held', flush=True); input()")
    assert holder.stdout.readline() == "held\n"
    database, entered = Assistant().market().database, threading.Event()

    def enter():
        with database.lock("prices of ACME"):
            entered.set()

    with ThreadPoolExecutor(1) as pool:
        pool.submit(enter)
        with database.lock("prices of BOLT"):
            was_held_off = not entered.wait(0.5)
        holder.kill()
    assert was_held_off
    assert entered.is_set()


def test_together_they_keep_to_the_rate_of_the_sec(start, world):
    arrivals = []
    world.serve(r"sec\.gov/page", lambda _: arrivals.append(time.time()) or "{}")
    program = """
import time
from sql_market_agent.sources.sec import sec_download
market, began = assistant.market(), time.time()
list(market.each("", lambda _: sec_download(market.settings, "https://www.sec.gov/page"), range(8)))
print(began)
"""
    began = min(json.loads(process.stdout.read()) for process in start(*[program] * 3))
    assert len(arrivals) == 24
    # A busy machine can make a request late, but nothing may make one early.
    assert all(arrival >= began + turn / REQUESTS_PER_SECOND - 0.01 for turn, arrival in enumerate(sorted(arrivals)))


def test_a_chat_goes_on_in_another_process_with_its_files_and_python_state(start, assistant):
    first = assistant.ask("/python doubled = 21 * 2", [("mine.csv", b"Name,Paid\nA,5\nB,6")])
    ask = "print(assistant.ask({!r}, thread={!r}).figures[0].value)".format
    (other,) = start(
        f"{ask('/python doubled + 1', first.thread)}\n{ask('/sql SELECT sum(paid) FROM mine', first.thread)}"
    )
    assert [*map(float, other.stdout)] == [43, 11]
