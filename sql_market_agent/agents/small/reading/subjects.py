"""Which companies and period a question is about, from its own words or the thread's last answer."""

import re
from dataclasses import replace
from datetime import date

from dateutil.relativedelta import relativedelta

from sql_market_agent.agents.small.reading.question import Part, Question, spelt
from sql_market_agent.documents.embedding import is_common_word
from sql_market_agent.errors import InputError
from sql_market_agent.finance.periods import calendar_span, finance_period, in_digits
from sql_market_agent.finance.sessions import step

WHICH_COMPANY = "Which company do you mean? Give its name or its ticker."
COMPANY_ARGUMENTS = ("companies", "company", "source")
JOINTS = ("and", "vs", "versus", "against", "or", ",", "with", "than", "to")
SUBJECT_MARKS = ("did", "does", "is", "was", "has", "of", "for", "about")
# Words for many stocks
MANY = "which biggest largest best worst top most least highest lowest stocks companies names rank screen"
SAME_PERIOD = "(?:that|same) (?:year|quarter|month|day|date|period)"
REDOING = "who which redo rerun repeat flip reverse rank sort"
SHIFTS = {"earlier": -1, "later": 1}
ASKING_ANEW = (
    "stock shares do doing done perform performed fare fared make made earn earned owe profitable close closed"
)
_FOLLOWING = re.compile(r"(?i)(?:(?:ok|okay|thanks|great|cool|nice|hmm|wow)\W+)?(?:and|(?:what|how) about|same|now)\b")
_QUARTER = re.compile(r"(?i)Q([1-4]) (?:of )?(FY|fiscal )?(\d{4})")
BACK_REFERENCES = ("it", "its", "them", "their", "they", "that", "those", "both")


def with_unlisted(question: Question) -> Question:
    """An unknown name becomes a company where only a company makes sense. The tool looks it up, or says it can't."""

    def is_company(part: Part) -> bool:
        before, after = question.beside(part, -1), question.beside(part, 1)
        if question.having("company"):
            may_be_name = not part.text.islower() or len(part.text) == 1 or not is_common_word(part.text.split()[0])
            return may_be_name and any(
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
    if question.says("both") and len(question.earlier.recent) == 2:
        return list(question.earlier.recent)
    if question.earlier.ranked and question.says("it its their they them") and not question.says(REDOING):
        return list(question.earlier.ranked[: 1 if question.says("it its") else None])
    found = (call.args.get(name) or [] for call in question.earlier.calls for name in COMPANY_ARGUMENTS)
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
    given = [call.args["period"] for call in question.earlier.calls if call.args.get("period")]
    period = next(iter(given + [part.text for part in question.earlier.screen if "period" in part.means]), None)
    if shifts := [part for part in question.having("cue") if part.means["cue"] in SHIFTS]:
        is_dated = period and re.search(r"\d{4}", period)
        return shifted(period if is_dated else question.earlier.period, shifts[0], question.today)
    if not (period or question.earlier.period or question.having("period")) and question.has(SAME_PERIOD):
        raise InputError("Which period is that? Name it, such as 2023 or Q2 2024.")
    goes_on |= _refers_back(question) or _opens_as_follow_up(question)
    opens = any(part.word == "now" and not question.beside(part, -1).word.isalnum() for part in question.parts)
    is_now = question.says("today now currently current latest") and not opens  # "Great, now its beta"
    return period if (goes_on or _says_then(question)) and not is_now else None


def _says_then(question: Question) -> bool:
    return any(re.match(r"that|same|then", part.word) for part in question.parts)


def _opens_as_follow_up(question: Question) -> bool:
    return bool(_FOLLOWING.match(spelt(question.parts)))


def is_bare_follow_up(question: Question) -> bool:
    """It names a company or a period, and nothing to ask about them."""
    asks = question.having("metric") or question.having("measure") or question.says(ASKING_ANEW)
    is_short = all(part.means or not part.text.isalpha() for part in question.parts)
    goes_on = is_short or _opens_as_follow_up(question) or question.says("same instead again add too also that")
    return bool(question.earlier and goes_on and not asks and not question.having("unknown"))


def is_margin_follow_up(question: Question) -> bool:
    """ "And the margin on that?" is of the last metric, though "margin" alone is the net margin."""
    is_bare = [part.word for part in question.named("metric")] == ["margin"] and not question.having("company")
    return is_bare and question.follows("financials") and question.says("that it this")


def shifted(period: str | None, shift: Part, today: date) -> str:
    count = re.match(r"\d+", in_digits(shift.word))
    by = SHIFTS[shift.means["cue"]] * (int(count[0]) if count else 1)
    if period and (quarter := _QUARTER.fullmatch(period)) and "year" not in shift.word:
        year, number = divmod(int(quarter[3]) * 4 + int(quarter[1]) - 1 + by, 4)
        return f"Q{number + 1} {'FY' if quarter[2] else ''}{year}"
    if period and (dates := finance_period(period, today)):
        if dates.is_day and "day" in shift.word:
            return str(step(dates.start, by))
        if "month" in shift.word and dates == calendar_span("month", dates.start):
            return calendar_span("month", dates.start + relativedelta(months=by)).label
    if not period or not re.search(r"\d{4}", period) or re.search("quarter|month|day", shift.word):
        raise InputError(f'Which period is "{shift.text}"? Name it, such as 2023 or Q2 2024.')
    return re.sub(r"\d{4}", lambda year: str(int(year[0]) + by), period.removeprefix("TTM to "))
