"""Which of a phrase's meanings the rest of the question leaves standing."""

import re
from dataclasses import replace

from sql_market_agent.agents.small.reading.idle import SENTENCE_ENDS, is_idle
from sql_market_agent.agents.small.reading.question import Part, Question
from sql_market_agent.agents.small.reading.subjects import JOINTS, SHIFTS
from sql_market_agent.agents.small.reading.vocabulary import vocabulary
from sql_market_agent.documents.embedding import is_common_word

MOVES = "fell fall fallen up down gain gained climb climbed slip slipped sank surge surged soar soared plunge plunged"
HOW_FAR = "by percent percentage % much"
BEFORE_UP = "is was are were it that they much went"
OF_A_RETURN = r"returns?|returned|perform\w*|do|done|up|down|gain\w*|los[est]|fell|been|made?|worth|price"
OF_A_PAYMENT = r"pa(?:y|id|ys|ying)|per share|yield\w*|distribut\w+|declar\w+|sp[e]n[dt]"
COUNTED = "include included includes count counted counting add added adding reinvest reinvesting plus all factor once"
LEFT_OUT = "forget ignore ignored exclude excluded aside out skip minus"
SHARED_OUT = ("earnings", "income", "dividend", "dividends", "cash")
_MATURITY = re.compile(r"(?i)(?:\d+|two|three|five|ten|thirty)[ -]?(?:year|yr|y|month|m)s?")
_INDEX = re.compile(r"(?i)the market|s&?p ?(?:500)?")


def in_context(question: Question, part: Part) -> Part:
    means = _as_time(question, part) or _as_other_than_company(question, part) or _as_basis(question, part)
    means = means or _as_metric(question, part)
    return replace(part, means=means) if means else part


def if_idle(question: Question, part: Part) -> Part:
    if "unknown" not in part.means or vocabulary().narrowing & set(part.word.split()):
        return part
    is_reworded = any(other.word == "i mean" for other in question.parts[question.parts.index(part) :])
    return replace(part, means={"idle": part.text}) if is_reworded or is_idle(question, part) else part


def _as_time(question: Question, part: Part) -> dict[str, str] | None:
    companies = question.having("company")
    if part.means.get("cue") in SHIFTS and "period" in part.means:
        is_shift = len(question.having("period")) > 1 or (question.earlier and not companies)
        return {"cue": part.means["cue"]} if is_shift else {"period": part.means["period"]}
    if re.fullmatch(r"(?i)\w{3,6}day|one-day", part.text) and part.word not in ("today", "yesterday"):
        return {"filler": part.text} if "period" in part.means and len(question.having("period")) > 1 else None
    is_of_rates = question.says("yield yields treasury treasuries bond note bill") or question.follows("macro")
    if _MATURITY.fullmatch(part.text) and is_of_rates and not companies and not question.named("metric"):
        return {"series": f"{part.text.removesuffix('s')} treasury"}
    return None


def _as_other_than_company(question: Question, part: Part) -> dict[str, str] | None:
    before, after = question.beside(part, -1), question.beside(part, 1)
    is_ranking = question.says("stock stocks companies performers") and question.says("which best worst top many")
    if _INDEX.fullmatch(part.text) and is_ranking and before.word not in (*JOINTS, "beat", "outperformed"):
        return {"filler": part.text}  # it is where to look, and the answer states its universe
    if part.means.keys() & {"sector", "industry"} and _describes_a_company(question, part):
        return {"filler": part.text}
    if part.text == "v" and "company" in before.means and "company" in after.means:
        return {"filler": "vs"}
    if len(part.text) == 1 and "company" in part.means and "&" in (before.text, after.text):
        return {"unknown": part.text}  # a letter of an abbreviation, and no ticker
    # After a company, "gaming" and "inflation" are about that company, unless they are set against it.
    companies = question.having("company")
    is_second = part in companies[1:] and before.word not in JOINTS
    is_word = "partial" in part.means and is_common_word(part.text)
    is_owned = before.word in ("'s", "’s") and "company" in question.beside(part, -2).means
    is_owned |= before.word in ("from", "about") or (before.word == "in" and bool(question.named("metric")))
    if (is_second and (is_word or is_owned)) or ("series" in part.means and companies):
        return {"unknown": part.text}
    return None


