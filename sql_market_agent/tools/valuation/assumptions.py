"""A DCF's assumptions: those that were given, and defaults from the company's history and the 10-year yield."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from statistics import median, median_low
from typing import Any

from sql_market_agent.errors import InputError, NoDataError, ServiceError
from sql_market_agent.evidence import Figure, Stated
from sql_market_agent.evidence.markup import listing
from sql_market_agent.evidence.units import FRACTION
from sql_market_agent.finance.fiscal import FiscalPeriod
from sql_market_agent.finance.statements import Statements
from sql_market_agent.finance.unlevered import CashFlow, reported
from sql_market_agent.tools.context import Context
from sql_market_agent.tools.definition import Tool
from sql_market_agent.tools.macro.tool import macro
from sql_market_agent.tools.prices.tool import prices
from sql_market_agent.tools.running import run_tool

# Each argument's name in words, and the least and the most that it may be.
RATES = {
    "growth": ("revenue growth", -0.5, 1.0),
    "margin": ("cash flow margin", 0.001, 1.0),
    "discount_rate": ("discount rate", 0.01, 0.5),
    "terminal_growth": ("terminal growth", -0.1, 0.1),
}
GROWTH_MEASURES = ("revenue_growth", "revenue_cagr_3y", "revenue_cagr_5y")
GROWTH = (-0.05, 0.25)
BETA = (0.7, 1.6)
EQUITY_PREMIUM = 0.045
CREDIT_SPREAD = 0.015
LEAST_RATE = 0.075  # a long yield near zero is no reason to value a business as a bond
PLAIN_RATE = 0.09
TERMINAL = 0.03
SLOW_TERMINAL = 0.02  # for a company that is growing more slowly than that
TAX = 0.21


@dataclass(frozen=True)
class Assumption:
    figure: Figure
    basis: tuple[Figure, ...] = ()  # what a default was drawn from
    failed: bool = False  # a service that it needed


def read_rates(context: Context, **typed: str | None) -> dict[str, Assumption]:
    return {name: Assumption(_read_rate(context, name, words)) for name, words in typed.items() if words is not None}


def _read_rate(context: Context, name: str, words: str) -> Figure:
    label, least, most = RATES[name]
    found = re.fullmatch(r"([-+]?(?:\d{1,4}(?:\.\d*)?|\.\d+)) ?(%|percent)?", words.strip().replace("−", "-"))
    # Without its sign, 0.5 could be a half or half a percent.
    if not found or not (found[2] or abs(float(found[1])) < 0.5):
        raise InputError(f"Write the {label} as a percentage, such as {name}=8%.")
    value = float(f"{found[1]}e-2" if found[2] else found[1])
    if not least <= value <= most:
        raise InputError(f"Give a {label} from {least * 100:g}% to {most * 100:g}%.")
    return context.stated(f"Assumed {label}", value, FRACTION, f"{name}={words}")


def assumed(company: str, name: str, value: float, words: str) -> Figure:
    """Rounded, so that typing it back gives the same result."""
    source = Stated(by="assumption", words=words)
    return Figure(
        label=f"{company} assumed {name}",
        value=round(value, 3 if abs(value) >= 0.03 else 4),
        unit=FRACTION,
        source=source,
    )


def default_growth(statements: Statements, latest: FiscalPeriod) -> Assumption:
    years = statements.calendar.years[-1:]
    # Yahoo gives too few quarters for the growth of twelve months.
    periods = (*([latest] if reported(statements, "revenue_growth", latest) else years), *years * 2)
    history = [f for name, at in zip(GROWTH_MEASURES, periods, strict=False) if (f := reported(statements, name, at))]
    if not history:
        raise NoDataError("it has no earlier year to measure growth from. Give one, as in growth=5%")
    middle = (history[0].value + median_low(figure.value for figure in history)) / 2
    words = "halfway between its latest growth and the middle of its 1-, 3- and 5-year rates"
    words = words if history[2:] else "from the little history that it has"
    if (held := _within(middle, GROWTH)) != middle:
        words += f", held to {held:.0%}"
    return Assumption(assumed(statements.company, "revenue growth", held, words), tuple(history))


def default_margin(company: str, flows: Sequence[CashFlow]) -> Assumption:
    if not flows:
        raise NoDataError(f"its operating cash flow or its capex is not reported. Try /valuation {company} margin=15%")
    margins = tuple(flow.margin for flow in flows)
    words = f"the median of {listing(flow.period.label for flow in flows)}"
    figure = assumed(company, "cash flow margin", median(margin.value for margin in margins), words)
    if figure.value <= 0 or margins[-1].value <= 0:
        raise NoDataError(
            "its unlevered cash flow, after stock compensation, is negative now or has often been, so its "
            f"history gives no margin to project. Give the one that you expect, as in /valuation {company} margin=15%"
        )
    return Assumption(figure, margins)


def default_tax(company: str) -> Figure:
    return assumed(company, "tax rate on interest", TAX, "the US federal rate")


def default_rates(
    context: Context, statements: Statements, latest: FiscalPeriod, is_priced: bool
) -> tuple[Assumption, Assumption]:
    """The discount rate, as a weighted cost of capital, and terminal growth."""
    company, is_dollars = statements.company, statements.currency == "USD"
    bond, failed = _first_figure(context, macro, series=["10y treasury"]) if is_dollars else (None, False)
    if not bond:
        why = "the 10-year yield could not be had" if is_dollars else f"we have no bond yield in {statements.currency}"
        rate = assumed(company, "discount rate", PLAIN_RATE, f"a round figure, since {why}")
        return Assumption(rate, failed=failed), _terminal(statements, latest, None)
    beta, failed = _first_figure(context, prices, companies=[company], metrics=["beta"], period="last 5 years")
    used = _within((2 * beta.value + 1) / 3, BETA) if beta else 1  # betas drift towards 1
    cost = bond.value + used * EQUITY_PREMIUM
    words = f"the 10-year yield plus {EQUITY_PREMIUM:.1%} times "
    words += f"an adjusted beta of {used:.2f}" if beta else "a beta of 1, for want of prices"
    debt, cap = (reported(statements, name, latest) if is_priced else None for name in ("total_debt", "market_cap"))
    if debt and cap and (weight := debt.value / (debt.value + cap.value)) >= 0.005:
        cost += weight * ((bond.value + CREDIT_SPREAD) * (1 - TAX) - cost)
        words += f", with {weight:.0%} debt at the yield plus {CREDIT_SPREAD:.1%} before tax"
    if cost < LEAST_RATE:
        cost, words = LEAST_RATE, f"{words}; raised to {LEAST_RATE:.1%}"
    rate = assumed(company, "discount rate", cost, words)
    return Assumption(rate, tuple(filter(None, (bond, beta))), failed), _terminal(statements, latest, bond)


def _terminal(statements: Statements, latest: FiscalPeriod, bond: Figure | None) -> Assumption:
    value, words = TERMINAL, "about an economy's long-run growth"
    with suppress(NoDataError):
        if default_growth(statements, latest).figure.value < TERMINAL:
            value, words = SLOW_TERMINAL, "about inflation, since it has been growing slowly"
    if bond and bond.value < value:
        value, words = bond.value, "held to the 10-year yield"
    return Assumption(assumed(statements.company, "terminal growth", value, words))


def _first_figure(context: Context, tool: Tool, **args: Any) -> tuple[Figure | None, bool]:
    """And whether a service failed."""
    try:
        return run_tool(context, tool, args).figures[0], False
    except (InputError, NoDataError, ServiceError) as error:
        return None, isinstance(error, ServiceError)


def _within(value: float, bounds: tuple[float, float]) -> float:
    return min(max(value, bounds[0]), bounds[1])
