"""Loading what a SQL query needs before it runs: the symbols that it names, sectors and multiples."""

from collections.abc import Sequence

from sql_market_agent.errors import AssistantError
from sql_market_agent.evidence.markup import listing
from sql_market_agent.market.companies import TICKER
from sql_market_agent.market.market import Market
from sql_market_agent.market.prices import ensure_prices
from sql_market_agent.market.profiles import fill_sectors
from sql_market_agent.store.companies import stored_companies
from sql_market_agent.store.facts import FINANCIALS, FINANCIALS_TTM
from sql_market_agent.store.multiples import MULTIPLES
from sql_market_agent.store.query_guard import Query
from sql_market_agent.store.view import View

MOST_LOADED = 50
MOST_LISTED = 10


def load_named(market: Market, query: Query, joined: Sequence[str] = ()) -> list[str]:
    """`joined` are the tickers of an attached table that it joins. Returns notes on what is missing."""
    subjects = query.subjects() or [*joined]
    notes, stored = _load_prices(market, [*dict.fromkeys([*query.symbols(), *subjects])])
    loaded = [symbol for symbol in subjects if symbol in stored]
    if statement_views(query):
        notes += _load_statements(market, loaded[:MOST_LOADED])
    if MULTIPLES in query.views:
        from sql_market_agent.market.multiples import fill_multiples

        fill_multiples(market, loaded or None)
    if (query.names("sector") or query.names("industry")) and (unknown := fill_sectors(market, loaded or None)):
        notes.append(f"No sector is known for {len(unknown)} of the stocks, such as {unknown[0]}.")
    return notes


def statement_views(query: Query) -> list[View]:
    return [view for view in query.views if view in (FINANCIALS, FINANCIALS_TTM, MULTIPLES)]


def _load_prices(market: Market, wanted: list[str]) -> tuple[list[str], set[str]]:
    """Notes, and the symbols that are now stored."""
    if not wanted:
        return [], set()
    tickers = [*filter(TICKER.fullmatch, wanted)][:MOST_LOADED]
    outcomes = market.each("Loading prices", lambda symbol: ensure_prices(market, symbol), tickers)
    failures = [outcome for _, outcome in outcomes if isinstance(outcome, AssistantError)]
    stored = set(stored_companies(market.database)).intersection(wanted)
    if failures and len(failures) == len(tickers) and not stored:
        raise failures[0]
    notes = [str(failure) for failure in failures]
    if unknown := [symbol for symbol in wanted if symbol not in stored and symbol not in tickers]:
        more = [f"{len(unknown) - MOST_LISTED:,} more"] if len(unknown) > MOST_LISTED else []
        listed = listing([*unknown[:MOST_LISTED], *more])
        notes.append(f"Not stored: {listed}. Symbols are tickers in capitals, such as BRK-B.")
    return notes, stored


def _load_statements(market: Market, symbols: list[str]) -> list[str]:
    from sql_market_agent.market.filers import identify
    from sql_market_agent.market.statements import MAX_AGE, sync_statements

    outcomes = market.each(
        "Loading statements", lambda symbol: sync_statements(market, identify(market, symbol), MAX_AGE), symbols
    )
    return [str(outcome) for _, outcome in outcomes if isinstance(outcome, AssistantError)]
