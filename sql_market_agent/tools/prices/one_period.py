"""Metrics over one period, for each company and between them."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations

from sql_market_agent.errors import InputError, NoDataError
from sql_market_agent.evidence import Figure, Result, escape
from sql_market_agent.tools.prices.charts import Kind, price_charts, price_rows
from sql_market_agent.tools.prices.metrics import Metric
from sql_market_agent.tools.prices.subject import Subject
from sql_market_agent.tools.prices.wording import Pairs, correlation_matrix, correlation_sentence, sentences, tables

MOST_CORRELATED = 25


def in_one_period(
    subjects: Sequence[Subject], metrics: Sequence[Metric], each: Sequence[Metric], chart: Kind | None, is_asked: bool
) -> Result:
    """`each` are those of the metrics that a company has by itself. The rest are measured in pairs."""
    gaps: list[str] = []
    measured = [(subject, figures) for subject in subjects if (figures := _measure(subject, each, gaps))]
    pairs = _correlate(subjects, [metric for metric in metrics if metric not in each], gaps)
    if not measured and not pairs:
        raise NoDataError(" ".join(gaps))
    # A comparison that names no metric is about the first of the usual ones.
    stated = (
        measured if is_asked or len(measured) < 2 else [(one, dict([*found.items()][:1])) for one, found in measured]
    )
    shortfalls = [note for subject in subjects for note in subject.window.notes]
    return Result(
        text="\n\n".join(filter(None, [sentences(stated), correlation_sentence(pairs)])),
        notes=tuple(map(escape, [*gaps, *shortfalls])),
        figures=(*(figure for _, figures in stated for figure in figures.values()), *pairs.values()),
        tables=(price_rows(subjects), *tables(measured, each), *correlation_matrix(pairs)),
        charts=tuple(price_charts(subjects, metrics, chart)),
    )


def _measure(subject: Subject, metrics: Sequence[Metric], gaps: list[str]) -> dict[Metric, Figure]:
    figures = {}
    for metric in metrics:
        try:
            figures[metric] = metric.figure(subject)
        except NoDataError as error:
            gaps.append(
                f"{subject.history.symbol} has no {metric.name_for(subject)} for {subject.window.label}. {error}"
            )
    return figures


def _correlate(subjects: Sequence[Subject], metrics: Sequence[Metric], gaps: list[str]) -> Pairs:
    if metrics and len(subjects) > MOST_CORRELATED:
        raise InputError(f"A correlation matrix takes up to {MOST_CORRELATED} companies. Name fewer, or a benchmark.")
    return {
        (first.history.symbol, second.history.symbol): figure
        for first, second in combinations(subjects if metrics else (), 2)
        for figure in _measure(replace(first, other=second), metrics, gaps).values()
    }
