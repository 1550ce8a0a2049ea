"""Questions about figures in financial statements."""

import re
from dataclasses import replace

from sql_market_agent.agents.small.fit import check_fit, qualifiers
from sql_market_agent.agents.small.form import FILLED, Form, one_of
from sql_market_agent.agents.small.formulas import (
    Expression,
    expressions,
    is_margin_of,
    named_metric,
    own_ratio,
    without_asides,
)
from sql_market_agent.agents.small.price_form import named_measures
from sql_market_agent.agents.small.question import Call, Part, Question, call, spelt
from sql_market_agent.agents.small.subjects import carried_period, companies, with_unlisted
from sql_market_agent.finance.catalogue import catalogue, find_metric
from sql_market_agent.finance.fiscal_phrases import LAST, parse_periods
from sql_market_agent.finance.formulas import read_metric

# What the model may say when no metric is named outright, by the loose word that narrows it down.
UNNAMED = {
    "cash": ("cash", "operating cash flow"),
    "dividend": ("dividends paid", "dividend per share"),
    "acquisition": ("acquisitions",),
    "income": ("net income",),
    "earning": ("net income",),
    "research": ("research",),
    "share": ("shares outstanding", "share buybacks", "earnings per share"),
    "": ("revenue", "net income", "net margin", "total debt", "market cap", "price to earnings", "summary"),
}
AMOUNTS = ("money", "per_share", "shares")  # they grow by a percentage, while a ratio changes by points
_COUNT = re.compile(r"(?i)(\w+)[ -]?(?:years?|yrs?|y)")


def _offer(question: Question) -> str | None:
    asked = without_asides(question.gist())
    cues = asked.values("cue")
    numbers = [part for part in asked.having("number") if "period" not in part.means]
    if numbers and not (question.having("company") or question.document):
        return None
    if asked.named("metric"):
        is_open = "change" in cues and not {"growth", "cagr"} & set(cues)
        return one_of(["revenue", "revenue growth"]) if is_open else FILLED
    if asked.having("statement") or own_ratio(question):
        return FILLED
    if named_measures(question) or question.having("series") or numbers:
        return None
    return one_of(next((options for word, options in UNNAMED.items() if asked.says(f"{word} {word}s")), UNNAMED[""]))


def _fill(whole: Question, said: str) -> list[Call]:
    own = own_ratio(whole)
    asked = without_asides(whole.gist())
    asked = asked if own else with_unlisted(_with_product_lines(asked))
    named = own or expressions(asked, whole)
    guessed = [] if named or not (metric := find_metric(said)) else [named_metric(metric.name)]
    segment = _segment(asked) if named and not own else []
    if not own:
        _check(asked, segment, is_guess=not (named or asked.having("statement")))

    grows = (
        "growth" in asked.values("cue") or said.endswith(" growth") or bool(guessed and "change" in asked.values("cue"))
    )
    period, years = _period(
        asked, grows or _moves(asked) or any(metric.formula.endswith("_growth") for metric in named)
    )
    # "How did it change" may want the values or their growth. The model's pick comes first, and the other after it.
    ways = [grows, not grows] if named and said else [grows]
    wanted = (str(_transformed(metric, asked, way, years)) for way in ways for metric in named or guessed)
    metrics = list(dict.fromkeys(wanted)) or asked.values("statement")
    args = {"metrics": metrics, "period": period}
    if asked.document:
        return [call("filing", source=asked.document, segment=spelt(segment), **args)]
    about = companies(asked if asked.having("company") else whole)
    if segment:
        return [call("filing", source=company, segment=spelt(segment), **args) for company in about]
    return [call("financials", companies=about, first_reported=bool(asked.having("form")), **args)]


def _moves(asked: Question) -> bool:
    """Whether a ratio's "change in" is asked for, which is one figure. "How has it changed" is the series."""
    changes = [
        part for part in asked.having("cue") if part.means["cue"] == "change" and asked.beside(part, 1).word == "in"
    ]
    is_ratio = "margin" in asked.values("cue") or any(
        catalogue()[name].unit not in AMOUNTS for name in asked.values("metric")
    )
    return is_ratio and any(
        asked.beside(part, -1).word not in ("it", "its") and not asked.beside(part, -1).names("metric")
        for part in changes
    )


