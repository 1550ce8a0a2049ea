"""The SQL of each measure that a screen takes from prices, on the conventions of the `prices` tool."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, timedelta

from sql_market_agent.errors import InputError
from sql_market_agent.finance.history import YEARLY_COLUMNS
from sql_market_agent.finance.periods import EARLIEST, parse_period
from sql_market_agent.finance.sessions import step

DAY = timedelta(days=1)
SLACK = timedelta(days=7)  # a stock whose prices start or end further inside the period is left out
AT_A_DAY = {"close", "dividend_yield"}

_OWN = "FROM prices p WHERE p.symbol = s.symbol AND"
_DAYS = f"{_OWN} p.date > s.opening AND p.date <= s.closing"
_RUN = "p.date >= s.opening AND p.date <= s.closing"
_BY_DATE = "OVER (ORDER BY p.date)"


def _on(day: str, column: str) -> str:
    return f"(SELECT p.{column} {_OWN} p.date = s.{day})"


def _as_number(day: str) -> str:
    """A count of days in months of 31, in which 372 is a year on either database."""
    parts = {"1, 4": " * 372", "6, 2": " * 31", "9, 2": ""}
    terms = (f"CAST(SUBSTR(CAST({day} AS TEXT), {place}) AS INTEGER){days}" for place, days in parts.items())
    return f"({' + '.join(terms)})"


# Each is the value for a stock `s`, whose closes run from day `opening` to day `closing`. Names in braces are days.
# They are subqueries and not joins, for which SQLite may choose an order that takes minutes.
PRICE_MEASURES = {
    "total_return": f"{_on('closing', 'adj_close')} / {_on('opening', 'adj_close')} - 1",
    "price_return": f"{_on('closing', 'close')} / {_on('opening', 'close')} - 1",
    "close": _on("closing", "close"),
    "volatility": f"(SELECT STDDEV(p.daily_return) * SQRT(252) {_DAYS})",
    "avg_volume": f"(SELECT AVG(p.volume) {_DAYS})",
    "total_volume": f"(SELECT SUM(p.volume) {_DAYS})",
    "dividend": f"(SELECT SUM(p.dividend) {_DAYS})",
    "best_day": f"(SELECT MAX(p.daily_return) {_DAYS})",
    "worst_day": f"(SELECT MIN(p.daily_return) {_DAYS})",
    "max_drawdown": (
        f"(SELECT MIN(fall) FROM (SELECT p.adj_close / MAX(p.adj_close) {_BY_DATE} - 1 AS fall {_OWN} {_RUN}) falls)"
    ),
    "dividend_yield": (  # each of a year's payments once, as in finance/dividends.py
        "(SELECT COALESCE(SUM(dividend), 0) FROM (SELECT dividend, age, MIN(age) OVER () AS newest, "
        "FIRST_VALUE(dividend) OVER (ORDER BY age) AS latest "
        f"FROM (SELECT p.dividend, {_as_number('s.closing')} - {_as_number('p.date')} AS age "
        f"{_OWN} p.date > '{{year_before}}' AND p.date <= s.closing AND p.dividend > 0) paid) aged "
        "WHERE age - newest < 358 AND (age < 372 OR age < 386 AND dividend <= 1.5 * latest)) "
        f"/ {_on('closing', 'close')}"
    ),
    "beta": (
        "(SELECT CASE WHEN COUNT(own) > 2 AND MIN(date) < '{start}' AND MAX(date) >= '{near_end}' "
        "THEN COVAR_SAMP(own, market) / NULLIF(VARIANCE(market), 0) END "
        f"FROM (SELECT p.date, p.adj_close / LAG(p.adj_close) {_BY_DATE} - 1 AS own, "
        f"m.adj_close / LAG(m.adj_close) {_BY_DATE} - 1 AS market "
        f"FROM prices p JOIN prices m ON m.symbol = 'SPY' AND m.date = p.date "
        f"WHERE p.symbol = s.symbol AND {_RUN}) moves)"
    ),
}


@dataclass(frozen=True)
class Span:
    """As in `prices`, a period runs from the last close before it to the last close in it."""

    start: date
    end: date
    label: str
    year: int | None  # if it is a calendar year that has ended

    def tables(self, measures: Sequence[str], universe: str) -> str:
        """For WITH: `priced`, with the days and measures of each company `c` that passes the test `universe`."""
        near_end = max(self.start, self.end - SLACK)
        days = {"start": self.start, "near_end": near_end, "year_before": near_end - timedelta(days=381)}
        values = ", ".join(self._value(name).format(**days) for name in measures)
        return (
            f"span AS MATERIALIZED (SELECT c.symbol, {_last_day(self.start - SLACK, self.start - DAY)} AS opening, "
            f"{_last_day(near_end, self.end)} AS closing FROM companies c WHERE {universe}),\n"
            f"priced(symbol, opening, closing, {', '.join(measures)}) AS MATERIALIZED "
            f"(SELECT symbol, opening, closing, {values} FROM span s WHERE opening < closing)"
        )

    def _value(self, measure: str) -> str:
        if self.year and measure in YEARLY_COLUMNS:
            return f"(SELECT y.{measure} FROM yearly y WHERE y.symbol = s.symbol AND y.year = {self.year})"
        return PRICE_MEASURES[measure]


def _last_day(start: date, end: date) -> str:
    return f"(SELECT MAX(p.date) FROM prices p WHERE p.symbol = c.symbol AND p.date BETWEEN '{start}' AND '{end}')"


def read_span(phrase: str | None, measures: Sequence[str], today: date) -> Span:
    is_at_a_day = AT_A_DAY.issuperset(measures)
    period = parse_period(phrase or ("today" if is_at_a_day else "past year"), today)
    if period.start > today:
        raise InputError(f"{period.label} is still to come. Give a period up to {today}.")
    if period.start == EARLIEST and not period.trading_days:
        raise InputError("Stocks' histories differ in length, so they can't be ranked over all time. Give a period.")
    start, end = period.start, min(period.end, today)
    if period.is_day and is_at_a_day:  # the day's own close may be still to come
        start = end - SLACK
    elif period.is_day or period.trading_days:
        start = step(end + DAY, -(period.trading_days or 1))
    is_year = (start, end) == (date(end.year, 1, 1), date(end.year, 12, 31)) and end < today
    return Span(start, end, period.label, end.year if is_year else None)
