"""Yahoo's key statistics as figures in right units.

Yahoo mixes them: a London price is in pence but its earnings are in pounds, a depositary receipt's price is in
dollars but its book value isn't, and a yield is a percentage in one reply and a fraction in another. So ratios that
cross those lines are computed here, or left out.
"""

import math
from collections.abc import Mapping
from typing import Any

from sql_market_agent.evidence import Fact, Figure
from sql_market_agent.evidence.units import COUNT, FRACTION, MULTIPLE, NUMBER, SHARES, price_unit
from sql_market_agent.finance.arithmetic import derive

QUOTED, MAJOR, BOOKS, PERCENT = "the quoted unit", "the quote's currency", "the statements' currency", "percent"
_ANY, _STOCK, _FUND = (), ("EQUITY",), ("ETF", "MUTUALFUND")
# metric: (label, Yahoo's field, its unit there, the kinds of security that it means something for)
FIELDS = {
    "price": ("price", "regularMarketPrice", QUOTED, _ANY),
    "market_cap": ("market cap", "marketCap", MAJOR, (*_STOCK, "CRYPTOCURRENCY")),
    "enterprise_value": ("enterprise value", "enterpriseValue", MAJOR, _STOCK),
    "net_assets": ("net assets", "totalAssets", MAJOR, _FUND),
    "pe_ratio": ("trailing P/E", "trailingPE", MULTIPLE, (*_STOCK, "ETF")),
    "forward_pe": ("forward P/E", "forwardPE", MULTIPLE, _STOCK),
    "eps_diluted": ("trailing EPS", "trailingEps", MAJOR, _STOCK),
    "book_value_per_share": ("book value per share", "bookValue", BOOKS, _STOCK),
    "dividend_rate": ("yearly dividend", "dividendRate", MAJOR, _STOCK),
    "fund_yield": ("yield", "yield", FRACTION, _FUND),
    "expense_ratio": ("expense ratio", "netExpenseRatio", PERCENT, _FUND),
    "revenue": ("trailing revenue", "totalRevenue", BOOKS, _STOCK),
    "revenue_growth": ("latest quarter's revenue growth", "revenueGrowth", FRACTION, _STOCK),
    "gross_margin": ("gross margin", "grossMargins", FRACTION, _STOCK),
    "net_margin": ("net margin", "profitMargins", FRACTION, _STOCK),
    "return_on_equity": ("return on equity", "returnOnEquity", FRACTION, _STOCK),
    "cash": ("cash", "totalCash", BOOKS, _STOCK),
    "total_debt": ("debt", "totalDebt", BOOKS, _STOCK),
    "high_52_weeks": ("52-week high", "fiftyTwoWeekHigh", QUOTED, _ANY),
    "low_52_weeks": ("52-week low", "fiftyTwoWeekLow", QUOTED, _ANY),
    "beta": ("beta (5 years, monthly)", "beta", NUMBER, _STOCK),
    "volume": ("average volume (3 months)", "averageVolume", SHARES, (*_STOCK, "ETF")),
    "target_price": ("analysts' mean target", "targetMeanPrice", QUOTED, _STOCK),
    "employees": ("employees", "fullTimeEmployees", COUNT, _STOCK),
}
RATIOS = {
    "pe_ratio": ("trailing P/E", "price", "eps_diluted", MULTIPLE),
    "price_to_book": ("price to book", "price", "book_value_per_share", MULTIPLE),
    "dividend_yield": ("dividend yield", "dividend_rate", "price", FRACTION),
}


def key_statistics(
    profile: Mapping[str, Any], quoted: tuple[str | None, int], source: Fact, **company: str
) -> dict[str, Figure]:
    """By metric. `quoted` is the quote's ISO currency, with how many of the quoted unit make one."""
    currency, parts = quoted
    books, kind = profile.get("financialCurrency"), profile["quoteType"]
    units = {QUOTED: (currency and price_unit(kind, currency), parts), MAJOR: (currency, 1), BOOKS: (books, 1)}
    units[PERCENT] = (FRACTION, 100)
    unsound = {"pe_ratio", "forward_pe"} if parts != 1 else set()
    unsound |= {"enterprise_value", "book_value_per_share"} if books != currency else set()

    def about(metric: str, label: str) -> dict[str, Any]:
        return {"label": f"{company['company']} {label}", "metric": metric, "end": source.end, **company}

    figures = {}
    for metric, (label, field, unit_there, kinds) in FIELDS.items():
        value, (unit, divisor) = profile.get(field), units.get(unit_there, (unit_there, 1))
        # Yahoo writes 0 for what it lacks.
        if not (unit and isinstance(value, int | float) and value and math.isfinite(value)):
            continue
        if metric not in unsound and (not kinds or kind in kinds) and (unit != MULTIPLE or value > 0):
            fact = source.model_copy(update={"tag": field})
            figures[metric] = Figure(value=value / divisor, unit=unit, source=fact, **about(metric, label))
    for metric, (label, above, below, unit) in RATIOS.items():
        if metric not in figures and above in figures and below in figures and figures[below].value > 0:
            inputs = {name: figures[name] for name in (above, below)}
            figures[metric] = derive(f"{above} / {below}", inputs, unit=unit, **about(metric, label))
    return figures
