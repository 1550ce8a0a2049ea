"""Write metrics.md from the catalogue: python docs/metrics.py"""

from itertools import groupby
from pathlib import Path

from sql_market_agent.finance.catalogue import STATEMENT_NAMES, catalogue
from sql_market_agent.finance.formulas import PERIOD_FUNCTIONS

OPENING = """# Metrics

Every metric that `financials` and `filing` know. `python docs/metrics.py` writes this page from the catalogue in
`sql_market_agent/finance/metrics/`. [Statements](statements.md) has the conventions.

A line item is read from the first of its tags that a report has, and otherwise from the first formula that works.
The table shows its main US GAAP tag; the catalogue has the others, and those for IFRS and Yahoo.

## Formulas

A formula of your own can use any name below, `+ - * / ^`, `abs`, `min`, `max`, `days` (365 for a year) and these:
"""
HEADINGS = {"ratio": "Ratios and other measures", "market": "Prices and multiples"}


def heading(metric):
    return STATEMENT_NAMES[metric.statement][0].capitalize() if metric.statement else HEADINGS[metric.kind]


def row(metric):
    sources = ", or ".join(
        f"`{source}`" for source in (*metric.us_gaap[:1], *metric.ifrs[: not metric.us_gaap], *metric.formulas)
    )
    scope = " (banks only)" if metric.only_banks else "" if metric.for_banks else " (not for banks)"
    names = ", ".join((metric.label, *metric.aliases))
    sources = sources or ("the market" if metric.kind == "market" else "the printed statement")
    return f"| `{metric.name}`{scope} | {names} | {metric.unit.replace('_', ' ')} | {sources} |"


def page():
    lines = [OPENING, *(f"- {meaning}." for meaning in PERIOD_FUNCTIONS.values())]
    for title, metrics in groupby(catalogue().values(), heading):
        lines += [
            "",
            f"## {title}",
            "",
            "| name | also called | unit | from |",
            "|---|---|---|---|",
            *map(row, metrics),
        ]
    return "\n".join(lines) + "\n"


if __name__ == "__main__":
    Path(__file__).with_suffix(".md").write_text(page(), "utf-8")
