"""Company facts to statements, beside edgartools, in one process.

uv run --with edgartools python benchmarks/company_facts.py FOLDER

Each side starts from the parsed JSON, and makes the income statement, balance sheet and cash flow statement for four
years. Ours includes a figure with its source for every cell. Times are CPU seconds, the best of three.
"""

import argparse
import time
from datetime import date
from pathlib import Path

from edgar.entity.parser import EntityFactsParser
from statements_sweep import read_body

from sql_market_agent.finance.statements import Statements
from sql_market_agent.sources.company_facts import read_company_facts
from sql_market_agent.tools.financials.report import report
from sql_market_agent.tools.financials.request import read_request

YEARS = 4


def ours(body):
    request = read_request(["income statement", "balance sheet", "cash flow"], f"last {YEARS} years", date.today())
    return report([Statements(read_company_facts(body), body["entityName"])], request)


def edgartools(body):
    facts = EntityFactsParser.parse_company_facts(body)
    return [make(periods=YEARS) for make in (facts.income_statement, facts.balance_sheet, facts.cash_flow_statement)]


def seconds(work, body):
    times = []
    for _ in range(3):
        started = time.process_time()
        work(body)
        times.append(time.process_time() - started)
    return min(times)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    rows = []
    for path in sorted(parser.parse_args().folder.glob("*.json*")):
        body = read_body(path)
        rows.append((path.name.split(".")[0], seconds(ours, body), seconds(edgartools, body)))
    rows.append(("all", sum(row[1] for row in rows), sum(row[2] for row in rows)))
    print(f"{'':8}{'ours':>8}{'edgartools':>12}{'ratio':>8}")
    for name, mine, theirs in rows:
        print(f"{name:8}{mine:8.3f}{theirs:12.3f}{theirs / mine:7.1f}x")


if __name__ == "__main__":
    main()
