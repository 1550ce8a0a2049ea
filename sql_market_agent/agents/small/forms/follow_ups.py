"""A follow-up that repeats the last request for another company or period."""

import re
from dataclasses import replace
from typing import Any

from sql_market_agent.agents.small.forms.fit import check_fit
from sql_market_agent.agents.small.forms.form import FILLED, Form, one_of
from sql_market_agent.agents.small.reading.question import Call, Part, Question, spelt
from sql_market_agent.agents.small.reading.subjects import carried_period, earlier_companies, with_unlisted
from sql_market_agent.errors import InputError

TAKE_A_PERIOD = ("prices", "financials", "filing", "macro")
ADDING = "add also too against vs versus compare compared alongside overlay"
MOST_PARTS = 14
DIRECTIONS = ("best", "worst", "top", "bottom", "highest", "lowest", "most", "least", "biggest", "smallest")


def _offer(question: Question) -> str | None:
    if not question.earlier or len(question.parts) > MOST_PARTS:
        return None
    if question.earlier_screen:
        return None if question.having("company") or question.says("which who stock stocks companies") else FILLED
    if (
        question.named("metric")
        or question.named("measure")
        or question.having("statement")
        or question.having("series")
    ):
        return None
    if not _named(question).having("company") or question.says(ADDING):
        return FILLED
    return one_of(["instead", "as well"])


def _named(question: Question) -> Question:
    return with_unlisted(replace(question, earlier=())) if earlier_companies(question) else question


def _fill(question: Question, said: str) -> list[Call]:
    if question.earlier_screen:
        return [Call("sql", {"question": _rescreened(question)})]
    named = _named(question).values("company")
    check_fit(_named(question), "company period", cues="earlier later quarterly", strict=True)
    period = " and ".join(question.values("period")) or carried_period(question, goes_on=True)
    if re.fullmatch(r"(?i)[qh]\d", period or "") and (year := re.search(r"\d{4}", question.earlier_period or "")):
        period = f"{period} {year[0]}"
    if "quarterly" in question.values("cue"):
        period = f"quarterly {period or ''}".strip()
    about = list(dict.fromkeys([*(earlier_companies(question) if said != "instead" else ()), *named]))
    changes = {"period": period, "chart": question.value("chart")}
    calls = [new for call in question.earlier for new in _changed(call, about if named else [], changes)]
    return [call for place, call in enumerate(calls) if call not in calls[:place]]


def _changed(call: Call, about: list[str], changes: dict[str, Any]) -> list[Call]:
    args = call.args | {name: value for name, value in changes.items() if value and call.tool in TAKE_A_PERIOD}
    slot = next((name for name in ("companies", "company", "source", "keywords") if name in args), None)
    if about and slot:
        return [Call(call.tool, args | {slot: value}) for value in ([about] if slot.endswith("s") else about)]
    if about and call.tool == "search":
        return [Call("search", {"query": f"{name} news"}) for name in about]
    if about or call.tool not in TAKE_A_PERIOD:
        raise InputError("I can't tell what that changes in the last question. Ask it in full.")
    return [Call(call.tool, args)]


def _rescreened(question: Question) -> str:
    """The last screen's question, with each thing that this one mentions in place of the like thing in it."""

    def slot(part: Part) -> str | None:
        if part.word in DIRECTIONS:
            return "direction"
        kinds = {
            "period": "period",
            "sector": "group",
            "industry": "group",
            "number": "number",
            "metric": "by",
            "measure": "by",
        }
        return next((slot for kind, slot in kinds.items() if kind in part.means), None)

    changes = {slot(part): replace(part, space=" ") for part in question.parts if slot(part)}
    check_fit(question, "", [part for part in question.parts if slot(part)], strict=True)
    places = [slot(part) for part in question.earlier_screen]
    kept = [changes.get(slot(part), part) for part in question.earlier_screen if part.text != "?"]
    return spelt([*kept, *(part for place, part in changes.items() if place not in places)])


FOLLOW_UP = Form("same", None, _offer, _fill)
