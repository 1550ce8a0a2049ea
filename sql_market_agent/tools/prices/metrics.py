"""What `prices` can measure. Each metric is a row of METRICS: its words, and the function that gives its figure."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from sql_market_agent.errors import NoDataError
from sql_market_agent.evidence import Figure, Rows
from sql_market_agent.evidence.table import plain_rows
from sql_market_agent.evidence.units import COUNT, FRACTION, NUMBER, SHARES
from sql_market_agent.finance import returns
from sql_market_agent.finance.arithmetic import derive
from sql_market_agent.finance.window import Window, day_of, is_daily
from sql_market_agent.market.prices import History
from sql_market_agent.store.prices import rows_query

MOST_SOURCE_ROWS = 12
FEWEST_RETURNS = 2
ON_TOTAL_RETURN = "annual_return growth volatility max_drawdown beta correlation best_day worst_day".split()


@dataclass(frozen=True)
class Subject:
    """One company over one period."""

    history: History
    window: Window
    amount: Figure | None = None  # invested at the start
    other: "Subject | None" = None  # the benchmark, or the company that it is correlated with

    @property
    def basis(self) -> str:
        """The column that returns and risk are measured on."""
        return "close" if self.history.price_only else "adj_close"

    def about(self, metric: str, label: str, period: str | None = None) -> dict[str, Any]:
        period = period or self.window.label
        names = {"company": self.history.symbol, "company_name": self.history.name}
        return {"label": f"{self.history.symbol} {label}, {period}", "metric": metric, "period": period, **names}

    def source(self, method: str, bars: pd.DataFrame, columns: Sequence[str]) -> Rows:
        """A long run of rows is shown by its two ends."""
        history, start, end = self.history, day_of(bars, 0), day_of(bars, -1)
        half = MOST_SOURCE_ROWS // 2
        shown = bars if len(bars) <= MOST_SOURCE_ROWS else pd.concat([bars.head(half), bars.tail(half)])
        return Rows(
            provider=history.provider,
            method=method.replace("total return", "price return") if history.price_only else method,
            start=start,
            end=end,
            count=len(bars),
            columns=("date", *columns),
            rows=plain_rows(shown[list(columns)].reset_index()),
            query=rows_query(history.symbol, start, end) if history.stored else None,
            url=history.url,
        )

    def price(self, column: str, bars: pd.DataFrame, position: int) -> Figure:
        """One day's value in a column."""
        day, label = day_of(bars, position), {"adj_close": "adjusted close"}.get(column, column)
        source = self.source(f"the {label} on {day}", bars.iloc[[position]], [column])
        fields = self.about(column, label, str(day))
        return Figure(
            value=self.values(column, bars.iloc[[position]]).iloc[0],
            unit=self.history.unit,
            source=source,
            end=day,
            **fields,
        )

    def values(self, column: str, bars: pd.DataFrame) -> "pd.Series[float]":
        if bars[column].isna().any():
            lacking = {"adj_close": "dividend-adjusted close"}.get(column, column)
            raise NoDataError(f"{self.history.provider} has no {lacking} for some or all of those days.")
        return bars[column]

    def run(self, column: str, fewest: int = 1) -> "pd.Series[float]":
        """Closes from the one before the period, which must give at least `fewest` returns."""
        closes = self.values(column, self.window.run)
        if len(closes) <= fewest:
            raise NoDataError(f"It needs at least {fewest + 1} closes, and {self.window.label} has {len(closes)}.")
        if (closes <= 0).any():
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


Fields = dict[str, Any]  # what names a metric's figure


@dataclass(frozen=True)
class Metric:
    name: str
    label: str
    measure: Callable[[Subject, Fields], Figure]
    aliases: str = ""  # separated by commas

    def name_for(self, subject: Subject) -> str:
        name = self.label.format(other=subject.other and subject.other.history.symbol, amount=subject.amount)
        return f"{name} (price only)" if subject.history.price_only and self.name in ON_TOTAL_RETURN else name

    def figure(self, subject: Subject) -> Figure:
        return self.measure(subject, subject.about(self.name, self.name_for(subject)) | {"end": subject.window.end})


def _on_day(column: str, position: int, subject: Subject, _: Fields) -> Figure:
    return subject.price(column, subject.window.days, position)


def _extreme(column: str, pick: Callable[[Any], Any], subject: Subject, fields: Fields) -> Figure:
    days = subject.window.days
    found = subject.price(column, days, int(pick(subject.values(column, days))))
    return found.model_copy(update=fields | {"end": found.end})


def _statistic(method: str, compute: Callable[[Any], Any], subject: Subject, fields: Fields) -> Figure:
    days = subject.window.days
    source = subject.source(method, days, ["close"])
    return Figure(value=compute(days["close"].to_numpy()), unit=subject.history.unit, source=source, **fields)


def _ends(column: str, subject: Subject) -> dict[str, Figure]:
    subject.run(column)
    return {"start": subject.price(column, subject.window.run, 0), "end": subject.price(column, subject.window.run, -1)}


