"""A ranking, a filter or a count over the stored companies, and its SQL."""

from dataclasses import dataclass
from datetime import date, timedelta
from typing import Literal

from sql_market_agent.errors import InputError
from sql_market_agent.evidence.markup import listing
from sql_market_agent.evidence.units import FRACTION, MULTIPLE, NUMBER, SHARES
from sql_market_agent.finance.amounts import AMOUNT, read_amount
from sql_market_agent.finance.catalogue import catalogue
from sql_market_agent.finance.fiscal_phrases import Periods, parse_periods
from sql_market_agent.finance.periods import EARLIEST, parse_period
from sql_market_agent.finance.sessions import step
from sql_market_agent.finance.summary import AMOUNTS, RATIOS

SLACK = timedelta(days=7)  # a stock whose prices start or end further inside the period is left out

# Each gives (symbol, value) for the stocks in `span`, whose closes run from day `opening` to day `closing`.
_ENDS = (
    "SELECT s.symbol, {} FROM span s JOIN prices a ON a.symbol = s.symbol AND a.date = s.opening "
    "JOIN prices b ON b.symbol = s.symbol AND b.date = s.closing"
)
_DAYS = "FROM span s JOIN prices p ON p.symbol = s.symbol AND p.date {} s.opening AND p.date <= s.closing"
_OVER_DAYS = f"SELECT s.symbol, {{}} {_DAYS.format('>')} GROUP BY s.symbol"
_PEAK = "MAX(p.adj_close) OVER (PARTITION BY s.symbol ORDER BY p.date)"
PRICE_MEASURES = {
    "total_return": _ENDS.format("b.adj_close / a.adj_close - 1"),
    "price_return": _ENDS.format("b.close / a.close - 1"),
    "close": _ENDS.format("b.close"),
    "volatility": _OVER_DAYS.format("STDDEV(p.daily_return) * SQRT(252)"),
    "avg_volume": _OVER_DAYS.format("AVG(p.volume)"),
    "total_volume": _OVER_DAYS.format("SUM(p.volume)"),
    "dividend": _OVER_DAYS.format("SUM(p.dividend)"),
    "best_day": _OVER_DAYS.format("MAX(p.daily_return)"),
    "worst_day": _OVER_DAYS.format("MIN(p.daily_return)"),
    "max_drawdown": f"SELECT symbol, MIN(fall) FROM (SELECT s.symbol, p.adj_close / {_PEAK} - 1 AS fall "
    f"{_DAYS.format('>=')}) falls GROUP BY symbol",
}
STATEMENT_MEASURES = (*AMOUNTS, *RATIOS)
_PRICE_UNITS = {"close": "USD", "dividend": "USD", "avg_volume": SHARES, "total_volume": SHARES}


@dataclass(frozen=True)
class Condition:
    measure: str
    operator: Literal["<", ">"]
    value: float


@dataclass(frozen=True)
class Screen:
    shape: str  # highest, lowest, average, count or list
    measure: str | None = None
    conditions: tuple[Condition, ...] = ()
    period: str | None = None
    limit: int | None = None
    symbols: tuple[str, ...] = ()
    sectors: tuple[str, ...] = ()
    industries: tuple[str, ...] = ()  # a part of each one's name
    by_sector: bool = False
    fiscal_period: str | None = None  # of the statements, where it differs from `period`
    dated: bool = False  # each row also gives the days that its values are for

    @property
    def measures(self) -> list[str]:
        return list(dict.fromkeys(filter(None, [self.measure, *(condition.measure for condition in self.conditions)])))


def measure_unit(measure: str) -> str:
    if measure in PRICE_MEASURES:
        return _PRICE_UNITS.get(measure, FRACTION)
    unit = catalogue()[measure].unit
    return "USD" if unit in ("money", "per_share") else unit


def read_condition(measure: str, side: str, number: str) -> Condition:
    """`side` is above or below, and `number` is as people write it: 20%, -5%, $10B."""
    is_negative = number.startswith(("-", "−"))
    if not (match := AMOUNT.fullmatch(number[is_negative:])):
        raise InputError(f'"{number[:40]}" is not a number. Write it like 20%, 1.5 or $10B.')
    amount = read_amount(match)
    if measure in PRICE_MEASURES or measure in STATEMENT_MEASURES:
        unit = measure_unit(measure)
        if unit == FRACTION and amount.unit == NUMBER and amount.value >= 1:
            raise InputError(f"Is {number} a percentage? Write it with a % sign.")
        if amount.unit not in (unit, NUMBER) and {amount.unit, unit} != {FRACTION, MULTIPLE}:
            example = {FRACTION: "20%", "USD": "$100 or $10B"}.get(unit, "1.5 or 2M")
            raise InputError(f"{number} is not in the unit of {measure.replace('_', ' ')}. Write it like {example}.")
    if measure == "max_drawdown":  # "above 30%" and "below -30%" both mean deeper
        return Condition(measure, "<" if (side == "above") != is_negative else ">", -float(amount.value))
    return Condition(measure, ">" if side == "above" else "<", float(-amount.value if is_negative else amount.value))


