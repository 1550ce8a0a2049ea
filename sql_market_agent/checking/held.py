"""A number in the evidence, with the companies, metrics and periods that it can be said to be of."""

import calendar
import re
from dataclasses import dataclass
from datetime import date
from functools import lru_cache

from sql_market_agent.checking.literals import NUMERAL
from sql_market_agent.checking.mention import Subject, subject_of
from sql_market_agent.checking.metric_words import is_known
from sql_market_agent.checking.periods import QUARTERS, WHOLE_YEAR, periods
from sql_market_agent.checking.vocabulary import PEERS, Vocabulary, known_metrics, own_name
from sql_market_agent.evidence import Code, Figure
from sql_market_agent.evidence.units import is_money
from sql_market_agent.finance.catalogue import catalogue

POWERS = (0, -2, 3, 6, 9, 12)  # of ten, by which a number with no unit may stand for another
_NO_DIGITS = str.maketrans("", "", "0123456789")

Series = tuple[str | None, str, str]  # a company, a metric and a kind of period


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
    owners = {vocabulary.owner_and_part(part.company)[0] for part in parts if part.company}
    part_name = (
        PEERS if (figure.metric or "").startswith("peer_") else vocabulary.owner_and_part(figure.company or "")[1]
    )
    about: Subject = {
        "company": vocabulary.companies_in(figure.label) | owners,
        "part": frozenset({part_name} if part_name else ()),
        "metric": _metrics(figure),
        "time": frozenset().union(*map(_times, dated), map(str, {day for part in parts for day in _days(part)})),
        "quarter": frozenset().union(*(_quarters(part.period or "", part.metric) for part in dated)),
    }
    if isinstance(figure.source, Code) and not figure.metric:
        about["metric"] = known_metrics(figure.label.partition(",")[0])
    elif about["metric"] and not is_known(figure.metric or ""):
        about["metric"] |= vocabulary.subject(figure.label).get("metric", frozenset()) | known_metrics(figure.label)
    through = frozenset().union(*(_metrics(part) for part in parts if part.unit != figure.unit))
    return Held(
        figure,
        {kind: names for kind, names in about.items() if names},
        powers=frozenset({0}) | _scalings(parts),
        currencies=frozenset(filter(is_money, {part.unit for part in parts})),
        through=through | {"revenue"} if "margin" in figure.label else through,
    )


def metric_words(figure: Figure) -> tuple[str, ...]:
    """A tool's own words for what a figure measures: its metric's name, and its label less company and period."""
    return _metric_words(figure.metric, figure.label.removeprefix(f"{figure.company or 'Portfolio'} "))


def last_day(figure: Figure) -> date | None:
    """A query's row has only the words of its period, and its year is taken to end in December."""
    if figure.end or not (named := re.search(r"\b([12]\d{3})(-\d\d-\d\d)?$", figure.period or "")):
        return figure.end
    try:
        return date.fromisoformat(named[1] + (named[2] or "-12-31"))
    except ValueError:
        return None


def period_kind(figure: Figure) -> str:
    """The same for all fiscal years, for all quarters, for all days and so on."""
    return (figure.period or "").translate(_NO_DIGITS)


def series_of(figure: Figure) -> Series:
    """The same for figures that differ only in their date."""
    metric = "close" if figure.metric in ("adj_close", "price") else figure.metric
    return figure.company, own_name(metric or figure.label.partition(",")[0]), period_kind(figure)


@lru_cache(4096)
def _metric_words(metric: str | None, label: str) -> tuple[str, ...]:
    label = re.split(r",| \(", label)[0]
    return (metric, label) if metric else tuple(re.findall(r"\b[Aa]ssumed (.+)", label))


def _metrics(figure: Figure) -> frozenset[str]:
    if not (words := metric_words(figure)):
        return frozenset()
    return known_metrics(words[0]) | {words[0], *map(own_name, words)}


def _days(figure: Figure) -> list[date]:
    source = figure.source
    days = [source.start, source.end] if source.kind == "fact" or source.kind == "rows" else []
    return [day for day in (figure.end, *days, source.filed if source.kind == "fact" else None) if day]


def _times(figure: Figure) -> set[str]:
    """A fiscal year is only the one that the company calls it, whichever calendar year it ends in."""
    times = {*_times_in(figure.period or "")} or {str(day.year) for day in _days(figure)}
    if end := figure.end:
        last = calendar.monthrange(end.year, end.month)[1]
        times |= {f"{end:%Y-%m}", f"{end:%Y-%m}-{last if last - end.day < 4 else end.day:02}"}
        times |= set() if "FY" in (figure.period or "") else {str(end.year)}
    return times if "FY" in (figure.period or "") else {time[:length] for time in times for length in (4, 7, 10)}


@lru_cache(4096)
def _times_in(period: str) -> frozenset[str]:
    named = (mention.names for mention in periods(period) if mention.kind == "time" and len(mention.names) == 1)
    return frozenset().union(*named)


@lru_cache(4096)
def _quarters(period: str, metric_name: str | None) -> frozenset[str]:
    named = subject_of(periods(period)).get("quarter")
    metric = catalogue().get(metric_name or "")
    at_a_day = (metric and metric.kind == "balance") or metric_name == "close"
    if "TTM" in period or not (named or re.fullmatch(r"(?:FY)?\d{4}", period)):
        return QUARTERS | {WHOLE_YEAR} if period else frozenset()
    return frozenset({"Q4", WHOLE_YEAR} if at_a_day and named in (None, {"Q4"}) else named or {WHOLE_YEAR})


def _scalings(parts: list[Figure]) -> frozenset[int]:
    """The powers of ten that a formula or a program put its result in, such as by dividing by 1e6."""
    texts = {part.source.code for part in parts if part.source.kind == "code"}
    texts |= {part.source.expression for part in parts if part.source.kind == "formula"}
    numbers = {float(number) for text in texts for number in NUMERAL.findall(text)}
    numbers |= {part.value for part in parts[1:] if part.source.kind == "stated"}
    return frozenset(power for power in POWERS if power and 10.0 ** abs(power) in numbers)
