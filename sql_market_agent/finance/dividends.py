"""Which dividends make up a trailing year."""

import pandas as pd

DRIFT = pd.Timedelta(days=14)  # how far an ex-date may move from one year to the next
YEAR = pd.DateOffset(years=1)
USUAL = 1.5  # times the latest dividend. A larger one is taken for a special, which nothing follows


def trailing_dividends(bars: pd.DataFrame) -> pd.DataFrame:
    """The bars with the dividends of the year to the last bar, each of a year's payments once.

    Ex-dates drift, so twelve months by the calendar now and then hold five quarterly dividends, or three.
    """
    start = bars.index[-1] - YEAR
    paid: pd.DataFrame = bars[(bars["dividend"] > 0) & (bars.index > start - DRIFT)]
    if paid.empty:
        return paid
    drift = min(DRIFT, pd.Timedelta(paid.index.to_series().diff().median()) / 2) if len(paid) > 2 else DRIFT
    is_followed = paid.index <= paid.index[-1] - YEAR + drift
    is_due = (paid.index > start - drift) & (paid["dividend"] <= USUAL * paid["dividend"].iloc[-1])
    counted: pd.DataFrame = paid[~is_followed & ((paid.index > start) | is_due)]
    return counted
