"""Choosing a series' observations for a period, and stating them."""

import statistics
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from typing import Any

from sql_market_agent.errors import NoDataError
from sql_market_agent.evidence import Fact, Figure, Rows, escape
from sql_market_agent.evidence.units import FRACTION
from sql_market_agent.finance.arithmetic import derive
from sql_market_agent.finance.periods import Period
from sql_market_agent.market.macro import History, months_before
from sql_market_agent.sources import fred
from sql_market_agent.store.macro import Observation

WEEK = timedelta(days=7)
MOST_SOURCE_ROWS = 24


@dataclass(frozen=True)
class Statement:
    text: str
    figures: tuple[Figure, ...]
    shown: Sequence[Observation]  # what the chart and the table hold
    notes: tuple[str, ...] = ()


def when(row: Observation) -> str:
    """2024-03-15, March 2024, Q1 2024 or 2024."""
    if row.start == row.end:
        return str(row.start)
    months = row.end.month - row.start.month + 1
    names = {1: f"{row.start:%B %Y}", 3: f"Q{(row.start.month + 2) // 3} {row.start.year}", 12: str(row.start.year)}
    return names.get(months, f"{row.start} to {row.end}") if row.start.year == row.end.year else str(row.start)


def dated(row: Observation) -> str:
    return f"{'on' if row.start == row.end else 'in'} {when(row)}"


def figure(series: History, row: Observation) -> Figure:
    indicator = series.indicator
    fields = _fields(series, f"{indicator.name}, {when(row)}", when(row), row.end)
    if not indicator.formula:
        id = str(indicator.fred)
        source = Fact(provider=fred.SERVICE, tag=id, start=row.start, end=row.end, url=fred.page(id))
        return Figure(value=row.value, source=source, **fields)
    inputs = {}
    for name, (key, months) in indicator.inputs.items():
        part, start = series.inputs[key], months_before(row.start, months)
        inputs[name] = figure(part, next(other for other in part.observations if other.start == start))
    return derive(indicator.formula, inputs, **fields)


def standing(series: History, day: date) -> Observation | None:
    """The observation that covers a day; for a daily or weekly series, the last within a week before it."""
    row = next((row for row in reversed(series.observations) if row.start <= day), None)
    return row if row and (day <= row.end or (row.start == row.end and day - row.end < WEEK)) else None


def state(series: History, period: Period, today: date) -> Statement:
    rows = series.observations
    if period.trading_days and rows[-1].start == rows[-1].end and period.trading_days > 1:
        return _over(series, rows[-period.trading_days :])
    start = today - timedelta(days=min(period.trading_days, 10**5)) if period.trading_days else period.start
    inside = [] if period.is_day else [row for row in rows if start <= row.end <= period.end]
    if len(inside) > 1:
        return _over(series, inside)
    if inside:
        return _at(series, inside[0], _shortfall(series, period, inside[0]))
    day = min(period.end, today)
    if row := standing(series, day):
        note = f"There is no value for {day}, so this is the last before it, of {row.end}."
        return _at(series, row, (note,) if row.end < day < today else ())
    if period.end >= today or (period.is_day and rows[-1].end < day > today - 5 * WEEK):
        return _at(series, rows[-1], (f"The latest published {series.indicator.name} is for {when(rows[-1])}.",))
    raise NoDataError(
        f"The {series.indicator.name} has no published value for {period.label}. "
        f"It runs from {when(rows[0])} to {when(rows[-1])}."
    )


def _shortfall(series: History, period: Period, only: Observation) -> tuple[str, ...]:
    covers = only.start <= period.start and only.end >= period.end
    return () if covers else (f"The {series.indicator.name} has only one published value in {period.label}.",)