def _return(column: str, subject: Subject, fields: Fields) -> Figure:
    is_sample = subject.history.stored and subject.window.run["dividend"].isna().all()
    if column == "close" and (is_sample or subject.history.adjusted_only):
        raise NoDataError(f"{subject.history.provider} has only closes adjusted for dividends. Ask for total return.")
    return derive("end / start - 1", _ends(column, subject), unit=FRACTION, **fields)


def _annual_return(subject: Subject, fields: Fields) -> Figure:
    run = subject.window.run
    days = (day_of(run, -1) - day_of(run, 0)).days
    if days < 360:
        raise NoDataError("A return over less than a year is not annualised. Ask for total return.")
    source = subject.source("calendar days between the two closes / 365.25", run.iloc[[0, -1]], [subject.basis])
    years = Figure(value=days / 365.25, source=source, **subject.about("years", "years held"))
    inputs = _ends(subject.basis, subject) | {"years": years}
    return derive("(end / start) ^ (1 / years) - 1", inputs, unit=FRACTION, **fields)


def _growth(subject: Subject, fields: Fields) -> Figure:
    assert subject.amount
    inputs = {"amount": subject.amount} | _ends(subject.basis, subject)
    return derive("amount * end / start", inputs, unit=subject.amount.unit, **fields)


def _volatility(subject: Subject, fields: Fields) -> Figure:
    value = returns.volatility(subject.daily(FEWEST_RETURNS))
    source = subject.source("sample deviation of daily total returns × √252", subject.window.run, [subject.basis])
    return Figure(value=value, unit=FRACTION, source=source, **fields)


def _max_drawdown(subject: Subject, fields: Fields) -> Figure:
    closes, run = subject.run(subject.basis).to_numpy(float), subject.window.run
    trough = int(returns.drawdowns(closes).argmin())
    ends = {"peak": int(closes[: trough + 1].argmax()), "trough": trough}
    inputs = {name: subject.price(subject.basis, run, position) for name, position in ends.items()}
    return derive("trough / peak - 1", inputs, unit=FRACTION, **fields)


def _single_day(pick: Callable[[Any], Any], subject: Subject, fields: Fields) -> Figure:
    position, run = int(pick(returns.daily_returns(subject.daily()))), subject.window.run
    before, day = (subject.price(subject.basis, run, position + step) for step in (0, 1))
    return derive("day / before - 1", {"before": before, "day": day}, unit=FRACTION, **fields | {"end": day.end})


def _paired(method: str, compute: Callable[[Any], Any], subject: Subject, fields: Fields) -> Figure:
    assert subject.other
    shared = returns.shared_returns(subject.daily(), subject.other.daily())
    if shared.shape[1] <= FEWEST_RETURNS or not shared.std(axis=1).all():
        raise NoDataError(f"It has too few days of movement in common with {subject.other.history.symbol}.")
    method = f"{method.format(subject.other.history.symbol)}, over {shared.shape[1]} days on which both traded"
    source = subject.source(method, subject.window.run, [subject.basis])
    return Figure(value=compute(shared), unit=NUMBER, source=source, **fields)


def _volume(method: str, compute: Callable[[Any], Any], subject: Subject, fields: Fields) -> Figure:
    subject.need_every_day()
    days = subject.window.days
    if not subject.values("volume", days).any():
        raise NoDataError(f"{subject.history.provider} reports no volume for it.")
    return Figure(value=compute(days["volume"]), unit=SHARES, source=subject.source(method, days, ["volume"]), **fields)


def _paid(subject: Subject, days: pd.DataFrame, fields: Fields) -> Figure:
    paid = days[subject.values("dividend", days) > 0]
    source = subject.source("sum of cash dividends by ex-date", days if paid.empty else paid, ["dividend"])
    return Figure(value=paid["dividend"].sum(), unit=subject.history.unit, source=source, **fields)


def _dividend_yield(subject: Subject, fields: Fields) -> Figure:
    bars, end = subject.history.bars, subject.window.days.index[-1]
    year = bars[(bars.index > end - pd.DateOffset(years=1)) & (bars.index <= end)]
    paid = _paid(subject, year, subject.about("dividends", "dividends per share", f"the year to {end.date()}"))
    inputs = {"dividends": paid, "close": subject.price("close", year, -1)}
    return derive("dividends / close", inputs, unit=FRACTION, **fields)


def _moving_average(length: int, subject: Subject, fields: Fields) -> Figure:
    subject.need_every_day()
    days = subject.history.bars.loc[: subject.window.days.index[-1]].tail(length)
    if len(days) < length:
        raise NoDataError(f"It needs {length} closes, and there are {len(days)}.")
    source = subject.source(f"mean of the last {length} closes", days, ["close"])
    fields |= subject.about(fields["metric"], f"{length}-day moving average", str(subject.window.end))
    return Figure(value=days["close"].mean(), unit=subject.history.unit, source=source, **fields)


def outlying(days: pd.DataFrame) -> pd.DataFrame:
    return days[~days["close"].between(*returns.outlier_fences(days["close"]))]


