from collections import Counter
from collections.abc import Sequence
from datetime import date

from sql_market_agent.errors import AssistantError, NoDataError, ServiceError
from sql_market_agent.evidence import Column, Result, Table, escape
from sql_market_agent.evidence.markup import listing
from sql_market_agent.evidence.provenance import counted
from sql_market_agent.market.filers import Filer, find_filer
from sql_market_agent.market.filings import filings
from sql_market_agent.market.forms import NOTABLE
from sql_market_agent.sources.sec_filings import Filing
from sql_market_agent.tools.context import Context
from sql_market_agent.tools.definition import Names, define
from sql_market_agent.tools.filing.listing import COLUMNS, filing_row

MOST_ROWS = 300
MOST_NAMED = 8

Filed = tuple[str, Filing]  # with its company's symbol


@define()
def new_filings(context: Context, companies: Names, since: date) -> Result:
    """What several companies have filed on or after a day. Routine forms are counted, not listed."""
    market = context.market

    def filed(symbol: str) -> tuple[Filer, list[Filing]]:
        filer = find_filer(market, symbol)
        return filer, list(filings(market, filer.cik, since))

    outcomes = dict(market.each("Looking for filings", filed, companies))
    failures = {symbol: error for symbol, error in outcomes.items() if isinstance(error, AssistantError)}
    # Two share classes are one filer.
    by_filer = {found[0].cik: (symbol, found[1]) for symbol, found in outcomes.items() if isinstance(found, tuple)}
    partial = bool(market.notes) or any(isinstance(error, ServiceError) for error in failures.values())
    if not by_filer:
        return Result(text=escape(" ".join(_unchecked(failures))), partial=partial)
    found = [(symbol, filing) for symbol, listed in by_filer.values() for filing in listed]
    notable = sorted((one for one in found if NOTABLE.covers(one[1])), key=lambda one: one[1].filed, reverse=True)
    table = Table(
        title="New filings" + (f", the newest {MOST_ROWS}" if len(notable) > MOST_ROWS else ""),
        columns=(Column(name="Symbol", opens="company"), *COLUMNS),
        rows=tuple((symbol, *filing_row(filing)) for symbol, filing in notable[:MOST_ROWS]),
    )
    return Result(
        text=escape(_sentence(found, len(notable), since)),
        notes=tuple(map(escape, _unchecked(failures))),
        tables=(table,) if notable else (),
        partial=partial,
    )


def _sentence(found: Sequence[Filed], notable: int, since: date) -> str:
    besides = []
    if trades := Counter(symbol for symbol, filing in found if filing.form == "4"):
        most = ", ".join(f"{symbol} {count}" for symbol, count in trades.most_common(MOST_NAMED))
        besides.append(f"{counted(trades.total(), 'Form 4')} by insiders ({most}{', …' * (len(trades) > MOST_NAMED)})")
    if routine := len(found) - notable - trades.total():
        besides.append(counted(routine, "routine form"))
    new = counted(notable, "new filing") if notable else "No new filings"
    return f"{new} on or after {since}" + (f", besides {listing(besides)}." if besides else ".")


def _unchecked(failures: dict[str, AssistantError]) -> list[str]:
    down = {symbol: error for symbol, error in failures.items() if not isinstance(error, NoDataError)}
    absent = [symbol for symbol in failures if symbol not in down]
    notes = [f"The SEC lists no filings for {listing(absent)}."] if absent else []
    return notes + ([f"Not checked: {listing(down)}. {next(iter(down.values()))}"] if down else [])
