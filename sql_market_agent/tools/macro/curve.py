"""The Treasury yield curve on one day, beside an earlier one."""

from datetime import date, timedelta

from sql_market_agent.errors import AssistantError, NoDataError, ServiceError
from sql_market_agent.evidence import Column, Figure, Plot, Result, Series, Table, escape
from sql_market_agent.evidence.markup import listing
from sql_market_agent.evidence.units import FRACTION
from sql_market_agent.finance.periods import Period
from sql_market_agent.market.indicators import catalogue
from sql_market_agent.market.macro import History, history, months_before
from sql_market_agent.market.market import Market
from sql_market_agent.tools.macro.figures import figure, standing

MATURITIES = {key: entry.name.split()[0] for key, entry in catalogue().items() if key.startswith("treasury_")}
SPREADS = {"spread_10y_2y": "2-year", "spread_10y_3m": "3-month"}


def yield_curve(market: Market, period: Period) -> Result:
    """At the end of the period, beside the day before it began, or beside a year before a single day."""
    keys = [*MATURITIES, *SPREADS]
    outcomes = dict(market.each("Loading yields", lambda key: history(market, catalogue()[key]), keys))
    loaded = {key: outcome for key, outcome in outcomes.items() if isinstance(outcome, History)}
    failures = [outcome for outcome in outcomes.values() if isinstance(outcome, AssistantError)]
    if not loaded:
        raise failures[0]
    asked = min(period.end, market.today)
    day, now = _on(loaded, asked)
    points = {name: now[key] for key, name in MATURITIES.items() if key in now}
    if len(points) < 2:
        raise NoDataError(f"There are too few Treasury yields for a curve on {asked}. Try another day.")
    is_span = not (period.is_day or period.trading_days)
    earlier_day, earlier = _on(loaded, period.start - timedelta(days=1) if is_span else months_before(day, 12))
    curves = {day: now} | ({earlier_day: earlier} if earlier and earlier_day != day else {})

    yields = listing(f"{name} {point.mark}" for name, point in points.items())
    said = [f"On {day}, Treasury yields were: {yields}."]
    said += [_slope(now[key], short) for key, short in SPREADS.items() if key in now]
    notes = [f"There are no yields for {asked}, so these are the last before it."] if period.start > day else []
    failed = [str(failure) for failure in failures if isinstance(failure, ServiceError)]
    if missing := [name for name in MATURITIES.values() if name not in points]:
        notes.append(" ".join([f"No yield could be had for these maturities: {listing(missing)}.", *failed[:1]]))
    rows = {name: [curve.get(key) for curve in curves.values()] for key, name in MATURITIES.items() if key in now}
    columns = (Column(name="maturity"), *(Column(name=str(day), unit=FRACTION) for day in curves))
    lines = [
        Series(
            name=str(day), x=tuple(rows), y=tuple(cell.value if (cell := row[at]) else None for row in rows.values())
        )
        for at, day in enumerate(curves)
    ]
    title = "US Treasury yield curve"
    return Result(
        text=" ".join(said),
        reading=f"{title} · {day}",
        notes=tuple(map(escape, notes)),
        figures=tuple(now.values()),
        tables=(Table(title=title, columns=columns, rows=tuple((name, *row) for name, row in rows.items())),),
        charts=(Plot(kind="line", title=title, unit=FRACTION, series=tuple(lines)),),
        partial=bool(failed),
    )


def _on(loaded: dict[str, History], asked: date) -> tuple[date, dict[str, Figure]]:
    """The last day with yields, and those of that very day: a curve never mixes days."""
    rows = {key: row for key, series in loaded.items() if (row := standing(series, asked))}
    day = max((row.end for row in rows.values()), default=asked)
    return day, {key: figure(loaded[key], row) for key, row in rows.items() if row.end == day}


def _slope(spread: Figure, short: str) -> str:
    inverted = ", so that part of the curve was inverted" if spread.value < 0 else ""
    return f"The 10-year less the {short} was {spread.mark}{inverted}."
