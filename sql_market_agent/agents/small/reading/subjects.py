"""Which companies and period a question is about, from its own words or the thread's last answer."""

import re
from dataclasses import replace

from sql_market_agent.agents.small.reading.question import Part, Question
from sql_market_agent.documents.embedding import is_common_word
from sql_market_agent.errors import InputError

WHICH_COMPANY = "Which company do you mean? Give its name or its ticker."
COMPANY_ARGUMENTS = ("companies", "company", "source")
JOINTS = ("and", "vs", "versus", "against", "or", ",", "with", "than", "to")
SUBJECT_MARKS = ("did", "does", "is", "was", "has", "of", "for", "about")
MANY = "which best worst top most least highest lowest stocks companies names rank screen"  # words for many stocks
SHIFTS = {"earlier": -1, "later": 1}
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
        if question.earlier or question.document or question.having("sector") or question.having("industry"):
            return False
        is_subject = before.word in SUBJECT_MARKS or bool(after.means.keys() & {"metric", "measure"})
        is_name = len(part.text) > 1 and all(word[0].isupper() for word in part.text.split()) and before.text != ""
        return is_name or (len(unknown) == 1 and (is_subject or not all(map(is_common_word, part.text.split()))))

    unknown = question.having("unknown")
    named = [part for part in unknown if is_company(part)][: None if question.having("company") else 1]
    parts = (replace(part, means={"company": part.text}) if part in named else part for part in question.parts)
    return replace(question, parts=tuple(parts))


def has_subject(question: Question) -> bool:
    """Whether there is a company or a file that the question could be about."""
    return bool(
        with_unlisted(question).having("company") or earlier_companies(question) or question.document or question.sheet
    )


def earlier_companies(question: Question) -> list[str]:
    found = (call.args.get(name) or [] for call in question.earlier for name in COMPANY_ARGUMENTS)
    return list(dict.fromkeys(name for names in found for name in ([names] if isinstance(names, str) else names)))


def _refers_back(question: Question) -> bool:
    """It names no company, or says "it" before it names one."""
    named = question.having("company")
    return not named or any(part.word in BACK_REFERENCES for part in question.parts[: question.parts.index(named[0])])


def companies(question: Question) -> list[str]:
    named = question.values("company")
    if _refers_back(question):
        named = list(dict.fromkeys([*earlier_companies(question), *named]))
    if not named:
        raise InputError(WHICH_COMPANY)
    return named


def carried_period(question: Question, goes_on: bool = False) -> str | None:
    """The last answer's period, or the one before or after it, for a question that goes on from that answer."""
    period: str | None = next((call.args["period"] for call in question.earlier if call.args.get("period")), None)
    if shifts := [part for part in question.having("cue") if part.means["cue"] in SHIFTS]:
        return _shifted(period if period and re.search(r"\d{4}", period) else question.earlier_period, shifts[0])
    opening = " ".join(part.word for part in question.parts[:2])
    goes_on |= _refers_back(question) or opening.startswith(("and ", "what about", "how about", "same ", "now "))
    is_now = question.says("today now currently current latest") and not opening.startswith("now ")
    return period if (goes_on or question.says("that same then")) and not is_now else None


def _shifted(period: str | None, shift: Part) -> str:
    by = SHIFTS[shift.means["cue"]]
    if period and (quarter := re.fullmatch(r"Q([1-4]) (FY)?(\d{4})", period.upper())) and "year" not in shift.word:
        year, number = divmod(int(quarter[3]) * 4 + int(quarter[1]) - 1 + by, 4)
        return f"Q{number + 1} {quarter[2] or ''}{year}"
    if not period or not re.search(r"\d{4}", period) or re.search("quarter|month|day", shift.word):
        raise InputError(f'Which period is "{shift.text}"? Name it, such as 2023 or Q2 2024.')
    return re.sub(r"\d{4}", lambda year: str(int(year[0]) + by), period.removeprefix("TTM to "))
