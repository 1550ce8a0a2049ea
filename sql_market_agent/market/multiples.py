"""Multiples for SQL, worked out from stored prices and statements by the code that `financials` uses."""

from contextlib import suppress
from dataclasses import replace
from typing import Any

from sql_market_agent.errors import NoDataError
from sql_market_agent.finance.catalogue import catalogue
from sql_market_agent.finance.fiscal_phrases import Periods
from sql_market_agent.market.market import Market
from sql_market_agent.market.quotes import Quotes
from sql_market_agent.market.statements import load_statements
from sql_market_agent.store.companies import stored_companies
from sql_market_agent.store.multiples import MEASURES, drop_multiples, outdated_multiples, save_multiples


def fill_multiples(market: Market) -> None:
    """Bring the day's rows up to date with what is stored. A query that names one stock may still read the others."""
    outdated = outdated_multiples(market.database, market.as_of)

    def fill(symbol: str) -> None:
        row = {"symbol": symbol, "day": market.today, "inputs": outdated[symbol]}
        with suppress(NoDataError):
            row |= _work_out(replace(market, refreshes=False, notes=[]), symbol)
        save_multiples(market.database, row)

    if failed := {symbol: error for symbol, error in market.each("Working out multiples", fill, [*outdated]) if error}:
        drop_multiples(market.database, [*failed], market.today)
        first = min(failed)
        market.notes.append(f"There are no multiples for {len(failed)} of the stocks, such as {first}. {failed[first]}")


def _work_out(market: Market, symbol: str) -> dict[str, Any]:
    statements = load_statements(market, symbol).statements
    statements.quote = Quotes(market, statements, current=True)
    period = Periods("ttm").select(statements.calendar)[-1]
    company = stored_companies(market.database, [symbol])[symbol]
    row: dict[str, Any] = {"period_end": period.end, "currency": company.currency}
    for name in MEASURES:
        with suppress(NoDataError):
            value = statements.value(catalogue()[name], period)
            row |= {name: value.number, "price_date": statements.as_figure(value).end}
    return row
