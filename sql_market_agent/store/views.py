"""Every table that a user's or a model's SQL can see."""

from sql_market_agent.store.companies import COMPANIES
from sql_market_agent.store.facts import FINANCIALS, FINANCIALS_TTM
from sql_market_agent.store.macro import MACRO
from sql_market_agent.store.multiples import MULTIPLES
from sql_market_agent.store.prices import PRICES, YEARLY
from sql_market_agent.store.view import View

VIEWS = [COMPANIES, PRICES, YEARLY, FINANCIALS, FINANCIALS_TTM, MULTIPLES, MACRO]


def describe_views() -> str:
    """For a model that writes SQL."""
    return "\n".join(f"{view.name}({_columns(view)}): {view.meaning}" for view in VIEWS)


def _columns(view: View) -> str:
    return "those of financials but fiscal_year" if view is FINANCIALS_TTM else ", ".join(view.columns)
