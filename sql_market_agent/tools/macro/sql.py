"""The economic series that a SQL query names: loading them, and their unit."""

from sql_market_agent.errors import InputError, NoDataError
from sql_market_agent.evidence import escape
from sql_market_agent.evidence.markup import listing
from sql_market_agent.market.indicators import CURVE, find_series, indicator
from sql_market_agent.market.macro import ensure_series
from sql_market_agent.market.market import Market
from sql_market_agent.store.macro import MACRO, stored_series
from sql_market_agent.store.parsed_query import Query
from sql_market_agent.tools.macro.tool import caveats

MOST_SERIES_LOADED = 30


def load_series(market: Market, query: Query) -> list[str]:
    """Fetch the series that the query picks by name. Returns notes on them, as Markdown."""
    if MACRO not in query.views:
        return []
    named = query.picks("series")
    if len(named) > MOST_SERIES_LOADED:
        raise InputError(f"The query names over {MOST_SERIES_LOADED} series. Split it into steps.")
    for name in named:
        if (keys := find_series(name)) != (name,):  # or the query would quietly match no rows
            spelt = "'treasury_1m' to 'treasury_30y'" if CURVE in keys else listing(map(repr, keys), "or")
            raise InputError(f"In SQL, the series '{name}' is called {spelt}.")
    for _, outcome in market.each("Loading series", lambda key: ensure_series(market, indicator(key)), named):
        if outcome:
            raise outcome
    if not (keys_read := named or stored_series(market.database)):
        raise NoDataError("No economic series is stored yet. Name one to load it: WHERE series = 'inflation'.")
    covered = [] if named else [escape(f"This covers only the series stored so far: {listing(keys_read)}.")]
    return [*covered, *caveats(market, [indicator(key) for key in keys_read])]


def series_unit(query: Query) -> str | None:
    """The unit of `value`, if every series that the query picks has the same."""
    units = {indicator(key).unit for key in query.picks("series")}
    return units.pop() if len(units) == 1 else None
