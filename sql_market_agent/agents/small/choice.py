"""The model's one decision: which form a question takes, and how that form is completed."""

from collections.abc import Callable, Sequence

from sql_market_agent.agents.small.examples import Example, nearest
from sql_market_agent.agents.small.forms.form import LINE_END, Form, literal
from sql_market_agent.agents.small.reading.question import Call, Question

Complete = Callable[[str, str], str]  # a prompt and a grammar, to the model's text

ALWAYS_OFFERED = "decline"

# The same for every question, so the engine reads it once.
PREAMBLE = """Each question is sent to one desk.
stock: share prices, returns and risk
accounts: figures in a company's financial statements
filing: what a company's reports say
profile: what a company is
news: events, reasons and opinions
screen: rank, filter or count many stocks
economy: interest rates, inflation and jobs
trends: what people search for
math: arithmetic on given numbers
same: the last question, with one thing changed
decline: changing data, advice, or anything else

"""


def choose(question: Question, forms: Sequence[Form], complete: Complete, more: Sequence[Example] = ()) -> list[Call]:
    """The model picks among the forms that can use what the question mentions and that like questions took."""
    offers = {form: offer for form in forms if (offer := form.offer(question)) is not None}
    examples = nearest(question.shown(any_metric=True), [form.word for form in offers], list(more))
    shortlist = {ALWAYS_OFFERED, *(example.form for example in examples)}
    offers = {form: offer for form, offer in offers.items() if form.word in shortlist}
    if not any(offers.get(form) for form in offers if form.word != ALWAYS_OFFERED) and len(shortlist) == 2:
        examples = examples[-2:]  # there is little to decide, and each example takes a third of a second
    is_filled = bool(question.having("company") or question.document)  # only a screen or a sum must tell metrics apart
    prompt = PREAMBLE + "".join(map(str, examples)) + f"Q: {question.shown(any_metric=is_filled)}\nA:"
    choices = (literal(f" {form.word}") + (f' ": " {offer}' if offer else "") for form, offer in offers.items())
    grammar = "\n".join(
        [f"root ::= ({' | '.join(choices)}) {LINE_END}", *filter(None, (form.rules(question) for form in offers))]
    )
    word, _, detail = complete(prompt, grammar).strip().partition(": ")
    return next(form for form in offers if form.word == word).fill(question, detail)
