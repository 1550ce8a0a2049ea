import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import date
from typing import Annotated, Any

from sql_market_agent.errors import AssistantError, InputError, NoDataError, ServiceError
from sql_market_agent.evidence import Column, Plot, Result, Series, Table, escape
from sql_market_agent.evidence.markup import link, listing
from sql_market_agent.evidence.units import FRACTION
from sql_market_agent.finance.periods import Period, parse_period
from sql_market_agent.market.indicators import CURVE, FRED_ID, Indicator, find_series, indicator, known_series
from sql_market_agent.market.macro import History, history
from sql_market_agent.market.market import Market
from sql_market_agent.sources import fred
from sql_market_agent.tools.context import Context
from sql_market_agent.tools.definition import Names, define
from sql_market_agent.tools.macro.curve import yield_curve
from sql_market_agent.tools.macro.figures import Statement, source_rows, state
from sql_market_agent.tools.trailing_period import split_period

MOST_SERIES = 12

Stated = Sequence[tuple[History, Statement]]


def _read_words(context: Context, words: str) -> dict[str, Any]:
    text, period = (words, None) if known_series(words) else split_period(context.market, words)
    names = [name for part in re.split(r",|\b(?:and|vs|versus)\b\.?", text) for name in _names_in(part.split())]
    return {"series": names or None, "period": period}


def _names_in(words: list[str]) -> list[str]:
    """ "cpi fed funds" is two names. Words that don't all make names stay one, to be refused whole."""
    names, rest = [], words
    while rest:
        phrases = (" ".join(rest[:size]) for size in range(min(len(rest), 8), 0, -1))
        if not (name := next((one for one in phrases if known_series(one) or FRED_ID.fullmatch(one)), None)):
            return [" ".join(words)]
        names.append(name)
        rest = rest[len(name.split()) :]
    return names


@define(
    "/macro 10-year treasury 2024",
    "/macro inflation, unemployment since 2020",
    "/macro yield curve",
    "/macro DEXUSEU last 5 years",
    read_words=_read_words,
)
def macro(
    context: Context,
    series: Annotated[Names, "10y treasury, yield curve, 2s10s, fed funds, inflation, gdp growth, … or a FRED id"],
    period: Annotated[str | None, "2024, March 2024, 2024-03-15, since 2020; the latest by default"] = None,
) -> Result:
    """US interest rates, inflation, jobs, GDP and other economic series from FRED, with a chart."""
    market = context.market
    keys = list(dict.fromkeys(key for name in series[: MOST_SERIES + 1] for key in find_series(name)))
    if not keys or max(len(keys), len(series)) > MOST_SERIES:
        raise InputError(f"Name from 1 to {MOST_SERIES} series. {macro.usage}")
    span = parse_period(period or "today", market.today)
    if span.start > market.today:
        raise InputError(f"{span.label} is after today, {market.today}. Ask for an earlier period.")
    if CURVE in keys:
        if len(keys) > 1:
            raise InputError("The yield curve is a chart of its own. Ask for it and for the other series separately.")
        return yield_curve(market, span)

    outcomes = [outcome for _, outcome in market.each("Loading series", lambda key: _state(market, key, span), keys)]
    stated = [outcome for outcome in outcomes if not isinstance(outcome, AssistantError)]
    failures = [outcome for outcome in outcomes if isinstance(outcome, AssistantError)]
    if not stated:
        raise type(failures[0])(" ".join(dict.fromkeys(map(str, failures))))
    notes = [*map(str, failures), *(note for _, statement in stated for note in statement.notes)]
    indicators = [one.indicator for one, _ in stated]
    return Result(
        text="\n\n".join(statement.text for _, statement in stated),
        reading=f"{', '.join(map(_with_ids, indicators))} · {span.label if period else 'latest'}",
        notes=(*map(escape, dict.fromkeys(notes)), *caveats(market, indicators)),
        figures=tuple(figure for _, statement in stated for figure in statement.figures),
        tables=(_table(stated),),
        charts=_charts(stated),
        partial=any(isinstance(failure, ServiceError) for failure in failures),
    )


def caveats(market: Market, indicators: Sequence[Indicator]) -> list[str]:
    """What a reader must know of these series' vintage and units, as Markdown."""
    notes = [
        f"{escape(one.key)} is given as FRED publishes it. Its unit, such as percent or billions, is on "
        f"{link('its page', fred.page(one.key))}."
        for one in indicators
        if one.lag is None
    ]
    if market.today < date.today():
        if revised := [f"the {one.name}" for one in indicators if any(part.revised for part in one.fetched)]:
            vintage = (
                f"Values of {listing(revised)} are today's vintage, and may have been revised since {market.today}."
            )
            notes.append(escape(vintage))
        if any(part.lag != 0 for one in indicators for part in one.fetched):
            notes.append(
                "Release days are estimated cautiously, so a value that had only just come out may be left out."
            )
    return notes


def _state(market: Market, key: str, period: Period) -> tuple[History, Statement]:
    asked, year = indicator(key), period.start.year
    if asked.yearly and (period.start, period.end) == (date(year, 1, 1), date(year, 12, 31)):
        with suppress(NoDataError):  # until the year's own figure is out, its quarters answer
            yearly = history(market, indicator(asked.yearly))
            if yearly.observations[-1].end >= period.end:
                return yearly, state(yearly, period, market.today)
    found = history(market, asked)
    return found, state(found, period, market.today)


def _with_ids(one: Indicator) -> str:
    return one.name if one.lag is None else f"{one.name} [{', '.join(str(part.fred) for part in one.fetched)}]"


def _table(stated: Stated) -> Table:
    """A column for each series, blank where it has no observation: nothing is filled forward."""
    values = [{row.start: row.value for row in statement.shown} for _, statement in stated]
    days = sorted({day for column in values for day in column})
    columns = [Column(name=one.indicator.key, unit=one.indicator.unit) for one, _ in stated]
    first, statement = stated[0]
    source = source_rows(first, statement.shown, "observations as published")
    whole = {"start": days[0], "end": days[-1], "count": len(days), "rows": (), "query": None, "url": None}
    return Table(
        title="Observations, a month or a quarter dated by its first day",
        columns=(Column(name="date"), *columns),
        rows=tuple((str(day), *(column.get(day) for column in values)) for day in days),
        source=source.model_copy(update=whole) if stated[1:] else source,
        detail=True,
    )


def _charts(stated: Stated) -> tuple[Plot, ...]:
    """Rates share a chart. Levels have scales of their own."""
    groups: dict[tuple[str, str], list[Series]] = {}
    for one, statement in stated:
        name, unit, rows = one.indicator.name, one.indicator.unit, statement.shown
        line = Series(name=name, x=tuple(str(row.start) for row in rows), y=tuple(row.value for row in rows))
        groups.setdefault((unit, "" if unit == FRACTION else name), []).append(line)
    return tuple(
        Plot(kind="line", title="Rates" if lines[1:] else lines[0].name, unit=unit, series=tuple(lines))
        for (unit, _), lines in groups.items()
    )
