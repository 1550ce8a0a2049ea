"""The screener's criteria, and the matches with their universe. The SQL is that of screens asked in the chat."""

from dataclasses import replace
from datetime import date
from typing import Any, Literal

from pydantic import Field

from sql_market_agent.errors import InputError, NoDataError
from sql_market_agent.evidence import Cell, Column, Figure, Result, Rows, Table, escape
from sql_market_agent.evidence.markup import capital
from sql_market_agent.evidence.provenance import counted
from sql_market_agent.evidence.record import Record
from sql_market_agent.evidence.units import format_value
from sql_market_agent.finance.catalogue import catalogue
from sql_market_agent.market.prices import flag_flaws
from sql_market_agent.market.profiles import fill_sectors
from sql_market_agent.market.queried import load_named
from sql_market_agent.store.query import run_query
from sql_market_agent.store.query_guard import guard
from sql_market_agent.store.views import VIEWS
from sql_market_agent.tools.context import Context
from sql_market_agent.tools.definition import define
from sql_market_agent.tools.screen_sql import (
    PRICE_MEASURES,
    STATEMENT_MEASURES,
    Condition,
    Screen,
    measure_unit,
    read_condition,
    screen_sql,
)

SECTORS = (
    "Basic Materials, Communication Services, Consumer Cyclical, Consumer Defensive, Energy, Financial Services, "
    "Healthcare, Industrials, Real Estate, Technology, Utilities"
).split(", ")
MEASURES = (*PRICE_MEASURES, *STATEMENT_MEASURES)
MOST_SHOWN = 100
MOST_CONDITIONS = 8
_LABELS = {"avg_volume": "average volume", "dividend": "dividends per share", "max_drawdown": "maximum drawdown"}

Row = dict[str, Any]


class Filter(Record):
    measure: str
    side: Literal["above", "below"] = "above"
    number: str = ""  # as typed: 20%, $10B


class Criteria(Record):
    rank_by: str = "total_return"
    order: Literal["highest", "lowest"] = "highest"
    filters: tuple[Filter, ...] = Field((), max_length=MOST_CONDITIONS)
    period: str = "past year"  # of the prices
    fiscal_period: str = "TTM"  # of the statements
    sectors: tuple[str, ...] = ()


def measure_label(measure: str) -> str:
    return (
        catalogue()[measure].label if measure in STATEMENT_MEASURES else _LABELS.get(measure, measure.replace("_", " "))
    )


@define()
def screen(context: Context, criteria: Criteria) -> Result:
    """The stored stocks that pass every filter, ranked."""
    market, wanted, notes = context.market, _screen(criteria), []
    if wanted.sectors and (unknown := fill_sectors(market)):
        notes.append(f"No sector is known for {counted(len(unknown), 'stock')}, such as {unknown[0]}.")
    matches = _rows(context, wanted)  # first, since it may add to what is stored
    universe = {row["symbol"]: row["name"] for row in _rows(context, Screen("list", sectors=wanted.sectors))}
    within = f" in {', '.join(wanted.sectors)}" if wanted.sectors else ""
    if not universe:
        raise NoDataError(f"No stocks{within} are stored yet. Load some on the Data page.")
    # A filter that every value passes leaves the stocks that have the value.
    open_filters = tuple(Condition(each.measure, ">", -1e300) for each in wanted.conditions)
    measured = _rows(context, replace(wanted, conditions=open_filters)) if open_filters else matches
    lacking = sorted(universe.keys() - {row["symbol"] for row in measured})

    shown = matches[:MOST_SHOWN]
    if shown and "opening" in shown[0]:
        days = [date.fromisoformat(row[end]) for row in shown for end in ("opening", "closing")]
        flag_flaws(market, [row["symbol"] for row in shown], min(days), max(days))
    text = (
        f"{len(matches):,} of the {counted(len(universe), 'stored stock')}{within} "
        f"{'matches' if len(matches) == 1 else 'match'}, and {len(lacking) or 'none'} lacked the data to be tested. "
        "The universe is what is stored today, not the whole market or an index's past members."
    )
    if lacking:
        notes.append(_why_lacking(wanted))
    left_out = Table(
        title="Stocks that lacked data",
        columns=(Column(name="Symbol", opens="company"), Column(name="Name")),
        rows=tuple((symbol, universe[symbol]) for symbol in lacking),
        detail=True,
    )
    tables = (_matches(context, wanted, shown, universe, len(matches)), left_out)
    return Result(
        text=escape(text),
        reading=_reading(wanted, measured),
        notes=tuple(map(escape, notes)),
        tables=tuple(table for table in tables if table.rows),
    )


