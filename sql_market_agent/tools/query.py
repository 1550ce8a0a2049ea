"""A SQL query as a Result: load what it names, run it, and say what it found and over which companies."""

import re
from datetime import date

from sql_market_agent.errors import AssistantError, NoDataError
from sql_market_agent.evidence import Code, Column, Figure, Result, Table, escape
from sql_market_agent.evidence.markup import capital, listing
from sql_market_agent.evidence.provenance import counted
from sql_market_agent.evidence.table import Plain
from sql_market_agent.evidence.units import NUMBER, is_money, price_unit
from sql_market_agent.finance.summary import AMOUNTS
from sql_market_agent.market.companies import TICKER
from sql_market_agent.market.market import Market
from sql_market_agent.market.prices import ensure_prices, flag_flaws
from sql_market_agent.market.profiles import fill_sectors
from sql_market_agent.store.companies import StoredCompany, stored_companies
from sql_market_agent.store.facts import FINANCIALS, FINANCIALS_TTM
from sql_market_agent.store.prices import PRICES, YEARLY
from sql_market_agent.store.query import MOST_ROWS, run_query
from sql_market_agent.store.query_guard import Query, guard
from sql_market_agent.store.view import PRICE, REPORTED, SERIES
from sql_market_agent.store.views import VIEWS
from sql_market_agent.tools.context import Context
from sql_market_agent.tools.macro.sql import load_series, series_unit

MOST_SYMBOLS_LOADED = 50
MOST_ROWS_WORDED = 10
MOST_COLUMNS_WORDED = 4


def query_result(context: Context, sql: str) -> Result:
    market = context.market
    query, notes, joined = _guarded(context, sql)
    notes, series_notes = [*notes, *_load(market, query, joined)], load_series(market, query)
    found = run_query(market.database, query, market.as_of, context.turn.stop)
    companies = [*stored_companies(market.database, query.symbols() or joined or None).values()]
    if PRICES in query.views or YEARLY in query.views:
        year = query.year()
        span = (date(year, 1, 1), date(year, 12, 31)) if year else (date.min, date.max)
        flag_flaws(market, query.symbols() or joined or None, *span)
    if found.cut_off:
        notes.append(f"Only the first {MOST_ROWS:,} rows are given.")
    reporters = _reporters(context, query, query.symbols() or joined)
    if query.reads("symbol") and not (query.symbols() or joined):
        notes.append(_universe(market, query, companies, reporters))

    units = [series_unit(query) if unit == SERIES else unit for unit in query.units(found.columns)]
    traded = sorted({price_unit(row.kind, row.currency) for row in companies})
    if PRICE in units and sum(map(is_money, traded)) > 1:
        notes.append(f"Each price is in its own symbol's currency, and these have {listing(filter(is_money, traded))}.")
    reported = sorted(set(reporters.values()))
    if len(reported) > 1 and not query.names("currency") and (query.tree.is_star or any(map(query.names, AMOUNTS))):
        notes.append(f"Each amount is in its company's own currency, and these have {listing(reported)}.")
    only = {kind: codes[0] if len(codes) == 1 else None for kind, codes in ((PRICE, traded), (REPORTED, reported))}
    columns = [
        Column(name=name, unit=unit and only.get(unit, unit)) for name, unit in zip(found.columns, units, strict=True)
    ]
    source = Code(language="sql", code=sql.strip(), by=context.by)
    table = Table(title="Query result", columns=tuple(columns), rows=found.rows, source=source)
    text, figures = _word(table, source)
    reading = f"SQL · as of {market.as_of}" if market.as_of else "SQL"
    noted = (*map(escape, notes), *series_notes)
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


def _load(market: Market, query: Query, joined: list[str]) -> list[str]:
    """Fetch the symbols that the query picks by name, and sectors if it uses them. Returns notes on what is missing."""
    wanted = query.symbols() or joined
    named = [symbol for symbol in wanted if TICKER.fullmatch(symbol)][:MOST_SYMBOLS_LOADED]
    outcomes = market.each("Loading prices", lambda symbol: ensure_prices(market, symbol), named)
    failures = [outcome for _, outcome in outcomes if isinstance(outcome, AssistantError)]
    stored = stored_companies(market.database)
    if failures and len(failures) == len(named) and not stored.keys() & set(named):
        raise failures[0]
    if query.reads("symbol") and not (stored or _statement_views(query)):
        raise NoDataError("No companies are stored yet. Load some with /sync starter, or name them: /sync AAPL MSFT.")
    notes = [str(failure) for failure in failures]
    if _statement_views(query):
        notes += _load_statements(market, [symbol for symbol in named if symbol in stored])
    if unknown := [symbol for symbol in wanted if symbol not in stored and symbol not in named]:
        more = [f"{len(unknown) - 10:,} more"] if len(unknown) > 10 else []
        notes.append(f"Not stored: {listing([*unknown[:10], *more])}. Symbols are tickers in capitals, such as BRK-B.")
    if (query.names("sector") or query.names("industry")) and (unknown := fill_sectors(market, named or None)):
        notes.append(f"No sector is known for {len(unknown)} of the stocks, such as {unknown[0]}.")
    return notes


