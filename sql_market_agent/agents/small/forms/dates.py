"""Questions about dates and trading days."""

import re

from sql_market_agent.agents.small.forms.fit import check_fit
from sql_market_agent.agents.small.forms.form import FILLED, Form
from sql_market_agent.agents.small.reading.question import Call, Question, spelt

DATE_WORDS = "date dates day days when today cover covers open opened closed sessions mean start end weekday year time"
_SESSIONS = re.compile(
    r"(?i)(?:\d+ |(?:first|last|previous|next) )?(?:trading|business|market) (?:day|session)s?"
    r"(?: (?:ago|before|after))?"
)


def _offer(question: Question) -> str | None:
    if question.having("company") or question.named("metric") or question.says("database stored data"):
        return None
    if question.is_fiscal or (question.having("measure") and not question.says("open close")):
        return None
    if question.earlier and not (question.follows("date") or question.says("date dates trading")):
        return None
    return FILLED if question.says("day days date" if question.having("unknown") else DATE_WORDS) else None


def _fill(question: Question, _: str) -> list[Call]:
    periods, sessions = question.values("period"), _SESSIONS.search(spelt(question.parts))
    if not sessions:
        check_fit(question, "period")
        return [Call("date", {"phrase": phrase}) for phrase in periods or ["today"]]
    if sessions[0].lower().endswith(("ago", "before", "after")):
        return [Call("date", {"phrase": " ".join([sessions[0], *periods[-1:] * (not sessions[0].endswith("ago"))])})]
    if sessions[0].lower().startswith(("first", "last", "previous", "next")):
        return [Call("date", {"phrase": " of ".join([sessions[0], *periods])})]
    return [Call("date", {"phrase": " to ".join(periods) or "today"})]


DATE = Form("date", "date", _offer, _fill)