def _at(series: History, row: Observation, notes: tuple[str, ...]) -> Statement:
    """One value, against a year before."""
    figures = [figure(series, row)]
    text = f"The {escape(series.indicator.name)} was {figures[0].mark} {dated(row)}"
    if before := standing(series, months_before(row.start, 12)):
        figures.append(figure(series, before))
        text += f", against {figures[1].mark} {dated(before)}"
    rows = [other for other in series.observations if other.start <= row.start]
    first = min(months_before(row.start, 60), rows[-20:][0].start)
    return Statement(text + ".", tuple(figures), [other for other in rows if other.start >= first], notes)


def _over(series: History, rows: Sequence[Observation]) -> Statement:
    """The last value, against the last before the period, and the range in between."""
    indicator, span = series.indicator, f"{when(rows[0])} to {when(rows[-1])}"
    name, extremes = escape(indicator.name), [pick(rows, key=lambda row: row.value) for pick in (min, max)]
    last, low, high = (figure(series, row) for row in (rows[-1], *extremes))
    mean = _summary(series, rows, "average", statistics.fmean(row.value for row in rows), span)
    if indicator.flow:
        total = _summary(series, rows, "total", sum(row.value for row in rows), span)
        figures = [total, last]
        text = f"The {name} totalled {total.mark} from {span}, with {last.mark} {dated(rows[-1])}. It"
    else:
        before = standing(series, rows[0].start - timedelta(days=1)) or rows[0]
        first = figure(series, before)
        word, change = _change(series, first, last)
        figures = [last, first, change]
        text = (
            f"The {name} was {last.mark} {dated(rows[-1])}, against {first.mark} {dated(before)}: "
            f"a {word} of {change.mark}. From {span} it"
        )
    text += (
        f" averaged {mean.mark}, with a low of {low.mark} {dated(extremes[0])} "
        f"and a high of {high.mark} {dated(extremes[1])}."
    )
    gaps = [row for row in rows[1:] if row.start != row.end and not standing(series, row.start - timedelta(days=1))]
    notes = tuple(f"The {indicator.name} has no value just before {when(row)}." for row in gaps[:1])
    return Statement(text, (*figures, mean, low, high), rows, notes)


def _change(series: History, first: Figure, last: Figure) -> tuple[str, Figure]:
    """A level changes by a percentage. A rate differs, and so does a series that might be one."""
    indicator, span = series.indicator, f"{first.period} to {last.period}"
    is_level = indicator.unit != FRACTION and indicator.lag is not None and first.value > 0
    word, formula = ("change", "last / first - 1") if is_level else ("difference", "last - first")
    fields = _fields(series, f"{word} in the {indicator.name}, {span}", span, last.end)
    fields |= {"metric": f"{indicator.key} {word}", "unit": FRACTION if is_level else indicator.unit}
    return word, derive(formula, {"first": first, "last": last}, **fields)


def source_rows(series: History, rows: Sequence[Observation], method: str) -> Rows:
    indicator, start, end = series.indicator, rows[0].start, rows[-1].end
    return Rows(
        provider=fred.SERVICE,
        method=method,
        start=start,
        end=end,
        count=len(rows),
        columns=("date", "value"),
        rows=tuple((str(row.start), row.value) for row in rows) if len(rows) <= MOST_SOURCE_ROWS else (),
        query=f"SELECT date, value FROM macro WHERE series = '{indicator.key}' AND date BETWEEN '{start}' AND '{end}'",
        url=fred.page(str(indicator.fetched[0].fred)),
    )


def _summary(series: History, rows: Sequence[Observation], kind: str, value: float, span: str) -> Figure:
    fields = _fields(series, f"{kind} {series.indicator.name}, {span}", span, rows[-1].end)
    fields["metric"] = f"{series.indicator.key} {kind}"
    return Figure(value=value, source=source_rows(series, rows, f"{kind} of the observations"), **fields)


def _fields(series: History, label: str, period: str, end: date | None) -> dict[str, Any]:
    return {"label": label, "unit": series.indicator.unit, "metric": series.indicator.key, "period": period, "end": end}
