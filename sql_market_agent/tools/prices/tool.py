import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations
from typing import Annotated, Any

from sql_market_agent.errors import AssistantError, InputError, NoDataError, ServiceError
from sql_market_agent.evidence import Figure, Result, Stated, escape
from sql_market_agent.evidence.markup import listing
from sql_market_agent.evidence.units import NUMBER, is_money
from sql_market_agent.finance.amounts import AMOUNT, read_amount
from sql_market_agent.finance.periods import Period, finance_period, parse_period
from sql_market_agent.finance.window import day_of, select
from sql_market_agent.market.companies import as_symbol
from sql_market_agent.market.directory import Company
from sql_market_agent.market.market import Market
from sql_market_agent.market.prices import History, flag_flaws, price_history
from sql_market_agent.sources import sample
from sql_market_agent.tools.attached import ReadAs, file_in_words
from sql_market_agent.tools.context import Context
from sql_market_agent.tools.definition import Names, define
from sql_market_agent.tools.prices.charts import Kind, price_charts, price_rows
from sql_market_agent.tools.prices.file import PriceFile, from_file
from sql_market_agent.tools.prices.metrics import METRICS, Metric, find_metrics
from sql_market_agent.tools.prices.subject import Subject
from sql_market_agent.tools.prices.wording import Pairs, correlation_matrix, correlation_sentence, sentences, tables
from sql_market_agent.tools.slash import sort_words

BENCHMARK = "SPY"
DEFAULT_AMOUNT = 10_000
MOST_COMPANIES = 100
MOST_CORRELATED = 25
_AT_A_POINT = ("close", "open", "dividend_yield", "sma_")
_ALSO_TICKERS = {"ALL", "LOW", "MA", "MAR", "MAX", "NOW", "OPEN", "PEAK", "SMA"}  # in capitals, the company is meant
_CHARTS = {"line": "line", "candlestick": "candlestick", "candles": "candlestick", "rebased": "rebased"}


def _read_words(context: Context, words: str) -> dict[str, Any]:
    def period(phrase: str) -> object:
        """A fiscal year is taken too, to be refused as a period rather than looked up as a ticker."""
        fiscal = re.fullmatch(r"(?i)(q\d )?(fy|fiscal) ?\d+", phrase)
        return None if phrase in _ALSO_TICKERS else fiscal or finance_period(phrase, context.market.today)

    file, words = file_in_words(context, words)
    found = sort_words(
        context.market,
        words,
        metrics=lambda phrase: None if phrase in _ALSO_TICKERS else find_metrics(phrase),
        period=period,
        chart=_CHARTS.get,
        amount=lambda phrase: AMOUNT.fullmatch(phrase) if not phrase[0].isalnum() else None,
    )
    if len(found["period"]) > 1:
        raise InputError(f"Give one period, not {listing(found['period'])}. For a range, write 2022 to 2024.")
    single = {name: found[name][0] for name in ("period", "amount") if found[name]}
    chart = {"chart": _CHARTS[found["chart"][0]]} if found["chart"] else {}
    lists = {name: found[name] for name in ("companies", "metrics") if found[name]}
    return lists | single | chart | ({"file": file} if file else {})


@define(
    "/prices AAPL MSFT 2024",
    "/prices MRNA analyze last 100 days",
    "/prices nvidia volatility drawdown beta since 2021",
    "/prices KO $10,000 2020 to 2024",
    "/prices TSLA candlestick last 3 months",
    read_words=_read_words,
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
    at_a_point = asked and all(metric.name.startswith(_AT_A_POINT) for metric in asked)
    if own.is_whole:
        span = own.period(bool(at_a_point))
    else:
        span = parse_period(period or ("today" if at_a_point else "past year"), context.market.today)
    chosen = asked or _metrics(["close"] if span.is_day else ["total_return", "close"])

    if own.price_only:
        chosen = _metrics(["price_return" if metric.name == "total_return" else metric.name for metric in chosen])

    subjects, failures = _subjects(context, [*own.histories, *companies], span, own)
    among_themselves = [metric for metric in chosen if metric.name == "correlation" and subjects[1:] and not benchmark]
    each = [metric for metric in chosen if metric not in among_themselves]
    if any(metric.name in ("beta", "correlation") for metric in each):
        other = _subject(context, benchmark or default_benchmark(context.market), span, own)
        subjects = [replace(subject, other=other) for subject in subjects]
    if any(metric.name == "growth" for metric in each):
        subjects = [replace(subject, amount=_amount(context, amount, subject)) for subject in subjects]

    gaps = [str(failure) for failure in failures]
    measured = [(subject, figures) for subject in subjects if (figures := _measure(subject, each, gaps))]
    pairs = _correlate(subjects, among_themselves, gaps)
    if not measured and not pairs:
        raise NoDataError(" ".join(gaps))
    return Result(
        text="\n\n".join(filter(None, [sentences(measured), correlation_sentence(pairs)])),
        reading=_reading(subjects, chosen),
        notes=tuple(map(escape, dict.fromkeys([*gaps, *_caveats(subjects), *own.caveats(chosen)]))),
        figures=(*(figure for _, figures in measured for figure in figures.values()), *pairs.values()),
        tables=(price_rows(subjects), *tables(measured, each), *correlation_matrix(pairs)),
        charts=tuple(price_charts(subjects, chosen, chart)),
        partial=any(isinstance(failure, ServiceError) for failure in failures),
    )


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


def _measure(subject: Subject, metrics: Sequence[Metric], gaps: list[str]) -> dict[Metric, Figure]:
    figures = {}
    for metric in metrics:
        try:
            figures[metric] = metric.figure(subject)
        except NoDataError as error:
            gaps.append(
                f"{subject.history.symbol} has no {metric.name_for(subject)} for {subject.window.label}. {error}"
            )
    return figures


def _correlate(subjects: Sequence[Subject], metrics: Sequence[Metric], gaps: list[str]) -> Pairs:
    if metrics and len(subjects) > MOST_CORRELATED:
        raise InputError(f"A correlation matrix takes up to {MOST_CORRELATED} companies. Name fewer, or a benchmark.")
    return {
        (first.history.symbol, second.history.symbol): figure
        for first, second in combinations(subjects if metrics else (), 2)
        for figure in _measure(replace(first, other=second), metrics, gaps).values()
    }


def _caveats(subjects: Sequence[Subject]) -> list[str]:
    notes = [note for subject in subjects for note in (*subject.window.notes, subject.history.caveat) if note]
    currencies = sorted({subject.history.unit for subject in subjects if is_money(subject.history.unit)})
    if len(currencies) > 1:
        notes.append(f"Each is in its own currency ({listing(currencies)}), with no exchange rate applied.")
    return notes


def _reading(subjects: Sequence[Subject], metrics: Sequence[Metric]) -> str:
    first = subjects[0]
    names = [str(Company(subject.history.symbol, subject.history.name)) for subject in subjects]
    who = ", ".join(names) if len(names) <= 4 else f"{len(names)} companies"
    what = (
        ", ".join(metric.name.replace("_", " ") for metric in metrics)
        if len(metrics) <= 4
        else f"{len(metrics)} measures"
    )
    when = first.window.label
    if len(first.window.days) > 1:
        when += f", {first.window.start} to {first.window.end}"
    return f"{who} · {what} · {when}"