def _check(asked: Question, segment: list[Part], is_guess: bool) -> None:
    cues = "growth change margin average cagr quarterly yearly per_share"
    if len(asked.values("company")) > 1:
        cues += " highest lowest"
    if not asked.having("period"):
        cues += " earlier later"
    is_carried = not (asked.having("company") or asked.document)
    check_fit(asked, "company period metric", segment, cues, strict=is_guess or is_carried)


def _with_product_lines(asked: Question) -> Question:
    """In "advertising revenue" the first word is a line of business, though it is a metric too."""

    def reread(part: Part) -> Part:
        after = asked.beside(part, 1)
        is_line = (
            part.word in ("advertising", "research", "interest", "lease") and after.means.get("metric") == "revenue"
        )
        return replace(part, means={"unknown": part.text}) if is_line else part

    return replace(asked, parts=tuple(map(reread, asked.parts)))


def _segment(asked: Question) -> list[Part]:
    """One phrase that narrows a metric may be a segment, product or region. Only the filing can tell."""
    found = [*qualifiers(asked), *asked.having("sector"), *asked.having("industry")]
    found = [part for part in found if part.word not in ("segment", "division", "region")]
    return found if len(found) == 1 else []


def _period(asked: Question, grows: bool) -> tuple[str | None, int | None]:
    """The period, and how many years a growth rate or an average runs over, if the period alone won't say."""
    cues, phrases = asked.values("cue"), asked.values("period")
    if {"average", "cagr"} & set(cues) and len(phrases) == 2:
        count, other = sorted(phrases, key=lambda phrase: not _COUNT.fullmatch(phrase))
        if _COUNT.fullmatch(count):
            years = parse_periods(count, asked.today).count
            return other, years if len(re.findall(r"\d{2,}", other)) == 1 else None
    default = (
        {"10-K": "last year", "10-Q": "last quarter"}.get("".join(asked.values("form"))) if not asked.document else None
    )
    period = " and ".join(phrases) or carried_period(asked) or default
    if "quarterly" in cues:
        return f"quarterly {period or ''}".strip(), None
    if not period:
        return (
            "last 5 years"
            if {"yearly", "cagr", "average"} & set(cues) or asked.says("trend history chart plot")
            else None
        ), None
    return _between_years(asked, period) if grows and not {"average", "cagr", "yearly"} & set(cues) else (period, None)


def _between_years(asked: Question, period: str) -> tuple[str, int | None]:
    """Growth from one year to another is one figure, in the later year."""
    periods = parse_periods(period, asked.today)
    places = [place for part in (periods, *periods.also) for place in (part.first, part.last) if place]
    years = sorted({year for year, _ in places})
    if periods.kind != "year" or len(years) != 2 or years[1] == LAST:
        return period, None
    if years[1] - years[0] == 1:
        return f"FY{years[1]}", None
    is_series = any("growth" in part.word or "year" in part.word for part in asked.parts if "period" not in part.means)
    return (period, None) if is_series else (f"FY{years[1]}", years[1] - years[0])


def _transformed(metric: Expression, asked: Question, grows: bool, years: int | None) -> Expression:
    cues, span = asked.values("cue"), f", {years}" if years else ""
    if any(is_margin_of(asked, part) for part in asked.parts):
        metric = Expression(f"{metric.label} as % of revenue", f"{metric.formula} / positive(revenue)")
    if "per_share" in cues and read_metric(str(metric)).unit == "money":
        metric = Expression(f"{metric.label} per share", f"{metric.formula} / shares_diluted")
    if "cagr" in cues:
        base = (
            re.sub(r"^growth\((\w+)\)$", r"\1", read_metric(str(metric)).formulas[0])
            if metric.formula.endswith("_growth")
            else metric.formula
        )
        return Expression(f"{metric.label} CAGR", f"cagr({base}{span})")
    if grows and read_metric(str(metric)).unit in AMOUNTS:
        over = "" if "average" in cues else span
        metric = Expression(
            f"{metric.label} growth{over and f' over {years} years'}", f"growth({metric.formula}{over})"
        )
    elif _moves(asked) and read_metric(str(metric)).unit not in AMOUNTS and "average" not in cues:
        metric = Expression(f"change in {metric.label}", f"change({metric.formula}{span})")
    return Expression(f"average {metric.label}", f"avg({metric.formula}{span})") if "average" in cues else metric


STATEMENTS = Form("accounts", "financials", _offer, _fill)
