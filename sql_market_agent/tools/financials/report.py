"""An answer from statements: its sentences, notes, tables and charts."""

from collections.abc import Sequence

from sql_market_agent.errors import InputError, NoDataError, ServiceError
from sql_market_agent.evidence import Result, escape
from sql_market_agent.evidence.markup import MARK, capital
from sql_market_agent.finance.statements import Statements
from sql_market_agent.tools.financials.exhibits import charts, tables
from sql_market_agent.tools.financials.notes import notes
from sql_market_agent.tools.financials.request import Findings, Request, find
from sql_market_agent.tools.financials.sentences import sentences, title

MOST_VALUES = 10_000
MOST_NAMED = 4


def report(companies: Sequence[Statements], request: Request) -> Result:
    """Raises NoDataError, with the reasons, if nothing that was asked for can be given."""
    everyone = [find(statements, request) for statements in companies]
    missing = [f"{each.statements.company}: {_joined(each.missing)}" for each in everyone if each.missing]
    found = [each for each in everyone if each.values]
    partial = any(each.partial for each in everyone)
    if not found:
        raise (ServiceError if partial else NoDataError)(" ".join(missing))
    if sum(len(values) for each in found for values in each.values.values()) > MOST_VALUES:
        raise InputError(f"That is over {MOST_VALUES:,} values. Ask for fewer companies, metrics or periods.")
    text, figures = sentences(found, request)
    cautions = notes(found, request, figures)
    cited = {mark["id"] for paragraph in (text, *cautions) for mark in MARK.finditer(paragraph)}
    parts = {part.id: part for figure in figures for part in figure.lineage() if part.id in cited}
    return Result(
        text=text,
        reading=" · ".join([_names(companies), request.subject, _dates(found)]),
        notes=(*map(escape, missing), *cautions),
        figures=tuple(parts.values()),
        tables=tables(found, request, cited),
        charts=charts(found, request),
        partial=partial,
    )


def _joined(reasons: Sequence[str]) -> str:
    first, *rest = dict.fromkeys(reasons)
    return " ".join([first, *map(capital, rest)])


def _names(companies: Sequence[Statements]) -> str:
    return ", ".join(title(one) if len(companies) <= MOST_NAMED else one.company for one in companies)


def _dates(found: Sequence[Findings]) -> str:
    spans: dict[str, list[str]] = {}  # each with the companies that it is of
    for each in found:
        first, last = each.periods[0], each.periods[-1]
        named = last.label if first == last else f"{first.label} to {last.label}"
        span = named if str(last.end) in named else f"{named}, to {last.end}"
        spans.setdefault(span, []).append(each.statements.company)
    if len(spans) > MOST_NAMED or (len(spans) > 1 and len(found) > MOST_NAMED):
        return "each company's own periods"
    return "; ".join(f"{', '.join(of)} {span}" if len(spans) > 1 else span for span, of in spans.items())
