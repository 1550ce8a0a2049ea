"""Declining, which the model may do with any question."""

from sql_market_agent.agents.small.examples import Example, examples_of, likeness
from sql_market_agent.agents.small.forms.form import Form, one_of
from sql_market_agent.agents.small.reading.gist import shown
from sql_market_agent.agents.small.reading.question import Call, Question
from sql_market_agent.errors import InputError

REFUSALS = {
    "change": "I only read data: I can't change or delete it, trade, or act for you. Ask me for a figure instead.",
    "advice": "I don't predict prices or tell you what to buy. Ask for a company's returns, financials or news.",
    "other": "I answer questions about companies, their filings, prices and the economy, and do arithmetic. "
    'Try "How did Apple do last year?" or "Microsoft\'s free cash flow, last 3 years".',
}
# A reason is offered only on one of its words.
NEEDS = {
    "change": "drop delete erase remove wipe clear empty truncate purge set update overwrite change edit insert alter "
    "replace rename buy sell order place transfer email send cancel",
    "advice": "should buy sell invest good worth will would predict forecast going gonna next future recommend expect",
}


def _reasons(question: Question) -> list[str]:
    words = {word for part in question.parts for word in part.word.split()}
    return [reason for reason in REFUSALS if reason not in NEEDS or words & set(NEEDS[reason].split())]


def _examples(question: Question) -> dict[Example, float]:
    examples = [one for one in examples_of(DECLINE.word) if one.detail in _reasons(question)]
    return likeness(shown(question, any_metric=True), examples)


def _decline(_: Question, said: str) -> list[Call]:
    raise InputError(REFUSALS[said])


DECLINE = Form("decline", None, lambda question: one_of(_reasons(question)), _decline, examples=_examples)
