"""A company's statements: the SEC's company facts, or else Yahoo's, loaded when first asked for."""

import threading
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import UTC, date, datetime, timedelta
from functools import lru_cache, partial

from sql_market_agent.errors import AssistantError, NoDataError
from sql_market_agent.finance.fiscal import YEAR_DAYS
from sql_market_agent.finance.reported import Reported
from sql_market_agent.finance.statements import Statements
from sql_market_agent.finance.summary import summarise
from sql_market_agent.market.directory import Company
from sql_market_agent.market.filers import Filer, identify
from sql_market_agent.market.filings import latest_earnings_release
from sql_market_agent.market.market import Market, Save
from sql_market_agent.market.profiles import live_profile
from sql_market_agent.sources import company_facts, yahoo
from sql_market_agent.sources.sec_filings import Filing
from sql_market_agent.sources.yahoo_statements import fetch_statements, statements_source
from sql_market_agent.store.database import Database
from sql_market_agent.store.facts import Reporter, load_facts, load_reporter, save_facts
from sql_market_agent.store.fetches import last_fetch, last_success

MAX_AGE = timedelta(hours=6)
# Yahoo gives no filing dates. As of a past day, a period counts once this long has gone by since its end.
REPORTING_LAG = timedelta(days=90)
NEXT_RELEASE = timedelta(days=85)  # the soonest after a quarter's end that the next one's results can come
MOST_KEPT = 32  # companies in memory

_READING = threading.Lock()  # threads that read rows at once take turns at each row, and twice as long


@dataclass(frozen=True)
class Loaded:
    statements: Statements
    cik: int | None  # None if they are Yahoo's
    notes: tuple[str, ...] = ()


def load_statements(market: Market, words: str, first_reported: bool = False) -> Loaded:
    """What had been reported by the market's day."""
    company = identify(market, words) if not market.settings.sample else Company(words, words)
    reporter = sync_statements(market, company, MAX_AGE)
    if not reporter.cik:
        return _from_yahoo(market, reporter)
    name = company.name if company.symbol else reporter.name
    version = last_success(market.database, f"({reporter.id})")
    with _READING:
        filed = _filed(market.database, reporter, name, company.symbol, market.as_of, version)
    if not filed.by_tag:
        raise NoDataError(f"{company} had filed no XBRL statements by {market.today}. Try its filings.")
    return Loaded(filed.for_question(first_reported, partial(_traded_splits, market, company.symbol)), reporter.cik)


@lru_cache(maxsize=MOST_KEPT)
def _filed(
    database: Database, reporter: Reporter, name: str, symbol: str | None, as_of: date | None, version: object
) -> Statements:
    """Kept between questions, since reading and sorting a company's thousands of values is most of an answer's time."""
    source = partial(company_facts.filing_source, reporter.cik or 0)
    return Statements(load_facts(database, reporter.id, as_of, source), name, symbol)


def _traded_splits(market: Market, symbol: str | None) -> dict[date, float]:
    from sql_market_agent.market.prices import traded_splits  # it brings numpy

    return traded_splits(market, symbol)


def sync_statements(market: Market, company: Filer | Company, max_age: timedelta) -> Reporter:
    if market.settings.sample:
        raise NoDataError("The sample holds prices only. Leave it, or start without --sample, for statements.")
    if isinstance(company, Filer) and (market.settings.contact or not company.symbol):
        try:
            return _sync_sec(market, company, max_age)
        except NoDataError:
            if not company.symbol:
                raise NoDataError(f"The SEC has no XBRL statements of {company}. Try its filings.") from None
    return _sync_yahoo(market, str(company.symbol), company.name, max_age)


def newer_release(market: Market, loaded: Loaded) -> Filing | None:
    """An earnings release for a quarter that no report covers yet."""
    ends = loaded.statements.calendar.ends
    if loaded.cik and ends and market.today > ends[-1] + NEXT_RELEASE:
        with suppress(AssistantError):  # the figures are right without it
            release = latest_earnings_release(replace(market, notes=[]), loaded.cik)
            if release and release.filed > max(loaded.statements.last_filed, ends[-1] + NEXT_RELEASE):
                return release
    return None


def _sync_sec(market: Market, filer: Filer, max_age: timedelta) -> Reporter:
    id = f"CIK {filer.cik}"

    def fetch() -> Save:
        name, reported = company_facts.fetch_company_facts(market.settings, filer.cik)
        name = filer.name if filer.symbol else name
        return _saving(market, Reporter(id, filer.cik, filer.symbol, name, company_facts.PROVIDER), reported)

    market.refresh(f"SEC statements of {filer.symbol or filer.name} ({id})", max_age, fetch)
    return load_reporter(market.database, id)


def _sync_yahoo(market: Market, symbol: str, name: str, max_age: timedelta) -> Reporter:
    def fetch() -> Save:
        reported = fetch_statements(market.settings, symbol)
        year_end = None
        if reported and not any(fact.start and (fact.end - fact.start).days in YEAR_DAYS for fact in reported):
            seconds = live_profile(market, symbol).get("lastFiscalYearEnd")
            year_end = datetime.fromtimestamp(seconds, UTC).date() if seconds else None
            reported = reported if year_end else []  # without it, the quarters can't be named
        return _saving(market, Reporter(symbol, None, symbol, name, yahoo.PROVIDER, year_end), reported)

    market.refresh(f"Yahoo Finance statements of {symbol}", max_age, fetch)
    return load_reporter(market.database, symbol)


def _saving(market: Market, reporter: Reporter, reported: list[Reported]) -> Save:
    statements = Statements(reported, reporter.name, year_end=reporter.year_end)
    if not statements.calendar.ends:
        raise NoDataError(
            f"No statements were found for {reporter.symbol or reporter.name} at {reporter.provider}. "
            "Funds and indexes have none. Check the ticker and its exchange suffix, or give a delisted company's name."
        )
    return partial(save_facts, market.database, reporter, reported, list(summarise(statements)), statements.currency)


def _from_yahoo(market: Market, reporter: Reporter) -> Loaded:
    source = statements_source(reporter.id)
    reported: list[Reported] = load_facts(market.database, reporter.id, None, lambda *_: source)
    why = "the SEC has none for it"
    if not market.settings.contact:
        why = "no contact is set for the SEC (MARKET_AGENT_CONTACT)"
    elif not last_fetch(market.database, "SEC company list").fetched:
        why = "the SEC's list of companies could not be loaded"
    notes = [
        f"The statements of {reporter.id} are from {yahoo.PROVIDER}, since {why}. Yahoo uses its own definitions, "
        "and its years are named here for the calendar year in which they end."
    ]
    if market.today < date.today():
        reported = [fact for fact in reported if fact.end + REPORTING_LAG <= market.today]
        notes.append(
            "Yahoo's values can't be rewound: they are as it shows them today, restatements and splits included."
        )
    if not reported:
        raise NoDataError(f"{yahoo.PROVIDER} has no statements of {reporter.id} from before {market.today}.")
    return Loaded(Statements(reported, reporter.name, reporter.id, year_end=reporter.year_end), None, tuple(notes))
