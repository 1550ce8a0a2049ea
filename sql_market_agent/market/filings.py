"""What a company had filed with the SEC by the market's day."""

from collections.abc import Iterator
from datetime import date, timedelta
from functools import partial

from sql_market_agent.errors import NoDataError
from sql_market_agent.market.market import Market, Save
from sql_market_agent.market.releases import NEARBY, is_full_release
from sql_market_agent.sources.sec import sec_download
from sql_market_agent.sources.sec_filings import Filing, Submissions, read_submissions, submissions_url
from sql_market_agent.store.downloads import load_download, save_download

MAX_AGE = timedelta(hours=1)
YEAR = timedelta(days=366)


def submissions(market: Market, cik: int, max_age: timedelta = MAX_AGE) -> Submissions:
    """The company's name and newest filings, whatever the market's day."""
    try:
        return _page(market, cik, submissions_url(cik), f"list of filings of CIK {cik}", max_age)
    except NoDataError:
        raise NoDataError(f"The SEC lists no filings for CIK {cik}. Give the filing's address, or attach it.") from None


def filings(market: Market, cik: int, since: date = date.min, until: date = date.max) -> Iterator[Filing]:
    """Those filed between two days, newest first. Older pages of the list are fetched only as they are reached."""
    until = min(until, market.as_of or date.max)
    first = submissions(market, cik)
    yield from (filing for filing in first.filings if since <= filing.filed <= until)
    seen = {filing.accession for filing in first.filings}
    for older in first.older:
        if older.first <= until and older.last >= since:
            name = f"list of filings of CIK {cik} from {older.first} to {older.last}"
            page = _page(market, cik, older.url, name, timedelta(days=30))
            yield from (f for f in page.filings if since <= f.filed <= until and f.accession not in seen)


def earnings_releases(market: Market, cik: int, since: date = date.min, until: date = date.max) -> Iterator[Filing]:
    """The 8-Ks that give a quarter's results, newest first."""
    announced = (filing for filing in filings(market, cik, since, until) if filing.is_earnings_release)
    return (
        one for one in announced if is_full_release(one, filings(market, cik, one.filed - NEARBY, one.filed + NEARBY))
    )


def latest_earnings_release(market: Market, cik: int) -> Filing | None:
    return next(earnings_releases(market, cik, market.today - YEAR), None)


def filing_numbered(market: Market, cik: int, accession: str) -> Filing | None:
    """None if the SEC doesn't list it, or it was filed after the market's day."""
    year = accession_year(accession)
    listed = filings(market, cik, date(year - 1, 12, 1), date(year + 1, 1, 31))
    return next((filing for filing in listed if filing.accession == accession), None)


def accession_year(accession: str) -> int:
    digits = int(accession.split("-")[1])
    return digits + (1900 if digits >= 93 else 2000)  # EDGAR began in 1993


def _page(market: Market, cik: int, url: str, name: str, max_age: timedelta) -> Submissions:
    def fetch() -> Save:
        content = sec_download(market.settings, url)
        read_submissions(cik, content)  # a garbled reply must not replace a good one
        return partial(save_download, market.database, url, content)

    market.refresh(name, max_age, fetch)
    return read_submissions(cik, load_download(market.database, url) or b"")
