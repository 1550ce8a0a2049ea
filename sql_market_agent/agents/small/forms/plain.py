"""Requests with one argument or none."""

import re

from sql_market_agent.agents.small.forms.fit import COMPARING, check_fit
from sql_market_agent.agents.small.forms.form import FILLED, Form, one_of
from sql_market_agent.agents.small.reading.gist import gist
from sql_market_agent.agents.small.reading.question import Call, Question, call
from sql_market_agent.agents.small.reading.subjects import (
    carried_period,
    companies,
    earlier_companies,
    has_subject,
    with_unlisted,
)

OF_A_PROFILE = (
    "profile snapshot key stats headquarters headquartered hq located exchange background rundown intro introduction "
    "basics brief briefly product products type operate operates country description facts tearsheet"
)
OF_A_COMPANY = (
    r"(?<!what )(?<!how )about|what (?:does|is)|who is|overview|business|sector|industry|based|describe|profile"
)


def _about_figures(question: Question) -> bool:
    return bool(question.named("metric") or question.named("measure"))


def _offer_overview(question: Question) -> str | None:
    if _about_figures(question) or question.document or any(map(question.having, ("period", "form", "series"))):
        return None
    asked = gist(with_unlisted(question))
    unknown = {word for part in asked.having("unknown") for word in part.word.split()}
    if asked.amounts or asked.having("cue") or not unknown <= set(OF_A_PROFILE.split()):
        return None
    is_of_figures = question.earlier and not question.follows("overview", "search")
    goes_on = question.says("same add instead now") or (is_of_figures and not question.has(OF_A_COMPANY))
    goes_on = goes_on and not question.follows("overview") and len(question.parts) > 1
    return FILLED if has_subject(question) and not goes_on else None


def _overview(question: Question, _: str) -> list[Call]:
    return [Call("overview", {"company": name}) for name in companies(with_unlisted(question))]


def _offer_search(question: Question) -> str | None:
    """A company's figure for a period is never looked for on the web, unless it is the reason that is wanted."""
    is_a_lookup = question.having("company") and question.having("period") and _about_figures(question)
    if question.document or question.having("form") or (is_a_lookup and "why" not in gist(question).values("cue")):
        return None
    return FILLED


def _search(question: Question, _: str) -> list[Call]:
    refers_back = not question.having("company") and (
        question.says("it its they their them that") or len(question.parts) <= 2
    )
    return [Call("search", {"query": " ".join([*(earlier_companies(question) if refers_back else ()), question.text])})]


def _topics(question: Question) -> list[str]:
    quoted = re.findall(r"""(?<!\w)['"‘“]([^'"’”]{1,80})['"’”](?!\w)""", question.text)
    return quoted or [
        *question.values("company"),
        *(part.text for part in question.having("sector")),
        *(question.values("unknown") or question.values("idle")),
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


def _offer_macro(question: Question) -> str | None:
    is_sum = any(question.beside(part, -1).word not in COMPARING for part in question.amounts)
    return FILLED if question.having("series") and not is_sum else None


def _macro(question: Question, _: str) -> list[Call]:
    check_fit(question, "series period", cues="change average highest lowest earlier later")
    periods = question.values("period") or [(question.follows("macro") and carried_period(question)) or ""]
    # Beside a maturity, "Treasury" only says what kind it is.
    series = [name for name in question.values("series") if name.lower() not in ("treasury", "treasury yield")]
    return [call("macro", series=series or question.values("series"), period=period) for period in periods]


def _sync(question: Question, _: str) -> list[Call]:
    named = with_unlisted(question).values("company")
    if any(re.fullmatch(r"(?i)s&?p ?(500)?", name) for name in named):
        return [Call("sync", {"list": "sp500"})]
    return [Call("sync", {"companies": named} if named else {})]


OVERVIEW = Form("profile", "overview", _offer_overview, _overview)
SEARCH = Form("news", "search", _offer_search, _search)
MACRO = Form("economy", "macro", _offer_macro, _macro)
TRENDS = Form("trends", "trends", _offer_trends, _trends)
SYNC = Form(
    "load",
    "sync",
    lambda question: FILLED if question.says("load sync refresh download update import") else None,
    _sync,
)
