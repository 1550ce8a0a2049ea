from collections.abc import Iterable
from datetime import date, datetime

from sql_market_agent.evidence import Cell, Column, Result, Table
from sql_market_agent.evidence.provenance import counted
from sql_market_agent.finance.window import WEEKEND
from sql_market_agent.store.facts import Reporter
from sql_market_agent.store.fetches import Fetch
from sql_market_agent.store.inventory import Inventory, take_inventory
from sql_market_agent.tools.context import Context
from sql_market_agent.tools.definition import define

PRIVATE = "Google Trends"  # these fetches are named for words that some user typed
MOST_IN_VIEW = 10  # more failures than this would push the rest off the page


@define(reuse="never")
def stored_data(context: Context) -> Result:
    """What is stored, how fresh it is and what failed. It gives dates and no values, so no as-of date limits it."""
    held = take_inventory(context.market.database)
    rest = {name: fetch for name, fetch in held.fetches.items() if not name.startswith(PRIVATE)}
    failed = sorted((fetch for fetch in rest.values() if fetch.failed), key=lambda fetch: -(fetch.failed or 0))

    def fetched(name: str) -> str | None:
        return _moment(rest.pop(name, Fetch(name)).fetched)

    prices = [
        (row.symbol, row.name, str(row.first_date), str(row.last_date), fetched(f"prices of {row.symbol}"))
        for row in held.priced
    ]
    statements = [
        (row.symbol, row.name, row.provider, str(end) if end else None, fetched(_fetch_name(row, rest)))
        for row, end in held.statements.items()
    ]
    others = [(fetch.name, _moment(fetch.fetched)) for fetch in rest.values() if fetch.fetched]
    failures = [(fetch.name, _moment(fetch.failed), fetch.error, _moment(fetch.fetched)) for fetch in failed]
    tables = (
        _table("What failed", "Data,Failed at,Cause,Stored copy from", failures, folded=len(failures) > MOST_IN_VIEW),
        _table("Prices", "Symbol,Name,From,To,Fetched at", prices),
        _table("Statements", "Symbol,Name,Source,Latest period,Fetched at", statements),
        _table("Lists, profiles and series", "Data,Fetched at", others, folded=True),
    )
    notes = ("This is all that is stored, whatever the as-of date.",) if context.market.as_of else ()
    return Result(text=_summary(held, len(failed)), notes=notes, tables=tuple(table for table in tables if table.rows))


def _summary(held: Inventory, failed: int) -> str:
    failures = f"The last try at {counted(failed, 'item')} failed." if failed else "Nothing has failed."
    if not (held.priced or held.statements or held.documents):
        return f"No prices or statements are stored yet. {failures}"
    text = (
        f"Stored: prices of {counted(len(held.priced), 'symbol')}, {counted(len(held.statements), 'set')} of "
        f"statements and {counted(held.documents, 'file')} from the SEC."
    )
    if ends := [company.last_date for company in held.priced if company.last_date]:
        behind = sum(date.today() - end > WEEKEND for end in ends)
        late = f"{behind:,} of them {'is' if behind == 1 else 'are'} over {WEEKEND.days} days old"
        text += f" The latest closes run to {max(ends)}, and {late if behind else 'all are fresh'}."
    return f"{text} {failures}"


def _fetch_name(reporter: Reporter, names: Iterable[str]) -> str:
    ending = f"({reporter.id})" if reporter.cik else f"statements of {reporter.id}"
    return next((name for name in names if name.endswith(ending)), "")


def _moment(seconds: float | None) -> str | None:
    return f"{datetime.fromtimestamp(seconds):%Y-%m-%d %H:%M}" if seconds else None


def _table(title: str, headings: str, rows: Iterable[tuple[Cell, ...]], folded: bool = False) -> Table:
    columns = (Column(name=name, opens="company" if name == "Symbol" else None) for name in headings.split(","))
    return Table(title=title, columns=tuple(columns), rows=tuple(rows), detail=folded)