def screen_sql(screen: Screen, today: date) -> str:
    if unknown := [name for name in screen.measures if name not in PRICE_MEASURES and name not in STATEMENT_MEASURES]:
        known = listing(name.replace("_", " ") for name in (*PRICE_MEASURES, *STATEMENT_MEASURES))
        raise InputError(
            f"I can't rank or screen by {unknown[0].replace('_', ' ')}. Name the companies, or use one of {known}."
        )
    tables, joins, labels = [], [], []
    tests = [f"{condition.measure} {condition.operator} {condition.value!r}" for condition in screen.conditions]
    if priced := [name for name in screen.measures if name in PRICE_MEASURES]:
        span, label = _span(screen.period or ("today" if priced == ["close"] else "past year"), today)
        tables = [span, *(f"of_{name}(symbol, {name}) AS ({PRICE_MEASURES[name]})" for name in priced)]
        joins = [f"JOIN of_{name} ON of_{name}.symbol = c.symbol" for name in priced]
        labels.append(label)
        tests += ["c.currency = 'USD'"] * bool({"close", "dividend"} & set(priced))
    if stated := [name for name in screen.measures if name not in PRICE_MEASURES]:
        join, label = _statements(screen.fiscal_period or screen.period, today, "USD" in map(measure_unit, stated))
        joins.append(join)
        labels.append(label)
    tests += [f"{name} IS NOT NULL" for name in screen.measures]
    outputs, ending = _outputs(screen, " and ".join(labels))
    if screen.dated:
        joins += ["JOIN span ON span.symbol = c.symbol"] * bool(priced)
        outputs += ["span.opening", "span.closing"] * bool(priced) + ["f.period_end"] * bool(stated)
    lines = [
        f"SELECT {', '.join(outputs)}",
        "FROM companies c",
        *joins,
        f"WHERE {' AND '.join([*_universe(screen), *tests])}",
    ]
    return "\n".join(filter(None, [tables and "WITH " + ",\n".join(tables), *lines, ending]))  # type: ignore[list-item]


def _span(phrase: str, today: date) -> tuple[str, str]:
    """As in `prices`, a period runs from the last close before it to the last close in it."""
    period = parse_period(phrase, today)
    if period.start > today:
        raise InputError(f"{period.label} is still to come. Give a period up to {today}.")
    if period.start == EARLIEST and not period.trading_days:
        raise InputError("Stocks' histories differ in length, so they can't be ranked over all time. Give a period.")
    end = min(period.end, today)
    start = step(end + timedelta(days=1), -period.trading_days) if period.trading_days else period.start
    if period.is_day:
        start = step(end + timedelta(days=1), -1)
    span = (
        f"span AS (SELECT symbol, MAX(CASE WHEN date < '{start}' THEN date END) AS opening, MAX(date) AS closing "
        f"FROM prices WHERE date BETWEEN '{start - SLACK}' AND '{end}' GROUP BY symbol "
        f"HAVING MAX(date) >= '{max(start, end - SLACK)}' AND MIN(date) < '{start}')"
    )
    return span, period.label


def _statements(phrase: str | None, today: date, is_money: bool) -> tuple[str, str]:
    """Amounts in different currencies can't be compared, so those are of dollar reporters only."""
    periods = parse_periods(phrase or "ttm", today)
    test, label = (" AND f.currency = 'USD'", ", in USD") if is_money else ("", "")
    if periods == Periods("ttm"):
        return f"JOIN financials_ttm f ON f.symbol = c.symbol{test}", f"TTM{label}"
    if periods == Periods("year"):
        latest = "(SELECT MAX(fiscal_year) FROM financials g WHERE g.symbol = c.symbol)"
        return (
            f"JOIN financials f ON f.symbol = c.symbol AND f.fiscal_year = {latest}{test}",
            f"latest fiscal year{label}",
        )
    if (
        periods.kind != "year"
        or periods.also
        or not (periods.first and periods.last)
        or periods.first[0] != periods.last[0]
    ):
        raise InputError(
            "Statements are screened for one fiscal year, or for the latest twelve months. Which do you want?"
        )
    year = periods.first[0]
    return f"JOIN financials f ON f.symbol = c.symbol AND f.fiscal_year = {year}{test}", f"FY{year}{label}"


def _universe(screen: Screen) -> list[str]:
    tests = [f"c.symbol IN ({', '.join(map(_text, screen.symbols))})" if screen.symbols else "c.kind = 'EQUITY'"]
    groups = [f"c.sector = {_text(sector)}" for sector in screen.sectors]
    groups += [f"c.industry LIKE {_text(f'%{industry}%')}" for industry in screen.industries]
    return tests + [f"({' OR '.join(groups)})"] * bool(groups)


def _outputs(screen: Screen, period: str) -> tuple[list[str], str]:
    """The columns, and the clauses that follow WHERE."""
    when = [f"{_text(period)} AS period"] * bool(period)
    limit = f" LIMIT {screen.limit}" if screen.limit else ""
    # A drawdown is negative, and the highest is the deepest.
    direction = "ASC" if (screen.shape == "lowest") != (screen.measure == "max_drawdown") else "DESC"
    if screen.shape in ("count", "average") or screen.by_sector:
        name = f"average_{screen.measure}" if screen.measure else "stocks"
        total = f"{f'AVG({screen.measure})' if screen.measure else 'COUNT(*)'} AS {name}"
        if screen.by_sector:
            return ["c.sector", *when, total], f"GROUP BY c.sector ORDER BY {name} {direction}{limit}"
        return [*when, total], ""
    order = f"{screen.measures[0]} {direction}" if screen.measures else "c.symbol"
    return ["c.symbol", *when, *(screen.measures or ["c.name"])], f"ORDER BY {order}{limit}"


def _text(words: str) -> str:
    return "'" + words.replace("'", "''") + "'"
