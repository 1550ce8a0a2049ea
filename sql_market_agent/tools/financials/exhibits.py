"""Values from statements as tables and charts."""

from collections.abc import Collection, Iterable, Sequence

from sql_market_agent.evidence import Cell, Figure, Plot, Series, Table
from sql_market_agent.evidence.markup import capital
from sql_market_agent.evidence.table import headed
from sql_market_agent.finance.catalogue import STATEMENT_NAMES, Metric
from sql_market_agent.finance.value import Value
from sql_market_agent.tools.financials.request import Findings, Request

MOST_CHARTS = 2


def tables(found: Sequence[Findings], request: Request, stated: Collection[str]) -> tuple[Table, ...]:
    """`stated` has the ids of the text's figures. A table that would only repeat them is folded, or left out."""
    groups = {"Financials": list(request.metrics or (() if request.statements else request.extras))}
    for name in request.statements:
        groups[STATEMENT_NAMES[name][0].capitalize()] = [line for line in request.extras if line.statement == name]
    if len(found) > 1 and all(len(values) == 1 for each in found for values in each.values.values()):
        made = [_side_by_side(title, found, metrics) for title, metrics in groups.items()]
    elif not request.extras and len(found) > len(request.metrics):
        made = [_by_company(metric, found) for metric in request.metrics]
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
    labels = [period.label for period in findings.periods]
    rows = [(_heading(metric), *_cells(findings, metric, labels)) for metric in metrics if metric in findings.values]
    return headed(f"{findings.statements.company} {title.lower()}", ["Metric", *labels], rows)


def _by_company(metric: Metric, found: Sequence[Findings]) -> Table:
    labels = _labels(each.values.get(metric, []) for each in found)
    rows = [(each.statements.company, *_cells(each, metric, labels)) for each in found if metric in each.values]
    return headed(_heading(metric), ["Company", *labels], rows)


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


def _cells(findings: Findings, metric: Metric, labels: Sequence[str]) -> list[Cell]:
    figures = {value.period.label: findings.statements.as_figure(value) for value in findings.values[metric]}
    return [figures.get(label) for label in labels]


def _labels(series: Iterable[Sequence[Value]]) -> tuple[str, ...]:
    """The periods of several companies by their names, in order."""
    periods = sorted((value.period for values in series for value in values), key=lambda p: (p.year, p.quarter))
    return tuple(dict.fromkeys(period.label for period in periods))


def charts(found: Sequence[Findings], request: Request) -> tuple[Plot, ...]:
    """One for each metric across companies, or for each unit of one company's metrics. Currencies are never mixed."""
    groups: dict[tuple[str, str], list[tuple[Findings, Metric]]] = {}
    for metric in request.stated:
        for each in found:
            if metric in each.values:
                key = (metric.label if len(found) > 1 else metric.unit, each.statements.unit(each.values[metric][0]))
                groups.setdefault(key, []).append((each, metric))
    plots = (_plot(unit, members, len(found) > 1) for (_, unit), members in groups.items())
    # Where the table is the answer, more charts would only push it out of sight.
    is_snapshot = all(len(values) == 1 for each in found for values in each.values.values())
    most = 1 if is_snapshot or request.statements else MOST_CHARTS
    return tuple(plot for plot in plots if len(plot.series[0].x) > 1)[:most]


def _plot(unit: str, members: Sequence[tuple[Findings, Metric]], compared: bool) -> Plot:
    title = ", ".join(dict.fromkeys(metric.label for _, metric in members))
    values = {each.statements.company if compared else metric.label: each.values[metric] for each, metric in members}
    if compared and all(len(series) == 1 for series in values.values()):
        bars = Series(name=title, x=tuple(values), y=tuple(series[0].number for series in values.values()))
        return Plot(kind="bar", title=_heading(members[0][1]), unit=unit, series=(bars,))
    labels = _labels(values.values())
    lines = [
        Series(name=name, x=labels, y=tuple(map({value.period.label: value.number for value in series}.get, labels)))
        for name, series in values.items()
    ]
    return Plot(
        kind="bar" if members[0][1].unit == "money" else "line",
        title=_heading(members[0][1]) if compared else f"{members[0][0].statements.company} {title}",
        unit=unit,
        series=tuple(lines),
    )


def _heading(metric: Metric) -> str:
    return capital(metric.label)
