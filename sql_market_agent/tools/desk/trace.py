import math
from datetime import timedelta

from sql_market_agent.errors import NoDataError
from sql_market_agent.evidence import Figure, Result, Rows
from sql_market_agent.tools.context import Context
from sql_market_agent.tools.definition import define
from sql_market_agent.tools.desk.screen import Criteria
from sql_market_agent.tools.financials.tool import financials
from sql_market_agent.tools.prices.tool import prices
from sql_market_agent.tools.running import run_tool


@define(reuse="never")
def trace(context: Context, screened: Figure, criteria: Criteria) -> Result:
    """A screen's value as `prices` or `financials` gives it, with sources down to the price rows or the filing."""
    rows = screened.source
    if isinstance(rows, Rows) and rows.start:  # the close before the period
        tool, period = prices, f"{rows.start + timedelta(days=1)} to {rows.end}"
    else:
        tool, period = financials, criteria.fiscal_period
    result = run_tool(context, tool, {"companies": screened.company, "metrics": screened.metric, "period": period})
    figure = next(iter(result.figures), None)
    if not (figure and math.isclose(figure.value, screened.value)):
        raise NoDataError("The data has changed since the screen was run. Run it again.")
    return Result(text=figure.mark, figures=(figure,))
