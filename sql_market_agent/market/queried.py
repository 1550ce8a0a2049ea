"""Loading what a SQL query needs before it runs: the symbols that it names, sectors and multiples."""

from collections.abc import Sequence

from sql_market_agent.errors import AssistantError
from sql_market_agent.evidence.markup import listing
from sql_market_agent.market.companies import TICKER
from sql_market_agent.market.market import Market
from sql_market_agent.market.prices import ensure_prices
from sql_market_agent.market.profiles import fill_sectors
from sql_market_agent.store.companies import COMPANIES, StoredCompany, stored_companies
from sql_market_agent.store.facts import FINANCIALS, FINANCIALS_TTM, visible_reporters
from sql_market_agent.store.multiples import MULTIPLES
from sql_market_agent.store.parsed_query import Query

MOST_LOADED = 50
MOST_LISTED = 10


def load_named(market: Market, query: Query, joined: Sequence[str] = ()) -> list[str]:
    """`joined` are the tickers of an attached table that it joins. Returns notes on what is missing."""
    wanted = query.symbols() if query.subjects() else [*dict.fromkeys([*query.symbols(), *joined])]
    notes, stored = _load_prices(market, wanted)
    is_over_all = not (query.subjects() or joined)
    if reads_statements(query):
        notes += _load_statements(market, [row.symbol for row in stored if row.kind == "EQUITY"][:MOST_LOADED])
        if is_over_all and (COMPANIES in query.views or MULTIPLES in query.views):
            notes += _price_reporters(market)
    if MULTIPLES in query.views:
        from sql_market_agent.market.multiples import fill_multiples

        fill_multiples(market)
    is_by_sector = query.names("sector") or query.names("industry")
    if is_by_sector and (unknown := fill_sectors(market, None if is_over_all else [row.symbol for row in stored])):
        notes.append(f"No sector is known for {len(unknown)} of the stocks, such as {unknown[0]}.")
    return notes


def reads_statements(query: Query) -> bool:
    return any(view in query.views for view in (FINANCIALS, FINANCIALS_TTM, MULTIPLES))


def _load_prices(market: Market, wanted: list[str]) -> tuple[list[str], list[StoredCompany]]:
    """Notes, and those that are now stored."""
    if not wanted:
        return [], []
    tickers = [*filter(TICKER.fullmatch, wanted)][:MOST_LOADED]
    failures = _ensure_all(market, tickers)
    stored = stored_companies(market.database, wanted)
    if failures and len(failures) == len(tickers) and not stored:
        raise failures[tickers[0]]
    notes = [str(failure) for failure in failures.values()]
    if unknown := [symbol for symbol in wanted if symbol not in stored and symbol not in tickers]:
        notes.append(f"Not stored: {_some(unknown)}. Symbols are tickers in capitals, such as BRK-B.")
    return notes, [*stored.values()]


def _price_reporters(market: Market) -> list[str]:
    """A company has a row in `companies` only with its prices, which a question on its statements doesn't load."""
    symbols = {symbol for symbol, _, _ in visible_reporters(market.database, market.as_of) if symbol}
    failures = _ensure_all(market, sorted(symbols - stored_companies(market.database).keys()))
    return [f"Left out, since their prices can't be loaded: {_some([*failures])}."] if failures else []


def _ensure_all(market: Market, symbols: list[str]) -> dict[str, AssistantError]:
    outcomes = market.each("Loading prices", lambda symbol: ensure_prices(market, symbol), symbols)
    return {symbol: outcome for symbol, outcome in outcomes if isinstance(outcome, AssistantError)}


def _load_statements(market: Market, symbols: list[str]) -> list[str]:
    from sql_market_agent.market.filers import identify
    from sql_market_agent.market.statements import MAX_AGE, sync_statements

    outcomes = market.each(
        "Loading statements", lambda symbol: sync_statements(market, identify(market, symbol), MAX_AGE), symbols
    )
    return [str(outcome) for _, outcome in outcomes if isinstance(outcome, AssistantError)]


def _some(symbols: list[str]) -> str:
    more = [f"{len(symbols) - MOST_LISTED:,} more"] if len(symbols) > MOST_LISTED else []
    return listing([*symbols[:MOST_LISTED], *more])
