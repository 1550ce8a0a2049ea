"""Check the statements of every company and year in a folder of SEC company-facts files (.json or .json.gz).

python benchmarks/statements_sweep.py FOLDER [--since 2010] [--gaps]

Reports how many company-years have each main metric, whether the four quarters sum to the year, and whether
balance sheets balance. Each exception is printed with its cause.
"""

import argparse
import gzip
import json
from collections import Counter, defaultdict
from pathlib import Path

from sql_market_agent.errors import NoDataError
from sql_market_agent.finance.catalogue import catalogue
from sql_market_agent.finance.line_item import Version
from sql_market_agent.finance.statements import Statements
from sql_market_agent.finance.value import NotMeaningfulError
from sql_market_agent.sources.company_facts import read_company_facts

MAIN = (
    "revenue gross_profit operating_income net_income eps_diluted operating_cash_flow capex free_cash_flow "
    "depreciation_and_amortization cash total_assets total_liabilities total_debt equity"
).split()
SUMMED = ("revenue", "net_income", "operating_cash_flow", "capex")
TOLERANCE = 0.002


def read_body(path):
    return json.loads(gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes())


def value(statements, name, period):
    try:
        return statements.value(catalogue()[name], period)
    except NoDataError:
        return None


def agree(total, parts):
    return abs(total - sum(parts)) <= TOLERANCE * max(abs(total), sum(map(abs, parts)))


def coverage(statements, year, counts, gaps):
    for name in MAIN:
        try:
            statements.value(catalogue()[name], year)
            counts[name, "found"] += 1
        except NotMeaningfulError:
            continue
        except NoDataError:
            gaps[name, statements.name].append(year.year)
        counts[name, "asked"] += 1


def quarter_sums(statements, year):
    """Yields (metric, outcome) for each flow that the year and its quarters have."""
    quarters = [quarter for quarter in statements.calendar.quarters if year.start <= quarter.start <= year.end]
    for name in SUMMED if len(quarters) == 4 else ():
        whole, parts = value(statements, name, year), [value(statements, name, quarter) for quarter in quarters]
        if not whole:
            continue
        if not all(parts):
            yield name, "a quarter is withheld or not reported"
        elif agree(whole.number, [part.number for part in parts]):
            yield name, "sums"
        elif is_restated(statements, [whole, *parts]):
            yield name, "differs: the year or a quarter was restated, and not the rest"
        else:
            yield name, "differs: UNEXPLAINED"


def is_restated(statements, values):
    leaves = [part for each in values for part in each.lineage() if isinstance(part.origin, Version)]
    return any(
        item.differ(version, part.origin)
        for part in leaves
        for item in [statements.item(part.metric)]
        for version in item.versions[part.origin.span]
    )


def balance(statements, period):
    """Checked only where liabilities are tagged: derived ones balance by construction."""
    names = ("total_assets", "total_liabilities", "total_equity", "temporary_equity")
    assets, liabilities, equity, temporary = (value(statements, name, period) for name in names)
    if not (assets and liabilities and equity) or liabilities.inputs:
        return None
    claims = [part for part in (liabilities, equity, temporary) if part]
    if agree(assets.number, [part.number for part in claims]):
        return "balances"
    if agree(assets.number, [liabilities.number, equity.number]):
        return "differs: what is tagged as temporary equity is already inside equity"
    if is_restated(statements, [assets, *claims]):
        return "differs: one side was restated, and not the other"
    return "differs: UNEXPLAINED"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--since", type=int, default=2010, help="the first fiscal year; XBRL began in 2009")
    parser.add_argument("--gaps", action="store_true", help="list the years that lack each metric")
    args = parser.parse_args()
    counts, gaps, checks = Counter(), defaultdict(list), defaultdict(list)
    paths = sorted(args.folder.glob("*.json*"))
    for path in paths:
        statements = Statements(read_company_facts(read_body(path)), company := path.name.split(".")[0])
        for year in (year for year in statements.calendar.years if year.year >= args.since):
            coverage(statements, year, counts, gaps)
            for name, outcome in quarter_sums(statements, year):
                checks[f"Quarters: {outcome}"].append(f"{company} {year.label} {name}")
        for period in filter(None, map(statements.calendar.to_date, statements.calendar.ends)):
            if period.year >= args.since and (outcome := balance(statements, period)):
                checks[f"Balance sheet: {outcome}"].append(f"{company} {period.end}")
    print(f"{len(paths)} companies, fiscal {args.since} on")
    for name in MAIN:
        found, asked = counts[name, "found"], counts[name, "asked"]
        print(f"{name:32}{found:4} of {asked:4}  {found / asked:.0%}")
        for (metric, company), years in gaps.items() if args.gaps else ():
            if metric == name:
                print(f"    {company}: {' '.join(map(str, years))}")
    for outcome, cases in sorted(checks.items()):
        print(
            f"{outcome}: {len(cases)}" + ("" if outcome.endswith(("sums", "balances")) else f"\n    {'; '.join(cases)}")
        )


if __name__ == "__main__":
    main()
