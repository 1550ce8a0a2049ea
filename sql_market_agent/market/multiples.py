"""Multiples for SQL, worked out from stored prices and statements by the code that `financials` uses."""

from collections.abc import Sequence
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


def fill_multiples(market: Market, symbols: Sequence[str] | None = None) -> None:
    """Bring the day's rows up to date with what is stored. None means every stored stock."""
    outdated = outdated_multiples(market.database, market.as_of, symbols)

    def fill(symbol: str) -> None:
        drop_multiples(market.database, symbol, market.today)  # so that a failure leaves no old value
        row = {"symbol": symbol, "day": market.today, "inputs": outdated[symbol]}
        with suppress(NoDataError):
            row |= _work_out(replace(market, refreshes=False, notes=[]), symbol)
        save_multiples(market.database, row)

    outcomes = market.each("Working out multiples", fill, [*outdated])
    if failed := [(symbol, error) for symbol, error in outcomes if error]:
        symbol, error = failed[0]
        market.notes.append(
            f"No multiples could be worked out for {len(failed)} of the stocks, such as {symbol}. {error}"
        )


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
