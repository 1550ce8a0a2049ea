"""Read the statements of every filing under a folder, and check them against the filings' own inline XBRL.

    python benchmarks/filing_figures.py FOLDER [--verbose]

The folder holds .htm and .pdf files, gzipped or not. An XBRL instance (NAME_htm.xml) among them is compared, fact by
fact, with the filing that has the same registrant and period.
"""

import argparse
import gzip
import math
import statistics
import time
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path

from lxml import etree

from sql_market_agent.documents.document import Document
from sql_market_agent.documents.figures.cells import Measured, Measurer
from sql_market_agent.documents.figures.grid import page_grids
from sql_market_agent.documents.figures.inline import Inline
from sql_market_agent.documents.figures.lookup import segment_values
from sql_market_agent.documents.figures.numbers import Number
from sql_market_agent.documents.figures.report import Report
from sql_market_agent.documents.figures.statements import Reading, read_statements
from sql_market_agent.documents.html import text_of
from sql_market_agent.documents.reading import read_document
from sql_market_agent.documents.terms import letters
from sql_market_agent.errors import NoDataError
from sql_market_agent.evidence.units import SHARES, is_money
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


def statement_verdicts(printed: list[Reported], inline: Inline) -> Iterator[tuple[str, str]]:
    """Each value from the tables against the values tagged for that item and those exact dates."""
    tagged, printed_alike = defaultdict(set), defaultdict(set)
    for fact in inline.facts:
        start, end, members = fact.context
        printed_alike[start, end].add(abs(fact.value))
        if not members:
            tagged[fact.tag, start, end].add(fact.value)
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
        yield verdict, f'{value.tag} {value.end} "{value.source.row}" {value.value:,} {key}'


def cell_verdicts(document: Document, inline: Inline) -> Iterator[tuple[str, str]]:
    """Each cell of every table against the fact that is tagged in the same digits in the same row."""
    pages = {block.element: block.page for block in document.blocks if block.element is not None}
    tagged = defaultdict(list)
    for fact in inline.facts:
        if page := pages.get(next(fact.element.iterancestors("table"), None)):
            row_text = letters(text_of(next(fact.element.iterancestors("tr"), fact.element)))
            tagged[page, text_of(fact.element)].append((row_text, fact))
    measurer = Measurer(document)
    for grid in (grid for page in sorted({page for page, _ in tagged}) for grid in page_grids(document, page)):
        for row, measures in zip(grid.rows, measurer.cells(grid), strict=True):
            printed = [letters(cell.text) for cell in row.cells if cell]
            for cell, measured in zip(row.cells, measures, strict=True):
                alike = tagged.get((row.page, cell.text.strip("$()% ")), ()) if cell and cell.value else ()
                if facts := [fact for row_text, fact in alike if all(digits in row_text for digits in printed)]:
                    key = {(fact.value, fact.unit) for fact in facts}
                    detail = f'page {row.page} "{row.caption[:50]}" {cell.text} {measured} {key}'
                    yield cell_verdict(cell, measured, key), detail


def cell_verdict(cell: Number, measured: Measured | None, key: set[tuple[float, str]]) -> str:
    if not measured:
        return "given no value"
    units = {unit.partition("/")[0] for value, unit in key if math.isclose(abs(measured.value(cell)), abs(value))}
    if not units:
        return "other scale"
    is_named = measured.unit == SHARES or is_money(measured.unit)
    return "other unit" if is_named and measured.unit not in units else "same"


def segment_verdicts(report: Report) -> Iterator[tuple[str, str]]:
    """Each segment's revenue and operating income, found by its name in the tables alone, against its tags."""
    for segment in (segment for segment in report.segments if segment.kinds == ("segment",)):
        for value in segment_values(report.document, segment.label):
            tags = {tag for tag, _ in catalogue()[value.tag].tags()}
            key = {fact.value for fact in segment.facts if fact.tag in tags and fact.context[:2] == value[1:3]}
            if key:
                yield "same" if value.value in key else "different", f"{segment.label} {value[:4]} {key}"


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
        if report.is_tagged:
            checks = {
                "statement values": statement_verdicts(reading.values, inline),
                "table cells": cell_verdicts(document, inline),
                "segment values": segment_verdicts(report),
            }
            for check, verdict, detail in ((check, *found) for check, each in checks.items() for found in each):
                counts[f"{check}: {verdict}"] += 1
                if args.verbose and verdict != "same":
                    print(f"{path.name}: {check}: {verdict}: {detail}")
    for name, count in sorted(counts.items()):
        print(f"{name}: {count}")
    for kind, times in seconds.items():
        print(f"{kind}: median {statistics.median(times) * 1000:.0f} ms of CPU, most {max(times) * 1000:.0f} ms")


if __name__ == "__main__":
    main()