def _describes_a_company(question: Question, part: Part) -> bool:
    """As in "the drugmakers Pfizer and Merck", and not "Pfizer against drugmakers" or "Amazon's technology costs"."""
    before = question.beside(part, -2 if question.beside(part, -1).word in ("the", "other") else -1)
    after = question.beside(part, 1)
    is_set_against = before.word in ("vs", "versus", "against", "than", "to", "with", "beat", "in", "from", "of", "on")
    is_its_own = before.word in ("'s", "’s", "its") or "company" in before.means or "metric" in after.means
    is_a_group = after.word in ("sector", "industry", "stocks", "peers", "average", "index")
    stands_alone = bool(question.having("company")) and not (is_set_against or is_its_own or is_a_group)
    return stands_alone or "company" in after.means


def _as_basis(question: Question, part: Part) -> dict[str, str] | None:
    """Where the question is of how a stock did, "dividends" only says whether they count."""
    is_of_a_return = question.has(OF_A_RETURN) and not question.has(OF_A_PAYMENT) and not question.named("metric")
    if part.word not in ("dividend", "dividends") or not is_of_a_return:
        return None
    near = {question.beside(part, step).word for step in range(-4, 3)}
    if near & set(LEFT_OUT.split()):
        return {"cue": "without_dividends"}
    return {"cue": "with_dividends"} if near & set(COUNTED.split()) else None


def _as_metric(question: Question, part: Part) -> dict[str, str] | None:
    is_a_share = "/" in question.values("operator") or "margin" in question.values("cue")
    is_listed = (is_a_share and part.word in SHARED_OUT) or any(_is_listed(question, part, side) for side in (-1, 1))
    is_listed |= part.word == "dividends" and any(
        not re.search("dividend|payout|return|price", other.means["metric"]) for other in question.named("metric")
    )
    if part.is_loose and part.word != "growth" and is_listed:
        return {**part.means, "listed": part.text}
    if _narrows(question, part):
        return {"unknown": part.text}
    return {"cue": "change"} if _is_a_move_in_the_accounts(question, part) else None


def _narrows(question: Question, part: Part) -> bool:
    """An ordinary word that names a line of business here: "client revenue", "Other Bets"."""
    before, after = question.beside(part, -1), question.beside(part, 1)
    is_capitalised = part.text.istitle() and before.text not in SENTENCE_ENDS and not question.text.istitle()
    may_narrow = part.word in vocabulary().narrowing or (is_capitalised and len(part.text) > 1 and not part.means)
    return may_narrow and (after.names("metric") or "unknown" in after.means)


def _is_a_move_in_the_accounts(question: Question, part: Part) -> bool:
    if part.word not in MOVES.split() or not question.says(HOW_FAR):
        return False
    before = question.beside(part, -1)
    if part.word in ("up", "down") and not (before.means or before.word in BEFORE_UP.split()):
        return False  # as in "rack up" and "write down"
    if question.having("company") and any("measure" not in one.means for one in question.named("metric")):
        return True
    return question.follows("financials") and not question.says("stock shares price")


def _is_listed(question: Question, part: Part, side: int) -> bool:
    """In "open and close" or "cash / assets", a loose word is a metric beyond doubt."""
    steps = [step for step in (side, 2 * side, 3 * side) if question.beside(part, step).word != "the"]
    joint, other = (question.beside(part, step) for step in [*steps, 0][:2])
    is_joined = joint.word in ("and", ",", "&", "/", "+", "vs") or "operator" in joint.means
    is_an_order = (
        question.beside(part, 1).word in ("first", "at", "on") and "cue" in part.means
    )  # "by volatility, highest first"
    return is_joined and not is_an_order and bool(part.means.keys() & other.means.keys() & {"metric", "measure"})
