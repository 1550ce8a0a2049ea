import re
from collections.abc import Callable, Sequence
from typing import Annotated, Any

from pydantic import BeforeValidator

from sql_market_agent.documents.currencies import PENCE, currency_code
from sql_market_agent.errors import InputError, NoDataError
from sql_market_agent.evidence import Result
from sql_market_agent.evidence.markup import listing
from sql_market_agent.finance.holdings import Holdings
from sql_market_agent.finance.periods import finance_period, parse_period
from sql_market_agent.market.positions import price_holdings
from sql_market_agent.tools.attached import ReadAs, file_in_words
from sql_market_agent.tools.context import Context
from sql_market_agent.tools.definition import Names, define
from sql_market_agent.tools.portfolio.analysis import Analysis
from sql_market_agent.tools.portfolio.risk import RISK
from sql_market_agent.tools.portfolio.scenarios import AIMS
from sql_market_agent.tools.portfolio.typed import pair_up, read_size, spaced, typed_holdings
from sql_market_agent.tools.portfolio.value import value_part
from sql_market_agent.tools.prices.metrics import words_key
from sql_market_agent.tools.slash import one_period, sort_words
from sql_market_agent.tools.strays import refuse_strays

# Each metric, with what else people call it.
METRICS = {
    "value": "worth, total value, market value, holdings",
    "concentration": "weights, allocation, largest holdings, diversification",
    "sectors": "sector exposure, exposure",
    "total_return": "return, performance",
    "volatility": "vol",
    "max_drawdown": "drawdown, maximum drawdown",
    "beta": "",
    "var": "value at risk",
    "cvar": "expected shortfall, conditional value at risk",
    "contributions": "attribution, risk contributions, return contributions, share of risk, share of return",
    "correlations": "correlation matrix",
    "replays": "stress, stress test, scenarios, crashes, falls, past falls",
    "min_variance": "minimum variance, min vol",
    "risk_parity": "equal risk",
}
USUAL = ("value", "concentration", *RISK, "sectors", "contributions", "replays")
GROUPS = {
    "risk": RISK[1:],
    **dict.fromkeys(("all", "everything"), tuple(METRICS)),
    **dict.fromkeys(("optimize", "optimise", "rebalance"), tuple(AIMS)),
    **dict.fromkeys(("analyze", "analyse", "summary", "overview"), USUAL),
}
ADVICE = "Besides holdings, /portfolio takes a period, a benchmark, and measures such as risk, stress or correlations."

_NOT_TICKERS = {"YTD", "QTD", "MTD", "TTM", "VAR", "CVAR"}


_BY_WORDS = {
    words_key(words): (name,) for name, others in METRICS.items() for words in (name, *others.split(",")) if words
} | {words_key(words): names for words, names in GROUPS.items()}


def _read_words(context: Context, words: str) -> dict[str, Any]:
    def unless_ticker(test: Callable[[str], object]) -> Callable[[str], object]:
        return lambda phrase: (
            None if re.match(r"([A-Z]+|3M)\b", phrase) and phrase not in _NOT_TICKERS else test(phrase)
        )

    file, words = file_in_words(context, words)
    if not file and (missing := re.search(r"(?i)\S+\.(?:csv|tsv|xlsx?)\b", words)):
        return {"file": missing[0]}
    found = sort_words(
        context.market,
        spaced(words),
        metrics=unless_ticker(lambda phrase: _BY_WORDS.get(words_key(phrase)) if phrase[0].isalpha() else None),
        period=unless_ticker(lambda phrase: finance_period(phrase, context.market.today)),
        size=read_size,
        usual=re.compile(r"(?i)equal(?:ly)?[ -]weight(?:s|ed)?").fullmatch,
        benchmark=re.compile(r"(?i)(?:vs\.?|versus|against|benchmark) \S+").fullmatch,
        currency=re.compile(r"in [A-Z]{3}").fullmatch,
    )
    if len(found["size"]) != len(found["companies"]):  # a word with a size is a holding
        names = [name for name in found["companies"] if name.lower() != "cash"]
        refuse_strays(context.market, words, names, (), ADVICE)
    return {
        "file": file,
        "weights": pair_up(found["companies"], found["size"]) or None,
        "metrics": found["metrics"] or None,
        "period": one_period(found["period"]),
        **{name: found[name][0].split()[1] for name in ("benchmark", "currency") if found[name]},
    }


