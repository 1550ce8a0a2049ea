"""What a reader must know about values from statements: how they were derived, and what makes them hard to compare."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import date

from sql_market_agent.errors import NoDataError
from sql_market_agent.evidence import Figure, escape
from sql_market_agent.evidence.markup import capital, listing
from sql_market_agent.evidence.units import is_money
from sql_market_agent.finance.catalogue import catalogue
from sql_market_agent.finance.evaluation import DERIVED
from sql_market_agent.finance.line_item import Version
from sql_market_agent.finance.value import Value
from sql_market_agent.tools.financials.request import RECENT_YEARS, Findings, Request, is_like_for_like, is_snapshot

DAYS_APART = 45
LONG_YEAR = 368
LARGE = 0.15  # of free cash flow
RESTATED = 0.005
MOST_RESTATED = 3
MOST_DATED = 5
BESIDE_FREE_CASH_FLOW = ("stock_compensation", "finance_lease_payments", "finance_lease_additions")


def notes(found: Sequence[Findings], request: Request, figures: list[Figure]) -> list[str]:
    """Markdown. Figures that it states are added to `figures`."""
    said: dict[str, list[str]] = {}  # each note, with the companies that it is about
    for findings in found:
        own = [escape(capital(note)) for note in dict.fromkeys([*_too_few(findings, request), *_about(findings)])]
        if len(found) <= 2:
            own += [*_restated(findings, request, figures), *_beside_free_cash_flow(findings, request, figures)]
        if own:
            said.setdefault(" ".join(own), []).append(findings.statements.company)
    named = (note if len(about) == len(found) else f"{escape(listing(about))}: {note}" for note, about in said.items())
    return [*map(escape, _across(found)), *named]


def _too_few(findings: Findings, request: Request) -> Iterator[str]:
    if (asked := request.periods) and asked is not RECENT_YEARS:
        reported = len(asked.select(findings.statements.calendar))
        if reported < asked.count:
            yield f"The statements have only {reported} of the {asked.count} periods that were asked for."


def _across(found: Sequence[Findings]) -> Iterator[str]:
    ends = {each.statements.company: each.periods[-1].end for each in found}
    if (max(ends.values()) - min(ends.values())).days > DAYS_APART:
        dates = listing(f"{company} on {end}" for company, end in ends.items())
        if len(ends) > MOST_DATED:
            dates = f"the ends run from {min(ends.values())} to {max(ends.values())}"
        yield f"These periods end on different dates, so they cover different months: {dates}."
    if len(found) > 1 and is_snapshot(found) and any(not is_like_for_like(found, metric) for metric in found[0].values):
        yield "Some of these are for longer periods than the others, so their sizes can't be compared."
    units = (each.statements.unit(values[0]) for each in found for values in each.values.values())
    if len(currencies := dict.fromkeys(filter(is_money, units))) > 1:
        yield f"Amounts are in different currencies ({listing(currencies)}), and are not converted."


def _about(findings: Findings) -> Iterator[str]:
    parts = [part for values in findings.values.values() for value in values for part in value.lineage()]
    remarks = dict.fromkeys(part.note for part in parts if part.note)
    yield from (remark for remark in remarks if not remark.startswith(DERIVED))
    if lines := [remark.removeprefix(DERIVED).rstrip(".") for remark in remarks if remark.startswith(DERIVED)]:
        yield f"{DERIVED}{'; '.join(lines)}."
    read = sorted({part.period for part in parts if part.metric.kind in ("flow", "average")}, key=lambda p: p.end)
    if long := [period.label for period in read if period.kind in ("year", "ttm") and period.days >= LONG_YEAR]:
        yield f"{listing(long)} had 53 weeks."
    if long := [period.label for period in read if period.kind == "quarter" and period.days == 14 * 7]:
        yield f"{listing(long)} had 14 weeks."
    summed = {part.period for part in parts if part.is_sum_of_periods and part.period.kind != "ttm"}
    if derived := [period.label for period in read if period in summed]:
        which = listing(derived) if len(derived) < 5 else "some quarters"
        yield f"Values for {which} are derived from year-to-date and full-year reports."
    if any(isinstance(part.origin, Version) and part.origin.split != 1 for part in parts):
        yield "Per-share values and share counts are adjusted for later share splits."
    if findings.statements.first_reported:
        yield "Values are as first reported, before any restatement."


def _restated(findings: Findings, request: Request, figures: list[Figure]) -> list[str]:
    statements = findings.statements
    said: list[str] = []
    for value in (value for metric in request.metrics for value in findings.values.get(metric, [])[::-1]):
        if isinstance(value.origin, Version) and len(said) < MOST_RESTATED:
            item = statements.item(value.metric)
            first = item.version(value.origin.span, date.max, first=True)
            if first and item.differ(first, value.origin, RESTATED):
                figure = statements.as_figure(Value(value.metric, value.period, first.value, first))
                figures.append(figure.model_copy(update={"label": f"{figure.label}, as first reported"}))
                what = escape(f"{value.period.label} {value.metric.label}")
                said.append(f"{what} has been restated: it was first reported as {figures[-1].mark}.")
    return said


def _beside_free_cash_flow(findings: Findings, request: Request, figures: list[Figure]) -> list[str]:
    metric = catalogue()["free_cash_flow"]
    if metric not in request.metrics or metric not in findings.values:
        return []
    flow, large = findings.values[metric][-1], []
    for name in BESIDE_FREE_CASH_FLOW:
        with suppress(NoDataError):
            figure = findings.statements.figure(catalogue()[name], flow.period)
            if figure.value > LARGE * abs(flow.number):
                figures.append(figure)
                large.append(f"{catalogue()[name].label} of {figure.mark}")
    return [f"Free cash flow for {flow.period.label} is before {listing(large)}."] if large else []
