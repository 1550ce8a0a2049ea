"""What a table is of: holdings, transactions, prices, or something else."""

from typing import Literal

from sql_market_agent.documents.sheets.choices import ALL_SHEETS, ask
from sql_market_agent.documents.sheets.sheet import Sheet, Workbook
from sql_market_agent.errors import InputError
from sql_market_agent.evidence.markup import listing

Kind = Literal["holdings", "transactions", "prices", "other"]

_SALE = r"(?:you |market |limit )?(?:sell|sold|sale|sld|verkauf|verkoop|vente|venta)\b"
_DEALING = (
    rf"{_SALE}|(?:you |market |limit )?(?:buy|bought|bot|purchase|kauf|koop|achat|compra|deposit|withdrawal|"
    r"reinvest\w*|transfer|dividend(?: received)?$)\b"
)


def kind_of(sheet: Sheet) -> Kind:
    if _is_transactions(sheet):
        return "transactions"
    is_sized = sheet.has("quantity", "weight", "amount") or (sheet.has("value") and not sheet.has("open", "volume"))
    if sheet.has("date", "trade_date") and sheet.has("close", "price", "adj_close") and not is_sized:
        return "prices"
    if sheet.has("symbol", "isin", "name") and sheet.has("quantity", "value", "weight", "amount"):
        return "holdings"
    return "other"


def _is_transactions(sheet: Sheet) -> bool:
    """Lots of holdings have trade dates too, but they stand beside a current price and include no sales."""
    is_dated, is_marked = sheet.has("date", "trade_date"), sheet.has("close", "weight")
    if is_marked and sheet.has("quantity", "weight"):
        return is_dated and _share(sheet, ("action", "type"), _SALE) > 0
    if sheet.has("trade_date") and sheet.has("quantity", "amount", "action"):
        return True
    if is_dated and sheet.has("action", "fee", "balance") and sheet.has("quantity", "amount", "name", "symbol"):
        return True
    if is_dated and sheet.has("amount") and not sheet.has("symbol", "isin", "value"):
        return True
    if not sheet.has("quantity", "amount", "value") or (sheet.has("value") and not is_dated):
        return False
    return _share(sheet, ("action", "type", *(("name", None) if is_dated else ())), _DEALING) >= 0.3


def _share(sheet: Sheet, roles: tuple[str | None, ...], pattern: str) -> float:
    """The most that any such column's cells begin with the pattern."""
    texts = [column.values for column in sheet.columns if column.role in roles and column.kind == "text"]
    return max((float(cells.str.lower().str.match(pattern).mean()) for cells in texts), default=0)


def on_one_sheet(book: Workbook, tables: list[Sheet], what: str, *answers: str) -> list[Sheet]:
    """Those of the tables that are meant. Worksheets may repeat each other, so they are never added up unasked."""
    chosen, titles = book.choices.sheet, [*dict.fromkeys(table.title for table in tables)]
    if len(titles) < 2 or (chosen == ALL_SHEETS and answers):
        return tables
    if picked := [table for table in tables if chosen and table.title.casefold() == chosen.casefold()]:
        return picked
    question = f"{book.name} has {what} on the sheets {listing(titles)}. Which is meant?"
    raise InputError(ask(question, f"sheet {titles[0]}", *answers))
