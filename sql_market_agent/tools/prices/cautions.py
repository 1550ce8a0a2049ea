"""What a reader would otherwise take a price figure to be."""

from collections.abc import Iterator, Sequence

import pandas as pd

from sql_market_agent.evidence import Figure
from sql_market_agent.evidence.markup import listing
from sql_market_agent.finance.splits import is_true_split
from sql_market_agent.tools.prices.metrics import Metric
from sql_market_agent.tools.prices.subject import Subject

WEEKEND_SHARE = 0.2  # of the bars, for a market that never closes


def cautions(subjects: Sequence[Subject], metrics: Sequence[Metric], figures: Sequence[Figure]) -> Iterator[str]:
    for subject in subjects:
        symbol, days = subject.history.symbol, subject.window.days
        own = (figure for figure in figures if figure.company == symbol and figure.metric != "growth")
        dates = [figure.end or subject.window.start for figure in own if figure.unit == subject.history.unit]
        splits = subject.history.bars["split"]
        if dates and len(later := splits[(splits > 0) & (splits.index > pd.Timestamp(min(dates)))]):
            events = (
                f"the {'split' if is_true_split(ratio) else 'spin-off'} of {day.date()}"
                for day, ratio in zip(later.index, later, strict=True)
            )
            yield f"{symbol}'s prices are adjusted for {listing(events)}, so earlier ones are not as they traded."
        is_always_open = (pd.DatetimeIndex(days.index).day_of_week > 4).mean() > WEEKEND_SHARE
        if is_always_open and any(metric.name == "volatility" for metric in metrics):
            yield f"{symbol} also trades at weekends, so a stock's trading year understates its volatility."
