"""A table of prices as bars by date: one symbol, a column of symbols, or a column for each."""

import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace
from pathlib import PurePath

import pandas as pd

from sql_market_agent.documents.agreement import only
from sql_market_agent.documents.currencies import PENCE, currency_code
from sql_market_agent.documents.sheets.kinds import kind_of, on_one_sheet
from sql_market_agent.documents.sheets.sheet import Column, Sheet, Workbook, name_rows
from sql_market_agent.errors import InputError
from sql_market_agent.evidence.units import NUMBER, is_money
from sql_market_agent.finance.history import BAR_COLUMNS

MOST_SYMBOLS = 100

_PRICES = ["open", "high", "low", "close", "adj_close"]
_WITHIN_A_DAY = {"open": "first", "high": "max", "low": "min", "close": "last", "adj_close": "last"}


@dataclass(frozen=True)
class Quotes:
    """One symbol's rows, as the file has them."""

    symbol: str
    rows: pd.DataFrame  # `date` and those of BAR_COLUMNS that there are, by row number
    unit: str
    notes: tuple[str, ...]
    adjusted_only: bool = False


def read_quotes(book: Workbook, wanted: Collection[str]) -> list[Quotes]:
    """Of the wanted symbols, or of all if the file has none of those."""

    def picked(symbols: Iterable[str]) -> list[str]:
        every, folded = [*dict.fromkeys(symbols)], {symbol.casefold() for symbol in wanted}
        chosen = [symbol for symbol in every if symbol.casefold() in folded] or every
        if len(chosen) > MOST_SYMBOLS:
            raise InputError(f"{book.name} has prices of over {MOST_SYMBOLS} symbols. Name some, or use /sql.")
        return chosen

    sheet = _price_table(book)
    if symbols := picked(column.symbol for column in sheet.columns if column.symbol):
        parts = {name: tuple(column for column in sheet.columns if column.symbol in (name, None)) for name in symbols}
        return [_quotes(book, Sheet(sheet.title, columns), name) for name, columns in parts.items()]
    if not sheet.has("close", "price", "adj_close"):
        columns = _price_columns(sheet)
        return [_from_column(book, sheet, columns[heading]) for heading in picked(columns)]
    whole = _quotes(book, sheet, PurePath(book.name).stem)
    if not (names := sheet.column("symbol", "isin", "name")):
        return [whole]
    each = names.values.fillna(whole.symbol)
    return [replace(whole, symbol=symbol, rows=whole.rows[each == symbol]) for symbol in picked(each.unique())]


def daily_bars(quotes: Quotes, file: str) -> tuple[pd.DataFrame, list[str]]:
    """BAR_COLUMNS by date, oldest first, with notes on the rows that were left out or merged."""
    rows, notes = quotes.rows, [*quotes.notes]
    usable = rows["date"].notna() & rows["close"].notna() & (rows["close"] != 0)
    if not usable.all():
        notes.append(f"Left out of {quotes.symbol} for lack of a date or a close: {name_rows([*rows.index[~usable]])}.")
    rows = rows[usable]
    if (repeated := rows.duplicated(["date", "close"])).any():
        notes.append(f"Left out of {quotes.symbol} as repeats: {name_rows([*rows.index[repeated]])}.")
    rows = rows[~repeated].sort_values("date", kind="stable")
    if len(clashing := rows[rows.duplicated("date", keep=False)]):
        where, day = name_rows(sorted(clashing.index[:2])), clashing["date"].iloc[0].date()
        raise InputError(f"{file} has different closes for {day}, in {where}. Keep one, or add a symbol column.")
    bars = rows.set_index("date").reindex(columns=BAR_COLUMNS)
    days = pd.DatetimeIndex(bars.index).normalize()
    if not days.has_duplicates:
        return bars.set_axis(days), notes
    notes.append(f"{file} has several prices a day, and the last of each day is taken as its close.")
    by_day = bars.groupby(days)
    daily = by_day.agg(_WITHIN_A_DAY).assign(volume=by_day["volume"].sum(min_count=1))
    return daily.reindex(columns=BAR_COLUMNS), notes


