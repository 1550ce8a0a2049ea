"""Requests with one argument or none."""

import re

from sql_market_agent.agents.small.forms.fit import check_fit
from sql_market_agent.agents.small.forms.form import FILLED, Form, one_of
from sql_market_agent.agents.small.reading.question import Call, Question, call, spelt
from sql_market_agent.agents.small.reading.subjects import (
    carried_period,
    companies,
    earlier_companies,
    has_subject,
    with_unlisted,
)
from sql_market_agent.errors import InputError

REFUSALS = {
    "change": "I only read data: I can't change or delete it, trade, or act for you. Ask me for a figure instead.",
    "advice": "I don't predict prices or tell you what to buy. Ask for a company's returns, financials or news.",
    "other": "I answer questions about companies, their filings, prices and the economy, and do arithmetic. "
    'Try "How did Apple do last year?" or "Microsoft\'s free cash flow, last 3 years".',
}
_SESSIONS = re.compile(
    r"(?i)(?:\d+ |(?:first|last|previous|next) )?(?:trading|business|market) (?:day|session)s?"
    r"(?: (?:ago|before|after))?"
)


def _about_figures(question: Question) -> bool:
    return bool(question.named("metric") or question.named("measure"))


def _offer_overview(question: Question) -> str | None:
    unfit = _about_figures(question) or question.having("period") or question.having("form") or question.document
    return None if unfit or question.having("series") or not has_subject(question) else FILLED


def _overview(question: Question, _: str) -> list[Call]:
    return [Call("overview", {"company": name}) for name in companies(with_unlisted(question))]


def _search(question: Question, _: str) -> list[Call]:
    refers_back = not question.having("company") and (
        question.says("it its they their them that") or len(question.parts) <= 2
    )
    return [Call("search", {"query": " ".join([*(earlier_companies(question) if refers_back else ()), question.text])})]


def _offer_date(question: Question) -> str | None:
    is_about_data = question.having("company") or question.named("metric") or question.says("database stored data")
    return None if is_about_data else FILLED


def _date(question: Question, _: str) -> list[Call]:
    periods, sessions = question.values("period"), _SESSIONS.search(spelt(question.parts))
    if not sessions:
        check_fit(question, "period")
        return [Call("date", {"phrase": phrase}) for phrase in periods or ["today"]]
    if sessions[0].lower().endswith(("ago", "before", "after")):
        return [Call("date", {"phrase": " ".join([sessions[0], *periods[-1:] * (not sessions[0].endswith("ago"))])})]
    if sessions[0].lower().startswith(("first", "last", "previous", "next")):
        return [Call("date", {"phrase": " of ".join([sessions[0], *periods])})]
    return [Call("date", {"phrase": " to ".join(periods) or "today"})]


def _topics(question: Question) -> list[str]:
    quoted = re.findall(r"""(?<!\w)['"‘“]([^'"’”]{1,80})['"’”](?!\w)""", question.text)
    return quoted or [
        *question.values("company"),
        *(part.text for part in question.having("sector")),
        *question.values("unknown"),
    ]


def _offer_trends(question: Question) -> str | None:
    topics = _topics(question)
    if not topics or _about_figures(question):
        return None
    return (
        FILLED if len(topics) == 1 or question.having("company") or question.says("vs versus and") else one_of(topics)
    )


def _trends(question: Question, said: str) -> list[Call]:
    return [call("trends", keywords=[said] if said else _topics(question), period=question.value("period"))]


def _macro(question: Question, _: str) -> list[Call]:
    check_fit(question, "series period", cues="change average highest lowest")
    periods = question.values("period") or [(question.says("and about") and carried_period(question)) or ""]
    # Beside a maturity, "Treasury" only says what kind it is.
    series = [name for name in question.values("series") if name.lower() not in ("treasury", "treasury yield")]
    return [call("macro", series=series or question.values("series"), period=period) for period in periods]


def _sync(question: Question, _: str) -> list[Call]:
    named = with_unlisted(question).values("company")
    if any(re.fullmatch(r"(?i)s&?p ?(500)?", name) for name in named):
        return [Call("sync", {"list": "sp500"})]
    return [Call("sync", {"companies": named} if named else {})]


def _decline(_: Question, said: str) -> list[Call]:
    raise InputError(REFUSALS[said])


OVERVIEW = Form("profile", "overview", _offer_overview, _overview)
SEARCH = Form(
    "news", "search", lambda question: None if question.document or question.having("form") else FILLED, _search
)
DATE = Form("date", "date", _offer_date, _date)
MACRO = Form("economy", "macro", lambda question: FILLED if question.having("series") else None, _macro)
TRENDS = Form("trends", "trends", _offer_trends, _trends)
SYNC = Form(
    "load",
    "sync",
    lambda question: FILLED if question.says("load sync refresh download update import") else None,
    _sync,
)
DECLINE = Form("decline", None, lambda _: one_of(REFUSALS), _decline)
