"""Attached tables as `sql` and `python` take them."""

import re
from collections.abc import Sequence

from sql_market_agent.documents.sheets.kinds import kind_of
from sql_market_agent.errors import InputError
from sql_market_agent.evidence.units import NUMBER
from sql_market_agent.market.companies import TICKER
from sql_market_agent.market.uploads import NamedTable, named_tables
from sql_market_agent.sandbox.messages import Grid
from sql_market_agent.store.attached import Attached
from sql_market_agent.store.parsed_query import Query
from sql_market_agent.store.threads import Thread


def for_sql(thread: Thread, sql: str | None = None) -> dict[Attached, NamedTable]:
    def attached(table: NamedTable) -> Attached:
        numbers = [column for column in table.sheet.columns if column.kind == "number"]
        units = {column.name: column.unit if column.unit and column.scale == 1 else NUMBER for column in numbers}
        if table.sheet.has("currency", "price_currency", "value_currency"):  # then a $ may be any country's
            units = {name: NUMBER if unit == "USD" else unit for name, unit in units.items()}
        return Attached(table.name, table.sheet.frame(), units)

    return {attached(table): table for table in named_tables(thread, sql)}


def describe(thread: Thread) -> str:
    """For a model that writes SQL."""
    return "".join(
        f"\nAttached table of {kind_of(table.sheet)}: {attached.name}"
        f"({', '.join(f'{name} {kind.split()[0].lower()}' for name, kind in attached.types().items())})"
        for attached, table in for_sql(thread).items()
    )


def query_caveats(query: Query, tables: dict[Attached, NamedTable]) -> list[str]:
    """A question about a column that the query uses is raised."""
    return [note for one in query.attached for note in _caveats(tables[one], query.columns_of(one))]


def tickers(query: Query, tables: dict[Attached, NamedTable]) -> list[str]:
    """Those in the attached tables that the query joins to the market's."""
    columns = [column for one in query.attached for column in tables[one].sheet.columns if column.role == "symbol"]
    found = [symbol for column in columns if query.reads("symbol") for symbol in column.values.dropna().unique()]
    return [symbol for symbol in dict.fromkeys(found) if TICKER.fullmatch(symbol)]


def for_python(thread: Thread, code: str) -> tuple[dict[str, Grid], list[str]]:
    """The tables that the code names, with their caveats."""
    words = set(re.findall(r"\w+", code))
    grids, notes = {}, []
    for table in (table for table in named_tables(thread, code) if table.name in words):
        notes += _caveats(table, [column.name for column in table.sheet.columns])
        attached = Attached(table.name, table.sheet.frame(), {})
        grids[table.name] = Grid.model_construct(
            columns=tuple(attached.frame.columns), rows=tuple(attached.rows([*attached.frame.columns]))
        )
    return grids, notes


def _caveats(table: NamedTable, names: Sequence[str]) -> list[str]:
    used = [column for column in table.sheet.columns if column.name in names]
    if question := next((column.question for column in used if column.question), None):
        raise InputError(question)
    notes = [*table.book.caveats(table.sheet), *(note for column in used for note in column.caveats())]
    mixed = [column.heading for column in used if column.currencies is not None]
    return [*notes, *(f"The column {heading} has several currencies, with no rate applied." for heading in mixed)]
