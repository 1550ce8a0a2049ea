"""Every table that a user's or a model's SQL can see."""

from collections.abc import Iterable
from datetime import date

import sqlalchemy as sa
from sqlalchemy.sql.util import find_tables

from sql_market_agent.store.companies import COMPANIES
from sql_market_agent.store.facts import FINANCIALS, FINANCIALS_TTM
from sql_market_agent.store.macro import MACRO
from sql_market_agent.store.prices import PRICES, YEARLY
from sql_market_agent.store.view import View

VIEWS = [
    COMPANIES,
    PRICES,
    YEARLY,
    FINANCIALS,
    FINANCIALS_TTM,
    MACRO,
]


def stored_tables(views: Iterable[View]) -> set[str]:
    """The tables that they are made from."""
    selects = [view.select(as_of) for view in views for as_of in (None, date.today())]
    return {table.name for select in selects for table in find_tables(select) if isinstance(table, sa.Table)}


def describe_views() -> str:
    """For a model that writes SQL."""
    return "\n".join(
        f"{view.name}({', '.join(view.select(None).selected_columns.keys())}): {view.meaning}" for view in VIEWS
    )
