"""Many chats at once during a sync, and a long soak, on a throwaway Postgres with a scripted model.

python -m benchmarks.load chats [--chats 25] [--questions 8]
python -m benchmarks.load soak [--questions 1000]

The made-up services and the model run in a process of their own, so the time and memory here are the assistant's.
"""

import gc
import multiprocessing
import re
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from functools import cache
from itertools import count
from tempfile import TemporaryDirectory

import click
import numpy as np
import psutil

from sql_market_agent import Assistant
from sql_market_agent.settings import Settings
from sql_market_agent.store.database import close_databases
from tests.everything import serve_everything
from tests.postgres import Postgres, find_programs
from tests.scripted import ScriptedModel, call
from tests.world import TODAY, Stock, World, walk

SYMBOLS = [f"Z{first}{second}" for first in "ABCDE" for second in "ABCDEFGHIJ"]
YEARS = range(2020, 2025)
QUESTION = "What did {symbol} return in {year}? This is for {mark}."
SLASH_COMMANDS = (
    "/prices {symbol} volatility {year}",
    "/sql SELECT max(close) + {number} FROM prices WHERE symbol = '{symbol}'",
    "/calculator {number} * 1.5",
    "/financials ACME revenue FY2023",
    "/macro 10-year treasury 2024",
)


def reply(request):
    """Look the company up, then state the figure and whom it is for."""
    asked = next(message for message in reversed(request["messages"]) if message["role"] == "user")
    symbol, year, mark = re.match(r"What did (\w+) return in (\d+)\? This is for (\w+)", asked["content"]).groups()
    if (last := request["messages"][-1]) is asked:
        return call("prices", companies=[symbol], period=year, metrics=["total_return"])
    return f"For {mark}: it was " + re.search(r"\{\{\w+\}\}", last["content"])[0] + "."


def serve(pipe):
    world, cents = World(), count(1)
    serve_everything(world)
    world.stocks |= {symbol: Stock(f"{symbol} Inc.", closes(symbol)) for symbol in SYMBOLS}

    def chart(request):
        """A dividend that is never the same twice, so that each sync replaces the whole history."""
        world.stocks[request.url.rsplit("/", 1)[1]].dividends = {"2025-06-25": 0.5 + next(cents) % 97 / 100}
        return world.chart(request)

    world.serve("chart/Z", chart)
    model = ScriptedModel(world)
    model.play(reply)
    pipe.send((world.url, model.url))
    pipe.recv()


@cache
def closes(symbol):
    return walk(SYMBOLS.index(symbol))


@contextmanager
def deployed():
    ours, theirs = multiprocessing.Pipe()
    services = multiprocessing.Process(target=serve, args=(theirs,), daemon=True)
    services.start()
    mirror, model = ours.recv()
    with closing(Postgres(find_programs())) as postgres, TemporaryDirectory() as home:
        try:
            yield Settings(
                _env_file=None,
                home=home,
                database_url=f"{postgres.url}/postgres",
                mirror=mirror,
                contact="Load load@example.com",
                model="openai:scripted",
                openai_base_url=model,
                openai_api_key="none",
            )
        finally:
            close_databases()
            services.terminate()


