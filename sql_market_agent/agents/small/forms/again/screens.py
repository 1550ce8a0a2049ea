"""The last screen again, with each thing that the follow-up mentions in place of the like thing in it."""

from dataclasses import replace

from sql_market_agent.agents.small.forms.fit import IN_FULL, check_fit
from sql_market_agent.agents.small.reading.question import Part, Question, spelt
from sql_market_agent.agents.small.reading.subjects import carried_period
from sql_market_agent.errors import InputError

_PAIRS = {
    "best": "worst",
    "top": "bottom",
    "highest": "lowest",
    "most": "least",
    "biggest": "smallest",
    "better": "worse",
}
OPPOSITES = _PAIRS | {low: high for high, low in _PAIRS.items()}
REVERSING = "flip reverse reversed invert opposite"
SLOTS = {"period": "period", "sector": "group", "industry": "group", "metric": "by", "measure": "by"}


def rescreened(question: Question) -> str:
    mentioned = [part for part in question.parts if _slot(part)]
    check_fit(question, "", mentioned, "earlier later")
    changes = {_slot(part): replace(part, space=" ") for part in mentioned}
    if "period" not in changes and (period := carried_period(question, goes_on=True)):
        changes["period"] = Part(period)
    last = [part for part in question.earlier.screen if part.text != "?"]
    if question.says(REVERSING) and "direction" not in changes:
        if not (direction := next((part.word for part in last if part.word in OPPOSITES), None)):
            raise InputError(IN_FULL)
        changes["direction"] = Part(OPPOSITES[direction])
    added = [part for slot, part in changes.items() if slot not in map(_slot, last)]
    return spelt([*(changes.get(_slot(part), part) for part in last), *added])


def _slot(part: Part) -> str | None:
    if part.word in OPPOSITES:
        return "direction"
    if "number" in part.means and "period" not in part.means:
        return "count" if part.means["number"].isdigit() else "bound"
    return next((slot for kind, slot in SLOTS.items() if kind in part.means), None)
