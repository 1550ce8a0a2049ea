"""Per-share values of a company that gives them for each share class. The SEC's company facts leave those out."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import date

from sql_market_agent.errors import NoDataError, ServiceError
from sql_market_agent.evidence import Fact
from sql_market_agent.finance.catalogue import catalogue
from sql_market_agent.finance.reported import Reported
from sql_market_agent.finance.statements import Statements
from sql_market_agent.market.market import Market
from sql_market_agent.market.statements import Loaded

MOST_REPORTS = 6
FIRST_INLINE = date(2019, 6, 15)  # earlier reports have no tags in their pages


def with_traded_class(market: Market, loaded: Loaded, ends: Sequence[date] = ()) -> Loaded:
    """With the EPS of the class that trades, read from the reports for the periods that end then, or the latest."""
    statements = loaded.statements
    tags = [tag for name in ("eps_basic", "eps_diluted") for tag, _ in catalogue()[name].tags()]
    tagged = max((fact.end for tag in tags for fact in statements.by_tag.get(tag, ())), default=FIRST_INLINE)
    ends = [end for end in ends or statements.calendar.ends[-1:] if end > tagged]
    if not (loaded.cik and statements.symbol and ends):
        return loaded
    found: list[Reported] = []
    try:
        for report in _reports(statements, ends):
            found += _class_values(market, loaded.cik, report, statements.symbol)
    except (NoDataError, ServiceError) as error:
        market.notes.append(f"The values of {statements.symbol} for each share class could not be read. {error}")
    if not found:
        return loaded
    note = f"The EPS of {statements.symbol} is that of its own share class, read from its reports."
    return replace(loaded, statements=statements.with_values(found), notes=(*loaded.notes, note))


def _reports(statements: Statements, ends: Sequence[date]) -> list[Fact]:
    """Those that first gave each day's balance sheet, and the annual ones that twelve months to it rest on."""
    year_ends = [year.end for year in statements.calendar.years]
    days = {*ends, *(max((day for day in year_ends if day <= end), default=end) for end in ends)}
    balances = statements.item(catalogue()["total_assets"])
    firsts = (balances.version((day, day), date.max, first=True) for day in sorted(days, reverse=True))
    return [first.reported.source for first in firsts if first][:MOST_REPORTS]


def _class_values(market: Market, cik: int, report: Fact, symbol: str) -> list[Reported]:
    from sql_market_agent.documents.figures.report import read_report
    from sql_market_agent.market.documents import open_filing
    from sql_market_agent.market.filings import filings

    listed = filings(market, cik, report.filed, report.filed) if report.filed else ()
    filing = next((one for one in listed if one.accession == report.accession), None)
    return read_report(open_filing(market, filing)).class_values(symbol) if filing else []
