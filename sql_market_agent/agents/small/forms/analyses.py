"""Portfolios, attached tables, valuations and reports."""

import re

from sql_market_agent.agents.small.forms.fit import check_fit
from sql_market_agent.agents.small.forms.form import FILLED, Form, literal, one_of
from sql_market_agent.agents.small.reading.question import Call, Question, call
from sql_market_agent.agents.small.reading.subjects import companies, with_unlisted
from sql_market_agent.errors import InputError

ASPECTS = (
    "summary", "value", "return", "risk", "concentration", "sectors", "contributions", "correlations", "stress test",
    "value at risk", "risk parity", "minimum variance", "rebalance",
)  # fmt: skip
# A report takes long, so each plan is offered only on one of its words.
PLANS = {
    "memo": "memo research report dive thesis case analysis",
    "earnings": "earnings guidance results",
    "peers": "peers peer competitors rivals",
}
ASSUMPTIONS = ("growth", "margin", "discount rate", "terminal growth")


def _offer_portfolio(question: Question) -> str | None:
    if not (
        question.sheet
        or question.says("portfolio holdings")
        or len(_sizes(question)) == len(question.values("company")) > 1
    ):
        return None
    return FILLED if question.named("measure") else one_of(ASPECTS)


def _sizes(question: Question) -> list[str]:
    numbers = [part for part in question.having("number") if "period" not in part.means]
    return [part.means["number"] + " shares" * question.beside(part, 1).word.startswith("share") for part in numbers]


def _portfolio(question: Question, said: str) -> list[Call]:
    metrics = [part.means["measure"] for part in question.named("measure")] or [said]
    names, sizes, period = question.values("company"), _sizes(question), question.value("period")
    if question.sheet or not names:
        return [
            call("portfolio", file=question.sheet, metrics=metrics, period=period, benchmark=question.value("company"))
        ]
    benchmark = names.pop() if len(names) == len(sizes) + 1 and question.says("against vs versus") else None
    if sizes and len(sizes) != len(names):
        raise InputError("Give each holding its weight or its shares, as in: 60% Apple and 40% Microsoft.")
    weights = [f"{name} {size}" for name, size in zip(names, sizes, strict=True)] if sizes else names
    return [call("portfolio", weights=weights, metrics=metrics, period=period, benchmark=benchmark)]


def _rates(question: Question) -> list[str]:
    return [part.text for part in question.having("number") if part.text.endswith("%")]


def _offer_valuation(question: Question) -> str | None:
    """The model names each rate that the question gives."""
    rates = _rates(question)
    if question.document or question.named("measure") or (question.named("metric") and not rates):
        return None
    if any(not re.fullmatch(r"\w+[ -]years?|today|now", phrase) for phrase in question.values("period")):
        return None
    return ' ", " '.join(f"{literal(f'{rate} ')} {one_of(ASSUMPTIONS)}" for rate in rates)


def _valuation(question: Question, said: str) -> list[Call]:
    rates = {name.replace(" ", "_"): rate for rate, name in re.findall(r"(\S+%) ([a-z ]+)", said)}
    if len(rates) < len(_rates(question)):
        raise InputError("I couldn't tell which rate is which. Name them: /valuation AAPL growth=8% discount_rate=9%.")
    question = question if question.having("company") else with_unlisted(question)
    check_fit(
        question,
        "company period metric unknown",
        [part for part in question.parts if part.text in rates.values()],
        "growth margin yearly other",
    )
    company, *peers = companies(question)
    years = re.search(r"\d+", question.value("period") or "")
    return [call("valuation", company=company, peers=peers, years=years and int(years[0]), **rates)]


def _offer_report(question: Question) -> str | None:
    if question.document or question.named("metric") or question.named("measure") or question.having("form"):
        return None
    words = set(re.findall(r"\w+", question.text.lower()))
    plans = [plan for plan, needs in PLANS.items() if words & set(needs.split())]
    return one_of(plans) if plans and not re.search(r"\d", "".join(question.values("period"))) else None


def _report(question: Question, said: str) -> list[Call]:
    return [call("research", plan=said, companies=companies(with_unlisted(question)))]


REPORT = Form("report", "research", _offer_report, _report)
PORTFOLIO = Form("portfolio", "portfolio", _offer_portfolio, _portfolio)
TABLE = Form(
    "table",
    "table",
    lambda question: FILLED if question.sheet else None,
    lambda question, _: [call("table", file=question.sheet)],
)
VALUATION = Form("valuation", "valuation", _offer_valuation, _valuation)
