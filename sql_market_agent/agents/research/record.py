"""A company's financial record: five years, the latest twelve months and the latest quarter."""

from collections.abc import Sequence
from contextlib import suppress

from sql_market_agent.errors import NoDataError
from sql_market_agent.evidence import Cell, Figure, Plot, Result, Series, Table, escape
from sql_market_agent.evidence.markup import capital, listing
from sql_market_agent.evidence.prose import Prose
from sql_market_agent.evidence.table import headed
from sql_market_agent.finance.catalogue import catalogue
from sql_market_agent.finance.fiscal import FiscalPeriod
from sql_market_agent.finance.statements import Statements
from sql_market_agent.finance.unlevered import latest_year, reported
from sql_market_agent.tools.financials.notes import LONG_YEAR
from sql_market_agent.tools.valuation.tables import caption

YEARS = 5
FAR_APART = 0.08  # growth in net income and in operating income
OFF_PEAK = 0.95
LINES = """revenue revenue_growth gross_margin operating_margin net_income eps_diluted free_cash_flow stock_compensation
shareholder_returns net_debt return_on_invested_capital""".split()
FINANCIAL_LINES = """revenue revenue_growth net_interest_income premiums credit_loss_provision efficiency_ratio
net_income eps_diluted return_on_equity book_value_per_share deposits total_assets shareholder_returns""".split()
LOSSES = {"net_income": "a net loss", "operating_income": "an operating loss"}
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
    say = Prose()
    say.add(*_trend(say, statements, years), *_latest(say, statements, latest, is_financial))
    if latest.kind != "quarter":
        say.add(*_latest_quarter(say, statements))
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


def with_growth(say: Prose, statements: Statements, names: Sequence[str], period: FiscalPeriod) -> str:
    """ "revenue of $2.2B (up 5.0%) and a net loss of $40.0M (a loss of $55.0M a year before)"."""
    clauses = []
    for name in names:
        if not (figure := reported(statements, name, period)):
            continue
        label, before = catalogue()[name].label, reported(statements, f"prior({name})", period)
        clause = f"{LOSSES[name]} of {say.size(figure)}" if _is_loss(name, figure) else f"{label} of {say(figure)}"
        # Growth from or to a loss means nothing, so the earlier value is given instead.
        if before and before.value > 0 < figure.value and (growth := reported(statements, f"{label} growth", period)):
            clause += f" ({say.change(growth)})"
        elif before:
            then = f"a loss of {say.size(before)}" if _is_loss(name, before) else say(before)
            profit = "a profit of " if _is_loss(name, figure) and before.value > 0 else ""
            clause += f" ({profit}{then} a year before)"
        clauses.append(clause)
    return listing(clauses) if clauses else ""


def _is_loss(name: str, figure: Figure) -> bool:
    return name in LOSSES and figure.value < 0


def _latest_quarter(say: Prose, statements: Statements) -> list[str]:
    for quarter in statements.calendar.quarters[-1:]:
        is_latest = quarter.end == statements.calendar.ends[-1]
        if is_latest and (results := with_growth(say, statements, ("revenue", "net_income", "eps_diluted"), quarter)):
            said = f"The latest reported quarter, {quarter.label} (to {quarter.end}), had {results}."
            return [said, below_the_line(say, statements, quarter)]
    return []


def _trend(say: Prose, statements: Statements, years: Sequence[FiscalPeriod]) -> list[str]:
    if len(years) < 3:
        return []
    first, last, span = years[0], years[-1], years[-1].year - years[0].year
    rates = {name: reported(statements, f"{span}-year {name} CAGR", last) for name in ("revenue", "diluted EPS")}
    clauses = [
        f"{name} {'fell' if rate.value < 0 else 'grew'} {say.size(rate)} a year" for name, rate in rates.items() if rate
    ]
    for name in ("operating_margin", "return_on_equity"):
        if (then := reported(statements, name, first)) and (now := reported(statements, name, last)):
            clauses.append(f"{catalogue()[name].label} went from {say(then)} to {say(now)}")
            break
    said = [f"From {first.label} to {last.label}, {listing(clauses)}."] if clauses else []
    revenues = [figure for year in years if (figure := reported(statements, "revenue", year))]
    peak = max(revenues[1:], key=lambda figure: figure.value, default=None)
    if peak and revenues[-1].value < OFF_PEAK * peak.value:  # a rate from end to end would hide the cycle
        said.append(f"Revenue peaked in {peak.period}, at {say(peak)}.")
    return said


def _latest(say: Prose, statements: Statements, latest: FiscalPeriod, is_financial: bool) -> list[str]:
    names = ["revenue", "net_income", *([] if is_financial else ["free_cash_flow"])]
    results = with_growth(say, statements, names, latest)
    return [f"In {during(latest)} it had {results}."] if results else []


def below_the_line(say: Prose, statements: Statements, period: FiscalPeriod) -> str:
    """A warning where net income has moved unlike operating income, with the cause if that is tax."""
    names = ("net income growth", "operating income growth", "pre-tax income growth")
    net, operating, pretax = (reported(statements, name, period) for name in names)
    if not (net and operating) or min(net.value, operating.value) <= -1:
        return ""
    gap = abs((1 + net.value) / (1 + operating.value) - 1)
    if gap < FAR_APART:
        return ""
    now, then = (reported(statements, name, period) for name in ("effective_tax_rate", "prior(effective_tax_rate)"))
    cause = "items outside operations"
    if now and then and pretax and abs((1 + pretax.value) / (1 + operating.value) - 1) < gap / 2:
        cause = f"the tax rate, which went from {say(then)} to {say(now)}"
    return f"Operating income was {say.change(operating)}; net income differs mainly through {cause}."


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
