"""An attached price history as the subject of `prices`."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import pandas as pd

from sql_market_agent.errors import InputError, NoDataError
from sql_market_agent.finance.periods import EARLIEST, Period
from sql_market_agent.finance.window import day_of, is_daily
from sql_market_agent.market.prices import History
from sql_market_agent.tools.context import Context
from sql_market_agent.tools.prices.metrics import ON_TOTAL_RETURN, Metric


@dataclass(frozen=True)
class PriceFile:
    histories: tuple[History, ...] = ()  # none when no file is asked about
    is_whole: bool = False  # no period was given

    @property
    def price_only(self) -> bool:
        return any(history.price_only for history in self.histories)

    def period(self, at_a_point: bool) -> Period:
        last = max(day_of(history.bars, -1) for history in self.histories)
        return Period(last, last, str(last)) if at_a_point else Period(EARLIEST, last, "the file's dates")

    def alike(self, history: History) -> History:
        """Any history on the file's terms, so that the two compare: from its first day, and with no dividends."""
        if not self.histories:
            return history
        first = min(own.bars.index[0] for own in self.histories) if self.is_whole else pd.Timestamp.min
        if history.bars.index[-1] < first:
            raise NoDataError(f"{history.symbol} has no prices on the file's dates.")
        return replace(history, bars=history.bars.loc[first:], price_only=self.price_only)

    def caveats(self, metrics: Sequence[Metric]) -> list[str]:
        notes = []
        for history in self.histories:
            if history.price_only and any(metric.name in ("price_return", *ON_TOTAL_RETURN) for metric in metrics):
                notes.append(
                    f"{history.provider} has no adjusted close, so these figures are on the price alone and are not "
                    "total returns. They include dividends only if its closes already do."
                )
            if not is_daily(history.bars):
                notes.append(f"{history.provider} lacks daily prices. Each is taken to be for the date on its row.")
        return notes


def from_file(
    context: Context, file: str | None, read_as: str | None, companies: Sequence[str], period: str | None
) -> tuple[PriceFile, list[str]]:
    """The file's histories, or those of them that are named, and the other companies to set beside them."""
    if not file and (companies or not context.thread.uploads()):
        if lost := [name for name in companies if name.lower().endswith((".csv", ".tsv", ".xls", ".xlsx"))]:
            raise InputError(f"{lost[0][:60]} is not attached. Attach it in the chat, or pass it with --file.")
        return PriceFile(), [*companies]
    from sql_market_agent.market.uploads import file_histories, open_workbook

    book = open_workbook(context.thread, context.upload(file), read_as)
    histories = file_histories(context.market, book, companies)
    own = {history.symbol.casefold() for history in histories}
    return PriceFile(tuple(histories), not period), [name for name in companies if name.casefold() not in own]
