"""A thread's attached tables: as they were read, by the names that SQL and Python know, and as price histories."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import lru_cache
from pathlib import PurePath

import pandas as pd

from sql_market_agent.documents.sheets.choices import read_choices
from sql_market_agent.documents.sheets.history import daily_bars, read_quotes
from sql_market_agent.documents.sheets.kinds import kind_of
from sql_market_agent.documents.sheets.names import plain_name
from sql_market_agent.documents.sheets.reading import read_workbook
from sql_market_agent.documents.sheets.sheet import Sheet, Workbook
from sql_market_agent.documents.sheets.splits import on_last_basis, split_like_days
from sql_market_agent.errors import InputError, NoDataError
from sql_market_agent.evidence.markup import listing
from sql_market_agent.market.market import Market
from sql_market_agent.market.prices import History
from sql_market_agent.store.threads import Thread, Upload
from sql_market_agent.store.views import VIEWS

DOCUMENT_SUFFIXES = (".pdf", ".htm", ".html", ".xhtml", ".md", ".gz")
MOST_ANSWER_CHARACTERS = 2000

_DOCUMENT = re.compile(rb"%PDF-|<(?:!doctype html|html|body|table)[\s>]", re.IGNORECASE)
_TAKEN = {"pd", "np", "plt", *(view.name for view in VIEWS)}


@dataclass(frozen=True)
class NamedTable:
    name: str
    book: Workbook
    sheet: Sheet


def is_document(thread: Thread, upload: Upload) -> bool:
    """Whether it is to be read as prose. Plain text is a table only if it has one with headings that we know."""
    name = upload.name.lower()
    if name.endswith(DOCUMENT_SUFFIXES):
        return True
    book = _read(thread, upload)
    return book is None or (
        name.endswith(".txt")
        and (isinstance(book, str) or not any(column.role for sheet in book.sheets for column in sheet.columns))
    )


def open_workbook(thread: Thread, upload: Upload, read_as: str | None = None) -> Workbook:
    """`read_as` answers a question about the file, and is kept for the rest of the thread if it can be followed."""
    if read_as and not upload.read_as.endswith(f"; {read_as}"):
        upload = Upload(upload.name, upload.digest, f"{upload.read_as}; {read_as}")
    if len(upload.read_as) > MOST_ANSWER_CHARACTERS:
        raise InputError("That is too much to say about one file. Attach it in a new thread.")
    book = None if upload.name.lower().endswith(DOCUMENT_SUFFIXES) else _read(thread, upload)
    if book is None:
        raise InputError(f"{upload.name} is a PDF or a web page, not a table. Try /filing, or attach CSV or Excel.")
    if isinstance(book, str):
        raise InputError(book)
    if read_as:
        thread.save_reading(upload)
    return book


@lru_cache(maxsize=8)
def _read(thread: Thread, upload: Upload) -> Workbook | str | None:
    """The workbook, or why it can't be read, or None for a document. Each is worth keeping, as reading takes time."""
    content = thread.content(upload)
    if _DOCUMENT.search(content, 0, 1024):
        return None
    try:
        return read_workbook(content, upload.name, read_choices(upload.read_as))
    except InputError as error:
        return str(error)


def named_tables(thread: Thread, code: str | None = None) -> Iterator[NamedTable]:
    """Every attached table, named after its file. With `code`, a file that it names and can't be read is an error."""
    words = set(re.findall(r"\w+", (code or "").lower()))
    taken = set(_TAKEN)
    for upload in thread.uploads():
        if is_document(thread, upload):
            continue
        stem = plain_name(PurePath(upload.name).stem, "upload")
        name = plain_name(f"{stem} file" if stem in _TAKEN or re.fullmatch(r"r\d+", stem) else stem, "", taken)
        taken.add(name)
        if isinstance(_read(thread, upload), str) and name not in words:
            continue
        book = open_workbook(thread, upload)
        main = next((sheet for sheet in book.sheets if kind_of(sheet) != "other"), book.sheets[0])
        for sheet in book.sheets:
            own = name if sheet is main else plain_name(f"{name} {sheet.title}", "", taken)
            taken.add(own)
            yield NamedTable(own, book, sheet)


def file_histories(market: Market, book: Workbook, wanted: Collection[str]) -> list[History]:
    """The file's prices up to the market's day, for the wanted symbols, or else for each in it."""
    histories = []
    for quotes in read_quotes(book, wanted):
        bars, notes = daily_bars(quotes, book.name)
        bars = bars.loc[: pd.Timestamp(market.today)]
        if bars.empty:
            continue
        bars, splits = on_last_basis(bars)
        if splits:
            notes.append(f"Earlier prices of {quotes.symbol} are adjusted for a split on {listing(map(str, splits))}.")
        histories.append(
            History(
                quotes.symbol,
                book.name,
                quotes.unit,
                book.name,
                bars,
                caveat=" ".join(notes) or None,
                stored=False,
                price_only=bool(bars["adj_close"].isna().all()),
                adjusted_only=quotes.adjusted_only,
                breaks=() if book.choices.no_splits else tuple(split_like_days(bars)),
            )
        )
    if not histories:
        raise NoDataError(f"{book.name} has no closes by {market.today}. See how it was read with /table.")
    return histories
