"""A company's main metrics for each fiscal year and trailing twelve months, as they were known on each day."""

from collections import defaultdict
from collections.abc import Iterator
from datetime import date
from itertools import pairwise
from typing import NamedTuple

from sql_market_agent.errors import NoDataError
from sql_market_agent.finance.catalogue import catalogue
from sql_market_agent.finance.fiscal import FiscalPeriod
from sql_market_agent.finance.securities import SHORT
from sql_market_agent.finance.statements import Statements

AMOUNTS = (
    "revenue gross_profit operating_income net_income ebitda research_and_development operating_cash_flow capex "
    "free_cash_flow stock_compensation buybacks dividends_paid cash_and_investments total_assets total_liabilities "
    "total_debt equity"
).split()
RATIOS = (
    "gross_margin operating_margin net_margin fcf_margin revenue_growth net_income_growth return_on_equity "
    "return_on_assets current_ratio debt_to_equity"
).split()


class Summary(NamedTuple):
    fiscal_year: int | None  # None for the trailing twelve months
    period_end: date
    since: date  # it holds from this day
    until: date  # up to the day before this one
    values: tuple[float | None, ...]  # of AMOUNTS, then RATIOS


def summarise(statements: Statements) -> Iterator[Summary]:
    calendar, news = statements.calendar, _days_with_news(statements)
    for year in calendar.years:
        first = min(news[year.end], default=date.max)
        days = sorted(day for day in news[year.end] | news[year.span[0]] if day >= first)
        for since, until in pairwise([*days, date.max]):
            yield Summary(year.year, year.end, since, until, _values(statements, year, since))
    newest: list[tuple[date, FiscalPeriod]] = []
    for day, end in sorted((day, end) for end, days in news.items() for day in days):
        if (period := calendar.trailing(end)) and (not newest or end >= newest[-1][1].end):
            newest = [*(entry for entry in newest if entry[0] < day), (day, period)]
    for (since, period), until in zip(newest, [*(day for day, _ in newest[1:]), date.max], strict=False):
        yield Summary(None, period.end, since, until, _values(statements, period, since))


def _days_with_news(statements: Statements) -> dict[date, set[date]]:
    """For each quarter end, the days on which a value for it was first filed, or changed."""
    news: dict[date, set[date]] = defaultdict(set)
    for tag, facts in statements.by_tag.items():
        known: dict[tuple[date | None, date], float] = {}
        for fact in () if tag.startswith("dei:") else sorted(facts, key=lambda fact: fact.source.filed or date.min):
            end, filed = statements.calendar.snap(fact.end), fact.source.filed or date.min
            if end and known.get((fact.start, fact.end)) != fact.value and not date.min < filed <= end:
                news[end].add(filed)
            known[fact.start, fact.end] = fact.value
    return news


def _values(statements: Statements, period: FiscalPeriod, day: date) -> tuple[float | None, ...]:
    def number(name: str) -> float | None:
        try:
            value = statements.value(catalogue()[name], period, day)
        except NoDataError:
            return None
        return None if value.note.startswith(SHORT) else value.number  # a table has no place for the caution

    return tuple(map(number, [*AMOUNTS, *RATIOS]))