def ask(assistant, number, thread):
    """The answer, and what is wrong with it: "error", "crossed" or nothing."""
    symbol, year = SYMBOLS[number % len(SYMBOLS)], YEARS[number // len(SYMBOLS) % len(YEARS)]
    mark = "".join(chr(ord("k") + int(digit)) for digit in f"{number:05}")  # digits would need support
    answer = assistant.ask(QUESTION.format(symbol=symbol, year=year, mark=mark), thread=thread)
    if answer.error or not answer.figures or answer.unverified:
        print(answer.text)
        return answer, "error"
    expected = closes(symbol)[: str(year)].iloc[-1] / closes(symbol)[: str(year - 1)].iloc[-1] - 1
    figure = answer.figures[0]
    is_own = answer.text.startswith(f"For {mark}:") and figure.company == symbol and np.isclose(figure.value, expected)
    return answer, None if is_own else "crossed"


def megabytes():
    return psutil.Process().memory_info().rss / 2**20


@click.group()
def main():
    print(f"{psutil.cpu_count()} cores, load average {psutil.getloadavg()[0]:.1f}")


@main.command()
@click.option("--chats", default=25)
@click.option("--questions", default=8, help="In each chat, with no pause between them.")
def chats(chats, questions):
    seconds, faults, syncs, memory, done = [], [], [], [], threading.Event()

    def chat(place):
        assistant, thread, answers = Assistant(TODAY, settings=settings, owner=f"user {place}"), None, []
        for number in range(place * questions, (place + 1) * questions):
            started = time.perf_counter()
            answer, fault = ask(assistant, number, thread)
            seconds.append(time.perf_counter() - started)
            memory.append(megabytes())
            faults.append(fault)
            answers.append(answer)
            thread = answer.thread
        if assistant.thread(thread).answers() != answers or len(assistant.threads()) != 1:
            faults.append("crossed")

    def sync():
        while not done.is_set():
            syncs.append(first.call("sync", companies=SYMBOLS))

    with deployed() as settings, ThreadPoolExecutor(chats + 1) as pool:
        first = Assistant(TODAY, settings=settings)
        first.call("sync", companies=SYMBOLS[::2])  # the chats and the sync compete to load the rest
        ask(first, 0, None)
        alone = np.median([ask(first, number, None)[0].seconds for number in range(2, 20, 2)])
        idle, started, used = megabytes(), time.perf_counter(), time.process_time()
        syncing = pool.submit(sync)
        try:
            list(pool.map(chat, range(chats)))
        finally:
            done.set()
        took, used = time.perf_counter() - started, time.process_time() - used
        syncing.result()
    errors = faults.count("error") + sum(bool(answer.error or answer.results[0].notes) for answer in syncs)
    print(f"{len(seconds)} questions in {chats} chats during {len(syncs)} syncs of {len(SYMBOLS)} companies")
    print(f"{errors} errors, {faults.count('crossed')} crossed; {took:.1f} s in all, {used:.1f} s of CPU")
    print(f"latency: alone {alone:.2f} s, median {np.median(seconds):.2f} s, p95 {np.percentile(seconds, 95):.2f} s")
    print(f"memory: {idle:.0f} MB before, {max(memory):.0f} MB at most")
    raise SystemExit(bool(errors or any(faults)))


@main.command()
@click.option("--questions", default=1000)
def soak(questions):
    """Two questions in three go to the model. Three in four are in one thread, and the rest each start their own."""
    with deployed() as settings:
        Assistant(TODAY, settings=settings).call("sync", companies=SYMBOLS)
        long, faults, batch, used = None, 0, max(questions // 10, 1), time.process_time()
        print("questions  MB  objects  threads  files  CPU ms a question  faults")
        for number in range(1, questions + 1):
            assistant, thread = Assistant(TODAY, settings=settings), long if number % 4 else None
            if number % 3:
                answer, fault = ask(assistant, number, thread)
            else:
                words = {"symbol": SYMBOLS[number % len(SYMBOLS)], "year": YEARS[number % 4], "number": number}
                answer = assistant.ask(SLASH_COMMANDS[number % len(SLASH_COMMANDS)].format(**words), thread=thread)
                fault = answer.error
            long, faults = long or answer.thread, faults + bool(fault)
            if number % batch == 0:
                each, process = (time.process_time() - used) / batch * 1000, psutil.Process()
                gc.collect()
                held = f"{megabytes():4.0f} {len(gc.get_objects()):8} {process.num_threads():8} {process.num_fds():6}"
                print(f"{number:8} {held} {each:18.0f} {faults:7}", flush=True)
                used = time.process_time()
    raise SystemExit(bool(faults))


if __name__ == "__main__":
    main()
