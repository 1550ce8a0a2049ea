"""A stand-in for Yahoo in a process of its own, with its replies made in advance."""

import json
import multiprocessing
import threading
import time
from contextlib import contextmanager
from datetime import timedelta

import httpx2
import pandas as pd

from tests.world import TODAY, Request, Stock, World, walk

HISTORIES = 100  # more symbols than this share them
YESTERDAY = TODAY - timedelta(days=3)  # TODAY is a Monday
RECENT = str(int(pd.Timestamp(TODAY - timedelta(days=20)).timestamp()))


def symbols(count):
    return [f"SYN{number:04}" for number in range(count)]


@contextmanager
def yahoo(years=25):
    """Its URL, and a function that sets its day and the seconds that each request takes."""
    context = multiprocessing.get_context("spawn")
    started = context.SimpleQueue()
    server = context.Process(target=_serve, args=(started, years), daemon=True)
    server.start()
    url = started.get()
    try:
        yield url, lambda day, delay: httpx2.post(f"{url}/control", json=[str(day), delay])
    finally:
        server.kill()


def _serve(started, years):
    world, replies, state = World(), {}, []
    for seed, symbol in enumerate(symbols(HISTORIES)):
        closes = walk(seed, TODAY.replace(year=TODAY.year - years)) + 1
        # Each pays quarterly, and one in sixty goes ex-dividend on the last day, as in a real market.
        dividends = {day: round(close * 0.004, 4) for day, close in closes.iloc[::-1].iloc[seed % 60 :: 63].items()}
        world.stocks[symbol] = Stock(symbol, closes, dividends, volume=1e6 + seed * 1e3)
        for world.today in (YESTERDAY, TODAY):
            for span, query in (("whole", {"period1": 0}), ("recent", {"period1": RECENT}), ("day", {})):
                replies[seed, str(world.today), span] = json.dumps(world.chart(Request(f"/{symbol}", query, {}, b"")))

    def chart(request):
        day, delay = state[-1]
        time.sleep(delay)
        start = request.query.get("period1")
        span = "day" if start is None else "recent" if int(start) >= int(RECENT) else "whole"
        return replies[int(request.url[-4:]) % HISTORIES, day, span]

    world.serve("/chart/SYN", chart)
    world.serve("^control", lambda request: state.append(json.loads(request.body)) or "ok")
    started.put(world.url)
    threading.Event().wait()
