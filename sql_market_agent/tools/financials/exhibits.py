"""Values from statements as tables and charts."""

from collections.abc import Sequence

from sql_market_agent.evidence import Cell, Column, Plot, Series, Table
from sql_market_agent.evidence.markup import capital
from sql_market_agent.finance.catalogue import STATEMENT_NAMES, Metric
from sql_market_agent.tools.financials.request import Findings, Request

MOST_CHARTS = 3


def tables(found: Sequence[Findings], request: Request) -> tuple[Table, ...]:
    groups = {"Financials": list(request.metrics or (() if request.statements else request.extras))}
    for name in request.statements:
        groups[STATEMENT_NAMES[name][0].capitalize()] = [line for line in request.extras if line.statement == name]
    if len(found) > 1 and all(len(values) == 1 for each in found for values in each.values.values()):
        made = [_side_by_side(title, found, metrics) for title, metrics in groups.items()]
    else:
        made = [_by_period(title, each, metrics) for each in found for title, metrics in groups.items()]
    return tuple(table for table in made if table.figures())


def _by_period(title: str, findings: Findings, metrics: Sequence[Metric]) -> Table:
    periods, statements = findings.periods, findings.statements
    rows: list[tuple[Cell, ...]] = []
    for values in filter(None, map(findings.values.get, metrics)):
        figures = {value.period: statements.as_figure(value) for value in values}
        rows.append((_heading(values[0].metric), *map(figures.get, periods)))
    columns = (Column(name="Metric"), *(Column(name=period.label) for period in periods))
    return Table(title=f"{statements.company} {title.lower()}", columns=columns, rows=tuple(rows))


def _side_by_side(title: str, found: Sequence[Findings], metrics: Sequence[Metric]) -> Table:
    rows: list[tuple[Cell, ...]] = [("Period", *(", ".join(period.label for period in each.periods) for each in found))]
    for metric in metrics:
        cells = [each.statements.as_figure(each.values[metric][0]) if metric in each.values else None for each in found]
        rows += [(_heading(metric), *cells)] if any(cells) else []
    columns = (Column(name="Metric"), *(Column(name=each.statements.company) for each in found))
    return Table(title=title, columns=columns, rows=tuple(rows))


def charts(found: Sequence[Findings], request: Request) -> tuple[Plot, ...]:
    """One for each metric across companies, or for each unit of one company's metrics. Currencies are never mixed."""
    groups: dict[tuple[str, str], list[tuple[Findings, Metric]]] = {}
    for metric in request.stated:
        for each in found:
            if metric in each.values:
                key = (metric.label if len(found) > 1 else metric.unit, each.statements.unit(each.values[metric][0]))
                groups.setdefault(key, []).append((each, metric))
    plots = (_plot(unit, members, len(found) > 1) for (_, unit), members in groups.items())
    return tuple(plot for plot in plots if len(plot.series[0].x) > 1)[:MOST_CHARTS]


def _plot(unit: str, members: Sequence[tuple[Findings, Metric]], compared: bool) -> Plot:
    title = ", ".join(dict.fromkeys(metric.label for _, metric in members))
    values = {each.statements.company if compared else metric.label: each.values[metric] for each, metric in members}
    if compared and all(len(series) == 1 for series in values.values()):
        bars = Series(name=title, x=tuple(values), y=tuple(series[0].number for series in values.values()))
        return Plot(kind="bar", title=_heading(members[0][1]), unit=unit, series=(bars,))
    periods = sorted(
        (value.period for series in values.values() for value in series), key=lambda p: (p.year, p.quarter)
    )
    labels = tuple(dict.fromkeys(period.label for period in periods))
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
