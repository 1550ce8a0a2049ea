"""A watchlist's symbols, from what was typed and from a file."""

import re
from dataclasses import dataclass

from sql_market_agent.documents.sheets.cells import Row, read_cells
from sql_market_agent.documents.sheets.choices import Choices
from sql_market_agent.documents.sheets.headings import read_heading
from sql_market_agent.documents.sheets.instruments import classify
from sql_market_agent.documents.sheets.reading import read_workbook
from sql_market_agent.documents.sheets.sheet import Sheet
from sql_market_agent.errors import AssistantError, InputError, ServiceError
from sql_market_agent.market.companies import as_symbol
from sql_market_agent.market.directory import directory
from sql_market_agent.market.market import Market
from sql_market_agent.market.prices import ensure_prices
from sql_market_agent.store.watchlists import MOST_SYMBOLS
from sql_market_agent.tools.slash import company_names

HEADING_ROWS = 30  # a table's headings come within this many rows
NAMING = {"symbol", "isin", "name"}
_MARKUP = re.compile(r"^(?:[-*•]|\d+[.)]) +|(?:^| +)#.*|^```.*|^sep=$")  # bullets, numbering and comments


@dataclass(frozen=True)
class Symbols:
    found: list[str]
    problems: list[str]  # a sentence for each name that was left out


def read_symbols(market: Market, typed: str, file: tuple[str, bytes] | None = None) -> Symbols:
    names = list(dict.fromkeys([*_typed(market, typed), *(_in_file(market, *file) if file else ())]))
    if len(names) > MOST_SYMBOLS:
        raise InputError(f"A watchlist holds up to {MOST_SYMBOLS} companies. Split it in two.")
    outcomes = [outcome for _, outcome in market.each("Looking up", lambda words: _symbol(market, words), names)]
    return Symbols(
        list(dict.fromkeys(outcome for outcome in outcomes if isinstance(outcome, str))),
        list(dict.fromkeys(str(outcome) for outcome in outcomes if isinstance(outcome, AssistantError))),
    )


def _symbol(market: Market, words: str) -> str:
    symbol = as_symbol(market, words)
    try:
        return ensure_prices(market, symbol).symbol
    except ServiceError:  # an outage says nothing against the symbol
        return symbol


def _typed(market: Market, text: str) -> list[str]:
    return company_names(market, re.sub(r"[,;\n\t]", " , ", text).split())


def _in_file(market: Market, name: str, content: bytes) -> list[str]:
    """A table's tickers or else its names. With no headings, it is a list of them."""
    rows = [row for sheet in read_cells(content, name).values() for row in sheet if any(row)]
    # OPEN, LOW and COST are tickers as well as headings, so only a heading of companies counts.
    headed = (at for at, row in enumerate(rows[:HEADING_ROWS]) if {read_heading(cell).role for cell in row} & NAMING)
    at = next(headed, None)
    if at is not None and any(rows[at][1:]):
        names = [words for sheet in read_workbook(content, name, Choices()).sheets for words in _securities(sheet)]
    else:
        names = _listed(market, rows if at is None else rows[at + 1 :])
    if not names:
        raise InputError(f"No companies were found in {name}. Head their column Symbol, Ticker or Name.")
    return names


def _listed(market: Market, rows: list[Row]) -> list[str]:
    """Every cell of one row or of rows of tickers. Otherwise the first, since the rest are about it."""
    rows = [[_MARKUP.sub("", cell) for cell in row if cell] for row in rows]
    is_all = len(rows) == 1 or all(cell.isupper() for row in rows for cell in row if cell)
    known, names = directory(market).by_symbol, []
    for cell in filter(None, (cell for row in rows for cell in (row if is_all else row[:1]))):
        kind, words = classify(cell, "", "", "", priced_at_one=True)
        is_several = " " in cell and all(word in known for word in cell.upper().split())
        if is_several or (len(rows) == 1 and words == cell):
            names += _typed(market, cell)
        elif kind in ("security", "other"):
            names.append(cell if words in (None, cell.upper()) else words or cell)
    return names


def _securities(sheet: Sheet) -> list[str]:
    """A broker's export also lists cash, bonds and options, which have nothing to watch."""
    columns = [sheet.column(role) for role in ("symbol", "isin", "name", "type")]
    texts = [list(column.values.fillna("")) if column else [""] * len(sheet.lines) for column in columns]
    has_codes = columns[0] or columns[1]  # then a row with only a name is a fee or a transfer
    rows = (row for row in zip(*texts, strict=True) if any(row[: 2 if has_codes else 3]))
    kinds = (classify(symbol, isin, name, kind, priced_at_one=True) for symbol, isin, name, kind in rows)
    return [words for kind, words in kinds if kind == "security" and words]
