"""What is asked of a company's statements, and the values that answer it."""

import ast
import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import date

from sql_market_agent.errors import InputError, NoDataError, ServiceError
from sql_market_agent.finance.catalogue import (
    STATEMENT_NAMES,
    Metric,
    Statement,
    catalogue,
    find_metric,
    find_statement,
)
from sql_market_agent.finance.fiscal import QUARTER_DAYS, FiscalPeriod
from sql_market_agent.finance.fiscal_phrases import Periods, parse_periods
from sql_market_agent.finance.formulas import parse_formula, read_metric, years_in
from sql_market_agent.finance.statements import Statements
from sql_market_agent.finance.value import Value

MOST_METRICS = 40
SUMMARY = (
    "revenue revenue_growth net_interest_income gross_margin operating_margin efficiency_ratio net_income eps_diluted "
    "free_cash_flow"
).split()
# Words for several metrics at once. Those that stand for none ask for the summary.
GROUPS = {
    "margins": "gross_margin, operating_margin, net_margin, fcf_margin",
    "dupont analysis": "roe, net_margin, asset_turnover, average leverage = avg(total_assets) / avg(equity)",
    **dict.fromkeys(("ratios", "key ratios"), "operating_margin, return_on_equity, current_ratio, debt_to_equity"),
    **dict.fromkeys(("multiples", "valuation"), "pe_ratio, ev_to_ebitda, price_to_sales, fcf_yield, price_to_book"),
    **dict.fromkeys(("statements", "financial statements"), "income statement, balance sheet, cash flow statement"),
    **dict.fromkeys(("summary", "key metrics", "key figures", "financials", "results"), ""),
}
SUMMARY_HEADLINES = ("revenue", "revenue_growth", "net_income", "eps_diluted")
HEADLINES = {
    "income": ("revenue", "operating_income", "net_income", "eps_diluted"),
    "balance": ("total_assets", "total_liabilities", "equity"),
    "cash_flow": ("operating_cash_flow", "capex", "free_cash_flow"),
}
RECENT_YEARS = Periods("year", count=3)  # of a whole statement, when no period is named
# With no period named, each metric is given for the first of these that has it.
NEWEST = (Periods("ttm"), Periods("year"), Periods("quarter"), Periods("ytd"))


@dataclass(frozen=True)
class Request:
    metrics: tuple[Metric, ...]  # those asked for by name. A reason is given for any that is missing
    extras: tuple[Metric, ...]  # those of a summary or a whole statement, shown where the company has them
    statements: tuple[Statement, ...]
    periods: Periods | None

    @property
    def stated(self) -> list[Metric]:
        """Those that the text states. The rest are in the table."""
        headlines = [name for statement in self.statements for name in HEADLINES[statement]]
        if self.extras and not self.statements:
            headlines = [*SUMMARY_HEADLINES]
        return list(dict.fromkeys([*self.metrics, *(catalogue()[name] for name in headlines)]))

    @property
    def subject(self) -> str:
        names = [*(metric.label for metric in self.metrics), *(STATEMENT_NAMES[name][0] for name in self.statements)]
        return ", ".join(names) or "key figures"


@dataclass
class Findings:
    """What one company's statements have for a request."""

    statements: Statements
    values: dict[Metric, list[Value]] = field(default_factory=dict)  # oldest first
    missing: list[str] = field(default_factory=list)  # a reason for each
    partial: bool = False  # a service that a value needed has failed

    @property
    def periods(self) -> list[FiscalPeriod]:
        found = {value.period for values in self.values.values() for value in values}
        return sorted(found, key=lambda period: (period.end, period.start))


def is_snapshot(found: Sequence[Findings]) -> bool:
    """Whether each company has one value of each metric."""
    return all(len(values) == 1 for each in found for values in each.values.values())


def is_like_for_like(found: Sequence[Findings], metric: Metric) -> bool:
    """Whether the companies' latest values are for periods of the same length, or for a day."""
    latest = (each.values[metric][-1] for each in found if metric in each.values)
    return len({round(value.period.days / QUARTER_DAYS) for value in latest if not value.is_at_a_day}) < 2


def read_request(metrics: Sequence[str] | None, period: str | None, today: date) -> Request:
    """`metrics` are names, formulas or whole statements ("balance sheet"). With none, it is a summary."""
    spelt_out = (GROUPS.get(words.strip().lower(), words) for words in metrics or ())
    listed = ([words] if find_metric(words) else re.split(r",(?![^()]*\))", words) for words in spelt_out)
    wanted = [words for parts in listed for words in parts if words.strip()]
    if len(wanted) > MOST_METRICS:
        raise InputError(f"That is over {MOST_METRICS} metrics. Ask for a whole statement, or for fewer.")
    statements = tuple(dict.fromkeys(filter(None, map(find_statement, wanted))))
    named = tuple(dict.fromkeys(read_metric(words) for words in wanted if not find_statement(words)))
    lines = [metric for metric in catalogue().values() if metric.statement in statements and metric.in_statement]
    periods = _periods(period or "", wanted, named, today)
    extras = lines if wanted else [catalogue()[name] for name in SUMMARY]
    return Request(named, tuple(extras), statements, periods or (RECENT_YEARS if statements else None))


