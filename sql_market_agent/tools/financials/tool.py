import re
from contextlib import suppress
from dataclasses import replace
from datetime import date
from typing import Annotated

from sql_market_agent.errors import AssistantError, InputError, NoDataError, ServiceError
from sql_market_agent.evidence import Result, escape
from sql_market_agent.evidence.markup import link
from sql_market_agent.finance.fiscal_phrases import Periods
from sql_market_agent.market.market import Market
from sql_market_agent.market.share_classes import with_traded_class
from sql_market_agent.market.statements import Loaded, load_statements, newer_release
from sql_market_agent.tools.context import Context
from sql_market_agent.tools.definition import Names, define
from sql_market_agent.tools.financials.parts import part_and_metric, part_figures
from sql_market_agent.tools.financials.report import report
from sql_market_agent.tools.financials.request import Request, read_request
from sql_market_agent.tools.financials.words import read_words
from sql_market_agent.tools.left_out import with_left_out

MOST_COMPANIES = 30
PER_SHARE = ("per_share", "shares")
IN_THE_FILING = "If the company gives it under a heading of its own, /filing can read it."


@define(
    "/financials NVDA fcf last 3 years",
    "/financials AAPL MSFT operating margin, pe",
    "/financials WMT balance sheet FY2024",
    '/financials WMT "avg(capex / revenue, 3)" FY2024',
    read_words=read_words,
)
def financials(
    context: Context,
    companies: Names,
    metrics: Annotated[
        Names | None,
        "line items, ratios or multiples (revenue, free_cash_flow, roe, pe_ratio), a statement (balance sheet), or "
        "formulas over them with avg(x), avg(x, years), prior(x), change(x), growth(x), cagr(x, years)",
    ] = None,
    period: Annotated[
        str | None, "fiscal: FY2024, Q3 FY2024, TTM (default), last quarter, last 5 years, FY2020-FY2024"
    ] = None,
    first_reported: Annotated[bool, "before restatements"] = False,
) -> Result:
    """Company-wide values from financial statements, with ratios, growth and multiples."""
    if not 0 < len(companies) <= MOST_COMPANIES:
        raise InputError(f"Name 1 to {MOST_COMPANIES} companies, as in /financials AAPL revenue. For more, use sql.")
    halves = [half for words in metrics or () if (half := part_and_metric(words))]
    if len(companies) == 1 and len(halves) == len(metrics or ()) and len({part for part, _ in halves}) == 1:
        return part_figures(context, companies[0], halves[0][0], [metric for _, metric in halves], period)
    market, request = _dated(context.market, read_request(metrics, period, context.market.today))
    outcomes = dict(
        market.each("Loading statements", lambda words: load_statements(market, words, first_reported), companies)
    )
    failures = [error for error in outcomes.values() if isinstance(error, AssistantError)]
    found = (each for each in outcomes.values() if isinstance(each, Loaded))
    loaded = list({each.cik or each.statements.company: each for each in found}.values())  # share classes are one
    causes = list(dict.fromkeys(map(str, failures)))
    if not loaded:
        raise type(failures[0])(" ".join(causes))
    if any(metric.kind == "market" or metric.unit in PER_SHARE or "eps" in metric.name for metric in request.metrics):
        loaded = [with_traded_class(market, each, _ends(each, request)) for each in loaded]
    if any(metric.kind == "market" for metric in request.metrics):
        _give_quotes(market, loaded, is_current=not request.periods or request.periods == Periods("ttm"))
    try:
        result = report([each.statements for each in loaded], request)
    except NoDataError as error:
        sources = [note for each in loaded for note in each.notes[:1]]
        releases = [words for each in loaded for words, _ in _release(market, each)]
        advice = [IN_THE_FILING] if re.search(r"is not reported for [^,.:]+\.$", str(error)) and not sources else []
        raise NoDataError(" ".join([*causes, str(error), *advice, *sources, *releases])) from None
    notes = [*result.notes, *(escape(note) for each in loaded for note in each.notes)]
    if not request.periods or not (request.periods.first or request.periods.day):
        notes += [note for each in loaded for note in release_notes(market, each)]
    partial = result.partial or any(isinstance(error, ServiceError) for error in failures)
    return with_left_out(result.model_copy(update={"notes": tuple(dict.fromkeys(notes)), "partial": partial}), causes)


def _ends(loaded: Loaded, request: Request) -> list[date]:
    with suppress(NoDataError):  # the answer gives the reason
        return [period.end for period in request.periods.select(loaded.statements.calendar)] if request.periods else []
    return []


def _give_quotes(market: Market, loaded: list[Loaded], is_current: bool) -> None:
    from sql_market_agent.market.quotes import Quotes  # it brings pandas

    for each in loaded:
        each.statements.quote = Quotes(market, each.statements, is_current)


def _dated(market: Market, request: Request) -> tuple[Market, Request]:
    """A multiple on a day is that day's price over the twelve months that had been reported by then."""
    day = request.periods.day if request.periods and request.periods.kind == "ttm" else None
    if day and day <= market.today and request.metrics and all(metric.kind == "market" for metric in request.metrics):
        return replace(market, as_of=day), replace(request, periods=None)
    return market, request


def release_notes(market: Market, loaded: Loaded) -> list[str]:
    return [link(words, url) for words, url in _release(market, loaded)]


def _release(market: Market, loaded: Loaded) -> list[tuple[str, str]]:
    if not (release := newer_release(market, loaded)):
        return []
    company = loaded.statements.company
    return [(f"{company} filed a newer earnings release on {release.filed}, which is not included.", release.index_url)]