def _as_entries(value: object) -> object:
    """Programs and models also write a mapping."""
    if isinstance(value, dict):
        return [f"{name} {size}" for name, size in value.items()]
    return [value] if isinstance(value, str) else value


@define(
    "/portfolio AAPL 60% MSFT 40%",
    "/portfolio KO 100 shares JPM 50 shares since 2021 vs QQQ",
    "/portfolio AAPL MSFT XOM correlations risk parity",
    reuse="private",
    read_words=_read_words,
)
def portfolio(
    context: Context,
    file: Annotated[str | None, "attached holdings; the newest by default"] = None,
    weights: Annotated[
        list[str] | None, BeforeValidator(_as_entries), "instead of a file: AAPL 60%, KO 10 shares"
    ] = None,
    period: Annotated[str | None, "for return and risk; the past year by default"] = None,
    metrics: Annotated[Names | None, f"{', '.join(METRICS)}, or all"] = None,
    benchmark: Annotated[str | None, "SPY by default"] = None,
    currency: Annotated[str | None, "to report in"] = None,
    read_as: ReadAs = None,
) -> Result:
    """Value, exposure, return and risk of a portfolio, from an attached holdings file or from weights."""
    market = context.market
    asked = _metrics(metrics) if metrics else USUAL
    span = parse_period(period or "past year", market.today)
    if currency and currency_code(currency) in (None, PENCE):
        raise InputError(f'"{currency[:20]}" is not a currency that can be reported in. Give a code such as EUR.')
    held = price_holdings(market, _holdings(context, file, weights, read_as), currency and currency_code(currency))
    if asked == ("value",) and held.holdings.are_weights:
        asked = ("concentration",)
    value = value_part(held, market.today)
    analysis = Analysis(market, held, span, benchmark, is_brief=asked == USUAL)
    parts = [value if name == "value" else analysis.part(name, asked) for name in _sections(asked)]
    if not any(part.text for part in parts):
        raise NoDataError(" ".join([*analysis.gaps, *(position.reason for position in held.positions[:3])]).strip())
    partial = held.failed or held.rates.failed or analysis.failed
    return _joined([*parts, analysis.caveats()]).model_copy(update={"reading": analysis.reading(), "partial": partial})


def _metrics(names: Sequence[str]) -> tuple[str, ...]:
    if unknown := [name for name in names if words_key(name) not in _BY_WORDS]:
        raise InputError(f'"{unknown[0][:40]}" is not a portfolio metric. Choose from {listing(METRICS)}.')
    return tuple(dict.fromkeys(metric for name in names for metric in _BY_WORDS[words_key(name)]))


def _sections(asked: Sequence[str]) -> list[str]:
    """In the order asked. The value is always given, since it accounts for every row."""
    sections = ("risk" if name in RISK else "weights" if name in AIMS else name for name in (*asked, "value"))
    return [*dict.fromkeys(sections)]


def _holdings(context: Context, file: str | None, weights: list[str] | None, read_as: str | None) -> Holdings:
    if weights and file:
        raise InputError(f"Give a file or weights, not both. {portfolio.usage}")
    if weights:
        return typed_holdings(context, weights)
    if not file and not context.thread.uploads():
        raise InputError(f"Attach a holdings file, or type the weights. {portfolio.usage}")
    from sql_market_agent.documents.sheets.holdings import read_holdings
    from sql_market_agent.market.uploads import open_workbook

    return read_holdings(open_workbook(context.thread, context.upload(file), read_as), context.market.today)


def _joined(parts: Sequence[Result]) -> Result:
    return Result(
        text="\n\n".join(part.text for part in parts if part.text),
        notes=tuple(dict.fromkeys(note for part in parts for note in part.notes)),
        figures=tuple(figure for part in parts for figure in part.figures),
        tables=tuple(table for part in parts for table in part.tables),
        charts=tuple(chart for part in parts for chart in part.charts),
    )
