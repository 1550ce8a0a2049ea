"""The last calls again, for another company, period, segment or amount, or as growth."""

import re
from dataclasses import replace
from typing import Any

from sql_market_agent.agents.small.forms.fit import IN_FULL, check_fit
from sql_market_agent.agents.small.reading.formulas import named_metric
from sql_market_agent.agents.small.reading.question import UNANSWERED, Call, Earlier, Part, Question, spelt
from sql_market_agent.agents.small.reading.subjects import SHIFTS, carried_period, earlier_companies, with_unlisted
from sql_market_agent.agents.small.reading.transforms import AMOUNTS, difference, growth, of_revenue
from sql_market_agent.errors import InputError
from sql_market_agent.finance.catalogue import find_metric
from sql_market_agent.finance.periods import MONTHS
from sql_market_agent.tools.prices.metrics import find_metrics

TAKE_A_PERIOD = ("prices", "financials", "filing", "macro", "portfolio")
DROPPING = ("drop", "remove", "without", "minus", "exclude", "lose", "swap", "replace")
BASES = {"with_dividends": "total_return", "without_dividends": "price_return", "cagr": "annual_return"}
EXTREMES = {"best_day": "worst_day", "max": "min", "high": "low"}
TRANSFORMS = {"growth", "change", "margin"}
_YEARLESS = re.compile(rf"(?i)[qh]\d|(?!last|this)\w+ (?:quarter|half)|{'|'.join(MONTHS)}")


def with_companies(question: Question) -> Question:
    """An unknown name is another company, unless the last answer was of a segment."""
    if not earlier_companies(question) or _last(question, "segment"):
        return question
    return replace(with_unlisted(replace(question, earlier=Earlier())), earlier=question.earlier)


def refigured(question: Question, replaces: bool) -> list[Call]:
    if question.follows(UNANSWERED):
        raise InputError("The last question got no answer to go on from. Ask this one in full.")
    question = with_companies(question)
    amount = question.amounts[:1] if _last(question, "amount") else []
    segment = question.having("unknown")[:1] if _last(question, "segment") else []
    metrics = _metrics(question)
    cues = ["quarterly", *SHIFTS, *((*BASES, *TRANSFORMS, "highest", "lowest") if metrics else ())]
    dropped = [part for part in question.having("company") if question.beside(part, -1).word in DROPPING]
    used = [*amount, *segment, *(question.beside(part, -1) for part in dropped)]
    check_fit(question, "company period metric", used, " ".join(cues))

    changes = {"period": _period(question), "chart": question.value("chart"), "metrics": metrics}
    changes |= {"amount": spelt(amount), "segment": spelt(segment)}
    about = question.without(dropped).values("company")
    if dropped or (about and not replaces) or (question.says("both") and not about):
        about = list(dict.fromkeys([*_kept(question, dropped), *about]))
    calls = [new for call in question.earlier.calls for new in _changed(call, about, changes)]
    if calls == list(question.earlier.calls) and not question.says("again repeat"):
        raise InputError(IN_FULL)
    return [call for place, call in enumerate(calls) if call not in calls[:place]]


def _kept(question: Question, dropped: list[Part]) -> list[str]:
    last, gone = earlier_companies(question), {part.means["company"].lower() for part in dropped}
    if not gone <= {name.lower() for name in last}:
        raise InputError(IN_FULL)
    return [name for name in last if name.lower() not in gone]


def _last(question: Question, argument: str) -> Any:
    return question.earlier.calls[0].args.get(argument)


def _period(question: Question) -> str | None:
    cues = set(question.values("cue"))
    if cues & {"growth", "change"}:  # "up on the year before" is growth in the same year
        question = question.without([part for part in question.parts if part.means.get("cue") == "earlier"])
    period = " and ".join(question.values("period")) or carried_period(question, goes_on=True) or ""
    if _YEARLESS.fullmatch(period) and (year := re.search(r"\d{4}", question.earlier.period or "")):
        period = f"{period} {year[0]}"
    return f"quarterly {period}".strip() if "quarterly" in cues else period


def _metrics(question: Question) -> list[str]:
    """New ones, if the question wants a return on another basis, or the last metrics as growth or as a margin."""
    cues, last = set(question.values("cue")), _last(question, "metrics") or []
    if any("return" in words for words in last) and question.follows("prices"):
        return [metric for cue, metric in BASES.items() if cue in cues]
    if question.follows("prices"):
        return _opposites(question, last)
    metrics = [metric for words in last if (metric := find_metric(words))]
    if not (cues & TRANSFORMS and question.follows("financials") and len(metrics) == len(last)):
        return []
    if "margin" in cues:
        return [str(of_revenue(named_metric(metric.name))) for metric in metrics if metric.unit == "money"]
    return [str((growth if metric.unit in AMOUNTS else difference)(named_metric(metric.name))) for metric in metrics]


def _opposites(question: Question, last: list[str]) -> list[str]:
    """ "And the worst?" after the best day."""
    names = {metric.name for words in last for metric in find_metrics(words) or ()}
    if question.says("worst lowest low bottom trough"):
        return [low for high, low in EXTREMES.items() if high in names]
    return [high for high, low in EXTREMES.items() if low in names and question.says("best highest high top peak")]


def _changed(call: Call, about: list[str], changes: dict[str, Any]) -> list[Call]:
    args = call.args | {name: value for name, value in changes.items() if value and call.tool in TAKE_A_PERIOD}
    slot = next((name for name in ("companies", "company", "source", "keywords") if name in args), None)
    if about and slot:
        return [Call(call.tool, args | {slot: value}) for value in ([about] if slot.endswith("s") else about)]
    if about and call.tool == "search":
        return [Call("search", {"query": f"{name} news"}) for name in about]
    if about or call.tool not in TAKE_A_PERIOD:
        raise InputError(IN_FULL)
    return [Call(call.tool, args)]
