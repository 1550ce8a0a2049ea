"""Time a confined pandas plot through the python tool, against the same in a fresh process with the same boundary.

python benchmarks/sandbox.py [ROUNDS]
"""

import statistics
import subprocess
import sys
import tempfile
import time

from sql_market_agent import Assistant, sandbox
from sql_market_agent.sandbox.forkserver import environment
from sql_market_agent.settings import read_settings

TARGET = 5
PLOT = """
days = pd.bdate_range("2020-01-02", periods=1250)
closes = pd.Series(100 * np.cumprod(1 + np.random.normal(0, 0.01, len(days))), days)
pd.DataFrame({"close": closes, "average": closes.rolling(50).mean()}).plot(title="Closes")
"""
FRESH = f"""
from sql_market_agent.sandbox.inside.boundary import confine
from sql_market_agent.sandbox.inside.cells import Cell, Notebook
from sql_market_agent.sandbox.libraries import library_folders
import os
assert confine(library_folders()) is None
os._exit(not Notebook().run(Cell(code={PLOT!r})).drawings)
"""


def main(rounds: int) -> None:
    started = time.perf_counter()
    if not (status := sandbox.status()).on:
        sys.exit(status.sentence)
    print(f"start and self-test, once: {time.perf_counter() - started:.2f} s")
    with tempfile.TemporaryDirectory() as home:
        assistant = Assistant(settings=read_settings(home=home, database_url=None))

        def plot(thread: str | None) -> str:
            answer = assistant.call("python", code=PLOT, thread=thread)
            assert answer.charts, answer.text
            return answer.thread

        thread = plot(None)
        ways = {
            "fresh process": lambda: subprocess.run([sys.executable, "-c", FRESH], env=environment(), check=True),
            "a new thread's first cell": lambda: plot(None),
            "a later cell": lambda: plot(thread),
        }
        seconds: dict[str, list[float]] = {way: [] for way in ways}
        for _ in range(rounds):  # in turn, so that other load weighs on each alike
            for way, run in ways.items():
                started = time.perf_counter()
                run()
                seconds[way].append(time.perf_counter() - started)
    medians = {way: statistics.median(times) for way, times in seconds.items()}
    for way, median in medians.items():
        print(f"{way}: {median * 1000:.0f} ms, {medians['fresh process'] / median:.1f}x")
    print(f"target for a warm cell: {TARGET}x")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 15)
