"""The check's two error rates on generated sentences and tables, and its time for one answer.

python -m benchmarks.checking [--seed N] [--count N] [--show]
"""

import argparse
import random
import statistics
import time

from sql_market_agent.checking.check import check
from tests.sentences import ALTERATIONS, cases, errors, evidence, support_for

SENTENCES_IN_AN_ANSWER = 12
ANSWERS = 50


def milliseconds(seed: int) -> list[float]:
    """CPU time to gather a thread's evidence afresh and check one answer against it."""
    times = []
    for answer in range(seed, seed + ANSWERS):
        figures = evidence(random.Random(answer))
        text = "\n\n".join(text for _, text, kind in cases(answer, SENTENCES_IN_AN_ANSWER) if not kind)
        started = time.process_time()
        check(text, support_for(figures))
        times.append(1000 * (time.process_time() - started))
    return times


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=2)
    parser.add_argument("--count", type=int, default=10_000)
    parser.add_argument("--show", action="store_true", help="print each text that the check got wrong")
    args = parser.parse_args()
    tried, missed = errors(args.seed, args.count)
    print(f"true numbers marked: {len(missed[None])} of {tried[None]} ({len(missed[None]) / tried[None]:.2%})")
    passed, altered = sum(len(missed[kind]) for kind in ALTERATIONS), sum(tried[kind] for kind in ALTERATIONS)
    print(f"altered numbers passed: {passed} of {altered} ({passed / altered:.2%})")
    for kind in ALTERATIONS:
        print(f"  {kind}: {len(missed[kind])} of {tried[kind]}")
    for kind, texts in missed.items() if args.show else ():
        print(*(f"{kind or 'true'}: {text!r}" for text in texts), sep="\n")
    times = milliseconds(args.seed)
    print(
        f"an answer of {SENTENCES_IN_AN_ANSWER} sentences and tables: median {statistics.median(times):.1f} ms, ",
        end="",
    )
    print(f"slowest {max(times):.1f} ms")


if __name__ == "__main__":
    main()
