"""A ranking, a filter or a count over the stored companies, and its SQL."""

from dataclasses import dataclass
from datetime import date
from typing import Literal

from sql_market_agent.errors import InputError
from sql_market_agent.evidence.markup import listing
from sql_market_agent.evidence.units import FRACTION, MULTIPLE, NUMBER, SHARES
from sql_market_agent.finance.amounts import AMOUNT, read_amount
from sql_market_agent.finance.catalogue import catalogue
from sql_market_agent.finance.fiscal_phrases import Periods, parse_periods
from sql_market_agent.finance.periods import finance_period
from sql_market_agent.finance.summary import AMOUNTS, RATIOS
from sql_market_agent.store.multiples import MEASURES as MULTIPLES
from sql_market_agent.tools.screen_prices import PRICE_MEASURES, SLACK, read_span

__all__ = [
    "PRICE_MEASURES",
    "STATEMENT_MEASURES",
    "Condition",
    "Screen",
    "measure_unit",
    "read_condition",
    "screen_sql",
]

REPORTED = (*AMOUNTS, *RATIOS)
STATEMENT_MEASURES = (*REPORTED, *MULTIPLES)
_PRICE_UNITS = {"close": "USD", "dividend": "USD", "avg_volume": SHARES, "total_volume": SHARES, "beta": NUMBER}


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


@dataclass(frozen=True)
class _Source:
    """What one kind of measure adds to the query."""

    label: str  # of the period
    join: str
    days: tuple[str, ...]  # the columns that date its values
    tables: str = ""  # for WITH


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
    sources = _sources(screen, today)
    outputs, ending = _outputs(screen, " and ".join(source.label for source in sources))
    if screen.dated:
        days = {day.partition(".")[2]: day for source in reversed(sources) for day in source.days}
        outputs += days.values()
    tests = [f"{condition.measure} {condition.operator} {condition.value!r}" for condition in screen.conditions]
    tests += [f"{name} IS NOT NULL" for name in screen.measures]
    lines = [
        *(f"WITH {source.tables}" for source in sources if source.tables),
        f"SELECT {', '.join(outputs)}",
        "FROM companies c",
        *(source.join for source in sources),
        f"WHERE {' AND '.join([_universe(screen), *tests])}",
        ending,
    ]
    return "\n".join(filter(None, lines))


def _sources(screen: Screen, today: date) -> list[_Source]:
    kinds = ((PRICE_MEASURES, _prices), (REPORTED, _statements), (MULTIPLES, _multiples))
    wanted = (([name for name in screen.measures if name in known], source) for known, source in kinds)
    return [source(screen, measures, today) for measures, source in wanted if measures]


def _prices(screen: Screen, measures: list[str], today: date) -> _Source:
    span = read_span(screen.period, measures, today)
    join = f"JOIN priced ON priced.symbol = c.symbol{_in_dollars('c', measures)}"
    label = f"{span.label}, beta against SPY" if "beta" in measures else span.label
    return _Source(label, join, ("priced.opening", "priced.closing"), span.tables(measures, _universe(screen)))


def _statements(screen: Screen, measures: list[str], today: date) -> _Source:
    periods, dollars = parse_periods(screen.fiscal_period or screen.period or "ttm", today), _in_dollars("f", measures)
    first, last = periods.first, periods.last
    if periods == Periods("ttm"):
        label, view, year = "TTM", "financials_ttm", ""
    elif periods == Periods("year"):
        label, view = "latest fiscal year", "financials"
        year = " AND f.fiscal_year = (SELECT MAX(fiscal_year) FROM financials g WHERE g.symbol = c.symbol)"
    elif periods.kind == "year" and not periods.also and first and last and first[0] == last[0]:
        label, view, year = f"FY{first[0]}", "financials", f" AND f.fiscal_year = {first[0]}"
    else:
        raise InputError(
            "Statements are screened for one fiscal year, or for the latest twelve months. Which do you want?"
        )
    join = f"JOIN {view} f ON f.symbol = c.symbol{year}{dollars}"
    return _Source(f"{label}, in USD" if dollars else label, join, ("f.period_end",))


def _multiples(screen: Screen, measures: list[str], today: date) -> _Source:
    """They are today's. A period may stand beside them only where it is another measure's."""
    phrase = screen.fiscal_period or (screen.period if measures == screen.measures else None)
    if phrase and not _is_now(phrase, today):
        raise InputError(
            "Market caps and multiples are screened at the latest close, on the latest twelve months. "
            "For an earlier day, set the as-of date."
        )
    join = f"JOIN multiples m ON m.symbol = c.symbol AND m.price_date >= '{today - SLACK}'{_in_dollars('m', measures)}"
    return _Source("at the latest close", join, ("m.period_end",))


def _is_now(phrase: str, today: date) -> bool:
    days = finance_period(phrase, today)
    return bool(days and days.start == today) or parse_periods(phrase, today) == Periods("ttm")


def _in_dollars(alias: str, measures: list[str]) -> str:
    """Amounts in different currencies can't be compared."""
    return f" AND {alias}.currency = 'USD'" if "USD" in map(measure_unit, measures) else ""


def _universe(screen: Screen) -> str:
    listed = f"c.symbol IN ({', '.join(map(_text, screen.symbols))})" if screen.symbols else "c.kind = 'EQUITY'"
    groups = [f"c.sector = {_text(sector)}" for sector in screen.sectors]
    groups += [f"c.industry LIKE {_text(f'%{industry}%')}" for industry in screen.industries]
    return f"{listed} AND ({' OR '.join(groups)})" if groups else listed


def _outputs(screen: Screen, period: str) -> tuple[list[str], str]:
    """The columns, and the clauses that follow WHERE."""
    when = [f"{_text(period)} AS period"] if period else []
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
