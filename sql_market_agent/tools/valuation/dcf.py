"""A company's DCF, from its statements and its price to the sentences of the answer."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import timedelta

from sql_market_agent.errors import InputError, NoDataError, ServiceError
from sql_market_agent.evidence import Figure, Result, escape
from sql_market_agent.evidence.markup import listing
from sql_market_agent.evidence.prose import Prose
from sql_market_agent.finance import unlevered
from sql_market_agent.finance.catalogue import catalogue
from sql_market_agent.finance.dcf import FADE, Dcf
from sql_market_agent.finance.fiscal import FiscalPeriod
from sql_market_agent.finance.statements import Statements
from sql_market_agent.finance.unlevered import COSTS, CashFlow
from sql_market_agent.market.directory import Company
from sql_market_agent.market.market import Market
from sql_market_agent.market.peers import industry
from sql_market_agent.market.quotes import STALE_RESULTS, Quotes
from sql_market_agent.market.statements import Loaded
from sql_market_agent.tools.context import Context
from sql_market_agent.tools.financials.tool import release_notes
from sql_market_agent.tools.valuation import tables as valuation_tables
from sql_market_agent.tools.valuation.assumptions import (
    Assumption,
    default_growth,
    default_margin,
    default_rates,
    default_tax,
)

YEARS = 5
LATE = timedelta(days=200)  # after a period's end, by when a newer report would be usual
FAR_FROM_LATEST = 0.25  # of the latest margin
MATERIAL = 0.02
_BANKING = re.compile(r"(?i)\bbank|consumer finance|mortgage")
_INSURING = re.compile(r"(?i)insurance(?! brokers)|managed health|healthcare plans")


@dataclass(frozen=True)
class Valued:
    result: Result
    dcf: Dcf
    flows: Sequence[CashFlow]
    price: Figure | None
    implied: Figure | None  # the growth at which the value is the price


def discounted_cash_flow(context: Context, loaded: Loaded, given: Mapping[str, Assumption], years: int) -> Valued:
    """Raises NoDataError, with the reason, for a company that a DCF doesn't suit."""
    try:
        return _valued(context, loaded, given, years)
    except NoDataError as error:
        raise NoDataError(f"No DCF is given for {loaded.statements.company}: {str(error).rstrip('.')}.") from None


def financial_kind(market: Market, statements: Statements) -> str | None:
    """ "a bank" or "an insurer", by its statements or by its industry."""
    trade = _trade(market, statements)
    if statements.is_bank or _BANKING.search(trade):
        return "a bank"
    return "an insurer" if unlevered.is_insurer(statements) or _INSURING.search(trade) else None


def is_landlord(market: Market, statements: Statements) -> bool:
    return "REIT" in _trade(market, statements)


def _trade(market: Market, statements: Statements) -> str:
    return (statements.symbol and industry(market, statements.symbol)) or ""


def _valued(context: Context, loaded: Loaded, given: Mapping[str, Assumption], years: int) -> Valued:
    market, statements, company = context.market, loaded.statements, loaded.statements.company
    if kind := financial_kind(market, statements):
        raw = "deposits and borrowing" if kind == "a bank" else "premiums and reserves"
        raise NoDataError(
            f"it is {kind}, whose {raw} are its operations, so it has no cash flow before financing. "
            "Judge it on earnings, book value and return on equity"
        )
    latest = unlevered.latest_year(statements)
    if market.today - latest.end > STALE_RESULTS:
        raise NoDataError(f"its latest statements end on {latest.end}, which is too long ago")
    if not (revenue := unlevered.reported(statements, "revenue", latest)) or revenue.value <= 0:
        raise NoDataError(f"it reports no revenue for {latest.label}, so there is none to project")
    statements.quote = Quotes(market, statements, current=True)
    price, unpriced = _price(statements)
    flows = _comparable(unlevered.cash_flows(statements, latest, default_tax(company)))
    rate, terminal = default_rates(context, statements, latest, is_priced=bool(price))
    chosen = {
        "growth": given.get("growth") or default_growth(statements, latest),
        "margin": given.get("margin") or default_margin(company, flows),
        "discount_rate": given.get("discount_rate", rate),
        "terminal_growth": given.get("terminal_growth", terminal),
    }
    growth, margin, rate_used, terminal_used = (assumption.figure for assumption in chosen.values())
    if terminal_used.value >= rate_used.value:
        raise InputError(
            f"Terminal growth of {terminal_used} is not below the discount rate of {rate_used}, so the value would "
            "be infinite. Lower terminal_growth, or raise discount_rate."
        )
    claims = unlevered.net_claims(statements, latest)
    shares = unlevered.diluted_shares(statements, latest) if price else None
    dcf = Dcf(revenue, claims, shares, growth, margin, rate_used, terminal_used, years)
    price = price if shares else None
    say, title = Prose(), str(Company(company, statements.name))
    implied = price and dcf.implied_growth(price)
    _conclude(say, dcf, escape(title), price, implied, unpriced)
    result = say.result(
        reading=f"{title} · DCF · from {latest.label}",
        notes=(
            *map(escape, [_cautions(market, statements, latest, flows, dcf), *loaded.notes]),
            *release_notes(market, loaded),
        ),
        tables=valuation_tables.tables(dcf, chosen, flows, price),
        partial=isinstance(unpriced, ServiceError) or any(each.failed for each in chosen.values()),
    )
    return Valued(result, dcf, flows, price, implied)


