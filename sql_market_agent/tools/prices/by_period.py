"""The same metrics for each of several periods."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date

from sql_market_agent.errors import InputError, NoDataError
from sql_market_agent.evidence import Figure, Plot, Result, Series, Table, escape
from sql_market_agent.evidence.markup import capital, listing
from sql_market_agent.evidence.table import headed
from sql_market_agent.finance.periods import Period
from sql_market_agent.finance.window import select
from sql_market_agent.tools.prices.metrics import Metric
from sql_market_agent.tools.prices.subject import Subject
from sql_market_agent.tools.prices.wording import MOST_STATED, was, when

MOST_NOTES = 3
MOST_VALUES = 1000


@dataclass(frozen=True)
class Line:
    """One company's metric, in the periods that have it."""

    symbol: str
    metric: str
    figures: dict[Period, Figure]


def by_period(subjects: Sequence[Subject], metrics: Sequence[Metric], periods: Sequence[Period], today: date) -> Result:
    if len(subjects) * len(metrics) * len(periods) > MOST_VALUES:
        raise InputError(f"That is over {MOST_VALUES:,} values. Ask for fewer companies, metrics or periods.")
    gaps: list[str] = []
    lines = [_line(subject, metric, periods, today, gaps) for metric in metrics for subject in subjects]
    notes = [*dict.fromkeys(gaps)][-MOST_NOTES:]
    if not (lines := [line for line in lines if line.figures]):
        raise NoDataError(" ".join(notes))
    labels = {period: _label(period, today) for period in periods if any(period in line.figures for line in lines)}
    each = max(MOST_STATED // len(lines), 1)
    stated = [(line, [*line.figures.values()][-each:]) for line in lines[:MOST_STATED]]
    said = [_sentence(line, figures) for line, figures in stated]
    return Result(
        text=said[0] if len(said) == 1 else "\n".join(f"- {sentence}" for sentence in said),
        notes=tuple(map(escape, notes)),
        figures=tuple(figure for _, figures in stated for figure in figures),
        tables=(_table(lines, labels),),
        charts=(_bars(lines, labels),),
    )


def _line(subject: Subject, metric: Metric, periods: Sequence[Period], today: date, gaps: list[str]) -> Line:
    figures = {}
    for period in periods:
        try:
            within = _within(subject, period, today)
            figures[period] = metric.figure(within)
            gaps += within.window.notes
        except NoDataError as error:
            gaps.append(str(error))
    return Line(subject.history.symbol, metric.name_for(subject), figures)


def _within(subject: Subject, period: Period, today: date) -> Subject:
    window = select(subject.history.symbol, subject.history.bars, period, today)
    return replace(subject, window=window, other=subject.other and _within(subject.other, period, today))


def _label(period: Period, today: date) -> str:
    return capital(period.label.removeprefix("the ")) + (" to date" if period.end > today else "")


def _sentence(line: Line, figures: Sequence[Figure]) -> str:
    values = listing(f"{figure.mark} {when(figure.period or '')}" for figure in figures)
    return f"{escape(line.symbol)}'s {escape(line.metric)} {was(line.metric)} {values}."


def _table(lines: Sequence[Line], labels: dict[Period, str]) -> Table:
    metrics = dict.fromkeys(line.metric for line in lines)
    names = [line.symbol if len(metrics) == 1 else f"{line.symbol} {line.metric}" for line in lines]
    rows = [(label, *(line.figures.get(period) for line in lines)) for period, label in labels.items()]
    return headed(capital(listing(metrics)), ["Period", *names], rows)


def _bars(lines: Sequence[Line], labels: dict[Period, str]) -> Plot:
    """Of the first metric, for the companies that have it in the same unit."""

    def kind(line: Line) -> tuple[str, str]:
        return line.metric, next(iter(line.figures.values())).unit

    def values(line: Line) -> tuple[float | None, ...]:
        return tuple(line.figures[period].value if period in line.figures else None for period in labels)

    metric, unit = kind(lines[0])
    series = [
        Series(name=one.symbol, x=(*labels.values(),), y=values(one)) for one in lines if kind(one) == (metric, unit)
    ]
    return Plot(kind="bar", title=capital(metric), unit=unit, series=tuple(series))
