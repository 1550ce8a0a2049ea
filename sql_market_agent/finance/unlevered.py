"""What a DCF starts from, in a company's statements: its cash flow before financing, its debts and its shares."""

from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from sql_market_agent.errors import NoDataError
from sql_market_agent.evidence import Figure
from sql_market_agent.evidence.units import FRACTION, SHARES
from sql_market_agent.finance.arithmetic import derive
from sql_market_agent.finance.fiscal import FiscalPeriod
from sql_market_agent.finance.formulas import read_metric
from sql_market_agent.finance.securities import MAYBE_SHORT, SHORT, TOTAL
from sql_market_agent.finance.share_count import share_count
from sql_market_agent.finance.statements import Statements

YEARS = 3
INSURING = 0.2  # premiums, as a part of revenue
# Costs that operating cash flow less capex leaves out. Shares paid to staff cost the owners as cash would.
COSTS = ("stock_compensation", "finance_lease_payments")
CLAIMS = ("preferred_stock", "minority_interest", "temporary_equity")


@dataclass(frozen=True)
class CashFlow:
    period: FiscalPeriod
    revenue: Figure
    parts: dict[str, Figure]  # by metric, of those that are reported
    unlevered: Figure
    margin: Figure


def reported(statements: Statements, words: str, period: FiscalPeriod) -> Figure | None:
    """A metric or a formula, if the company has it. For `prior(x)`, it is the earlier period's own figure."""
    with suppress(NoDataError):
        value = statements.value(read_metric(words), period)
        return statements.as_figure(next(iter(value.inputs.values())) if words.startswith("prior(") else value)
    return None


def latest_year(statements: Statements) -> FiscalPeriod:
    """The trailing twelve months, or the last fiscal year if the reports don't give them."""
    calendar = statements.calendar
    for period in filter(None, [calendar.trailing(calendar.ends[-1]), *calendar.years[-1:]]):
        if reported(statements, "revenue", period) or reported(statements, "net_income", period):
            return period
    raise NoDataError("the statements that could be read cover no recent twelve months")


def is_insurer(statements: Statements) -> bool:
    shares = (reported(statements, "premiums / revenue", year) for year in statements.calendar.years[-1:])
    return any(share and share.value > INSURING for share in shares)


def has_interest_in_operations(statements: Statements) -> bool:
    """US GAAP puts interest in operating cash flow. Under IFRS it may be under financing, and so already left out."""
    return statements.currency == "USD" and not any(tag.startswith("ifrs-full:") for tag in statements.by_tag)


def cash_flows(statements: Statements, latest: FiscalPeriod, tax: Figure) -> list[CashFlow]:
    """The last fiscal years and the latest twelve months, oldest first, of those that report a cash flow."""
    periods = dict.fromkeys([*statements.calendar.years[-YEARS:], latest])
    return [flow for period in periods if (flow := _cash_flow(statements, period, tax))]


def _cash_flow(statements: Statements, period: FiscalPeriod, tax: Figure) -> CashFlow | None:
    interest = ("interest_expense", "interest_income") if has_interest_in_operations(statements) else ()
    names = ("operating_cash_flow", "capex", *COSTS, *interest)
    parts = {name: figure for name in names if (figure := reported(statements, name, period))}
    revenue = reported(statements, "revenue", period)
    if not (revenue and revenue.value > 0 and "operating_cash_flow" in parts and "capex" in parts):
        return None
    expression = " - ".join(name for name in parts if name not in interest)
    # Cash is counted in net debt, so the interest on it must not be counted again.
    for name, sign in zip(interest, "+-", strict=False):
        expression += f" {sign} {name} * (1 - tax)" if name in parts else ""
    inputs = parts | ({"tax": tax} if "(1 - tax)" in expression else {})
    flow = derive(expression, inputs, **_fields(statements, "unlevered cash flow", period, statements.currency))
    fields = _fields(statements, "unlevered cash flow margin", period, FRACTION)
    return CashFlow(
        period, revenue, parts, flow, derive("flow / revenue", {"flow": flow, "revenue": revenue}, **fields)
    )


def net_claims(statements: Statements, period: FiscalPeriod) -> Figure:
    """Debt, preferred stock and minorities, less cash and securities, as enterprise value counts them."""
    debt = statements.figure(read_metric("net_debt"), period)
    others = {name: figure for name in CLAIMS if (figure := reported(statements, name, period)) and figure.value}
    if not others:
        return debt
    fields = _fields(statements, "net debt and other claims", period, statements.currency)
    return derive(" + ".join(["net_debt", *others]), {"net_debt": debt} | others, **fields)


def cash_doubt(statements: Statements, period: FiscalPeriod) -> str:
    """Why the cash and investments in net debt may not be all that the company has, if there is a reason."""
    with suppress(NoDataError):
        note = statements.value(read_metric(TOTAL), period).note
        return note if note.startswith((SHORT, MAYBE_SHORT)) else ""
    return ""


def diluted_shares(statements: Statements, period: FiscalPeriod) -> Figure | None:
    """The latest count of every class, raised for options and awards as diluted EPS raises its own."""
    count, so_far = share_count(statements, period.end), statements.calendar.to_date(period.end)
    basic, diluted = (so_far and reported(statements, name, so_far) for name in ("shares_basic", "shares_diluted"))
    if not (count and basic and diluted and diluted.value > basic.value > 0):
        return count
    parts = {"outstanding": count, "diluted": diluted, "basic": basic}
    return derive("outstanding * diluted / basic", parts, **_fields(statements, "diluted shares", period, SHARES))


def _fields(statements: Statements, name: str, period: FiscalPeriod, unit: str) -> dict[str, Any]:
    return {
        "label": f"{statements.company} {name}, {period.label}",
        "unit": unit,
        "company": statements.company,
        "company_name": statements.name,
        "metric": name.replace(" ", "_"),
        "period": period.label,
        "end": period.end,
    }