def _comparable(flows: list[CashFlow]) -> list[CashFlow]:
    """Some report stock pay or lease payments only yearly. Twelve months without them would flatter it."""
    if len(flows) > 1 and flows[-1].period.kind == "ttm":
        unreported = [flows[-2].parts[name].value for name in COSTS if name in flows[-2].parts.keys() - flows[-1].parts]
        if sum(unreported) > MATERIAL * abs(flows[-2].unlevered.value):
            return flows[:-1]
    return flows


def _price(statements: Statements) -> tuple[Figure | None, Exception]:
    """The price of one reported share, or why there is none to set a value against."""
    try:
        end = statements.calendar.ends[-1]
        price = statements.quote("price", statements.calendar.to_date(end) or statements.calendar.years[-1])
    except (NoDataError, ServiceError) as error:
        return None, error
    if price.unit != statements.currency:
        return None, NoDataError(f"the shares trade in {price.unit}, and the statements are in {statements.currency}")
    return price, NoDataError("no share count that covers every class is reported")


def _conclude(
    say: Prose, dcf: Dcf, title: str, price: Figure | None, implied: Figure | None, unpriced: Exception
) -> None:
    if dcf.equity_value.value <= 0:
        verdict = (
            f"On the assumptions below, the operations of {title} are worth {say(dcf.enterprise_value)}, which is less "
            f"than its net debt and other claims of {say(dcf.claims)}. That leaves nothing for the shares."
        )
    elif price:
        gap = dcf.against(price)
        verdict = (
            f"On the assumptions below, {title} is worth {say(dcf.value)} a share, against a close of {say(price)} on "
            f"{price.end}. That is {say.size(gap)} {'below' if gap.value < 0 else 'above'} the price."
        )
    else:
        verdict = (
            f"On the assumptions below, the equity of {title} is worth {say(dcf.value)}. It is not given per share or "
            f"set against a price: {escape(str(unpriced).partition('. ')[0].rstrip('.'))}."
        )
    say.add(
        verdict,
        f"All else equal, the price implies revenue growth of {say(implied)} a year to year {dcf.years}."
        if implied
        else None,
        "No growth rate from −50% to 100% gives that price." if price and not implied else None,
    )
    say.add(
        f"The assumptions are revenue growth of {say(dcf.growth)} a year to year {dcf.years}, moving to",
        f"{say(dcf.terminal)} by year {dcf.years + len(FADE)} and for ever after; unlevered cash flow of",
        f"{say(dcf.margin)} of revenue; and a discount rate of {say(dcf.rate)}.",
        f"The terminal value is {say(dcf.terminal_share)} of the value of operations.",
    )


def _cautions(market: Market, statements: Statements, latest: FiscalPeriod, flows: Sequence[CashFlow], dcf: Dcf) -> str:
    said = [f"The DCF discounts year-end cash flows to {latest.end}, and leaves lease liabilities out of debt."]
    if market.today - latest.end > LATE:
        said.append("No later statements could be had, so it is well behind the price.")
    if is_landlord(market, statements):
        said.append("A REIT buys its growth with capex and acquisitions, so a fixed cash flow margin suits it poorly.")
    if flows:
        wanted = ["stock_compensation"]
        if unlevered.has_interest_in_operations(statements):
            wanted += ["interest_expense", "interest_income"]
        else:
            said.append("Interest is not added back, since outside US GAAP it may already be under financing.")
        if "stock_compensation" in flows[-1].parts:
            said.append("Stock compensation counts as a cash cost.")
        if missing := [catalogue()[name].label for name in wanted if name not in flows[-1].parts]:
            said.append(f"Not reported for {flows[-1].period.label}, and so not adjusted for: {listing(missing)}.")
        if abs(dcf.margin.value - flows[-1].margin.value) > FAR_FROM_LATEST * abs(flows[-1].margin.value):
            said.append("The assumed margin is far from the latest one, and applies from the first year.")
    if not unlevered.reported(statements, "total_debt", latest):
        said.append("No debt is reported under the standard tags, so none is deducted.")
    if doubt := unlevered.cash_doubt(statements, latest):
        said.append(f"{doubt} Any that are missing would add to the value.")
    return " ".join(said)
