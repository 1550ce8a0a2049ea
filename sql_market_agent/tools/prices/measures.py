"""How each price metric is worked out. Each gives its figure, or raises NoDataError with the reason."""

from collections.abc import Callable
from typing import Any

import pandas as pd

from sql_market_agent.errors import NoDataError
from sql_market_agent.evidence import Figure
from sql_market_agent.evidence.units import COUNT, FRACTION, NUMBER, SHARES
from sql_market_agent.finance import returns
from sql_market_agent.finance.arithmetic import derive
from sql_market_agent.finance.dividends import DRIFT, YEAR, trailing_dividends
from sql_market_agent.finance.window import day_of
from sql_market_agent.tools.prices.subject import Fields, Subject

FEWEST_RETURNS = 2


def on_day(column: str, position: int, subject: Subject, _: Fields) -> Figure:
    return subject.price(column, subject.window.days, position)


def extreme(column: str, pick: Callable[[Any], Any], subject: Subject, fields: Fields) -> Figure:
    days = subject.window.days
    found = subject.price(column, days, int(pick(subject.values(column, days))))
    return found.model_copy(update=fields | {"end": found.end})


def statistic(method: str, compute: Callable[[Any], Any], subject: Subject, fields: Fields) -> Figure:
    days = subject.window.days
    source = subject.source(method, days, ["close"])
    return Figure(value=compute(days["close"].to_numpy()), unit=subject.history.unit, source=source, **fields)


def _ends(column: str, subject: Subject) -> dict[str, Figure]:
    subject.run(column)
    return {"start": subject.price(column, subject.window.run, 0), "end": subject.price(column, subject.window.run, -1)}


def period_return(column: str, subject: Subject, fields: Fields) -> Figure:
    is_sample = subject.history.stored and subject.window.run["dividend"].isna().all()
    if column == "close" and (is_sample or subject.history.adjusted_only):
        raise NoDataError(f"{subject.history.provider} has only closes adjusted for dividends. Ask for total return.")
    return derive("end / start - 1", _ends(column, subject), unit=FRACTION, **fields)


def annual_return(subject: Subject, fields: Fields) -> Figure:
    run = subject.window.run
    days = (day_of(run, -1) - day_of(run, 0)).days
    if days < 360:
        raise NoDataError("A return over less than a year is not annualised. Ask for total return.")
    source = subject.source("calendar days between the two closes / 365.25", run.iloc[[0, -1]], [subject.basis])
    years = Figure(value=days / 365.25, source=source, **subject.about("years", "years held"))
    inputs = _ends(subject.basis, subject) | {"years": years}
    return derive("(end / start) ^ (1 / years) - 1", inputs, unit=FRACTION, **fields)


def growth(subject: Subject, fields: Fields) -> Figure:
    assert subject.amount
    inputs = {"amount": subject.amount} | _ends(subject.basis, subject)
    return derive("amount * end / start", inputs, unit=subject.amount.unit, **fields)


def volatility(subject: Subject, fields: Fields) -> Figure:
    value = returns.volatility(subject.daily(FEWEST_RETURNS))
    source = subject.source("sample deviation of daily total returns × √252", subject.window.run, [subject.basis])
    return Figure(value=value, unit=FRACTION, source=source, **fields)


def max_drawdown(subject: Subject, fields: Fields) -> Figure:
    closes, run = subject.run(subject.basis).to_numpy(float), subject.window.run
    trough = int(returns.drawdowns(closes).argmin())
    ends = {"peak": int(closes[: trough + 1].argmax()), "trough": trough}
    inputs = {name: subject.price(subject.basis, run, position) for name, position in ends.items()}
    return derive("trough / peak - 1", inputs, unit=FRACTION, **fields)


def single_day(pick: Callable[[Any], Any], subject: Subject, fields: Fields) -> Figure:
    position, run = int(pick(returns.daily_returns(subject.daily()))), subject.window.run
    before, day = (subject.price(subject.basis, run, position + step) for step in (0, 1))
    return derive("day / before - 1", {"before": before, "day": day}, unit=FRACTION, **fields | {"end": day.end})


def paired(method: str, compute: Callable[[Any], Any], subject: Subject, fields: Fields) -> Figure:
    assert subject.other
    shared = returns.shared_returns(subject.daily(), subject.other.daily())
    if shared.shape[1] <= FEWEST_RETURNS or not shared.std(axis=1).all():
        raise NoDataError(f"It has too few days of movement in common with {subject.other.history.symbol}.")
    method = f"{method.format(subject.other.history.symbol)}, over {shared.shape[1]} days on which both traded"
    source = subject.source(method, subject.window.run, [subject.basis])
    return Figure(value=compute(shared), unit=NUMBER, source=source, **fields)


def volume(method: str, compute: Callable[[Any], Any], subject: Subject, fields: Fields) -> Figure:
    subject.need_every_day()
    days = subject.window.days
    if not subject.values("volume", days).any():
        raise NoDataError(f"{subject.history.provider} reports no volume for it.")
    return Figure(value=compute(days["volume"]), unit=SHARES, source=subject.source(method, days, ["volume"]), **fields)


def _paid(subject: Subject, days: pd.DataFrame, fields: Fields) -> Figure:
    paid = days[subject.values("dividend", days) > 0]
    source = subject.source("sum of cash dividends by ex-date", days if paid.empty else paid, ["dividend"])
    return Figure(value=paid["dividend"].sum(), unit=subject.history.unit, source=source, **fields)


def dividends(subject: Subject, fields: Fields) -> Figure:
    return _paid(subject, subject.window.days, fields)


def dividend_yield(subject: Subject, fields: Fields) -> Figure:
    end = subject.window.days.index[-1]
    bars = subject.history.bars.loc[:end]
    year = bars[bars.index > end - YEAR]
    if subject.values("dividend", year).any() and bars.index[0] > end - YEAR + DRIFT:
        raise NoDataError(f"It needs a year of dividends, and its prices begin on {day_of(bars, 0)}.")
    counted = trailing_dividends(bars)
    fields_of_sum = subject.about("dividends", "dividends per share", f"the year to {end.date()}")
    paid = _paid(subject, year if counted.empty else counted, fields_of_sum)
    inputs = {"dividends": paid, "close": subject.price("close", year, -1)}
    return derive("dividends / close", inputs, unit=FRACTION, **fields)


def moving_average(length: int, subject: Subject, fields: Fields) -> Figure:
    subject.need_every_day()
    days = subject.history.bars.loc[: subject.window.days.index[-1]].tail(length)
    if len(days) < length:
        raise NoDataError(f"It needs {length} closes, and there are {len(days)}.")
    source = subject.source(f"mean of the last {length} closes", days, ["close"])
    fields |= subject.about(fields["metric"], f"{length}-day moving average", str(subject.window.end))
    return Figure(value=days["close"].mean(), unit=subject.history.unit, source=source, **fields)


def outlying(days: pd.DataFrame) -> pd.DataFrame:
    return days[~days["close"].between(*returns.outlier_fences(days["close"]))]


def outliers(subject: Subject, fields: Fields) -> Figure:
    days = subject.window.days
    low, high = returns.outlier_fences(days["close"])
    method = f"closes more than 1.5 interquartile ranges beyond the quartiles: under {low:.2f} or over {high:.2f}"
    return Figure(value=len(outlying(days)), unit=COUNT, source=subject.source(method, days, ["close"]), **fields)
