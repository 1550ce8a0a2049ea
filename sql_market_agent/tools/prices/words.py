"""The words of /prices, sorted into companies, metrics and periods."""

import re
from typing import Any

from sql_market_agent.finance.amounts import AMOUNT
from sql_market_agent.finance.period_lists import STEP
from sql_market_agent.finance.periods import finance_period
from sql_market_agent.tools.attached import file_in_words
from sql_market_agent.tools.context import Context
from sql_market_agent.tools.prices.metrics import find_metrics
from sql_market_agent.tools.slash import sort_words
from sql_market_agent.tools.strays import CHATTER, refuse_strays

ADVICE = "/prices gives closes, returns, risk, volume and dividends. For results and multiples, try /financials."

_ALSO_TICKERS = {"ALL", "LOW", "MA", "MAR", "MAX", "NOW", "OPEN", "PEAK", "SMA"}  # in capitals, the company is meant
_CHARTS = {"line": "line", "candlestick": "candlestick", "candles": "candlestick", "rebased": "rebased"}


def read_words(context: Context, words: str) -> dict[str, Any]:
    def period(phrase: str) -> object:
        """A fiscal year is taken too, to be refused as a period rather than looked up as a ticker."""
        other = STEP.fullmatch(phrase) or re.fullmatch(r"(?i)(q\d )?(fy|fiscal) ?\d+", phrase)
        return None if phrase in _ALSO_TICKERS else other or finance_period(phrase, context.market.today)

    file, words = file_in_words(context, words)
    words = re.sub(r"(?i)\bannual returns\b", "yearly returns", words)
    words = re.sub(r"(?i)\b(beta) to\b", r"\1 against", words)
    found = sort_words(
        context.market,
        words,
        metrics=lambda phrase: None if phrase in _ALSO_TICKERS else find_metrics(phrase),
        period=period,
        chart=_CHARTS.get,
        amount=lambda phrase: AMOUNT.fullmatch(phrase) if not phrase[0].isalnum() else None,
        chatter=CHATTER.fullmatch,
    )
    companies = found["companies"]
    refuse_strays(context.market, words, companies, (), ADVICE)
    arguments = {
        "benchmark": companies.pop() if companies[1:] and _is_benchmark(companies[-1], words) else None,
        "companies": companies,
        "metrics": found["metrics"],
        "period": ", ".join(found["period"]),
        "amount": next(iter(found["amount"]), None),
        "chart": _CHARTS[found["chart"][0]] if found["chart"] else None,
        "file": file,
    }
    return {name: value for name, value in arguments.items() if value}


def _is_benchmark(name: str, words: str) -> bool:
    """It is in "AAPL beta vs QQQ", but "AAPL vs MSFT beta" compares two betas."""
    return bool(re.search(rf"(?i)\bbeta\b.* (?:vs\.?|versus|against) {re.escape(name)}(?!\S)", words))