def _price_table(book: Workbook) -> Sheet:
    tables = [sheet for sheet in book.sheets if kind_of(sheet) == "prices"]
    tables = tables or [sheet for sheet in book.sheets if kind_of(sheet) == "other"]
    if not tables:
        kind = kind_of(book.sheets[0])
        step = "Try /portfolio" if kind == "holdings" else "Ask about it with /sql or /python"
        raise InputError(f"{book.name} is a list of {kind}, not a price history. {step}.")
    return max(on_one_sheet(book, tables, "prices"), key=lambda sheet: len(sheet.lines))


def _dates(sheet: Sheet) -> "pd.Series[pd.Timestamp]":
    dated = [column for column in sheet.columns if column.kind == "date"]
    if not (column := sheet.column("date", "trade_date") or (dated[0] if len(dated) == 1 else None)):
        raise sheet.which("date", "the dates")
    clock = next((other for other in sheet.columns if other.name == "time" and other.kind == "text"), None)
    if clock and clock.values.str.fullmatch(r"\d\d?:\d\d(?::\d\d)?").all():
        seconds = clock.values.where(clock.values.str.count(":") == 2, clock.values + ":00")
        return column.settled() + pd.to_timedelta(seconds)
    return column.settled()


def _quotes(book: Workbook, sheet: Sheet, symbol: str) -> Quotes:
    close = sheet.column("close", "price", "adj_close")
    if not close:
        raise sheet.which("close", "the closing prices")
    used = {role: column for role in (*_PRICES, "volume") if (column := sheet.column(role))} | {"close": close}
    # A doubt about the volumes needn't hold up a question about the prices.
    used = {role: column for role, column in used.items() if role != "volume" or not column.question}
    rows = pd.DataFrame({"date": _dates(sheet), **{role: column.in_whole_units() for role, column in used.items()}})
    notes = [*book.caveats(sheet), *(note for column in used.values() for note in column.caveats())]
    if close.role == "adj_close":
        notes.append(f"{book.name} has only adjusted closes, which are not the prices as traded.")
    codes = sheet.column("currency")
    unit = only(map(currency_code, codes.values.dropna().unique())) if codes else close.unit
    return _in_major_units(book, Quotes(symbol, rows, unit or NUMBER, tuple(notes), close.role == "adj_close"))


def _price_columns(sheet: Sheet) -> dict[str, Column]:
    """The only column of numbers, or several headed by tickers: Date, AAPL, MSFT."""
    numeric = [one for one in sheet.columns if one.kind == "number" or (one.question and one.role != "date")]
    are_tickers = all(not one.role and re.fullmatch(r"[A-Z0-9^=.-]{1,12}", one.heading) for one in numeric)
    if not numeric or not (are_tickers or (len(numeric) == 1 and numeric[0].role in (None, "value"))):
        raise sheet.which("close", "the closing prices")
    return {column.heading: column for column in numeric}


def _from_column(book: Workbook, sheet: Sheet, column: Column) -> Quotes:
    rows = pd.DataFrame({"date": _dates(sheet), "close": column.in_whole_units()}).loc[
        column.values.first_valid_index() :
    ]
    notes = (*book.caveats(sheet), *column.caveats())
    return _in_major_units(book, Quotes(column.heading, rows, column.unit or NUMBER, notes))


def _in_major_units(book: Workbook, quotes: Quotes) -> Quotes:
    unit = book.choices.currency or quotes.unit
    if unit != PENCE:
        return replace(quotes, unit=unit if is_money(unit) else NUMBER)
    pounds = {name: quotes.rows[name] / 100 for name in _PRICES if name in quotes.rows}
    note = f"{book.name} is in pence; its prices are given here in GBP."
    return replace(quotes, rows=quotes.rows.assign(**pounds), unit="GBP", notes=(*quotes.notes, note))
