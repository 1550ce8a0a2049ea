"""What a question does to a metric over time: its growth, CAGR, average or change, and over which fiscal periods."""

import re

from sql_market_agent.agents.small.reading.formulas import Expression, is_margin_of, named_metric
from sql_market_agent.agents.small.reading.question import Question
from sql_market_agent.agents.small.reading.subjects import SHIFTS, carried_period, shifted
from sql_market_agent.finance.catalogue import catalogue
from sql_market_agent.finance.fiscal_phrases import LAST, parse_periods
from sql_market_agent.finance.formulas import read_metric

AMOUNTS = ("money", "per_share", "shares")  # they grow by a percentage, while a ratio changes by points
LATEST_OF = {"10-K": "last year", "10-Q": "last quarter"}
OVER_YEARS = {"average", "cagr", "yearly"}
_COUNT = re.compile(r"(?i)\w+[ -]?(?:years?|yrs?|y)")


def span(asked: Question, grows: bool) -> tuple[str | None, int | None]:
    """The period, and how many years a growth rate or an average runs over, if the period alone won't say."""
    cues, phrases = set(asked.values("cue")), asked.values("period")
    if (cues & OVER_YEARS or grows) and len(phrases) == 2:
        count, other = sorted(phrases, key=lambda phrase: not _COUNT.fullmatch(phrase))
        if _COUNT.fullmatch(count):
            is_range = len(re.findall(r"\d{2,}", other)) > 1
            return other, None if is_range else parse_periods(count, asked.today).count
    shifts = [part for part in asked.having("cue") if part.means["cue"] in SHIFTS]
    if shifts and len(phrases) == 1 and not grows:  # "in 2024 against the year before"
        phrases = [shifted(phrases[0], shifts[0], asked.today), *phrases]
    period = " and ".join(phrases) or carried_period(asked)
    if not (period or asked.document):
        period = LATEST_OF.get(asked.value("form") or "")
    if "quarterly" in cues:
        return f"quarterly {period or ''}".strip(), None
    if not period:
        is_series = cues & OVER_YEARS or asked.says("trend history chart plot graph")
        return "last 5 years" if is_series else None, None
    return _between_years(asked, period) if (grows or _moves(asked)) and not cues & OVER_YEARS else (period, None)


def transformed(metric: Expression, asked: Question, grows: bool, years: int | None) -> Expression:
    cues, over = asked.values("cue"), f", {years}" if years else ""
    if any(is_margin_of(asked, part) for part in asked.parts) and read_metric(str(metric)).unit == "money":
        metric = of_revenue(metric)
    read = read_metric(str(metric))
    if "per_share" in cues and metric.formula == "net_income":
        metric = named_metric("eps_diluted")
    elif "per_share" in cues and read.unit == "money":
        metric = Expression(f"{metric.label} per share", f"{metric.formula} / shares_diluted")
    if "cagr" in cues:
        grown = re.fullmatch(r"growth\((\w+)\)", "".join(read.formulas[:1]))
        return Expression(f"{metric.label} CAGR", f"cagr({grown[1] if grown else metric.formula}{over})")
    if "average" in cues:
        each = growth(metric) if grows and read.unit in AMOUNTS else metric
        return Expression(f"average {each.label}", f"avg({each.formula}{over})")
    if read.unit in AMOUNTS:
        return growth(metric, years) if grows else metric
    return difference(metric, years) if _moves(asked) else metric


def of_revenue(metric: Expression) -> Expression:
    return Expression(f"{metric.label} as % of revenue", f"{metric.formula} / positive(revenue)")


def difference(metric: Expression, years: int | None = None) -> Expression:
    return Expression(f"change in {metric.label}", f"change({metric.formula}{f', {years}' if years else ''})")


def growth(metric: Expression, years: int | None = None) -> Expression:
    if years:
        return Expression(f"{metric.label} growth over {years} years", f"growth({metric.formula}, {years})")
    return Expression(f"{metric.label} growth", f"growth({metric.formula})")


def _moves(asked: Question) -> bool:
    """Whether "the change in" a ratio is asked for, which is one figure. "How has it changed" is the series."""
    units = {catalogue()[name].unit for name in asked.values("metric")}
    is_ratio = "margin" in asked.values("cue") or not units <= set(AMOUNTS)
    changes = (part for part in asked.having("cue") if part.means["cue"] == "change" and part.word != "trend")
    return is_ratio and any(
        asked.beside(part, 1).word == "in" and "period" not in asked.beside(part, 2).means for part in changes
    )


def _between_years(asked: Question, period: str) -> tuple[str, int | None]:
    """Growth from one year to another is one figure, in the later year."""
    periods = parse_periods(period, asked.today)
    years = sorted({place[0] for part in (periods, *periods.also) for place in (part.first, part.last) if place})
    if periods.kind != "year" or len(years) != 2 or years[1] == LAST:
        return period, None
    if years[1] - years[0] == 1:
        return f"FY{years[1]}", None
    is_series = any(re.search("growth|year|yoy", part.word) for part in asked.parts if "period" not in part.means)
    return (period, None) if is_series else (f"FY{years[1]}", years[1] - years[0])
