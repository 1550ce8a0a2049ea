"""An attached price history as the subject of `prices`."""

from collections.abc import Sequence
from dataclasses import replace

from sql_market_agent.errors import InputError
from sql_market_agent.finance.periods import EARLIEST, Period
from sql_market_agent.finance.window import day_of, is_daily
from sql_market_agent.market.prices import History
from sql_market_agent.tools.context import Context
from sql_market_agent.tools.price_metrics import ON_TOTAL_RETURN, Metric


def from_file(
    context: Context, file: str | None, read_as: str | None, companies: Sequence[str]
) -> tuple[list[History], list[str]]:
    """The file's histories, or those of them that are named, and the other companies to set beside them."""
    if not file and (companies or not context.thread.uploads()):
        if lost := [name for name in companies if name.lower().endswith((".csv", ".tsv", ".xls", ".xlsx"))]:
            raise InputError(f"{lost[0][:60]} is not attached. Attach it in the chat, or pass it with --file.")
        return [], [*companies]
    from sql_market_agent.market.uploads import file_histories, open_workbook

    histories = file_histories(context.market, open_workbook(context.thread, context.upload(file), read_as))
    asked = {name.casefold() for name in companies}
    named = [history for history in histories if history.symbol.casefold() in asked]
    others = [name for name in companies if name.casefold() not in {history.symbol.casefold() for history in named}]
    # The file's AAPL must not be taken for the market's, which may stand beside it.
    return [replace(one, name=f"From {one.provider}") for one in named or histories], others


def whole_file(histories: Sequence[History], at_a_point: bool) -> Period:
    first = min(day_of(history.bars, 0) for history in histories)
    last = max(day_of(history.bars, -1) for history in histories)
    # A day past the first, so that other companies' returns also run from the file's first close.
    return Period(last, last, str(last)) if at_a_point else Period(max(first, EARLIEST), last, f"{first} to {last}")


def file_caveats(histories: Sequence[History], metrics: Sequence[Metric]) -> list[str]:
    notes = []
    for history in histories:
        if history.price_only and any(metric.name in ("price_return", *ON_TOTAL_RETURN) for metric in metrics):
            notes.append(
                f"{history.provider} has no adjusted close, so these figures are on the price alone and are not total "
                "returns. They include dividends only if its closes already do."
            )
        if not is_daily(history.bars):
            notes.append(
                f"{history.provider} has less than a price a day. Each is taken to be for the date on its row."
            )
    return notes
