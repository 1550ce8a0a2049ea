"""The form for a follow-up. What may change depends on what was last asked."""

from sql_market_agent.agents.small.examples import Example, examples_of, likeness
from sql_market_agent.agents.small.forms.again.figures import refigured, with_companies
from sql_market_agent.agents.small.forms.again.screens import rescreened
from sql_market_agent.agents.small.forms.again.sums import recomputed
from sql_market_agent.agents.small.forms.form import FILLED, Form, one_of
from sql_market_agent.agents.small.forms.screen_choices import is_same_screen
from sql_market_agent.agents.small.reading.gist import shown
from sql_market_agent.agents.small.reading.numbers import numbers
from sql_market_agent.agents.small.reading.question import Call, Question
from sql_market_agent.agents.small.reading.subjects import earlier_companies, is_bare_follow_up, is_margin_follow_up

ADDING = "add also too against vs versus compare compared alongside overlay"
SAY_NOTHING_NEW = ("growth", "change", "share", "shares", "worth")
HEAD_START = 0.2
MOST_PARTS = 18


def _offer(question: Question) -> str | None:
    if not question.earlier or len(question.parts) > MOST_PARTS:
        return None
    if question.earlier.screen:
        is_anew = question.having("company") or earlier_companies(question) or question.says("which who many")
        is_of_the_same = is_same_screen(question) or question.has("of those|among (?:them|those)")
        return FILLED if is_of_the_same or not is_anew else None
    if is_margin_follow_up(question):
        return FILLED
    if question.follows("calculator"):
        return FILLED if len(numbers(question)) == 1 and not question.having("company") else None
    if any(not part.text.isalpha() for part in question.amounts) and not question.follows("prices"):
        return None
    if (
        question.named("metric")
        or question.named("measure")
        or question.having("statement")
        or question.having("series")
    ):
        return None
    if any(part.means.keys() & {"metric", "measure"} and part.word not in SAY_NOTHING_NEW for part in question.parts):
        return None
    if not with_companies(question).having("company") or question.says(ADDING):
        return FILLED
    return one_of(["instead", "as well"])


def _examples(question: Question) -> dict[Example, float]:
    """A few words that lean on the last answer look like little else, so those get a head start."""
    scores = likeness(shown(question, any_metric=True), examples_of(FOLLOW_UP.word))
    is_leaning = is_bare_follow_up(question) or not question.having("company")
    is_leaning = is_leaning and (len(question.parts) <= 4 or not question.having("unknown"))
    return {example: score + HEAD_START * is_leaning for example, score in scores.items()}


def _fill(question: Question, said: str) -> list[Call]:
    if question.earlier.screen:
        return [Call("sql", {"question": rescreened(question)})]
    if question.follows("calculator"):
        return [Call("calculator", {"expression": recomputed(question)})]
    return refigured(question, replaces=said == "instead")


FOLLOW_UP = Form("same", None, _offer, _fill, examples=_examples)
