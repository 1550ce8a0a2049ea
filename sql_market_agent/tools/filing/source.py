"""Which document a request for `filing` means, and whether it may be opened."""

import re
from contextlib import suppress
from dataclasses import dataclass

from sql_market_agent.documents.document import Document
from sql_market_agent.errors import InputError, NoDataError, ServiceError
from sql_market_agent.finance.fiscal_phrases import parse_periods
from sql_market_agent.market.documents import exhibits, open_address, open_filing, open_upload
from sql_market_agent.market.filers import Filer, find_filer
from sql_market_agent.market.filings import filing_numbered, submissions
from sql_market_agent.market.forms import ANNUAL, QUARTERLY, read_form
from sql_market_agent.market.reports import LATEST, filing_before, find_filing, is_fiscal
from sql_market_agent.sources.addresses import is_sec
from sql_market_agent.sources.sec_filings import plain_address
from sql_market_agent.tools.context import Context

ADDRESS = re.compile(r"(?i)[a-z][a-z0-9+]*://\S+|www\.\S+|sec\.gov/\S+")
FILE_NAME = re.compile(r"(?i)^[~.]*[/\\]|^[a-z]:\\|\.(?:html?|xhtml|pdf|txt|md|gz|docx?|xml)$")
ATTACHED = re.compile(
    r"(?i)(?:the |this |my )?(?:attached |uploaded )?(?:file|document|attachment|upload|pdf)|attached"
)
PREVIOUS = re.compile(
    r"(?i)(?:the )?(?:previous|prior|last|earlier|true|yes)(?: year| one)?|(?:a |the )?year (?:before|ago)"
)


@dataclass(frozen=True)
class Opened:
    documents: tuple[Document, ...]  # the main one, then the exhibits that hold its substance
    period: str | None = None  # what to read in it: the period asked for, unless that only said when it was filed
    notes: tuple[str, ...] = ()
    unread: str = ""  # why its exhibits could not be read

    @property
    def main(self) -> Document:
        return self.documents[0]

    @property
    def reading(self) -> str:
        main = self.main
        filed = f"filed {main.filed}" if main.filed and str(main.filed) not in main.title else None
        return " · ".join(filter(None, [main.title, filed]))


def open_source(context: Context, source: str | None, form: str | None, period: str | None) -> Opened:
    if not is_company(context, source):
        return _with_exhibits(context, _named(context, source), None if LATEST.fullmatch(period or "") else period)
    market, wanted = context.market, read_form(form) if form else None
    filing = find_filing(market, find_filer(market, source or ""), wanted, period)
    is_reported = period and is_fiscal(wanted, period, market.today)
    # A 10-Q asked for by its year is read for its own quarter.
    if period and is_reported and wanted == QUARTERLY:
        is_reported = parse_periods(period, market.today).kind != "year"
    return _with_exhibits(context, open_filing(market, filing), period if is_reported else None)


def open_other(context: Context, opened: Opened, words: str, form: str | None) -> Opened:
    """What to compare with: a period of the same company, "previous", an address or an attached file."""
    market, main = context.market, opened.main
    if not is_company(context, words):
        return open_source(context, words, None, None)
    filing = filing_numbered(market, main.cik, main.accession) if main.cik and main.accession else None
    if not filing:
        others = [upload for upload in context.thread.uploads() if upload.digest != main.digest]
        if len(others) == 1 and PREVIOUS.fullmatch(words):
            return open_source(context, others[0].name, None, None)
        raise InputError(f"Attach the document to compare with {main.title}, and give its name as compare.")
    filer = Filer(filing.cik, main.company_name or "", main.company)
    if PREVIOUS.fullmatch(words):
        other = filing_before(market, filer, filing)
    else:
        other = find_filing(market, filer, read_form(form) if form else None, words)
    return _with_exhibits(context, open_filing(market, other), None)


def is_company(context: Context, source: str | None) -> bool:
    if not source or ADDRESS.fullmatch(source) or FILE_NAME.search(source) or ATTACHED.fullmatch(source):
        return False
    return all(upload.name.casefold() != source.casefold() for upload in context.thread.uploads())


def _named(context: Context, source: str | None) -> Document:
    if source and ADDRESS.fullmatch(source):
        return open_address(context.market, context.thread, _allowed(context, source))
    if not source and not context.thread.uploads():
        raise InputError("Name a company, give a filing's address, or attach a file. Try /filing AAPL risk factors.")
    name = None if not source or ATTACHED.fullmatch(source) else source
    return open_upload(context.market, context.thread, context.upload(name))


def _allowed(context: Context, source: str) -> str:
    """A model that could pick any address could be made to send private text to it."""
    url = _whole(source)
    typed = [found for words in context.user_words() for found in ADDRESS.findall(words)]
    as_typed = {_whole(one) for found in typed for one in (found, found.rstrip(".,;:!?)]>\"'”"))}
    if context.by == "user" or is_sec(url) or url in as_typed:
        return url
    raise InputError("Only the SEC's addresses, and those that the user typed, are opened. Ask the user for the link.")


def _whole(address: str) -> str:
    return plain_address(address if "://" in address[:12] else f"https://{address}")


def _with_exhibits(context: Context, main: Document, period: str | None) -> Opened:
    notes = _amendments(context, main)
    try:
        return Opened((main, *exhibits(context.market, main)), period, notes)
    except (InputError, NoDataError, ServiceError) as error:
        return Opened((main,), period, notes, f"Part of {main.title} is in exhibits, which could not be read. {error}")


def _amendments(context: Context, main: Document) -> tuple[str, ...]:
    listed = []
    with suppress(NoDataError, ServiceError):
        listed = list(submissions(context.market, main.cik).filings) if main.cik and main.filed else []
    own = next((one for one in listed if one.accession == main.accession), None)
    if not own or not (ANNUAL.covers(own) or QUARTERLY.covers(own)):
        return ()
    later = [one for one in listed if one.form == f"{main.form}/A" and one.period_end == main.period_end]
    return tuple(
        f"This report was [amended on {one.filed}]({one.url}). What is shown is from the original."
        for one in later
        if one.filed <= context.market.today
    )
