"""How the shares have done, and what they have usually cost."""

from collections.abc import Sequence
from contextlib import suppress

from sql_market_agent.errors import AssistantError
from sql_market_agent.evidence import Figure, Result, escape
from sql_market_agent.evidence.markup import listing
from sql_market_agent.evidence.prose import Prose
from sql_market_agent.evidence.table import headed
from sql_market_agent.evidence.units import MULTIPLE
from sql_market_agent.finance.arithmetic import derive
from sql_market_agent.tools.context import Context
from sql_market_agent.tools.financials.tool import financials
from sql_market_agent.tools.prices.tool import BENCHMARK, prices
from sql_market_agent.tools.running import run_tool

FEWEST_YEARS = 3
MOST_SPREAD = 2.5
# Each row's period and metric.
ROWS = {
    "Total return, 1 year": ("past year", "total_return"),
    "Total return, 5 years": ("last 5 years", "total_return"),
    "Volatility, 5 years": ("last 5 years", "volatility"),
    "Deepest fall, 5 years": ("last 5 years", "max_drawdown"),
}


def share_record(context: Context, symbols: Sequence[str]) -> Result:
    """Raises if the first has no prices."""
    run_tool(context, prices, {"companies": symbols[:1], "metrics": ["close"]})
    everyone = list(dict.fromkeys([*symbols, BENCHMARK]))
    results = {
        name: run_tool(context, prices, {"companies": everyone, "period": period, "metrics": [metric]})
        for name, (period, metric) in ROWS.items()
    }
    held = {name: {figure.company: figure for figure in result.figures} for name, result in results.items()}
    priced = [symbol for symbol in everyone if any(symbol in figures for figures in held.values())]
    rows = [(name, *map(figures.get, priced)) for name, figures in held.items()]
    say, long = Prose(), results["Total return, 5 years"]
    year = [f"{escape(str(symbol))} returned {say(figure)}" for symbol, figure in held["Total return, 1 year"].items()]
    say.add(f"Over the past year, with dividends, {listing(year)}.")
    return say.result(
        reading=long.reading,
        notes=tuple(dict.fromkeys(note for result in results.values() for note in result.notes)),
        tables=(headed("Returns and risk", ["", *priced], rows),),
        charts=long.charts[:1],
    )


def usual_pe(context: Context, company: str) -> Figure | None:
    """The average at its last five fiscal year ends, unless a slump in earnings makes one of them no guide."""
    with suppress(AssistantError):
        found = run_tool(context, financials, {"companies": [company], "metrics": ["pe"], "period": "last 5 years"})
        years = {f"year_{number}": figure for number, figure in enumerate(found.tables[0].figures(), 1)}
        values = [figure.value for figure in years.values()]
        if len(years) >= FEWEST_YEARS and max(values) <= MOST_SPREAD * min(values):
            label = f"{company} average P/E at {len(years)} fiscal year ends"
            return derive(f"average({', '.join(years)})", years, label=label, unit=MULTIPLE, company=company)
    return None
