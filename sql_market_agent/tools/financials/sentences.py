"""Values from statements in words."""

import re
from collections.abc import Sequence
from itertools import groupby

from sql_market_agent.evidence import Figure, Formula, escape
from sql_market_agent.evidence.markup import capital, listing
from sql_market_agent.finance.fiscal_phrases import Periods
from sql_market_agent.finance.statements import Statements
from sql_market_agent.finance.value import Value
from sql_market_agent.tools.financials.request import Findings, Request, is_snapshot

MOST_STATED = 30  # which leaves room for the figures in notes
MOST_OF_A_COMPANY = 12  # past this, several metrics are stated by their two ends, and the table has the rest
MOST_WORKING = 4
FEWEST_PEERS = 3

_SIGNS = {"-": "−", "*": "×", "/": "÷"}


def sentences(found: Sequence[Findings], request: Request) -> tuple[str, list[Figure]]:
    """The text, and the figures that it states."""
    if len(found) >= FEWEST_PEERS and is_snapshot(found) and (compared := _by_metric(found, request)):
        return compared
    figures: list[Figure] = []
    share = max(MOST_STATED // len(found), 1)
    if len(found) > 1 and len(request.stated) > 1 and 2 * len(found) * len(request.stated) > MOST_OF_A_COMPANY:
        share = min(share, len(request.stated))  # the latest of each, and the tables have the rest
    said = [(each, _clauses(_stated(each, request, share), each.statements, figures)) for each in found[:MOST_STATED]]
    if len(said) == 1 and len(clauses := said[0][1]) > 1 and len(figures) > len(found[0].values):
        return f"{escape(title(found[0].statements))} had:\n\n" + "\n".join(f"- {one}" for one in clauses), figures
    lines = [f"{escape(title(each.statements))} had {'; '.join(clauses)}." for each, clauses in said]
    if len(figures) == 1:
        lines[0] += _working(figures[0])
    return " ".join(lines) if len(lines) < 3 else "\n".join(f"- {line}" for line in lines), figures


def _by_metric(found: Sequence[Findings], request: Request) -> tuple[str, list[Figure]] | None:
    """Peers in a line for each metric, if one phrase can say when all of its values are for."""
    lines, figures = [], list[Figure]()
    for metric in request.stated[: max(MOST_STATED // len(found), 1)]:
        having = [(each.statements, each.values[metric][0]) for each in found[:MOST_STATED] if metric in each.values]
        own = [(value, statements.as_figure(value)) for statements, value in having]
        if not own:
            continue
        if not (when := _shared_time(own, request)):
            return None
        figures += [figure for _, figure in own]
        values = listing(f"{escape(figure.company or '')} {figure.mark}" for _, figure in own)
        lines.append(f"{escape(capital(metric.label))} {when}: {values}.")
    return ("\n".join(f"- {line}" for line in lines) if lines[1:] else lines[0], figures) if lines else None


def _shared_time(own: Sequence[tuple[Value, Figure]], request: Request) -> str | None:
    for wording in (_when, _briefly) if request.periods else (_when,):
        if len(times := {wording(value, figure) for value, figure in own}) == 1:
            return times.pop()
    if request.periods and request.periods != Periods("ttm"):
        return None
    value, figure = own[0]
    if value.metric.kind == "market":
        return f"at the close of {figure.end}" if all(other.end == figure.end for _, other in own) else None
    if value.is_at_a_day:
        return "on each one's latest balance sheet"
    return "in each one's latest twelve months" if all(one.period.kind in ("year", "ttm") for one, _ in own) else None


def title(statements: Statements) -> str:
    named = statements.symbol and statements.symbol != statements.name
    return f"{statements.name} ({statements.symbol})" if named else statements.name


def _stated(findings: Findings, request: Request, most: int) -> list[list[Value]]:
    """For each metric that the text states, its values, newest first."""
    metrics = ([metric for metric in request.stated if metric in findings.values] or list(findings.values))[:most]
    series = [findings.values[metric][::-1] for metric in metrics]
    each = most // len(metrics) if request.metrics else 1
    if len(metrics) > 1 and sum(map(len, series)) > MOST_OF_A_COMPANY:
        each = min(each, 2)
    return [values if len(values) <= each else [values[0], values[-1]][:each] for values in series]


def _clauses(stated: Sequence[Sequence[Value]], statements: Statements, figures: list[Figure]) -> list[str]:
    """Adds the values to `figures`. Lone values for the same time share its mention."""
    parts: list[tuple[str, str]] = []  # a metric with its values, and the time of a lone one
    for values in stated:
        own = [statements.as_figure(value) for value in values]
        figures += own
        label = escape(values[0].metric.label)
        if len(values) == 1:
            parts.append((f"{label} of {own[0].mark}", _when(values[0], own[0])))
        else:
            dated = (f"{figure.mark} {_briefly(value, figure)}" for value, figure in zip(values, own, strict=True))
            parts.append((f"{label} of {listing(dated)}", ""))
    clauses = []
    for when, group in groupby(parts, key=lambda part: part[1]):
        phrases = [phrase for phrase, _ in group]
        clauses += [f"{listing(phrases)} {when}"] if when else phrases
    return clauses


def _when(value: Value, figure: Figure) -> str:
    period = value.period
    during = f"the twelve months to {period.end}" if period.kind == "ttm" else period.label
    if value.metric.kind == "market":
        return f"at the close of {figure.end}" + ("" if value.is_at_a_day else f", on the results of {during}")
    return f"at the end of {figure.period} ({period.end})" if value.is_at_a_day else f"in {during}"


def _briefly(value: Value, figure: Figure) -> str:
    """For one of a series, whose prices are those at each period's end."""
    return (
        f"at the end of {figure.period}" if value.metric.kind == "market" or value.is_at_a_day else _when(value, figure)
    )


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

    return " That is " + re.sub(r"\w+|[-*/]", written, source.expression) + "."
