"""Portfolios, attached tables, valuations and reports."""

import re
from itertools import takewhile

from sql_market_agent.agents.small.forms.fit import check_fit
from sql_market_agent.agents.small.forms.form import FILLED, Form, literal, one_of
from sql_market_agent.agents.small.reading.question import Call, Part, Question, call
from sql_market_agent.agents.small.reading.subjects import companies, has_subject, with_unlisted
from sql_market_agent.errors import InputError

ASPECTS = (
    "summary", "value", "return", "risk", "concentration", "sectors", "contributions", "correlations", "stress test",
    "value at risk", "risk parity", "minimum variance", "rebalance",
)  # fmt: skip
# A report takes long, so each plan is offered only on one of its words.
PLANS = {
    "memo": ["memo research report dive thesis case analysis"],
    "earnings": ["earnings guidance results", "review recap guidance beat latest recent summarise summarize go went"],
    "peers": ["peers peer competitors rivals"],
}
VALUING = (
    "dcf value valued valuation worth undervalued overvalued intrinsic imply implies implied priced pricing discounted"
)
ASSUMPTIONS = {
    "terminal growth": "terminal|perpetu|long.?(?:term|run)|forever|tgr",
    "discount rate": "discount|wacc|capital|hurdle|required",
    "margin": "margin",
    "growth": "grow|cagr",
}


def _offer_portfolio(question: Question) -> str | None:
    is_mentioned = question.says("portfolio holdings") and (question.having("company") or not question.amounts)
    if not (question.sheet or is_mentioned or is_weighted(question)):
        return None
    return FILLED if question.named("measure") else one_of(ASPECTS)


def is_weighted(question: Question) -> bool:
    """Whether it gives several companies a weight or an amount each, with perhaps one more to compare with."""
    sizes = _sizes(question)
    return len(sizes) > 1 and len(question.values("company")) - len(sizes) in (0, 1) and not question.says("each")


def _is_sized(question: Question, company: Part) -> bool:
    return any(question.beside(company, step) in question.amounts for step in (-2, -1, 1))


def _sizes(question: Question) -> list[str]:
    return [
        part.means["number"] + " shares" * question.beside(part, 1).word.startswith("share")
        for part in question.amounts
    ]


def _portfolio(question: Question, said: str) -> list[Call]:
    metrics = [part.means["measure"] for part in question.named("measure")] or [said]
    names, sizes, period = question.values("company"), _sizes(question), question.value("period")
    if question.sheet or not names:
        return [
            call("portfolio", file=question.sheet, metrics=metrics, period=period, benchmark=question.value("company"))
        ]
    benchmark = (
        names.pop()
        if len(names) == len(sizes) + 1 and not _is_sized(question, question.having("company")[-1])
        else None
    )
    if sizes and len(sizes) != len(names):
        raise InputError("Give each holding its weight or its shares, as in: 60% Apple and 40% Microsoft.")
    weights = [f"{name} {size}" for name, size in zip(names, sizes, strict=True)] if sizes else names
    return [call("portfolio", weights=weights, metrics=metrics, period=period, benchmark=benchmark)]


def _rates(question: Question) -> list[Part]:
    return [part for part in question.having("number") if part.text.endswith("%")]


def _offer_valuation(question: Question) -> str | None:
    """The model names each rate that the question gives."""
    rates = _rates(question)
    if question.document or question.named("measure") or (question.named("metric") and not rates):
        return None
    if not has_subject(question) or not (question.says(VALUING) or question.follows("valuation")):
        return None
    if any(not re.fullmatch(r"\w+[ -]years?|today|now", phrase) for phrase in question.values("period")):
        return None
    return ' ", " '.join(f"{literal(f'{rate.text} ')} {one_of(_assumptions(question, rate))}" for rate in rates)


def _assumptions(question: Question, rate: Part) -> list[str]:
    """Those that the words on either side of it name, up to the next comma or rate."""
    named = []
    for side in (1, -1):
        words = (question.beside(rate, side * step).word for step in range(1, 5))
        near = " ".join(takewhile(lambda word: not re.fullmatch(r"[,;.]|and|.*%", word), words))
        named += [name for name, pattern in ASSUMPTIONS.items() if re.search(pattern, near)][:1]
    return named or list(ASSUMPTIONS)


def _valuation(question: Question, said: str) -> list[Call]:
    rates = {name.replace(" ", "_"): rate for rate, name in re.findall(r"(\S+%) ([a-z ]+)", said)}
    if len(rates) < len(_rates(question)):
        raise InputError("I couldn't tell which rate is which. Name them: /valuation AAPL growth=8% discount_rate=9%.")
    question = question if question.having("company") else with_unlisted(question)
    check_fit(
        question,
        "company period metric unknown",
        _rates(question),
        "growth margin yearly per_share other",
    )
    company, *peers = companies(question)
    years = re.search(r"\d+", question.value("period") or "")
    new = call("valuation", company=company, peers=peers, years=years and int(years[0]), **rates)
    is_redone = question.follows("valuation") and not question.having("company")
    return [Call(new.tool, question.earlier.calls[0].args | new.args) if is_redone else new]


def _offer_report(question: Question) -> str | None:
    if question.document or question.named("metric") or question.named("measure") or question.having("form"):
        return None
    words = set(re.findall(r"\w+", question.text.lower()))
    plans = [plan for plan, needs in PLANS.items() if all(words & set(need.split()) for need in needs)]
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