def _outliers(subject: Subject, fields: Fields) -> Figure:
    days = subject.window.days
    low, high = returns.outlier_fences(days["close"])
    method = f"closes more than 1.5 interquartile ranges beyond the quartiles: under {low:.2f} or over {high:.2f}"
    return Figure(value=len(outlying(days)), unit=COUNT, source=subject.source(method, days, ["close"]), **fields)


def _of_closes(name: str, label: str, method: str, compute: Callable[[Any], Any], aliases: str = "") -> Metric:
    return Metric(name, label, partial(_statistic, method, compute), aliases)


_BETA = "covariance of daily total returns with {}'s / the variance of those"
_CORRELATION = "Pearson correlation of daily total returns with {}'s"
METRICS = [
    Metric(
        "close", "close", partial(_on_day, "close", -1), "price, closing price, share price, stock price, last price"
    ),
    Metric("open", "open", partial(_on_day, "open", 0), "opening price"),
    Metric("high", "intraday high", partial(_extreme, "high", np.argmax)),
    Metric("low", "intraday low", partial(_extreme, "low", np.argmin)),
    Metric("total_return", "total return", partial(_return, "adj_close"), "return, performance, gain"),
    Metric("price_return", "price return", partial(_return, "close"), "price change, change"),
    Metric("annual_return", "annualised return", _annual_return, "cagr, annualized return"),
    Metric("growth", "value of {amount} invested", _growth, "growth of amount, investment value, worth"),
    Metric("volatility", "annualised volatility", _volatility, "vol, annualized volatility, risk"),
    Metric("max_drawdown", "maximum drawdown", _max_drawdown, "drawdown, worst drawdown, mdd"),
    Metric("beta", "beta against {other}", partial(_paired, _BETA, returns.beta)),
    Metric(
        "correlation",
        "correlation with {other}",
        partial(_paired, _CORRELATION, lambda both: np.corrcoef(both)[0, 1]),
        "corr",
    ),
    Metric("best_day", "best day", partial(_single_day, np.argmax)),
    Metric("worst_day", "worst day", partial(_single_day, np.argmin)),
    Metric(
        "volume",
        "average daily volume",
        partial(_volume, "mean of daily volumes", np.mean),
        "avg volume, average volume",
    ),
    Metric("total_volume", "total volume", partial(_volume, "sum of daily volumes", np.sum)),
    Metric("dividends", "dividends per share", lambda subject, fields: _paid(subject, subject.window.days, fields)),
    Metric("dividend_yield", "trailing dividend yield", _dividend_yield, "yield"),
    _of_closes(
        "mean", "mean close", "mean of closes", np.mean, "average, avg, average price, mean price, average close"
    ),
    _of_closes("median", "median close", "median of closes", np.median, "median price"),
    _of_closes("std", "standard deviation", "population deviation of closes", np.std, "stdev, stddev, std dev"),
    Metric("min", "lowest close", partial(_extreme, "close", np.argmin), "minimum, lowest, lowest price"),
    Metric("max", "highest close", partial(_extreme, "close", np.argmax), "maximum, highest, highest price, peak"),
    _of_closes(
        "iqr",
        "interquartile range",
        "upper less lower quartile",
        lambda closes: np.ptp(np.percentile(closes, [25, 75])),
    ),
    Metric("outliers", "number of outliers", _outliers),
]
GROUPS = {
    **dict.fromkeys(
        ("analyze", "analyse", "analysis", "statistic", "stat", "describe"),
        ("mean", "median", "std", "min", "max", "p25", "p75", "p90", "outliers"),
    ),
    **dict.fromkeys(("moving average", "sma", "ma"), ("sma_50", "sma_200")),
    "ohlc": ("open", "high", "low", "close"),
}


def _key(words: str) -> str:
    return " ".join(re.findall(r"[a-z]+|\d+", words.lower())).removesuffix("s")


_BY_WORDS = {
    _key(words): metric for metric in METRICS for words in (metric.name, metric.label, *metric.aliases.split(","))
}


def find_metrics(words: str) -> list[Metric] | None:
    """What a name or an everyday phrase stands for. Besides METRICS there are pN and sma_N, for any N."""
    key = _key(words)
    if key in GROUPS:
        return [metric for name in GROUPS[key] for metric in find_metrics(name) or ()]
    if match := re.fullmatch(r"p (\d\d?)|(\d\d?) (?:st |nd |rd |th )?percentile", key):
        rank = int(match[1] or match[2])
        ending = "th" if rank in (11, 12, 13) else {1: "st", 2: "nd", 3: "rd"}.get(rank % 10, "th")
        label = f"{rank}{ending} percentile"
        return [_of_closes(f"p{rank}", label, f"{label} of closes, interpolated", partial(np.percentile, q=rank))]
    average = r"(?:[sd]?ma|(?:simple )?moving average)"
    if match := re.fullmatch(rf"{average} ([1-9]\d{{0,2}})|([1-9]\d{{0,2}}) (?:d |day )?{average}", key):
        length = int(match[1] or match[2])
        return [Metric(f"sma_{length}", f"{length}-day moving average", partial(_moving_average, length))]
    return [_BY_WORDS[key]] if key and key in _BY_WORDS else None
