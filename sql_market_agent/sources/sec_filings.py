"""EDGAR's lists: the filings that a company has made, and the documents in one filing."""

import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from functools import lru_cache
from urllib.parse import urljoin

from sql_market_agent.finance.names import written_name
from sql_market_agent.sources.sec import SERVICE
from sql_market_agent.sources.web import reading

ARCHIVES = "https://www.sec.gov/Archives/edgar/data"
SUBMISSIONS = "https://data.sec.gov/submissions"
RESULTS_ITEM = "2.02"  # of an 8-K: Results of Operations and Financial Condition

_IN_ARCHIVES = re.compile(r"https://www\.sec\.gov/Archives/edgar/data/(\d{1,10})/(\d{10})-?(\d\d)-?(\d{6})(?:[/.-]|$)")


@dataclass(frozen=True)
class Filing:
    cik: int
    accession: str
    form: str
    filed: date
    period_end: date | None = None  # for an 8-K, the day of the event
    primary_document: str = ""
    items: tuple[str, ...] = ()  # an 8-K's

    @property
    def url(self) -> str:
        """The main document. Filings from before 2001 are one text file."""
        if not self.primary_document:
            return f"{ARCHIVES}/{self.cik}/{self.accession}.txt"
        return f"{ARCHIVES}/{self.cik}/{self.accession.replace('-', '')}/{self.primary_document}"

    @property
    def index_url(self) -> str:
        return f"{ARCHIVES}/{self.cik}/{self.accession.replace('-', '')}/{self.accession}-index.htm"

    @property
    def is_earnings_release(self) -> bool:
        return self.form == "8-K" and RESULTS_ITEM in self.items


@dataclass(frozen=True)
class OlderPage:
    url: str
    first: date
    last: date


@dataclass(frozen=True)
class Submissions:
    """One page of a company's filings, newest first. Only the first page has a name and older pages."""

    filings: tuple[Filing, ...]
    name: str = ""
    symbol: str | None = None
    older: tuple[OlderPage, ...] = ()


@dataclass(frozen=True)
class Exhibit:
    kind: str  # "EX-99.1", or the form for the main document
    url: str


def submissions_url(cik: int) -> str:
    return f"{SUBMISSIONS}/CIK{cik:010}.json"


@lru_cache(maxsize=8)  # one question asks for the list several times
def read_submissions(cik: int, content: bytes) -> Submissions:
    with reading(SERVICE):
        body = json.loads(content)
        if "filings" not in body:
            return Submissions(_filings(cik, body))
        older = [
            OlderPage(f"{SUBMISSIONS}/{page['name']}", *map(date.fromisoformat, (page["filingFrom"], page["filingTo"])))
            for page in body["filings"].get("files", ())
        ]
        older.sort(key=lambda page: page.last, reverse=True)
        symbol = next(iter(body.get("tickers") or ()), None)
        return Submissions(_filings(cik, body["filings"]["recent"]), written_name(body["name"]), symbol, tuple(older))


def _filings(cik: int, columns: Mapping[str, Sequence[str]]) -> tuple[Filing, ...]:
    blank = [""] * len(columns["form"])
    needed = (columns[name] for name in ("accessionNumber", "form", "filingDate"))
    optional = (columns.get(name, blank) for name in ("reportDate", "primaryDocument", "items"))
    filings = (
        Filing(
            cik,
            accession,
            form,
            date.fromisoformat(filed),
            date.fromisoformat(period_end) if period_end else None,
            document or "",
            tuple(items.split(",")) if items else (),
        )
        for accession, form, filed, period_end, document, items in zip(*needed, *optional, strict=True)
    )
    return tuple(sorted(filings, key=lambda filing: filing.filed, reverse=True))


def read_index(content: bytes) -> list[Exhibit]:
    """The readable documents on a filing's index page, whose columns are Seq, Description, Document, Type and Size."""
    from lxml import etree

    tree = etree.HTML(content)
    exhibits = []
    for row in () if tree is None else tree.iter("tr"):
        cells, link = row.findall("td"), row.find("td/a[@href]")
        if len(cells) >= 4 and link is not None:
            url = plain_address(urljoin(ARCHIVES, link.get("href", "")))
            if filing_at(url) and url.lower().endswith((".htm", ".html", ".txt", ".pdf")):
                exhibits.append(Exhibit((cells[3].text or "").strip(), url))
    return exhibits


def plain_address(url: str) -> str:
    """An EDGAR document's own address, from one in the SEC's viewer, with no `www`, or with an anchor."""
    edgar = re.fullmatch(
        r"https?://(?:www\.)?sec\.gov(?:/ix\?doc=|/ixviewer/ix\.html\?doc=)?(/Archives/[^#?&]*).*", url
    )
    return f"https://www.sec.gov{edgar[1]}" if edgar else url.partition("#")[0]


def filing_at(url: str) -> tuple[int, str] | None:
    """The CIK and accession number in an address."""
    found = ".." not in url and _IN_ARCHIVES.match(url)
    return (int(found[1]), "-".join(found.groups()[1:])) if found else None
