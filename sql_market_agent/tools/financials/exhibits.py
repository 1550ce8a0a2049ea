"""Values from statements as tables and charts."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import chain

from sql_market_agent.evidence import Cell, Figure, Plot, Series, Table
from sql_market_agent.evidence.markup import capital
from sql_market_agent.evidence.table import headed
from sql_market_agent.finance.alignment import calendar_labels
from sql_market_agent.finance.catalogue import STATEMENT_NAMES, Metric
from sql_market_agent.finance.fiscal import FiscalPeriod
from sql_market_agent.tools.financials.request import Findings, Request, is_like_for_like, is_snapshot

MOST_CHARTS = 2

Labels = dict[FiscalPeriod, str]


@dataclass(frozen=True)
class Axis:
    labels: dict[str, Labels]  # by company
    names: list[str]  # in order
    remark: str = ""  # for a title


def tables(found: Sequence[Findings], request: Request, stated: Collection[str]) -> tuple[Table, ...]:
    """`stated` has the ids of the text's figures. A table that would only repeat them is folded, or left out."""
    groups = {"Financials": list(request.metrics or (() if request.statements else request.extras))}
    for name in request.statements:
        groups[STATEMENT_NAMES[name][0].capitalize()] = [line for line in request.extras if line.statement == name]
    if len(found) > 1 and is_snapshot(found):
        made = [_side_by_side(title, found, metrics) for title, metrics in groups.items()]
    elif not request.extras and len(found) > min(len(request.metrics), 2):
        made = [_by_company(metric, found, _axis(found, request)) for metric in request.metrics]
    else:
        made = [_by_period(title, each, metrics) for each in found for title, metrics in groups.items()]
    made = [table for table in made if table.figures()]
    if sum(len(table.figures()) for table in made) == 1:
        return ()
    return tuple(table.model_copy(update={"detail": _only_repeats(table, stated)}) for table in made)


def _only_repeats(table: Table, stated: Collection[str]) -> bool:
    """A grid is easier to read than its sentences, but a single row or column is not."""
    counts = [sum(isinstance(cell, Figure) for cell in row) for row in table.rows]
    return (sum(map(bool, counts)) == 1 or max(counts) == 1) and all(one.id in stated for one in table.figures())


def _by_period(title: str, findings: Findings, metrics: Sequence[Metric]) -> Table:
    labels = {period: period.label for period in findings.periods}
    names = [*labels.values()]
    rows = [(_heading(one), *_cells(findings, one, labels, names)) for one in metrics if one in findings.values]
    return headed(f"{findings.statements.company} {title.lower()}", ["Metric", *names], rows)


def _by_company(metric: Metric, found: Sequence[Findings], axis: Axis) -> Table:
    rows = [
        (each.statements.company, *_cells(each, metric, axis.labels[each.statements.company], axis.names))
        for each in found
        if metric in each.values
    ]
    return headed(_heading(metric) + axis.remark, ["Company", *axis.names], rows)


def _side_by_side(title: str, found: Sequence[Findings], metrics: Sequence[Metric]) -> Table:
    """Whichever are more, companies or metrics, run down the page."""
    companies = [each.statements.company for each in found]
    lines: dict[str, Sequence[Cell]] = {}
    for metric in metrics:
        cells = [each.statements.as_figure(each.values[metric][0]) if metric in each.values else None for each in found]
        if any(cells):
            lines[_heading(metric)] = cells
    is_tall = len(found) >= len(lines)
    periods = [", ".join(period.label for period in each.periods) for each in found]
    if len(set(periods)) == 1:
        title = f"{title}, {periods[0]}"
    else:
        lines["Period"] = periods
    if is_tall:
        return headed(title, ["Company", *lines], zip(companies, *lines.values(), strict=True))
    return headed(title, ["Metric", *companies], [(name, *cells) for name, cells in lines.items()])


def _cells(findings: Findings, metric: Metric, labels: Labels, names: Sequence[str]) -> list[Cell]:
    figures = {labels[value.period]: findings.statements.as_figure(value) for value in findings.values[metric]}
    return [figures.get(name) for name in names]


def _axis(found: Sequence[Findings], request: Request) -> Axis:
    """Years that were named keep each company's own names. The latest ones are set side by side by their dates."""
    companies, periods = [each.statements.company for each in found], [each.periods for each in found]
    is_named = request.periods and (request.periods.first or request.periods.number)
    if not is_named and (labels := calendar_labels(periods)):
        names = sorted({name for own in labels for name in own.values()})
        return Axis(dict(zip(companies, labels, strict=True)), names, f", by nearest calendar {periods[0][0].kind}")
    ordered = sorted(chain(*periods), key=lambda period: (period.year, period.quarter))
    own_names = {period: period.label for period in ordered}
    return Axis(dict.fromkeys(companies, own_names), [*dict.fromkeys(own_names.values())])


def charts(found: Sequence[Findings], request: Request) -> tuple[Plot, ...]:
    """One for each metric across companies, or for each unit of one company's metrics. Currencies are never mixed."""
    groups: dict[tuple[str, str], list[tuple[Findings, Metric]]] = {}
    for metric in (metric for metric in request.stated if is_like_for_like(found, metric)):
        for each in found:
            if metric in each.values:
                key = (metric.label if len(found) > 1 else metric.unit, each.statements.unit(each.values[metric][0]))
                groups.setdefault(key, []).append((each, metric))
    axis = _axis(found, request)
    plots = (_plot(unit, members, axis) for (_, unit), members in groups.items())
    # Where the table is the answer, more charts would only push it out of sight.
    most = 1 if is_snapshot(found) or request.statements else MOST_CHARTS
    return tuple(plot for plot in plots if len(plot.series[0].x) > 1)[:most]


def _plot(unit: str, members: Sequence[tuple[Findings, Metric]], axis: Axis) -> Plot:
    is_comparison, (first, metric) = len(axis.labels) > 1, members[0]
    points = {}  # each series' numbers, by the names of their periods
    for each, own in members:
        company = each.statements.company
        numbers = {axis.labels[company][value.period]: value.number for value in each.values[own]}
        points[company if is_comparison else own.label] = numbers
    if is_comparison and all(len(numbers) == 1 for numbers in points.values()):
        heights = tuple(number for numbers in points.values() for number in numbers.values())
        bars = Series(name=metric.label, x=tuple(points), y=heights)
        return Plot(kind="bar", title=_heading(metric), unit=unit, series=(bars,))
    names = tuple(name for name in axis.names if any(name in numbers for numbers in points.values()))
    return Plot(
        kind="bar" if metric.unit == "money" else "line",
        title=_heading(metric) + axis.remark if is_comparison else f"{first.statements.company} {', '.join(points)}",
        unit=unit,
        series=tuple(Series(name=name, x=names, y=tuple(map(numbers.get, names))) for name, numbers in points.items()),
    )


def _heading(metric: Metric) -> str:
    return capital(metric.label)
