"""Every form that the embedded model can pick."""

from dataclasses import replace

from sql_market_agent.agents.small.forms.again.follow_up import FOLLOW_UP
from sql_market_agent.agents.small.forms.analyses import PORTFOLIO, REPORT, TABLE, VALUATION
from sql_market_agent.agents.small.forms.dates import DATE
from sql_market_agent.agents.small.forms.filings import PASSAGES
from sql_market_agent.agents.small.forms.form import Form
from sql_market_agent.agents.small.forms.plain import MACRO, OVERVIEW, SEARCH, SYNC, TRENDS
from sql_market_agent.agents.small.forms.prices import PRICES
from sql_market_agent.agents.small.forms.refusals import DECLINE
from sql_market_agent.agents.small.forms.screens import SCREEN
from sql_market_agent.agents.small.forms.statements import STATEMENTS
from sql_market_agent.agents.small.forms.sums import SUMS
from sql_market_agent.agents.small.reading.gist import gist
from sql_market_agent.agents.small.reading.question import Call, Question


def _or_both(form: Form) -> Form:
    """ "Revenue and volatility" takes two tools, whichever of them the model picks."""

    def fill_both(question: Question, said: str) -> list[Call]:
        measures = [part for part in gist(question).named("measure") if "metric" not in part.means]
        metrics = [part for part in gist(question).named("metric") if "measure" not in part.means]
        if not (measures and metrics) or question.document:
            return form.fill(question, said)
        return [*STATEMENTS.fill(question.without(measures), ""), *PRICES.fill(gist(question.without(metrics)), "")]

    return replace(form, fill=fill_both)


def _of_the_gist(form: Form) -> Form:
    return replace(
        form,
        offer=lambda question: form.offer(gist(question)),
        fill=lambda question, said: form.fill(gist(question), said),
    )


def _unless_why(form: Form) -> Form:
    """A figure can't say why."""
    return replace(form, offer=lambda question: None if "why" in gist(question).values("cue") else form.offer(question))


FORMS = [
    _unless_why(_or_both(_of_the_gist(PRICES))),
    _unless_why(_or_both(STATEMENTS)),
    _unless_why(_of_the_gist(SCREEN)),
    _unless_why(_of_the_gist(MACRO)),
    PASSAGES,
    _of_the_gist(FOLLOW_UP),
    SUMS,
    OVERVIEW,
    SEARCH,
    DATE,
    TRENDS,
    PORTFOLIO,
    TABLE,
    VALUATION,
    REPORT,
    SYNC,
    DECLINE,
]
