"""Words for metrics beyond the catalogue's own."""

from sql_market_agent.finance.catalogue import catalogue

# The metrics of prices, which the catalogue of statements doesn't hold.
PRICE_METRICS = {
    "max_drawdown": ("drawdown", "maximum drawdown"),
    "std": ("standard deviation",),
    "min": ("lowest close", "lowest price", "lowest closing price"),
    "max": ("highest close", "highest price", "highest closing price"),
    **dict.fromkeys("total_return price_return annual_return volatility beta correlation volume dividends".split(), ()),
    **dict.fromkeys(
        "close adj_close open high low high_52_weeks low_52_weeks mean median forward_pe growth".split(), ()
    ),
}
# Loose words, each with a pattern for every metric that it can mean.
LOOSE = {
    ("margin", "profitability"): r"_margin$",
    ("growth", "growth rate", "cagr"): r"growth|cagr|_return$",
    ("return", "returned", "returning"): r"return|buybacks|dividends_paid",
    ("profit", "income", "earnings", "earned"): r"(?<!comprehensive)_income$|_profit$|^eps_[bd]|^ebit|^pe_|_pe$",
    ("eps", "earnings per share"): r"^eps_[bd]",
    ("per diluted share", "per basic share"): r"^eps_[bd]|per_share",
    ("cash",): r"^cash(?!_ratio|_conv)|cash_flow$",
    ("net cash",): r"^net_debt$|^cash(?!_ratio|_conv)|cash_flow$",
    ("cash flow",): r"cash_flow$",
    ("debt", "borrowings"): r"_debt$|borrowings|^debt_(issued|repaid)",
    ("dividend", "payout"): r"dividend|payout",
    ("equity", "book value"): r"^(total_)?equity$|book_value",
    ("leverage",): r"debt_to|_to_equity|equity_multiplier",
    ("finance lease",): r"finance_lease",
    ("share count",): r"^shares_",
    ("tax",): r"tax",
    ("yield",): r"yield",
    ("share price", "stock price", "price"): r"^(price|min|max|open)$|close|^high|^low",
    ("closing price", "closed at"): r"^(price|min|max)$|close",
    ("p/e",): r"^pe_|_pe$",
    ("average price", "average close", "average closing price", "mean close", "mean closing price"): r"^mean$",
    ("median price", "median close", "median closing price"): r"^median$",
}
# Too common in other senses to name a metric in a sentence.
EVERYDAY = frozenset(
    """amount ar average change close count da date ev high low max min n name ni number open pe rate research result
    rev share total value year""".split()
)
# Other words for what a tool calls by the first.
SYNONYMS = {
    "discount rate": ("discounts at", "discounted at", "discounting at", "wacc", "cost of capital"),
    "terminal growth": ("terminal rate", "terminal growth rate", "perpetual growth", "perpetuity growth"),
}


def is_known(metric: str) -> bool:
    return metric in catalogue() or metric in PRICE_METRICS
