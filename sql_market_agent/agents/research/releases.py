"""A company's last two earnings releases, and the results that the later one reports."""

from dataclasses import dataclass
from datetime import timedelta
from itertools import islice

from sql_market_agent.documents.document import Document
from sql_market_agent.documents.figures.report import read_report
from sql_market_agent.errors import NoDataError
from sql_market_agent.finance.fiscal import FiscalPeriod
from sql_market_agent.finance.statements import Statements
from sql_market_agent.market.documents import exhibits, open_filing
from sql_market_agent.market.filers import Filer
from sql_market_agent.market.filings import YEAR, earnings_releases
from sql_market_agent.market.market import Market
from sql_market_agent.sources.sec_filings import Filing

MOST_LOOKED_AT = 3
APART = (timedelta(days=25), timedelta(days=140))  # one quarter's release and the next
REPORTED_WITHIN = timedelta(days=100)


@dataclass(frozen=True)
class Results:
    statements: Statements
    quarter: FiscalPeriod


def last_releases(market: Market, filer: Filer) -> list[Filing]:
    """The latest, then the one of the quarter before if there is one."""
    listed = list(islice(earnings_releases(market, filer.cik, market.today - YEAR), MOST_LOOKED_AT))
    if not listed:
        raise NoDataError(f"The SEC lists no earnings release (8-K, Item 2.02) of {filer} in the past year.")
    return [listed[0], *[one for one in listed if APART[0] <= listed[0].filed - one.filed <= APART[1]][:1]]


def release_documents(market: Market, filing: Filing) -> list[Document]:
    """Its press release and any commentary, or the 8-K itself if it has no exhibits."""
    main = open_filing(market, filing)
    return exhibits(market, main) or [main]


def released_results(documents: list[Document]) -> Results:
    for document in documents:
        report = read_report(document)
        statements = report.statements(report.values, trailing=True)
        for quarter in statements.calendar.quarters[-1:]:
            if document.filed and document.filed - quarter.end <= REPORTED_WITHIN:
                return Results(statements, quarter)
    raise NoDataError(f"No statements for a quarter could be read in {documents[0].title}.")


def filed_results(statements: Statements) -> Results:
    if not statements.calendar.quarters:
        raise NoDataError(f"{statements.company} has reported no quarter.")
    return Results(statements, statements.calendar.quarters[-1])
