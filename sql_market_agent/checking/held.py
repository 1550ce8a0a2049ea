"""A number in the evidence, with the companies, metrics and periods that it can be said to be of."""

import calendar
import re
from dataclasses import dataclass
from datetime import date

from sql_market_agent.checking.literals import NUMERAL
from sql_market_agent.checking.metric_words import is_known
from sql_market_agent.checking.vocabulary import (
    QUARTERS,
    WHOLE_YEAR,
    Subject,
    Vocabulary,
    known_metrics,
    own_name,
    periods,
    subject_of,
)
from sql_market_agent.evidence import Code, Fact, Figure, Rows
from sql_market_agent.evidence.units import is_money
from sql_market_agent.finance.catalogue import catalogue

POWERS = (0, -2, 3, 6, 9, 12)  # of ten, by which a number with no unit may stand for another


@dataclass(frozen=True)
class Held:
    """A number in the thread's evidence."""

    figure: Figure
    about: Subject  # a kind that is missing isn't known, so any will do
    powers: frozenset[int] = frozenset({0})  # it may be in millions, say, or in percent
    currencies: frozenset[str] = frozenset()  # those that it can be in, if it has no unit
    through: frozenset[str] = frozenset()  # the metrics that it is a ratio or a change of
    is_loose: bool = False  # it stands in someone's words, which may give its sign
    rose: bool = False  # those words say that it is a rise
    is_hidden: bool = False  # its row wasn't shown to the model, so a match is chance unless the row is named


def hold(figure: Figure, vocabulary: Vocabulary) -> Held:
    """What a figure is of: by its own fields, or else by those of its inputs."""
    parts = list(figure.lineage())
    dated = [figure] if figure.period else parts
    about: Subject = {
        "company": frozenset(part.company for part in parts if part.company) | vocabulary.companies_in(figure.label),
        "metric": _metrics(figure),
        "time": frozenset().union(*map(_times, dated), (str(day) for part in parts for day in _days(part))),
        "quarter": frozenset().union(*map(_quarters, dated)),
    }
    if isinstance(figure.source, Code) and not figure.metric:
        about["metric"] = known_metrics(figure.label.partition(",")[0])
    elif figure.metric and not is_known(figure.metric):
        about["metric"] |= vocabulary.subject(figure.label).get("metric", frozenset())
    return Held(
        figure,
        {kind: names for kind, names in about.items() if names},
        powers=frozenset({0}) | _scalings(parts),
        currencies=frozenset(part.unit for part in parts if is_money(part.unit)),
        through=frozenset().union(*(_metrics(part) for part in parts if part.unit != figure.unit)),
    )


def metric_words(figure: Figure) -> list[str]:
    """A tool's own words for what a figure measures: its metric's name, and its label less company and period."""
    label = re.split(r",| \(", figure.label.removeprefix(f"{figure.company} "))[0]
    return [figure.metric, label] if figure.metric else []


def _metrics(figure: Figure) -> frozenset[str]:
    if not figure.metric:
        return frozenset()
    return known_metrics(figure.metric) | {figure.metric, *map(own_name, metric_words(figure))}


def _days(figure: Figure) -> list[date]:
    source = figure.source
    days = [source.start, source.end] if isinstance(source, Fact | Rows) else []
    return [day for day in (figure.end, *days, getattr(source, "filed", None)) if day]


def _times(figure: Figure) -> set[str]:
    """A fiscal year is only the one that the company calls it, whichever calendar year it ends in."""
    named = (mention for mention in periods(figure.period or "") if mention.kind == "time")
    times = {name for mention in named if len(mention.names) == 1 for name in mention.names}
    if not times:
        times = {str(day.year) for day in _days(figure)}
    if end := figure.end:
        last = calendar.monthrange(end.year, end.month)[1]
        times |= {f"{end:%Y-%m}", f"{end:%Y-%m}-{last if last - end.day < 4 else end.day:02}"}
        times |= set() if "FY" in (figure.period or "") else {str(end.year)}
    return times if "FY" in (figure.period or "") else {time[:length] for time in times for length in (4, 7, 10)}


def _quarters(figure: Figure) -> frozenset[str]:
    period = figure.period or ""
    named = subject_of(periods(period)).get("quarter")
    metric = catalogue().get(figure.metric or "")
    at_a_day = (metric and metric.kind == "balance") or figure.metric == "close"
    if "TTM" in period or not (named or re.fullmatch(r"(?:FY)?\d{4}", period)):
        return QUARTERS | {WHOLE_YEAR} if period else frozenset()
    return frozenset({"Q4", WHOLE_YEAR} if at_a_day and named in (None, {"Q4"}) else named or {WHOLE_YEAR})


def _scalings(parts: list[Figure]) -> frozenset[int]:
    """The powers of ten that a formula or a program put its result in, such as by dividing by 1e6."""
    texts = [getattr(part.source, "code", None) or getattr(part.source, "expression", "") for part in parts]
    numbers = {float(number) for text in texts for number in NUMERAL.findall(text)}
    numbers |= {part.value for part in parts[1:] if part.source.kind == "stated"}
    return frozenset(power for power in POWERS if power and 10.0 ** abs(power) in numbers)
