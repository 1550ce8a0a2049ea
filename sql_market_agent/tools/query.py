"""A SQL query as a Result: load what it names, run it, and say what it found and over which companies."""

from collections.abc import Mapping, Sequence
from datetime import date, timedelta

from sql_market_agent.errors import NoDataError
from sql_market_agent.evidence import Code, Column, Result, Table, escape
from sql_market_agent.evidence.markup import listing
from sql_market_agent.evidence.provenance import counted
from sql_market_agent.evidence.units import is_money, price_unit
from sql_market_agent.finance.summary import AMOUNTS
from sql_market_agent.market.companies import TICKER
from sql_market_agent.market.market import Market
from sql_market_agent.market.prices import flag_flaws
from sql_market_agent.market.queried import load_named, reads_statements
from sql_market_agent.store.companies import Cohort, stored_cohorts
from sql_market_agent.store.facts import FINANCIALS, visible_reporters
from sql_market_agent.store.multiples import MEASURES, MULTIPLES, count_gaps
from sql_market_agent.store.parsed_query import Query
from sql_market_agent.store.prices import PRICES, YEARLY
from sql_market_agent.store.query import MOST_ROWS, run_query
from sql_market_agent.store.query_guard import guard
from sql_market_agent.store.view import PRICE, REPORTED, SERIES
from sql_market_agent.store.views import VIEWS
from sql_market_agent.tools.context import Context
from sql_market_agent.tools.macro.sql import load_series, series_unit
from sql_market_agent.tools.query_wording import is_worded_whole, word_rows

WEEK = timedelta(days=7)


def query_result(context: Context, sql: str) -> Result:
    market = context.market
    query, notes, joined = _guarded(context, sql)
    notes, series_notes = [*notes, *load_named(market, query, joined)], load_series(market, query)
    named = (query.symbols() if query.subjects() else joined) or None  # None for every stored symbol
    cohorts = stored_cohorts(market.database, named, query.year())
    if query.reads("symbol") and not (named or cohorts or reads_statements(query)):
        raise NoDataError("No companies are stored yet. Load some with /sync starter, or name them: /sync AAPL MSFT.")
    found = run_query(market.database, query, market.as_of, context.turn.stop)
    if days := _days_priced(query, market.today):
        flag_flaws(market, named, *days)
    if found.cut_off:
        notes.append(f"Only the first {MOST_ROWS:,} rows are given.")
    reporters = _reporters(market, query, named) if reads_statements(query) else {}
    if query.reads("symbol") and not named:
        notes.append(_universe(market, query, cohorts, len(reporters)))
    currencies = {PRICE: {price_unit(each.kind, each.currency) for each in cohorts}, REPORTED: {*reporters.values()}}
    columns, mixed = _columns(query, found.columns, currencies)

    source = Code(language="sql", code=sql.strip(), by=context.by)
    table = Table(title="Query result", columns=columns, rows=found.rows, source=source)
    text, figures = word_rows(table, source)
    table = table.model_copy(update={"detail": is_worded_whole(table)})
    reading = f"SQL · as of {market.as_of}" if market.as_of else "SQL"
    noted = (*map(escape, [*notes, *mixed]), *series_notes)
    return Result(text=text, reading=reading, notes=noted, figures=tuple(figures), tables=(table,))


def _guarded(context: Context, sql: str) -> tuple[Query, list[str], list[str]]:
    """The query, notes on the attached tables that it reads, and their tickers if it joins them to the market's."""
    if not context.thread.uploads():
        return guard(context.market.database, sql, VIEWS), [], []
    from sql_market_agent.tools import attached_data

    tables = attached_data.for_sql(context.thread, sql)
    query = guard(context.market.database, sql, VIEWS, [*tables])
    if context.by == "model":
        from sql_market_agent.tools.guards import keep_files_private

        keep_files_private(context, "sql", {"companies": [*filter(TICKER.fullmatch, query.symbols())]})
    return query, attached_data.query_caveats(query, tables), attached_data.tickers(query, tables)


def _is_priced(query: Query) -> bool:
    return PRICES in query.views or YEARLY in query.views


def _days_priced(query: Query, today: date) -> tuple[date, date] | None:
    """Those whose prices it may rest on. A year's return starts from the close before it."""
    if not _is_priced(query):
        return (today - WEEK, today) if MULTIPLES in query.views else None
    year = None if MULTIPLES in query.views else query.year()
    return (date(year, 1, 1) - WEEK, date(year, 12, 31)) if year else (date.min, date.max)


def _columns(
    query: Query, names: Sequence[str], currencies: Mapping[str, set[str]]
) -> tuple[tuple[Column, ...], list[str]]:
    """The outputs with their units, and notes. Money has a unit only where all the rows have one currency."""
    units = [series_unit(query) if unit == SERIES else unit for unit in query.units(names)]
    notes, traded, reported = [], sorted(filter(is_money, currencies[PRICE])), sorted(currencies[REPORTED])
    if PRICE in units and len(traded) > 1:
        notes.append(f"Each price is in its own symbol's currency, and these have {listing(traded)}.")
    if len(reported) > 1 and not query.names("currency") and (query.tree.is_star or any(map(query.names, AMOUNTS))):
        notes.append(f"Each amount is in its company's own currency, and these have {listing(reported)}.")
    only = {kind: min(codes) if len(codes) == 1 else None for kind, codes in currencies.items()}
    columns = (Column(name=name, unit=unit and only.get(unit, unit)) for name, unit in zip(names, units, strict=True))
    return tuple(columns), notes


def _reporters(market: Market, query: Query, symbols: list[str] | None) -> dict[str, str]:
    """The companies whose statements a query can see, by name, each with its currency."""
    rows = visible_reporters(market.database, market.as_of, yearly=FINANCIALS in query.views)
    if not (rows or symbols):
        raise NoDataError("No statements are stored for that day. Load some with /sync AAPL MSFT financials.")
    return {name: currency for symbol, name, currency in rows if not symbols or symbol in symbols}


def _universe(market: Market, query: Query, cohorts: list[Cohort], filers: int) -> str:
    """Which companies a query over all of them saw."""
    counts = [f"the statements of {counted(filers, 'filer')}"] if filers else []
    if _is_priced(query) or not counts:
        counts.append(f"the {counted(sum(each.count for each in cohorts), 'symbol')}")
    note = f"This covers {listing(counts)} stored today, not the whole market or an index's past members."
    if MULTIPLES in query.views:
        note += _gaps_in_multiples(market, query)
    if not _is_priced(query):
        return note
    ends = [(min(each.last_date, market.today), each.count) for each in cohorts if each.last_date]
    if ends and (query.names("date") or query.names("year")):
        newest, _ = max(ends)
        note += f" Prices run to {newest}."
        if behind := sum(count for end, count in ends if newest - end > WEEK):
            note += f" Those of {behind} end earlier; /sync refreshes them."
    if (year := query.year()) and (lacking := sum(each.count for each in cohorts if not each.traded_through(year))):
        note += f" {lacking} of them lacked a whole year of prices for {year}."
    return note


def _gaps_in_multiples(market: Market, query: Query) -> str:
    lacking, old = count_gaps(market.database, market.today, [*filter(query.names, MEASURES)], market.today - WEEK)
    note = f" {lacking} of them lacked a value, as on a loss or with an unsure share count." if lacking else ""
    return note + (f" The prices of {old} are over a week old; /sync refreshes them." if old else "")
