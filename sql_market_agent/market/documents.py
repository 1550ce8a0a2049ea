"""Opening a document: one of a filing's, one at an address, or an attached file."""

import hashlib
import threading
from dataclasses import replace
from urllib.parse import urlsplit

from cachetools import LRUCache

from sql_market_agent.documents.document import Document
from sql_market_agent.documents.figures.locating import statement_pages
from sql_market_agent.documents.reading import read_document
from sql_market_agent.errors import NoDataError, ServiceError
from sql_market_agent.evidence.events import Progress
from sql_market_agent.market.directory import stored_directory
from sql_market_agent.market.filings import accession_year, filing_numbered, submissions
from sql_market_agent.market.market import Market
from sql_market_agent.sources import sec
from sql_market_agent.sources.addresses import download_public, is_sec
from sql_market_agent.sources.sec_filings import Filing, filing_at, plain_address, read_index
from sql_market_agent.sources.web import unreadable
from sql_market_agent.store.downloads import find_download, load_download, save_download
from sql_market_agent.store.threads import Thread, Upload

MOST_EXHIBITS = 4
# The exhibits that hold a form's substance: a press release, or the annual report to shareholders.
SUBSTANCE = {"8-K": "EX-99", "6-K": "EX-99", "40-F": "EX-99", "10-K": "EX-13", "10-K405": "EX-13"}

# Keyed on the content, so only someone who has a file can get at its reading.
_read: LRUCache[str, Document] = LRUCache(4)
_reading = threading.Lock()


def open_upload(market: Market, thread: Thread, upload: Upload) -> Document:
    return _document(market, thread.content(upload), upload.name)


def open_filing(market: Market, filing: Filing, url: str | None = None, exhibit: str = "") -> Document:
    """The filing's main document, or the one at `url`."""
    url = url or filing.url
    company = submissions(market, filing.cik)
    is_report = filing.period_end and not filing.form.startswith(("8-K", "6-K", "DEF"))
    dated = f"for {filing.period_end}" if is_report else f"filed {filing.filed}"
    listed = stored_directory(market).by_symbol.get(company.symbol or "")
    name = listed.name if listed and listed.cik == filing.cik else company.name  # as every other answer has it
    title = f"{name} {filing.form} {dated}" + (f", {exhibit}" if exhibit else "")
    return replace(
        _document(market, _archived(market, url, title), title),
        provider="SEC",
        url=url,
        form=filing.form,
        accession=filing.accession,
        filed=filing.filed,
        period_end=filing.period_end,
        company=company.symbol or name,
        company_name=name,
        cik=filing.cik,
    )


def open_address(market: Market, thread: Thread, address: str) -> Document:
    """The caller has decided that the address may be asked for. A private one is still refused."""
    url = plain_address(address)
    place = filing_at(url)
    if place and (filing := _listed(market, *place)):
        is_index = url.endswith(("/", "-index.htm", "-index.html", filing.accession.replace("-", "")))
        return open_filing(market, filing, None if is_index else url)
    if place:
        content = _archived(market, url, "the filing")
    else:
        market.report(Progress("Downloading the document"))
        content = download_public(market.settings, url, market.report)
        save_download(market.database, url, content, thread.id)
    return _at_address(market, url, content)


def open_cited(market: Market, thread: Thread, digest: str) -> Document:
    """The document that a figure or a passage came from."""
    if upload := next((upload for upload in thread.uploads() if upload.digest == digest), None):
        return open_upload(market, thread, upload)
    if not (found := find_download(market.database, digest, thread.id)):
        raise NoDataError("That document is no longer stored. Ask again to fetch it.")
    url, content = found
    return open_address(market, thread, url) if filing_at(url) else _at_address(market, url, content)


def exhibits(market: Market, document: Document) -> list[Document]:
    """The exhibits that hold what a filing's main document only points to."""
    prefix = SUBSTANCE.get((document.form or "").removesuffix("/A"))
    if not (prefix and document.cik and document.accession) or statement_pages(document):
        return []
    filing = filing_numbered(market, document.cik, document.accession)
    if not filing or not filing.primary_document or document.url != filing.url:
        return []
    listed = read_index(_archived(market, filing.index_url, "the list of exhibits"))
    wanted = [exhibit for exhibit in listed if exhibit.kind.startswith(prefix) and not exhibit.url.endswith(".pdf")]
    return [open_filing(market, filing, exhibit.url, exhibit.kind) for exhibit in wanted[:MOST_EXHIBITS]]


def _listed(market: Market, cik: int, accession: str) -> Filing | None:
    """The SEC's record of a filing, if it can be had. One made after the market's day is refused."""
    try:
        filing = filing_numbered(replace(market, as_of=None), cik, accession)
    except (NoDataError, ServiceError):
        filing = None
    if filing and market.as_of and filing.filed > market.as_of:
        raise NoDataError(f"That was filed on {filing.filed}, after the as-of date {market.as_of}.")
    if not filing and market.as_of and accession_year(accession) > market.as_of.year:
        raise NoDataError(f"That was filed in {accession_year(accession)}, after the as-of date {market.as_of}.")
    return filing


def _at_address(market: Market, url: str, content: bytes) -> Document:
    address, place = urlsplit(url), filing_at(url)
    name = address.path.rstrip("/").rpartition("/")[2][:80] or address.netloc
    cik, accession = place or (None, None)
    provider = "SEC" if is_sec(url) else address.netloc
    return replace(_document(market, content, name), provider=provider, url=url, cik=cik, accession=accession)


def _archived(market: Market, url: str, name: str) -> bytes:
    """A file in EDGAR's archives never changes, so it is fetched once."""
    if content := load_download(market.database, url):
        return content
    with market.database.lock(url):
        if (content := load_download(market.database, url)) is None:
            market.report(Progress(f"Downloading {name}"))
            content = download_public(market.settings, url, market.report)
            if b"<title>SEC.gov |" in content[:2000]:  # one of the site's own notices, which no filing is
                raise unreadable(sec.SERVICE)
            if content:
                save_download(market.database, url, content)
        return content


def _document(market: Market, content: bytes, name: str) -> Document:
    digest = hashlib.sha256(content).hexdigest()
    with _reading:
        document = _read.get(digest)
    document = document or read_document(content, name, market.report)
    with _reading:
        _read[digest] = document
    return replace(document, title=name, provider=name)