def _screen(criteria: Criteria) -> Screen:
    if unknown := {criteria.rank_by, *(each.measure for each in criteria.filters)} - set(MEASURES):
        raise InputError(f"{min(unknown)[:40]} can't be screened by. Choose another measure.")
    filters = (each for each in criteria.filters if each.number.strip())
    return Screen(
        criteria.order,
        criteria.rank_by,
        tuple(read_condition(each.measure, each.side, each.number.strip()) for each in filters),
        period=criteria.period,
        fiscal_period=criteria.fiscal_period,
        sectors=criteria.sectors,
        dated=True,
    )


def _rows(context: Context, wanted: Screen) -> list[Row]:
    market = context.market
    query = guard(market.database, screen_sql(wanted, market.today), VIEWS)
    market.notes.extend(load_named(market, query))
    found = run_query(market.database, query, market.as_of, context.turn.stop)
    if found.cut_off:
        raise InputError("Too many stocks are stored to screen them all at once. Choose a sector.")
    return [dict(zip(found.columns, row, strict=True)) for row in found.rows]


def _matches(context: Context, wanted: Screen, rows: list[Row], names: dict[str, str], count: int) -> Table:
    def figure(row: Row, measure: str) -> Figure:
        symbol, label, is_priced = row["symbol"], measure_label(measure), measure in PRICE_MEASURES
        alone = replace(wanted, measure=measure, conditions=(), symbols=(symbol,), sectors=())
        start, end = (row["opening"], row["closing"]) if is_priced else (None, row["period_end"])
        period = f"{start} to {end}" if is_priced and measure != "close" else f"to {end}"
        source = Rows(
            provider="the stored prices" if is_priced else "the stored statements",
            method=f"{label}, by the query below",
            start=start,
            end=end,
            count=1,
            query=screen_sql(alone, context.market.today),
        )
        about = {"company": symbol, "company_name": names[symbol], "metric": measure, "period": period, "end": end}
        unit = measure_unit(measure)
        return Figure(label=f"{symbol} {label}, {period}", value=row[measure], unit=unit, source=source, **about)

    dated = ["period_end"] if set(wanted.measures) - set(PRICE_MEASURES) else []

    def cells(row: Row) -> tuple[Cell, ...]:
        figures = (figure(row, measure) for measure in wanted.measures)
        return row["symbol"], names[row["symbol"]], *figures, *(row[name] for name in dated)

    headings = ["Name", *map(measure_label, wanted.measures), *["Statements to"] * len(dated)]
    return Table(
        title="Matches" + (f", the first {len(rows)} of {count:,}" if count > len(rows) else ""),
        columns=(Column(name="Symbol", opens="company"), *(Column(name=capital(h)) for h in headings)),
        rows=tuple(map(cells, rows)),
    )


def _why_lacking(wanted: Screen) -> str:
    causes = {
        "its stored prices don't span the period": bool(set(wanted.measures) & set(PRICE_MEASURES)),
        "its statements aren't loaded or don't give a measure": bool(set(wanted.measures) - set(PRICE_MEASURES)),
        "its amounts aren't in dollars": "USD" in map(measure_unit, wanted.measures),
    }
    return f"A stock lacks data if {', or '.join(filter(causes.get, causes))}. Sync on the Data page to load more."


def _reading(wanted: Screen, measured: list[Row]) -> str:
    filters = [
        f"{measure_label(each.measure)} {each.operator} {format_value(each.value, measure_unit(each.measure))}"
        for each in wanted.conditions
    ]
    first = {"highest": "deepest", "lowest": "shallowest"}[wanted.shape] if wanted.measure == "max_drawdown" else None
    ranking = f"{first or wanted.shape} {measure_label(str(wanted.measure))} first"
    return " · ".join([ranking, *filters, *(row["period"] for row in measured[:1])])