def _periods(phrase: str, wanted: Sequence[str], metrics: Sequence[Metric], today: date) -> Periods | None:
    if not phrase.strip():  # "quarterly revenue" is the latest quarter's
        spans = {words.split()[0].lower() for words in wanted}
        return Periods("quarter") if "quarterly" in spans else Periods("year") if "annual" in spans else None
    # Shares trade on the calendar: a market cap at the end of 2023 is December's, whatever the fiscal year.
    year_end = re.fullmatch(r"(?i)(?:at )?(?:the )?(?:year[ -]?)?end(?: of)? (\d{4})", phrase.strip())
    is_priced = metrics and all(metric.kind == "market" for metric in metrics)
    return parse_periods(f"{year_end[1]}-12-31" if year_end and is_priced else phrase, today)


def find(statements: Statements, request: Request) -> Findings:
    findings = Findings(statements)
    if request.periods is RECENT_YEARS and not statements.calendar.years:
        request = replace(request, periods=Periods("quarter", count=4))
    try:
        selected = request.periods.select(statements.calendar) if request.periods else []
    except NoDataError as error:
        return Findings(statements, missing=[str(error)])
    missing = request.periods.lacking(selected) if request.periods else []
    findings.missing += [f"Nothing is reported for {', '.join(missing)}."] if missing else []
    for metric in dict.fromkeys([*request.metrics, *request.extras]):
        try:
            if request.periods:
                values, reasons = _over(statements, *_spanning(metric, request.periods, selected))
            else:
                values, reasons = _newest(statements, metric)
        except ServiceError as error:
            findings.partial, values, reasons = True, [], [f"no {metric.label}: {error}"]
        if values:
            findings.values[metric] = values
        if metric in request.metrics:
            findings.missing += reasons
    if not (findings.values or findings.missing):
        findings.missing.append(f"No {request.subject} could be read for that period.")
    return findings


def _over(statements: Statements, metric: Metric, periods: Sequence[FiscalPeriod]) -> tuple[list[Value], list[str]]:
    values = []
    failed: dict[str, list[str]] = {}  # each reason, with the periods that it holds for
    for period in periods:
        try:
            values.append(statements.value(metric, period))
        except NoDataError as error:
            failed.setdefault(str(error).replace(period.label, "\0"), []).append(period.label)
    return values, [_reason(metric, reason, labels) for reason, labels in failed.items()]


def _reason(metric: Metric, reason: str, labels: list[str]) -> str:
    periods = ", ".join(labels) if len(labels) < 5 else f"{len(labels)} periods from {labels[0]} to {labels[-1]}"
    reason = reason.replace("\0", periods).rstrip(".")
    return f"{reason}." if reason.startswith(metric.label) else f"no {metric.label} for {periods}: {reason}."


def _newest(statements: Statements, metric: Metric) -> tuple[list[Value], list[str]]:
    reasons: list[str] = []
    for periods in NEWEST[:1] if metric.kind == "market" else NEWEST:
        try:
            values, failed = _over(statements, metric, periods.select(statements.calendar))
        except NoDataError as error:
            values, failed = [], [str(error)]
        if values:
            return values, []
        if any("meaningful" in reason for reason in failed):
            return [], failed
        reasons = reasons or failed
    return [], reasons


def _spanning(metric: Metric, asked: Periods, periods: list[FiscalPeriod]) -> tuple[Metric, list[FiscalPeriod]]:
    """A CAGR or an average over a range of years is one figure for the whole range."""
    call = parse_formula(metric.formulas[0]) if metric.formulas and len(periods) > 1 else None
    if not (isinstance(call, ast.Call) and asked.kind == "year"):
        return metric, periods
    name, inner = ast.unparse(call.func), ast.unparse(call.args[0])
    is_mean_balance = name == "avg" and inner in catalogue() and catalogue()[inner].kind == "balance"
    if name not in ("cagr", "avg", "total") or is_mean_balance:
        return metric, periods
    first, last = periods[0].year, periods[-1].year
    # The CAGR of "the last 5 years" has five years of growth, and that of FY2020 to FY2024 has four.
    years = last - first + (name != "cagr" or asked.count == len(periods))
    if given := years_in(call):
        return metric, periods[-1:] if given in (years, len(periods)) else periods
    formula = f"{name}({inner}, {years})"
    return replace(metric, name=formula, label=f"{years}-year {metric.label}", formulas=(formula,)), periods[-1:]
