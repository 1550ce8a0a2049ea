"""What ten times the symbols cost, with three years of prices each: python -m benchmarks.scale"""

import tempfile

from benchmarks.stock_build import market
from benchmarks.stock_build.compare import QUERIES, our_assistant, timed
from tests.world import TODAY

FEW, MANY = 500, 5000


def costs(mirror, count):
    with tempfile.TemporaryDirectory() as folder:
        assistant = our_assistant(f"sqlite:///{folder}/market.db", mirror)
        commands = {"one company's year": "/prices SYN0007 2024"}
        commands |= {work: "/sql " + query.format(10) for work, query in QUERIES.items()}
        seconds = {"load": timed(lambda: assistant.call("sync", companies=market.symbols(count)))[0]}
        assistant.ask("/sql SELECT 1")  # its imports are no part of the cost
        for work, command in commands.items():
            seconds[work], answer = timed(assistant.ask, command)
            assert answer.figures, answer.text
        return seconds


def main():
    with market.yahoo(years=3) as (mirror, control):
        control(TODAY, 0)
        costs(mirror, 10)
        before, many, after = (costs(mirror, count) for count in (FEW, MANY, FEW))
    few = {work: (before[work] + after[work]) / 2 for work in many}  # which evens out a drift in the machine's speed
    for work in few:
        print(f"| {work} | {few[work]:.3g} s | {many[work]:.3g} s | {many[work] / few[work]:.1f}x |")


if __name__ == "__main__":
    main()
