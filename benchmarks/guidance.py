"""Scores guidance reading on guidance_cases.txt: python benchmarks/guidance.py [--show]

A range is right when its measure, period, currency, low and high are as labelled, and it is adjusted only if the
label is. Any other range that is read is wrong.
"""

import html
import math
import sys
from collections import Counter
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path

from sql_market_agent.documents.guidance.outlook import Guidance, read_guidance
from sql_market_agent.documents.reading import read_document

CASES = Path(__file__).with_name("guidance_cases.txt")


@dataclass(frozen=True)
class Case:
    name: str
    lines: list[str]
    labels: list[str]


def cases() -> list[Case]:
    found = []
    for block in CASES.read_text("utf-8").split("\n=== ")[1:]:
        name, *lines = filter(None, block.splitlines())
        labels = [line.removeprefix("-> ") for line in lines if line.startswith("-> ")]
        found.append(Case(name, lines[: len(lines) - len(labels)], labels))
    return found


def as_html(lines: list[str]) -> str:
    parts = []
    for is_table, group in groupby(lines, key=lambda line: line.startswith("|")):
        written = "".join(map(_row if is_table else _paragraph, group))
        parts.append(f"<table>{written}</table>" if is_table else written)
    return f'<html><head><meta charset="utf-8"></head><body>{"".join(parts)}</body></html>'


def _paragraph(line: str) -> str:
    text = html.escape(line)
    return f"<p><b>{text[3:]}</b></p>" if line.startswith("## ") else f"<p>{text.replace('* ', '• ', 1)}</p>"


def _row(line: str) -> str:
    cells = (cell.strip().partition(">") for cell in line.split("|")[1:])
    return "<tr>" + "".join(f'<td colspan="{span or 1}">{html.escape(text)}</td>' for text, _, span in cells) + "</tr>"


def matches(found: Guidance, label: str) -> bool:
    period, measure, basis, low, high, currency = [*label.split(), "USD"][:6]
    part, year = period.split("-")
    kind = "year" if part == "FY" else "quarter"
    return (
        found.measure.name == measure
        and found.when.kind == kind
        and (not found.when.quarter or part in ("Q?", f"Q{found.when.quarter}"))
        and (year == "?" or found.when.year in (None, int(year)))
        and (measure == "revenue" or (found.basis == "adjusted") == (basis == "adjusted"))
        and found.low.unit.partition("/")[0] in (currency, "fraction")
        and math.isclose(found.low.value, float(low), abs_tol=1e-9)
        and math.isclose(found.high.value, float(high), abs_tol=1e-9)
    )


def mistakes(case: Case) -> tuple[list[str], list[str]]:
    """The labels that were missed, and the ranges that were wrong."""
    read = read_guidance(read_document(as_html(case.lines).encode(), "release.htm"))
    missed = [label for label in case.labels if not any(matches(found, label) for found in read)]
    wrong = [found for found in read if not any(matches(found, label) for label in case.labels)]
    return missed, [f"{one.when} {one.measure.name} {one.basis} {one.low.value:g} {one.high.value:g}" for one in wrong]


if __name__ == "__main__":
    totals: dict[str, Counter[str]] = {"tuned": Counter(), "aside": Counter()}
    for case in cases():
        missed, wrong = mistakes(case)
        group = "aside" if case.name.startswith("aside") else "tuned"
        totals[group].update(cases=1, ranges=len(case.labels), right=len(case.labels) - len(missed), wrong=len(wrong))
        if "--show" in sys.argv and group == "tuned" and (missed or wrong):
            print(f"{case.name}\n  missed: {missed}\n  wrong: {wrong}")
    for group, counts in totals.items():
        print(group, dict(counts))
