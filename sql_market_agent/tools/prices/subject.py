"""One company's prices over one period, and figures that cite its rows."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from typing import Any

import numpy as np
import pandas as pd

from sql_market_agent.errors import NoDataError
from sql_market_agent.evidence import Figure, Rows
from sql_market_agent.finance.history import DatedRows, dated_rows
from sql_market_agent.finance.window import Window, day_of, is_daily
from sql_market_agent.market.prices import History
from sql_market_agent.store.prices import rows_query

MOST_SOURCE_ROWS = 12

Fields = dict[str, Any]  # what names a metric's figure


@dataclass(frozen=True)
class Subject:
    history: History
    window: Window
    amount: Figure | None = None  # invested at the start
    other: "Subject | None" = None  # the benchmark, or the company that it is correlated with

    @property
    def basis(self) -> str:
        """The column that returns and risk are measured on."""
        return "close" if self.history.price_only else "adj_close"

    def about(self, metric: str, label: str, period: str | None = None) -> Fields:
        period = period or self.window.label
        names = {"company": self.history.symbol, "company_name": self.history.name}
        return {"label": f"{self.history.symbol} {label}, {period}", "metric": metric, "period": period, **names}

    def source(self, method: str, bars: pd.DataFrame, columns: Sequence[str]) -> Rows:
        """A long run of rows is shown by its two ends."""
        count, half = len(bars), MOST_SOURCE_ROWS // 2
        shown = [*range(count)] if count <= MOST_SOURCE_ROWS else [*range(half), *range(count - half, count)]
        return self._rows(method, columns, _picked(bars, shown, columns), count)

    def price(self, column: str, bars: pd.DataFrame, position: int) -> Figure:
        """One day's value in a column."""
        rows = _picked(bars, [position], [column])
        ((day, value),) = rows
        if not isinstance(value, float):
            raise self._lacking(column)
        label = {"adj_close": "adjusted close"}.get(column, column)
        source = self._rows(f"the {label} on {day}", [column], rows, 1)
        fields = self.about(column, label, str(day))
        return Figure(value=value, unit=self.history.unit, source=source, end=source.end, **fields)

    def values(self, column: str, bars: pd.DataFrame) -> "pd.Series[float]":
        values = bars[column]
        if np.isnan(values.to_numpy(float)).any():
            raise self._lacking(column)
        return values

    def run(self, column: str, fewest: int = 1) -> "pd.Series[float]":
        """Closes from the one before the period, which must give at least `fewest` returns."""
        closes = self.values(column, self.window.run)
        if len(closes) <= fewest:
            raise NoDataError(f"It needs at least {fewest + 1} closes, and {self.window.label} has {len(closes)}.")
        if (closes.to_numpy() <= 0).any():
            raise NoDataError("The price was zero or negative on some of those days, so it has no return.")
        if breaks := [day for day in self.history.breaks if day_of(self.window.run, 0) < day <= self.window.end]:
            raise NoDataError(
                f"Its price jumps on {breaks[0]} as if at a split that the file doesn't adjust for. "
                "Attach adjusted prices, or if the move was real say /table no splits."
            )
        return closes

    def daily(self, fewest: int = 1) -> "pd.Series[float]":
        closes = self.run(self.basis, fewest)
        self.need_every_day()
        return closes

    def need_every_day(self) -> None:
        if not self.history.stored and not is_daily(self.history.bars):
            raise NoDataError(f"It needs a price for each trading day, and {self.history.provider} has fewer.")

    def _rows(self, method: str, columns: Sequence[str], rows: DatedRows, count: int) -> Rows:
        history = self.history
        start, end = (date.fromisoformat(str(row[0])) for row in (rows[0], rows[-1]))
        return Rows(
            provider=history.provider,
            method=method.replace("total return", "price return") if history.price_only else method,
            start=start,
            end=end,
            count=count,
            columns=("date", *columns),
            rows=rows,
            query=rows_query(history.symbol, start, end) if history.stored else None,
            url=history.url,
        )

    def _lacking(self, column: str) -> NoDataError:
        name = {"adj_close": "dividend-adjusted close"}.get(column, column)
        return NoDataError(f"{self.history.provider} has no {name} for some or all of those days.")


def _picked(bars: pd.DataFrame, positions: list[int], columns: Sequence[str]) -> DatedRows:
    """In numpy, since pandas takes a millisecond to pick a row."""
    values = bars.to_numpy()[positions][:, [*map(bars.columns.tolist().index, columns)]].astype(float)
    return dated_rows(bars.index.to_numpy()[positions], values)
