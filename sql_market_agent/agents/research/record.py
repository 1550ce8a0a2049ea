"""A company's financial record: five years, the latest twelve months and the latest quarter."""

from collections.abc import Sequence
from contextlib import suppress

from sql_market_agent.errors import NoDataError
from sql_market_agent.evidence import Cell, Figure, Plot, Result, Series, Table, escape
from sql_market_agent.evidence.markup import capital, listing
from sql_market_agent.evidence.table import headed
from sql_market_agent.evidence.writing import Writing
from sql_market_agent.finance.catalogue import catalogue
from sql_market_agent.finance.fiscal import FiscalPeriod
from sql_market_agent.finance.statements import Statements
from sql_market_agent.finance.unlevered import latest_year, reported
from sql_market_agent.tools.financials.notes import LONG_YEAR

YEARS = 5
TAX_SWING = 0.05
LINES = """revenue revenue_growth gross_margin operating_margin net_income eps_diluted free_cash_flow stock_compensation
shareholder_returns net_debt return_on_invested_capital""".split()
FINANCIAL_LINES = """revenue revenue_growth net_interest_income premiums credit_loss_provision efficiency_ratio
net_income eps_diluted return_on_equity book_value_per_share deposits total_assets shareholder_returns""".split()
CHARTED = ("revenue", "net_income", "free_cash_flow")


def financial_record(statements: Statements, is_financial: bool) -> Result:
    years, latest = statements.calendar.years[-YEARS:], current_period(statements)
    periods = list(dict.fromkeys([*years, latest]))
    held = {
        name: [reported(statements, name, period) for period in periods]
        for name in (FINANCIAL_LINES if is_financial else LINES)
    }
    held = {name: row for name, row in held.items() if any(row)}
    if not held:
        raise NoDataError(f"The statements of {statements.company} have none of the main lines.")
    say = Writing()
    say.add(*_trend(say, statements, years), *_latest(say, statements, latest, is_financial))
    say.add(latest_quarter(say, statements) if latest.kind != "quarter" else None)
    rows: list[tuple[Cell, ...]] = [(caption(name), *row) for name, row in held.items()]
    labels = ["TTM" if period.kind == "ttm" else period.label for period in periods]
    restated = _restatements(statements, [(name, period) for name in held for period in periods])
    table = headed("Financial record", ["", *labels], rows)
    return say.result(tables=(table,), charts=_chart(held, labels), notes=(*_notes(periods, table), *restated))


def current_period(statements: Statements) -> FiscalPeriod:
    """The latest twelve months, or failing those the latest quarter."""
    try:
        return latest_year(statements)
    except NoDataError:
        if periods := statements.calendar.years or statements.calendar.quarters:
            return periods[-1]
        raise


def during(period: FiscalPeriod) -> str:
    return f"the twelve months to {period.end}" if period.kind == "ttm" else period.label


def caption(name: str) -> str:
    label = catalogue()[name].label
    return capital(label)


def with_growth(say: Writing, statements: Statements, name: str, period: FiscalPeriod) -> str | None:
    """Growth from or to a loss means nothing, so the earlier value is given instead."""
    if not (figure := reported(statements, name, period)):
        return None
    before = reported(statements, f"prior({name})", period)
    growth = before and before.value > 0 < figure.value and reported(statements, f"{name} growth", period)
    change = f" ({say.change(growth)})" if growth else f" ({say(before)} a year before)" if before else ""
    return f"{catalogue()[name].label} of {say(figure)}{change}"


def latest_quarter(say: Writing, statements: Statements) -> str | None:
    for quarter in statements.calendar.quarters[-1:]:
        names = ("revenue", "net_income", "eps_diluted")
        clauses = list(filter(None, (with_growth(say, statements, name, quarter) for name in names)))
        if clauses and quarter.end == statements.calendar.ends[-1]:
            return f"The latest reported quarter, {quarter.label} (to {quarter.end}), had {listing(clauses)}."
    return None


def _trend(say: Writing, statements: Statements, years: Sequence[FiscalPeriod]) -> list[str]:
    if len(years) < 3:
        return []
    first, last, span = years[0], years[-1], years[-1].year - years[0].year
    rates = {name: reported(statements, f"{span}-year {name} CAGR", last) for name in ("revenue", "eps_diluted")}
    clauses = [f"{catalogue()[name].label} was {say.change(rate)} a year" for name, rate in rates.items() if rate]
    said = [f"From {first.label} to {last.label}, {listing(clauses)}."] if clauses else []
    for name in ("operating_margin", "return_on_equity"):
        if (then := reported(statements, name, first)) and (now := reported(statements, name, last)):
            return [*said, f"{caption(name)} went from {say(then)} to {say(now)}."]
    return said


def _latest(say: Writing, statements: Statements, latest: FiscalPeriod, is_financial: bool) -> list[str]:
    names = ["revenue", "net_income", *([] if is_financial else ["free_cash_flow"])]
    clauses = list(filter(None, (with_growth(say, statements, name, latest) for name in names)))
    return [f"In {during(latest)} it had {listing(clauses)}."] if clauses else []


def tax_swing(say: Writing, statements: Statements, period: FiscalPeriod) -> str:
    now, then = (reported(statements, name, period) for name in ("effective_tax_rate", "prior(effective_tax_rate)"))
    if now and then and abs(now.value - then.value) > TAX_SWING:
        return f"The tax rate moved from {say(then)} to {say(now)}, which distorts the change in earnings."
    return ""


def _chart(held: dict[str, list[Figure | None]], labels: Sequence[str]) -> tuple[Plot, ...]:
    rows = {name: held[name] for name in CHARTED if name in held}
    series = tuple(
        Series(name=caption(name), x=tuple(labels), y=tuple(figure.value if figure else None for figure in row))
        for name, row in rows.items()
    )
    units = [figure.unit for row in rows.values() for figure in row if figure]
    if not series or len(labels) < 3:
        return ()
    title = listing(catalogue()[name].label for name in rows).capitalize()
    return (Plot(kind="bar", title=title, unit=units[0], series=series),)


def _restatements(statements: Statements, cells: Sequence[tuple[str, FiscalPeriod]]) -> list[str]:
    """The cautions on values that mix restated and unrestated periods."""
    notes: dict[str, None] = {}
    for name, period in cells:
        with suppress(NoDataError):
            parts = statements.value(catalogue()[name], period).lineage()
            notes |= {capital(part.note): None for part in parts if "restatement" in part.note}
    return [escape(" ".join(notes))] if notes else []


def _notes(periods: Sequence[FiscalPeriod], table: Table) -> tuple[str, ...]:
    said = [f"TTM is {during(period)}." for period in periods if period.kind == "ttm"]
    if long := [period.label for period in periods if period.days >= LONG_YEAR]:
        said.append(f"{listing(long)} had 53 weeks.")
    if any(cell is None for row in table.rows for cell in row):
        said.append("A dash in the financial record is a value that is not reported or not meaningful.")
    said.append("Values are as last restated, and per-share values are adjusted for splits.")
    return (escape(" ".join(said)),)
