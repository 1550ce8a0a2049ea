"""Every form that the embedded model can pick."""

from dataclasses import replace

from sql_market_agent.agents.small.analysis_forms import PORTFOLIO, REPORT, TABLE, VALUATION
from sql_market_agent.agents.small.filing_form import PASSAGES
from sql_market_agent.agents.small.follow_up import FOLLOW_UP
from sql_market_agent.agents.small.form import Form
from sql_market_agent.agents.small.plain_forms import DATE, DECLINE, MACRO, OVERVIEW, SEARCH, SYNC, TRENDS
from sql_market_agent.agents.small.price_form import PRICES, named_measures
from sql_market_agent.agents.small.question import Call, Question
from sql_market_agent.agents.small.screen_form import SCREEN
from sql_market_agent.agents.small.statement_form import STATEMENTS
from sql_market_agent.agents.small.sum_form import SUMS


def _or_both(form: Form) -> Form:
    """ "Revenue and volatility" takes two tools, whichever of them the model picks."""

    def fill_both(question: Question, said: str) -> list[Call]:
        measures = [part for part in named_measures(question) if "metric" not in part.means]
        metrics = [part for part in question.named("metric") if "measure" not in part.means]
        if not (measures and metrics) or question.document:
            return form.fill(question, said)
        return [
            *STATEMENTS.fill(
                replace(question, parts=tuple(part for part in question.parts if part not in measures)), ""
            ),
            *PRICES.fill(replace(question, parts=tuple(part for part in question.parts if part not in metrics)), ""),
        ]

    return replace(form, fill=fill_both)


FORMS = [
    _or_both(PRICES),
    _or_both(STATEMENTS),
    PASSAGES,
    SCREEN,
    FOLLOW_UP,
    SUMS,
    OVERVIEW,
    SEARCH,
    DATE,
    MACRO,
    TRENDS,
    PORTFOLIO,
    TABLE,
    VALUATION,
    REPORT,
    SYNC,
    DECLINE,
]
