"""What `prices` can measure. Each metric is a row of METRICS: its words, and the function that gives its figure."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from sql_market_agent.evidence import Figure
from sql_market_agent.finance import returns
from sql_market_agent.tools.prices import measures
from sql_market_agent.tools.prices.subject import Fields, Subject

ON_TOTAL_RETURN = "annual_return growth volatility max_drawdown beta correlation best_day worst_day".split()


@dataclass(frozen=True)
class Metric:
    name: str
    label: str
    measure: Callable[[Subject, Fields], Figure]
    aliases: str = ""  # separated by commas

    def name_for(self, subject: Subject) -> str:
        if self.name == "volume" and len(subject.window.days) == 1:
            return "volume"
        name = self.label.format(other=subject.other and subject.other.history.symbol, amount=subject.amount)
        return f"{name} (price only)" if subject.history.price_only and self.name in ON_TOTAL_RETURN else name

    def figure(self, subject: Subject) -> Figure:
        return self.measure(subject, subject.about(self.name, self.name_for(subject)) | {"end": subject.window.end})


def _of_closes(name: str, label: str, method: str, compute: Callable[[Any], Any], aliases: str = "") -> Metric:
    return Metric(name, label, partial(measures.statistic, method, compute), aliases)


_BETA = "covariance of daily total returns with {}'s / the variance of those"
_CORRELATION = "Pearson correlation of daily total returns with {}'s"
METRICS = [
    Metric(
        "close",
        "close",
        partial(measures.on_day, "close", -1),
        "price, closing price, share price, stock price, last price",
    ),
    Metric("open", "open", partial(measures.on_day, "open", 0), "opening price"),
    Metric("high", "intraday high", partial(measures.extreme, "high", np.argmax)),
    Metric("low", "intraday low", partial(measures.extreme, "low", np.argmin)),
    Metric("total_return", "total return", partial(measures.period_return, "adj_close"), "return, performance, gain"),
    Metric("price_return", "price return", partial(measures.period_return, "close"), "price change, change"),
    Metric("annual_return", "annualised return", measures.annual_return, "cagr, annualized return"),
    Metric("growth", "value of {amount} invested", measures.growth, "growth of amount, investment value, worth"),
    Metric("volatility", "annualised volatility", measures.volatility, "vol, annualized volatility, risk"),
    Metric("max_drawdown", "maximum drawdown", measures.max_drawdown, "drawdown, worst drawdown, mdd"),
    Metric("beta", "beta against {other}", partial(measures.paired, _BETA, returns.beta)),
    Metric(
        "correlation",
        "correlation with {other}",
        partial(measures.paired, _CORRELATION, lambda both: np.corrcoef(both)[0, 1]),
        "corr",
    ),
    Metric("best_day", "best day", partial(measures.single_day, np.argmax)),
    Metric("worst_day", "worst day", partial(measures.single_day, np.argmin)),
    Metric(
        "volume",
        "average daily volume",
        partial(measures.volume, "mean of daily volumes", np.mean),
        "avg volume, average volume",
    ),
    Metric("total_volume", "total volume", partial(measures.volume, "sum of daily volumes", np.sum)),
    Metric("dividends", "dividends per share", measures.dividends),
    Metric("dividend_yield", "trailing dividend yield", measures.dividend_yield, "yield"),
    _of_closes(
        "mean", "mean close", "mean of closes", np.mean, "average, avg, average price, mean price, average close"
    ),
    _of_closes("median", "median close", "median of closes", np.median, "median price"),
    _of_closes("std", "standard deviation", "population deviation of closes", np.std, "stdev, stddev, std dev"),
    Metric("min", "lowest close", partial(measures.extreme, "close", np.argmin), "minimum, lowest, lowest price"),
    Metric(
        "max", "highest close", partial(measures.extreme, "close", np.argmax), "maximum, highest, highest price, peak"
    ),
    _of_closes(
        "iqr",
        "interquartile range",
        "upper less lower quartile",
        lambda closes: np.ptp(np.percentile(closes, [25, 75])),
    ),
    Metric("outliers", "number of outliers", measures.outliers),
]
GROUPS = {
    **dict.fromkeys(
        ("analyze", "analyse", "analysis", "statistic", "stat", "describe"),
        ("mean", "median", "std", "min", "max", "p25", "p75", "p90", "outliers"),
    ),
    **dict.fromkeys(("moving average", "sma", "ma"), ("sma_50", "sma_200")),
    "ohlc": ("open", "high", "low", "close"),
}


def words_key(words: str) -> str:
    """The same whatever the case, punctuation or plural."""
    return " ".join(re.findall(r"[a-z]+|\d+", words.lower())).removesuffix("s")


_BY_WORDS = {
    words_key(words): metric for metric in METRICS for words in (metric.name, metric.label, *metric.aliases.split(","))
}


def find_metrics(words: str) -> list[Metric] | None:
    """What a name or an everyday phrase stands for. Besides METRICS there are pN and sma_N, for any N."""
    key = words_key(words)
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
        return [Metric(f"sma_{length}", f"{length}-day moving average", partial(measures.moving_average, length))]
    return [_BY_WORDS[key]] if key and key in _BY_WORDS else None
