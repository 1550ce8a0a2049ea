from collections.abc import Sequence
from dataclasses import replace
from datetime import date
from typing import Annotated

from sql_market_agent.errors import AssistantError, InputError, NoDataError, ServiceError
from sql_market_agent.evidence import Figure, Result, Stated, escape
from sql_market_agent.evidence.markup import listing
from sql_market_agent.evidence.units import NUMBER, is_money
from sql_market_agent.finance.amounts import AMOUNT, read_amount
from sql_market_agent.finance.period_lists import parse_period_list
from sql_market_agent.finance.periods import EARLIEST, Period
from sql_market_agent.finance.window import LONGEST_CLOSURE, day_of, select
from sql_market_agent.market.companies import as_symbol
from sql_market_agent.market.directory import Company
from sql_market_agent.market.market import Market
from sql_market_agent.market.prices import History, flag_flaws, price_history
from sql_market_agent.sources import sample
from sql_market_agent.tools.attached import ReadAs
from sql_market_agent.tools.context import Context
from sql_market_agent.tools.definition import Names, define
from sql_market_agent.tools.left_out import with_left_out
from sql_market_agent.tools.prices.by_period import by_period
from sql_market_agent.tools.prices.cautions import cautions
from sql_market_agent.tools.prices.charts import Kind
from sql_market_agent.tools.prices.file import PriceFile, from_file
from sql_market_agent.tools.prices.metrics import METRICS, Metric, find_metrics
from sql_market_agent.tools.prices.one_period import in_one_period
from sql_market_agent.tools.prices.subject import Subject
from sql_market_agent.tools.prices.words import read_words

BENCHMARK = "SPY"
DEFAULT_AMOUNT = 10_000
MOST_COMPANIES = 100
_AT_A_POINT = ("close", "open", "dividend_yield", "sma_")


@define(
    "/prices AAPL MSFT 2024",
    "/prices MRNA analyze last 100 days",
    "/prices nvidia volatility drawdown beta since 2021",
    "/prices KO PEP returns by year",
    "/prices KO $10,000 2020 to 2024",
    "/prices TSLA candlestick last 3 months",
    read_words=read_words,
)
def prices(
    context: Context,
    companies: Annotated[Names | None, "names or tickers"] = None,
    period: Annotated[str | None, "2024, Q3 2023, 2024-03-15, YTD, last 100 days, since 2021, 2020 to 2022"] = None,
    metrics: Annotated[
        Names | None,
        f"{', '.join(metric.name for metric in METRICS)}, p90, sma_50, or analyze for all statistics",
    ] = None,
    amount: Annotated[str | None, "invested at the start, for growth"] = None,
    benchmark: Annotated[str | None, "for beta; SPY by default"] = None,
    chart: Kind | None = None,
    file: Annotated[str | None, "an attached price history"] = None,
    read_as: ReadAs = None,
) -> Result:
    """Prices, returns, risk and statistics of stocks, funds and indexes, with a chart."""
    own, companies = from_file(context, file, read_as, companies or [], period)
    if not 0 < len(own.histories) + len(companies) <= MOST_COMPANIES:
        raise InputError(f"Name from 1 to {MOST_COMPANIES} companies; SQL covers more. {prices.usage}")
    asked = _metrics([*(metrics or ()), *(["growth"] if amount else ())])
    spans = _periods(period, asked, own, context.market.today)
    chosen = _chosen(asked, spans, own)
    if len(spans) > 1 and len(companies) > 1 and not benchmark and chosen == _metrics(["correlation"]):
        benchmark = companies.pop()  # a matrix for each period would be too much, so the others are set against it

    subjects, failures = _subjects(context, [*own.histories, *companies], _covering(spans), own)
    is_paired = len(subjects) > 1 and len(spans) == 1 and not benchmark  # correlations are among the companies
    each = [metric for metric in chosen if not (is_paired and metric.name == "correlation")]
    if any(metric.name in ("beta", "correlation") for metric in each):
        other = _subject(context, benchmark or default_benchmark(context.market), _covering(spans), own)
        subjects = [replace(subject, other=other) for subject in subjects]
    if any(metric.name == "growth" for metric in each):
        subjects = [replace(subject, amount=_amount(context, amount, subject)) for subject in subjects]

    causes = [*dict.fromkeys(map(str, failures))]
    try:
        if len(spans) > 1:
            result = by_period(subjects, chosen, spans, context.market.today)
        else:
            result = in_one_period(subjects, chosen, each, chart, is_asked=bool(asked))
    except NoDataError as error:
        raise NoDataError(" ".join([*causes, str(error)])) from None
    caveats = map(escape, [*_caveats(subjects), *cautions(subjects, chosen, result.figures), *own.caveats(chosen)])
    update = {
        "reading": _reading(subjects, chosen, spans),
        "notes": tuple(dict.fromkeys([*result.notes, *caveats])),
        "partial": any(isinstance(failure, ServiceError) for failure in failures),
    }
    return with_left_out(result.model_copy(update=update), causes)


