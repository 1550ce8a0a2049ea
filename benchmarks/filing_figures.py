"""Read the statements of every filing under a folder, and check them against the filings' own inline XBRL.

    python benchmarks/filing_figures.py FOLDER [--verbose]

The folder holds .htm and .pdf files, gzipped or not. An XBRL instance (NAME_htm.xml) among them is compared, fact by
fact, with the filing that has the same registrant and period.
"""

import argparse
import gzip
import statistics
import time
from collections import Counter, defaultdict
from pathlib import Path

from lxml import etree

from sql_market_agent.documents.figures.inline import Inline
from sql_market_agent.documents.figures.report import Report
from sql_market_agent.documents.figures.statements import Reading, read_statements
from sql_market_agent.documents.reading import read_document
from sql_market_agent.errors import NoDataError
from sql_market_agent.finance.catalogue import catalogue
from sql_market_agent.finance.reported import Reported
from sql_market_agent.finance.statements import Statements

MAIN = {
    "income": ("revenue", "net_income", "eps_diluted"),
    "balance": ("total_assets", "equity"),
    "cash_flow": ("operating_cash_flow",),
}


def missing_items(report: Report, reading: Reading) -> list[str]:
    """The main items that the tables don't give for the latest period, of the statements that are there."""
    statements = report.statements(reading.values)
    calendar = statements.calendar
    periods = [*calendar.quarters[-1:], *filter(None, map(calendar.to_date, calendar.ends[-1:]))]
    names = [name for kind in {statement.kind for statement in reading.statements} for name in MAIN[kind]]
    return [name for name in names if not any(has(statements, name, period) for period in periods)]


def has(statements: Statements, name: str, period) -> bool:
    try:
        statements.value(catalogue()[name], period)
    except NoDataError:
        return False
    return True


def verdicts(printed: list[Reported], inline: Inline) -> list[tuple[str, Reported, set[float]]]:
    """Each value from the tables against the values tagged for that item and those exact dates."""
    tagged, printed_alike = defaultdict(set), defaultdict(set)
    for fact in inline.facts:
        start, end, members = fact.context
        printed_alike[start, end].add(abs(fact.value))
        if not members:
            tagged[fact.tag, start, end].add(fact.value)
    found = []
    for value in printed:
        tags = catalogue()[value.tag].tags() + catalogue()[value.tag].tags(bank=True)
        key = {sign * number for tag, sign in tags for number in tagged[tag, value.start, value.end]}
        if value.value in key:
            verdict = "same"
        elif value.value and abs(value.value) not in printed_alike[value.start, value.end]:
            verdict = "number or dates not in the XBRL"
        elif key:
            verdict = "opposite sign" if -value.value in key else "another row is tagged as the item"
        else:
            verdict = "same number, item tagged otherwise"
        found.append((verdict, value, key))
    return found


def instance_facts(path: Path) -> tuple[str, set]:
    root = etree.fromstring(gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes())
    facts = {
        (f"{fact.prefix}:{etree.QName(fact).localname}", fact.get("contextRef"), float(fact.text))
        for fact in root.iterfind("*[@unitRef]")
        if fact.text
    }
    return root.findtext("{*}EntityRegistrantName") + root.findtext("{*}DocumentPeriodEndDate"), facts


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--verbose", action="store_true", help="list every value that is not the same as its tag's")
    args = parser.parse_args()
    instances = dict(map(instance_facts, args.folder.rglob("*_htm.xml*")))
    counts, seconds = Counter(), defaultdict(list)
    for path in sorted(path for path in args.folder.rglob("*") if {".htm", ".html", ".pdf"} & set(path.suffixes)):
        document = read_document(path.read_bytes(), path.name)
        started = time.process_time()
        report = Report(document)
        took = time.process_time() - started
        reading, inline = read_statements(document), report.tagged.inline
        if facts := instances.get(f"{inline.company_name}{inline.period_end}"):
            read = {(fact.tag, fact.element.get("contextref"), fact.value) for fact in inline.facts}
            print(f"{path.name}: {len(read & facts)} of the instance's {len(facts)} facts, {len(read - facts)} others")
        if not reading.statements:
            print(f"{path.name}: no statements")
            continue
        seconds[document.kind].append(took)
        missing = missing_items(report, reading)
        sums = [held for statement in reading.statements for one in statement.totals.sums for held in one.holds]
        counts.update({"documents with statements": 1, "with all main items": not missing})
        counts.update({"totals": len(sums), "totals that add up": sum(sums)})
        for line in [*(f"lacks {name}" for name in missing), *reading.doubts]:
            print(f"{path.name}: {line}")
        for verdict, value, key in verdicts(reading.values, inline) if report.is_tagged else ():
            counts[f"against XBRL: {verdict}"] += 1
            if not verdict.startswith("same") or (args.verbose and verdict != "same"):
                print(f'{path.name}: {verdict}: {value.tag} {value.end} "{value.source.row}" {value.value:,} {key}')
    for name, count in counts.items():
        print(f"{name}: {count}")
    for kind, times in seconds.items():
        print(f"{kind}: median {statistics.median(times) * 1000:.0f} ms of CPU, most {max(times) * 1000:.0f} ms")


if __name__ == "__main__":
    main()