def _statement_views(query: Query) -> list[str]:
    return [view.name for view in query.views if view in (FINANCIALS, FINANCIALS_TTM)]


def _load_statements(market: Market, symbols: list[str]) -> list[str]:
    from sql_market_agent.market.filers import identify
    from sql_market_agent.market.statements import MAX_AGE, sync_statements

    outcomes = market.each(
        "Loading statements", lambda symbol: sync_statements(market, identify(market, symbol), MAX_AGE), symbols
    )
    return [str(outcome) for _, outcome in outcomes if isinstance(outcome, AssistantError)]


def _reporters(context: Context, query: Query, symbols: list[str]) -> dict[str, str]:
    """The companies whose statements it can see, by name, each with its currency."""
    if not (views := _statement_views(query)):
        return {}
    market = context.market
    listed = guard(market.database, f"SELECT DISTINCT symbol, name, currency FROM {views[0]}", VIEWS)
    rows = run_query(market.database, listed, market.as_of, context.turn.stop).rows
    if not (rows or symbols):
        raise NoDataError("No statements are stored for that day. Load some with /sync AAPL MSFT financials.")
    return {str(name): str(currency) for symbol, name, currency in rows if not symbols or symbol in symbols}


def _universe(market: Market, query: Query, companies: list[StoredCompany], reporters: dict[str, str]) -> str:
    """Which companies a query over all of them saw."""
    counts = [f"the statements of {counted(len(reporters), 'filer')}"] if reporters else []
    is_priced = PRICES in query.views or YEARLY in query.views
    if is_priced or not counts:
        counts.append(f"the {counted(len(companies), 'symbol')}")
    note = f"This covers {listing(counts)} stored today, not the whole market or an index's past members."
    if not is_priced:
        return note
    ends = sorted(min(company.last_date, market.today) for company in companies if company.last_date)
    if ends and (query.names("date") or query.names("year")):
        note += f" Prices run to {ends[-1]}."
        if behind := sum((ends[-1] - end).days > 7 for end in ends):
            note += f" Those of {behind} end earlier; /sync refreshes them."
    if (year := query.year()) and (lacking := sum(not company.traded_through(year) for company in companies)):
        note += f" {lacking} of them lacked a whole year of prices for {year}."
    return note


def _word(table: Table, source: Code) -> tuple[str, list[Figure]]:
    """A short result in full, row by row, and a long one by its size."""
    if not table.rows:
        return "No rows match.", []
    if len(table.columns) > MOST_COLUMNS_WORDED + (len(table.rows) == 1) * MOST_COLUMNS_WORDED:
        return f"The table below has the {counted(len(table.rows), 'row')}.", []
    lines, figures = [], []
    for row in table.values()[:MOST_ROWS_WORDED]:
        line, stated = _word_row(table.columns, row, source)
        lines.append(line)
        figures += stated
    if len(lines) == 1:
        return lines[0] + ".", figures
    opening = (
        ""
        if len(lines) == len(table.rows)
        else f"The first of the {counted(len(table.rows), 'row')} in the table below:\n\n"
    )
    return opening + "\n".join(f"{number}. {line}" for number, line in enumerate(lines, 1)), figures


def _word_row(columns: tuple[Column, ...], row: list[Plain], source: Code) -> tuple[str, list[Figure]]:
    cells = list(zip(columns, row, strict=True))
    keys = {column.name: str(cell) for column, cell in cells if _is_key(column, cell)}
    about, parts, figures = " · ".join(keys.values()), [], []
    for column, cell in cells:
        name = " ".join(re.findall(r"(?<!\w)[^\W\d]\w*+(?!\.)", column.name.lower())).replace("_", " ")[:60] or "result"
        if cell is None:
            parts.append(f"{escape(name)} has no value")
        elif column.name not in keys:
            label = f"{name}, {about}" if about else f"{name} of the query"
            period = next((value for key, value in keys.items() if "year" in key or "date" in key), None)
            fields = {"company": keys.get("symbol"), "company_name": keys.get("name"), "period": period}
            figures.append(Figure(label=label, value=cell, unit=column.unit or NUMBER, source=source, **fields))
            parts.append(f"{escape(name)}{' ' if about else ': '}{figures[-1].mark}")
    line = ": ".join(filter(None, [escape(about), ", ".join(parts)]))
    return line if about else capital(line), figures


def _is_key(column: Column, cell: Plain) -> bool:
    """Text and years say what a row is about."""
    return isinstance(cell, str) or (isinstance(cell, int) and column.name.lower().endswith(("year", "quarter", "cik")))
