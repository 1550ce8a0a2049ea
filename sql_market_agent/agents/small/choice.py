"""The model's one decision: which form a question takes, and how that form is completed."""

from collections.abc import Callable, Iterable, Sequence

from sql_market_agent.agents.small.examples import Example, examples_of, likeness, nearest
from sql_market_agent.agents.small.forms.form import FILLED, LINE_END, Form, literal
from sql_market_agent.agents.small.reading.gist import shown
from sql_market_agent.agents.small.reading.numbers import in_figures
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
    examples = nearest(question, _scored(question, offers), more)
    shortlist = {ALWAYS_OFFERED, *(example.form for example in examples)}
    offers = {form: offer for form, offer in offers.items() if form.word in shortlist}
    if [offer for form, offer in offers.items() if form.word != ALWAYS_OFFERED] == [FILLED]:
        examples = examples[-2:]  # it has only to accept or decline, and examples are most of the time taken
    word, _, detail = complete(_prompt(question, examples), _grammar(question, offers)).strip().partition(": ")
    return next(form for form in offers if form.word == word).fill(question, detail)


def _scored(question: Question, forms: Iterable[Form]) -> dict[Example, float]:
    text = shown(question, any_metric=True)
    scores: dict[Example, float] = {}
    for form in forms:
        scores |= form.examples(question) or likeness(text, examples_of(form.word))
    return scores


def _prompt(question: Question, examples: Sequence[Example]) -> str:
    # Only a screen or a sum needs the model to tell metrics apart, and those are about no one company.
    text = shown(question, any_metric=bool(question.having("company") or question.document))
    is_sum = examples[-1].form == "math"
    return PREAMBLE + "".join(map(str, examples)) + f"Q: {in_figures(question) if is_sum else text}\nA:"


def _grammar(question: Question, offers: dict[Form, str]) -> str:
    choices = (literal(f" {form.word}") + (f' ": " {offer}' if offer else "") for form, offer in offers.items())
    rules = filter(None, (form.rules(question) for form in offers))
    return "\n".join([f"root ::= ({' | '.join(choices)}) {LINE_END}", *rules])
