"""The sentences of an answer from statements."""

import re
from collections.abc import Sequence
from itertools import groupby

from sql_market_agent.errors import InputError, NoDataError, ServiceError
from sql_market_agent.evidence import Figure, Formula, Result, escape
from sql_market_agent.evidence.markup import MARK, capital, listing
from sql_market_agent.finance.statements import Statements
from sql_market_agent.finance.value import Value
from sql_market_agent.tools.financials.exhibits import charts, tables
from sql_market_agent.tools.financials.notes import notes
from sql_market_agent.tools.financials.request import Findings, Request, find

MOST_STATED = 30  # which leaves room for the figures in notes
MOST_VALUES = 10_000
MOST_WORKING = 4

_SIGNS = {"-": "−", "*": "×", "/": "÷"}


def report(companies: Sequence[Statements], request: Request) -> Result:
    """Raises NoDataError, with the reasons, if nothing that was asked for can be given."""
    everyone = [find(statements, request) for statements in companies]
    missing = [f"{each.statements.company}: {' '.join(_sentences(each.missing))}" for each in everyone if each.missing]
    found = [each for each in everyone if each.values]
    partial = any(each.partial for each in everyone)
    if not found:
        raise (ServiceError if partial else NoDataError)(" ".join(missing))
    if sum(len(values) for each in found for values in each.values.values()) > MOST_VALUES:
        raise InputError(f"That is over {MOST_VALUES:,} values. Ask for fewer companies, metrics or periods.")
    figures: list[Figure] = []
    share = max(MOST_STATED // len(found), 1)
    said = [_sentence(each, request, share, figures) for each in found[:MOST_STATED]]
    if len(figures) == 1:
        said[0] = said[0].removesuffix(".") + _working(figures[0]) + "."
    cautions = notes(found, request, figures)
    text = " ".join(said) if len(said) < 3 else "\n".join(f"- {sentence}" for sentence in said)
    cited = {mark["id"] for paragraph in (text, *cautions) for mark in MARK.finditer(paragraph)}
    parts = {part.id: part for figure in figures for part in figure.lineage() if part.id in cited}
    return Result(
        text=text,
        reading=" · ".join([", ".join(map(_title, companies)), request.subject, _dates(found)]),
        notes=(*map(escape, missing), *cautions),
        figures=tuple(parts.values()),
        tables=tables(found, request),
        charts=charts(found, request),
        partial=partial,
    )


def _sentences(clauses: Sequence[str]) -> list[str]:
    first, *rest = dict.fromkeys(clauses)
    return [first, *(capital(clause) for clause in rest)]


def _title(statements: Statements) -> str:
    named = statements.symbol and statements.symbol != statements.name
    return f"{statements.name} ({statements.symbol})" if named else statements.name


def _dates(found: Sequence[Findings]) -> str:
    spans = []
    for each in found:
        first, last = each.periods[0], each.periods[-1]
        named = last.label if first == last else f"{first.label} to {last.label}"
        spans.append(named if str(last.end) in named else f"{named}, to {last.end}")
    return "; ".join(dict.fromkeys(spans))


def _sentence(findings: Findings, request: Request, most: int, figures: list[Figure]) -> str:
    """States a company's values, newest first, and adds them to `figures`."""
    statements = findings.statements
    metrics = ([metric for metric in request.stated if metric in findings.values] or list(findings.values))[:most]
    each = 1 if request.statements and not request.metrics else most // len(metrics)
    stated: dict[str, list[tuple[str, str]]] = {}  # each label, with the mark and time of its values
    for metric in metrics:
        values = findings.values[metric][::-1]
        for value in values if len(values) <= each else [values[0], values[-1]][:each]:
            figures.append(figure := statements.as_figure(value))
            stated.setdefault(escape(value.metric.label), []).append((figure.mark, _when(value, figure)))
    clauses = []
    # Values for the same time share its mention.
    for times, group in groupby(stated.items(), key=lambda item: [when for _, when in item[1]]):
        if len(times) == 1:
            clauses.append(f"{listing(f'{label} of {marks[0][0]}' for label, marks in group)} {times[0]}")
        else:
            clauses += [f"{label} of {listing(map(' '.join, marks))}" for label, marks in group]
    return f"{escape(_title(statements))} had {'; '.join(clauses)}."


def _when(value: Value, figure: Figure) -> str:
    period = value.period
    during = f"the twelve months to {period.end}" if period.kind == "ttm" else period.label
    if value.metric.kind == "market":
        return f"at the close of {figure.end}" + ("" if value.is_at_a_day else f", on the results of {during}")
    return f"at the end of {figure.period} ({period.end})" if value.is_at_a_day else f"in {during}"


def _working(figure: Figure) -> str:
    """The arithmetic behind a lone figure, if it is short."""
    source = figure.source
    if not isinstance(source, Formula) or not 1 < len(source.inputs) <= MOST_WORKING:
        return ""

    def written(match: re.Match[str]) -> str:
        if not (part := source.inputs.get(match[0])):
            return _SIGNS.get(match[0], match[0])
        label = part.label.removeprefix(f"{part.company} ").removesuffix(f", {part.period}")
        is_plain = part.period in (figure.period, None) or part.metric in ("price", "market_cap", "shares_outstanding")
        return f"{escape(label if is_plain else f'{part.period} {label}')} {part.mark}"

    return ". That is " + re.sub(r"\w+|[-*/]", written, source.expression)
