from dataclasses import dataclass
from datetime import date
from typing import Any

from sql_market_agent.errors import NoDataError
from sql_market_agent.evidence import Cell, Fact, Figure, Result, Table, escape
from sql_market_agent.evidence.markup import capital
from sql_market_agent.evidence.table import headed
from sql_market_agent.evidence.units import COUNT, FRACTION
from sql_market_agent.finance.arithmetic import derive
from sql_market_agent.market.companies import as_symbol
from sql_market_agent.market.directory import Company
from sql_market_agent.market.estimates import live_outlook
from sql_market_agent.sources import yahoo
from sql_market_agent.sources.yahoo_estimates import RATINGS, Estimate, Outlook
from sql_market_agent.tools.context import Context
from sql_market_agent.tools.definition import define

BASIS = (
    "EPS here is on the analysts' basis, which often leaves out one-off items and differs from the statements. "
    "Periods end as Yahoo Finance dates them, at a month's end."
)


@define("/estimates Apple")
def estimates(context: Context, company: str) -> Result:
    """Next earnings date, and analysts' estimates, targets and ratings."""
    symbol = as_symbol(context.market, company)
    outlook = live_outlook(context.market, symbol)
    subject = _Subject(Company(symbol, outlook.name), context.market.today)
    tables = tuple(table for table in subject.tables(outlook) if table.rows)
    if not (tables or outlook.earnings_days):
        raise NoDataError(f"{yahoo.PROVIDER} has no earnings date or estimates for {subject.company}.")
    nearest = {estimate.item: estimate for estimate in reversed(outlook.expected)}
    stated = {_name(estimate): subject.value(estimate, "mean") for estimate in reversed(nearest.values())}
    means = [f"{name} of {figure.mark}" for name, figure in stated.items()]
    expects = f"Analysts' mean estimates: {'; '.join(means)}." if means else "It has no estimates."
    left_out = (f"The estimate of {_name(one)} is left out: it exceeds the whole year's." for one in outlook.impossible)
    return Result(
        text=f"{escape(_next_report(subject, outlook))} {expects}",
        reading=f"{subject.company} · estimates · {yahoo.PROVIDER}, {subject.today}",
        notes=(*left_out, *[BASIS] * bool(outlook.past or "EPS" in nearest)),
        figures=tuple(stated.values()),
        tables=tables,
    )


@dataclass(frozen=True)
class _Subject:
    company: Company
    today: date

    def tables(self, outlook: Outlook) -> list[Table]:
        counts = [self.figure(f"{RATINGS[tag]} ratings", tag, n, COUNT) for tag, n in outlook.ratings.items()]
        return [
            headed("Estimates", ["Estimate", "Mean", "Low", "High", "Analysts"], map(self._expected, outlook.expected)),
            headed(
                "Past quarters' EPS", ["Quarter to", "Expected", "Reported", "Surprise"], map(self._past, outlook.past)
            ),
            headed("Analysts' ratings", map(capital, RATINGS.values()), [counts] if counts else []),
        ]

    def value(self, estimate: Estimate, what: str) -> Figure:
        name = f"{_name(estimate)}, {what if what == 'reported' else f'{what} estimate'}"
        return self.figure(name, *estimate.values[what], estimate.currency)

    def figure(self, name: str, tag: str, value: float, unit: str) -> Figure:
        source = Fact(provider=yahoo.PROVIDER, tag=tag, end=self.today, url=yahoo.page(self.company.symbol, "analysis"))
        return Figure(value=value, unit=unit, source=source, **self._about(name))

    def _expected(self, estimate: Estimate) -> tuple[Cell, ...]:
        values = [self.value(estimate, what) if what in estimate.values else None for what in ("mean", "low", "high")]
        name = _name(estimate)
        analysts = self.figure(f"analysts who estimate {name}", "numberOfAnalysts", estimate.analysts or 0, COUNT)
        return capital(name), *values, analysts

    def _past(self, estimate: Estimate) -> tuple[Cell, ...]:
        inputs = {"expected": self.value(estimate, "mean"), "reported": self.value(estimate, "reported")}
        about, surprise = self._about(f"surprise in {_name(estimate)}"), None
        if inputs["expected"].value:
            surprise = derive("(reported - expected) / abs(expected)", inputs, unit=FRACTION, **about)
        return estimate.end, *inputs.values(), surprise

    def _about(self, name: str) -> dict[str, Any]:
        symbol = self.company.symbol
        return {"label": f"{symbol} {name}", "company": symbol, "company_name": self.company.name}


def _name(estimate: Estimate) -> str:
    return f"{estimate.item} in the {estimate.span} to {estimate.end}" if estimate.span else estimate.item


def _next_report(subject: _Subject, outlook: Outlook) -> str:
    days = outlook.earnings_days
    if not days:
        return f"{yahoo.PROVIDER} lists no earnings date for {subject.company}."
    if days[-1] < subject.today:
        return (
            f"{yahoo.PROVIDER} lists no coming earnings date for {subject.company}: its last is {days[-1]}, "
            "so its estimates may be out of date too."
        )
    when = f"on {days[0]}" if len(days) == 1 else f"between {days[0]} and {days[-1]}"
    if outlook.is_confirmed:
        return f"{subject.company} next reports earnings {when}."
    return f"{subject.company} is expected to report earnings {when}; the company has not confirmed the day."
