"""Which companies and period a question is about, from its own words or the thread's last answer."""

from dataclasses import replace

from sql_market_agent.agents.small.question import Part, Question
from sql_market_agent.errors import InputError

COMPANY_ARGUMENTS = ("companies", "company", "source")
JOINTS = ("and", "vs", "versus", "against", "or", ",", "with", "than", "to")
BACK_REFERENCES = ("it", "its", "them", "their", "they", "that", "those", "both")


def with_unlisted(question: Question) -> Question:
    """An unknown name becomes a company where only a company makes sense. The tool looks it up, or says it can't."""

    def is_company(part: Part) -> bool:
        before, after = question.beside(part, -1), question.beside(part, 1)
        if question.having("company"):
            return not part.text.islower() and any(
                question.beside(part, side).word in JOINTS and "company" in question.beside(part, 2 * side).means
                for side in (-1, 1)
            )
        if after.word in ("'s", "’s", "'", "’", "stock", "shares", "inc", "corp") and before.word != "the":
            return True
        return not (question.earlier or question.document) and (len(unknown) == 1 or not part.text.islower())

    unknown = question.having("unknown")
    named = [part for part in unknown if is_company(part)][: None if question.having("company") else 1]
    parts = (replace(part, means={"company": part.text}) if part in named else part for part in question.parts)
    return replace(question, parts=tuple(parts))


def earlier_companies(question: Question) -> list[str]:
    found = (call.args.get(name) or [] for call in question.earlier for name in COMPANY_ARGUMENTS)
    return list(dict.fromkeys(name for names in found for name in ([names] if isinstance(names, str) else names)))


def companies(question: Question) -> list[str]:
    named = question.values("company")
    opening = question.parts[: question.parts.index(question.having("company")[0])] if named else ()
    if not named or any(part.word in BACK_REFERENCES for part in opening):
        named = list(dict.fromkeys([*earlier_companies(question), *named]))
    if not named:
        raise InputError("Which company do you mean? Give its name or its ticker.")
    return named


def carried_period(question: Question) -> str | None:
    """The last answer's period, for a question that goes on from it."""
    opening = " ".join(part.word for part in question.parts[:2])
    goes_on = not question.having("company") or opening.startswith(("and ", "what about", "how about", "same ", "now "))
    if not goes_on or (question.says("today now currently current latest") and not opening.startswith("now ")):
        return None
    return next((call.args["period"] for call in question.earlier if call.args.get("period")), None)
