"""The charts and the table of rows that go with a `prices` answer."""

from collections.abc import Sequence
from typing import Literal

import pandas as pd

from sql_market_agent.errors import NoDataError
from sql_market_agent.evidence import Candles, Chart, Column, Plot, Series, Table
from sql_market_agent.evidence.units import NUMBER, SHARES
from sql_market_agent.finance.history import dated_rows, iso_days
from sql_market_agent.tools.prices.measures import outlying
from sql_market_agent.tools.prices.metrics import Metric
from sql_market_agent.tools.prices.subject import Subject

Kind = Literal["line", "candlestick", "rebased"]

MOST_LINES = 12
MOST_POINTS = 1500
MOST_CANDLES = 260
CONTEXT_DAYS = 63  # shown up to a single day


def price_charts(subjects: Sequence[Subject], metrics: Sequence[Metric], kind: Kind | None) -> list[Chart]:
    subjects = subjects[:MOST_LINES]
    if kind == "candlestick":
        return [_candles(subject) for subject in subjects]
    if kind == "rebased" or (kind is None and len(subjects) > 1):
        price_only = subjects[0].history.price_only or any(metric.name == "price_return" for metric in metrics)
        return [_rebased(subjects, price_only)]
    return [_line(subject, metrics) for subject in subjects]


def price_rows(subjects: Sequence[Subject]) -> Table:
    """The period's rows, which `python` gets by the result's handle."""
    if len(subjects) == 1:
        frame, unit = subjects[0].window.days.dropna(axis=1, how="all"), subjects[0].history.unit
        columns = [
            Column(name=name, unit={"volume": SHARES, "split": NUMBER}.get(name, unit)) for name in frame.columns
        ]
        title = f"{subjects[0].history.symbol} daily prices"
    else:
        frame = pd.DataFrame({subject.history.symbol: subject.window.run[subject.basis] for subject in subjects})
        columns = [Column(name=subject.history.symbol, unit=subject.history.unit) for subject in subjects]
        title = f"{'Closes' if subjects[0].history.price_only else 'Adjusted closes'}, from the last before the period"
    rows = dated_rows(frame.index, frame.to_numpy(float))
    source = subjects[0].source("daily prices", subjects[0].window.days, ["close"]) if len(subjects) == 1 else None
    heads = (Column(name="date"), *columns)
    # The cells are known to be plain, and checking tens of thousands takes longer than the rest of the answer.
    return Table.model_construct(title=title, columns=heads, rows=rows, source=source, detail=True)


def _shown(subject: Subject, bars: pd.DataFrame) -> tuple[pd.DataFrame, str]:
    if len(subject.window.days) > 1:
        return bars, subject.window.label
    return subject.history.bars.loc[: bars.index[-1]].tail(CONTEXT_DAYS), f"up to {subject.window.end}"


def line_series(name: str, values: "pd.Series[float]", dots: bool = False) -> Series:
    """A long series keeps its ends, and the highest and lowest point of each stretch."""
    values = values.dropna()
    if len(values) > MOST_POINTS:
        stretches = values.groupby(pd.RangeIndex(len(values)) * (MOST_POINTS // 2) // len(values))
        values = values[values.index.isin([*stretches.idxmin(), *stretches.idxmax(), *values.index[[0, -1]]])]
    return Series(name=name, x=iso_days(values.index), y=tuple(values.round(6).tolist()), dots=dots)


def _line(subject: Subject, metrics: Sequence[Metric]) -> Plot:
    history = subject.history
    days, label = _shown(subject, subject.window.days)
    series = [line_series(history.symbol, days["close"])]
    for metric in metrics:
        if metric.name.startswith("sma_"):
            average = history.bars["close"].rolling(int(metric.name.removeprefix("sma_"))).mean()
            series.append(line_series(metric.label, average[days.index]))
        elif metric.name == "outliers":
            series.append(line_series("Outliers", outlying(subject.window.days)["close"], dots=True))
    drawn = tuple(one for one in series if one.x)
    return Plot(kind="line", title=f"{history.symbol} close, {label}", unit=history.unit, series=drawn)


def _rebased(subjects: Sequence[Subject], price_only: bool) -> Plot:
    column, measure = ("close", "Price") if price_only else ("adj_close", "Total return")
    series = []
    for subject in subjects:
        run, label = _shown(subject, subject.window.run)
        series.append(line_series(subject.history.symbol, run[column] / run[column].iloc[0] * 100))
    return Plot(kind="line", title=f"{measure} rebased to 100, {label}", unit=NUMBER, series=tuple(series))


def _candles(subject: Subject) -> Candles:
    days, label = _shown(subject, subject.window.days)
    ways = {"open": "first", "high": "max", "low": "min", "close": "last"}
    candles, size = days[list(ways)].dropna(), "daily"
    if candles.empty:
        raise NoDataError(f"{subject.history.provider} has no opens, highs and lows for candles. Ask for a line chart.")
    for rule, longer in (("W", "weekly"), ("M", "monthly")):
        if len(candles) > MOST_CANDLES:
            dated = days.assign(day=days.index).groupby(pd.DatetimeIndex(days.index).to_period(rule))
            candles, size = dated.agg({**ways, "day": "last"}).set_index("day").dropna(), longer
    title = f"{subject.history.symbol} {size} prices, {label}"
    prices = {name: tuple(candles[name].round(6).tolist()) for name in ways}
    return Candles(title=title, unit=subject.history.unit, x=iso_days(candles.index), **prices)
