"""A company's last two earnings releases, and the results that the later one reports."""

import re
from contextlib import suppress
from dataclasses import dataclass
from datetime import timedelta
from itertools import islice

from sql_market_agent.documents.document import Document
from sql_market_agent.documents.figures.report import read_report
from sql_market_agent.errors import AssistantError, NoDataError
from sql_market_agent.finance.fiscal import FiscalPeriod
from sql_market_agent.finance.statements import Statements
from sql_market_agent.market.documents import exhibits, open_filing
from sql_market_agent.market.filers import Filer
from sql_market_agent.market.filings import YEAR, earnings_releases
from sql_market_agent.market.market import Market
from sql_market_agent.sources.sec_filings import Filing

MOST_LOOKED_AT = 4
OPENING = 1500  # characters: the headline and the first paragraph
APART = (timedelta(days=25), timedelta(days=140))  # one quarter's release and the next
REPORTED_WITHIN = timedelta(days=100)

_REPORTS = re.compile(
    r"\b(?:report|announce)[sd] (?:(?!preliminary|select|expect|updat)\S+ ){0,8}?(?:results|earnings)\b", re.I
)
_PRELIMINARY = re.compile(
    r"\bpreliminary|\bpre-?announc|\b(?:business|trading|investor) update|\b(?:expects|anticipates) to report"
    r"|\b(?:updat|revis|lower|cut|withdraw)\w* (?:\S+ ){0,6}?(?:guidance|outlook|expectations|forecast)",
    re.I,
)


@dataclass(frozen=True)
class Results:
    statements: Statements
    quarter: FiscalPeriod


@dataclass(frozen=True)
class Releases:
    latest: Filing
    before: Filing | None  # of the quarter before
    preliminary: Filing | None  # a warning or an early estimate, filed since the latest


def last_releases(market: Market, filer: Filer) -> Releases:
    listed = list(islice(earnings_releases(market, filer.cik, market.today - YEAR), MOST_LOOKED_AT))
    if not listed:
        raise NoDataError(f"The SEC lists no earnings release (8-K, Item 2.02) of {filer} in the past year.")
    preliminary = listed.pop(0) if listed[1:] and _is_preliminary(market, listed[0]) else None
    before = (one for one in listed if APART[0] <= listed[0].filed - one.filed <= APART[1])
    return Releases(listed[0], next(before, None), preliminary)


def _is_preliminary(market: Market, filing: Filing) -> bool:
    """One that comes late has a release's timing. It says what it is, and has no statements for the quarter."""
    try:
        documents = release_documents(market, filing)
    except AssistantError:  # the review says so, when it opens it
        return False
    with suppress(NoDataError):
        return not released_results(documents)
    opening = documents[0].front(2).split("Item 2.02", 1)[-1][:OPENING]
    return bool(_PRELIMINARY.search(opening)) and not _REPORTS.search(opening)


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