def _periods(phrase: str | None, asked: Sequence[Metric], own: PriceFile, today: date) -> list[Period]:
    at_a_point = bool(asked) and all(metric.name.startswith(_AT_A_POINT) for metric in asked)
    if own.is_whole:
        return [own.period(at_a_point)]
    return parse_period_list(phrase or ("today" if at_a_point else "past year"), today)


def _chosen(asked: Sequence[Metric], spans: Sequence[Period], own: PriceFile) -> list[Metric]:
    usual = ["total_return"] if len(spans) > 1 else ["total_return", "close"]
    names = [metric.name for metric in asked] or (["close"] if all(span.is_day for span in spans) else usual)
    return _metrics(["price_return" if own.price_only and name == "total_return" else name for name in names])


def _covering(spans: Sequence[Period]) -> Period:
    if len(spans) == 1:
        return spans[0]
    start = min(span.start for span in spans) - LONGEST_CLOSURE  # a day with no trading takes the close before
    return Period(max(start, EARLIEST), max(span.end for span in spans), "those periods")


def default_benchmark(market: Market) -> str:
    return sample.INDEX if market.settings.sample else BENCHMARK


def _metrics(names: Sequence[str]) -> list[Metric]:
    found: dict[str, Metric] = {}
    for name in names:
        if not (metrics := find_metrics(name)):
            known = ", ".join(metric.name for metric in METRICS)
            raise InputError(
                f'"{name[:40]}" is not a price metric. Choose from {known}, p90 and sma_50, or try /financials.'
            )
        found |= {metric.name: metric for metric in metrics}
    return list(found.values())


def _subject(context: Context, named: str | History, period: Period, own: PriceFile) -> Subject:
    market = context.market
    history = own.alike(price_history(market, as_symbol(market, named)) if isinstance(named, str) else named)
    window = select(history.symbol, history.bars, period, market.today)
    if history.stored:
        flag_flaws(market, [history.symbol], day_of(window.run, 0), max(window.end, period.end))
    return Subject(history, window)


def _subjects(
    context: Context, companies: Sequence[str | History], period: Period, own: PriceFile
) -> tuple[list[Subject], list[AssistantError]]:
    outcomes = [
        found
        for _, found in context.market.each("Prices", lambda named: _subject(context, named, period, own), companies)
    ]
    subjects = {(found.history.symbol, found.history.stored): found for found in outcomes if isinstance(found, Subject)}
    failures = [found for found in outcomes if isinstance(found, AssistantError)]
    if not subjects:
        raise type(failures[0])(" ".join([*dict.fromkeys(map(str, failures))][:3]))
    return list(subjects.values()), failures


def _amount(context: Context, written: str | None, subject: Subject) -> Figure:
    """An amount with no currency is in the one that the company trades in."""
    currency = subject.history.unit if is_money(subject.history.unit) else NUMBER
    if not written:
        source = Stated(by="assumption", words="No amount was given.")
        return Figure(label="Amount invested", value=DEFAULT_AMOUNT, unit=currency, source=source)
    match = AMOUNT.fullmatch(written.strip())
    if not match or not (is_money((amount := read_amount(match)).unit) or amount.unit == NUMBER):
        raise InputError(f'"{written[:40]}" is not an amount of money. Write it like $10,000.')
    if NUMBER not in (amount.unit, currency) and amount.unit != currency:
        symbol = subject.history.symbol
        raise InputError(
            f"{symbol} trades in {currency}, and exchange rates aren't applied. Give the amount in {currency}."
        )
    return context.stated(
        "Amount invested", float(amount.value), currency if amount.unit == NUMBER else amount.unit, written
    )


def _caveats(subjects: Sequence[Subject]) -> list[str]:
    notes = [subject.history.caveat for subject in subjects if subject.history.caveat]
    currencies = sorted({subject.history.unit for subject in subjects if is_money(subject.history.unit)})
    if len(currencies) > 1:
        notes.append(f"Each is in its own currency ({listing(currencies)}), with no exchange rate applied.")
    return notes


def _reading(subjects: Sequence[Subject], metrics: Sequence[Metric], spans: Sequence[Period]) -> str:
    first = subjects[0]
    names = [str(Company(subject.history.symbol, subject.history.name)) for subject in subjects]
    who = ", ".join(names) if len(names) <= 4 else f"{len(names)} companies"
    measures = [metric.name.replace("_", " ") for metric in metrics]
    what = ", ".join(measures) if len(measures) <= 4 else f"{len(measures)} measures"
    when = first.window.label
    if len(spans) > 1:
        when = f"{len(spans)} periods"
    elif len(first.window.days) > 1 and str(first.window.end) not in when:
        when += f", {first.window.start} to {first.window.end}"
    return f"{who} · {what} · {when}"
