"""Analysts' estimates. Only today's exist, so a past day gets none."""

from datetime import date

from sql_market_agent.errors import NoDataError
from sql_market_agent.market.market import Market
from sql_market_agent.sources.yahoo_estimates import Outlook, fetch_outlook


def live_outlook(market: Market, symbol: str) -> Outlook:
    if market.settings.sample:
        raise NoDataError("The sample holds prices only. Leave the sample for estimates.")
    if market.today < date.today():
        raise NoDataError(
            f"Estimates and earnings dates can't be rewound to {market.today}, so they are withheld. "
            "Clear the as-of date to see today's."
        )
    return fetch_outlook(market.settings, symbol)
