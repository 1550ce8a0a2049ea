"""Every form that the embedded model can pick."""

from sql_market_agent.agents.small.plain_forms import DATE, DECLINE, OVERVIEW, SEARCH, SYNC, TRENDS
from sql_market_agent.agents.small.price_form import PRICES
from sql_market_agent.agents.small.sum_form import SUMS

FORMS = [PRICES, OVERVIEW, SEARCH, DATE, SUMS, TRENDS, SYNC, DECLINE]
