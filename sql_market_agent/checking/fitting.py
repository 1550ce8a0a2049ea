"""Whether a figure is the number that a statement says it is: by value, sign, unit, company, metric and period."""

import calendar
import re
from dataclasses import dataclass
from datetime import date

from sql_market_agent.checking.claims import Claim
from sql_market_agent.checking.literals import NUMERAL
from sql_market_agent.checking.vocabulary import (
    PRICE_METRICS,
    QUARTERS,
    WHOLE_YEAR,
    Subject,
    Vocabulary,
    known_metrics,
    own_name,
    periods,
    subject_of,
)
from sql_market_agent.evidence import Code, Fact, Figure, Formula, Rows
from sql_market_agent.evidence.units import COUNT, FRACTION, MULTIPLE, NUMBER, is_money
from sql_market_agent.finance.catalogue import catalogue

POWERS = (0, -2, 3, 6, 9, 12)  # of ten, by which a number with no unit may stand for another

_CHANGE = re.compile(r"growth|cagr|_return$|increase|net_cash_flow|drawdown")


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
    labelled = vocabulary.subject(figure.label)
    dated = [figure] if figure.period else parts
    about: Subject = {
        "company": frozenset(part.company for part in parts if part.company) | labelled.get("company", frozenset()),
        "metric": _metrics(figure) if figure.metric else frozenset().union(*map(_metrics, parts)),
        "time": frozenset().union(*map(_times, dated), (str(day) for part in parts for day in _days(part))),
        "quarter": frozenset().union(*map(_quarters, dated)),
    }
    if not figure.metric or figure.metric not in catalogue():
        about["metric"] |= (
            labelled.get("metric", frozenset()) if isinstance(figure.source, Fact | Rows | Formula) else set()
        )
    if isinstance(figure.source, Code) and not figure.metric:
        about["metric"] = known_metrics(figure.label.partition(",")[0])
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


def unit_fits(claim: Claim, held: Held, power: int) -> bool:
    """Whether the held number, times ten to `power`, can be in the claim's unit."""
    assert claim.amount
    said, figure = claim.amount.unit, held.figure
    if figure.unit != NUMBER:
        scaled = power > 0 and power in held.powers and figure.unit not in (FRACTION, MULTIPLE, COUNT)
        return (power == 0 or (scaled and held.is_loose)) and said in (figure.unit, NUMBER)
    if power not in held.powers or (is_money(said) and held.currencies and said not in held.currencies):
        return False
    if said == FRACTION:
        return power == -2 or (power == 0 and not figure.value.is_integer() and figure.metric not in PRICE_METRICS)
    return power >= 0 and (said in (NUMBER, MULTIPLE) or figure.metric not in ("beta", "correlation"))


def sign_fits(claim: Claim, held: Held) -> bool:
    figure = held.figure
    if claim.sign == "either" or not figure.value:
        return True
    if figure.value < 0:
        unsigned = held.is_loose or "drawdown" in figure.label
        return bool(claim.cited) or claim.sign in ("negative", "loss", "down") or (claim.sign == "plain" and unsigned)
    if claim.sign in ("loss", "down"):
        # A difference has whichever sign its order gave it.
        return "loss" in figure.label.lower() or not (figure.metric or held.rose or _is_growth(figure))
    return claim.sign != "negative"


def subject_fault(claim: Claim, said: Subject, held: Held, taken: frozenset[str]) -> str | None:
    """The kind of name that doesn't fit, if any. `taken` are the metrics of all of the thread's figures."""
    about, metric = held.about, held.figure.metric or ""
    if "company" in said and "company" in about and not _with_proxies(said["company"]) & about["company"]:
        return "company"
    is_known = metric in catalogue() or metric in PRICE_METRICS
    if claim.is_change and is_known and not _CHANGE.search(metric):
        return "metric"
    if "metric" in said and "metric" in about:
        is_relative = claim.is_relative or held.figure.unit == MULTIPLE or not is_known
        names = about["metric"] | (held.through | {metric.removesuffix("_growth")} if is_relative else set())
        is_plain = any(name in catalogue() or name in PRICE_METRICS for name in about["metric"])
        if not said["metric"] & names and (is_plain or said["metric"] & taken):
            return "metric"
    if "time" in said and "time" in about and not _time_fits(said["time"], held):
        return "period"
    whole_year = "time" in said and all(len(name) == 4 for name in said["time"]) and not held.is_loose
    quarters = said.get("quarter") or ({WHOLE_YEAR} if whole_year else None)
    return "period" if quarters and "quarter" in about and not quarters & about["quarter"] else None


def _is_growth(figure: Figure) -> bool:
    return isinstance(figure.source, Formula) and bool(re.search(r"/.*- 1$|/ abs\(", figure.source.expression))


def _time_fits(said: frozenset[str], held: Held) -> bool:
    """Twelve trailing months stay current after their end."""
    trailing = "TTM" in (held.figure.period or "") and any(
        name > str(held.figure.end) for name in said if len(name) > 4
    )
    return trailing or bool(said & held.about["time"])


def _with_proxies(companies: frozenset[str]) -> frozenset[str]:
    return companies | {"SPY"} if "^GSPC" in companies else companies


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
