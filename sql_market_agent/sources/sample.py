"""The prices that skfolio bundles for demonstration: adjusted closes only, from 1990 to 2022."""

from __future__ import annotations

from collections.abc import Iterator
from datetime import date
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import pandas as pd

PROVIDER = "skfolio's sample"
LAST_DAY = date(2022, 12, 28)
INDEX = "^GSPC"
DESCRIPTION = (
    f"Demonstration prices from skfolio, of 20 large US companies and the S&P 500, ending on {LAST_DAY}. "
    "They are closes adjusted for splits and dividends, not prices as traded."
)
CAVEAT = "These are sample prices, adjusted for splits and dividends, and not the prices as traded."
COMPANIES = {
    "AAPL": ("Apple Inc.", "Technology"),
    "AMD": ("Advanced Micro Devices, Inc.", "Technology"),
    "BAC": ("Bank of America Corporation", "Financial Services"),
    "BBY": ("Best Buy Co., Inc.", "Consumer Cyclical"),
    "CVX": ("Chevron Corporation", "Energy"),
    "GE": ("General Electric Company", "Industrials"),
    "HD": ("The Home Depot, Inc.", "Consumer Cyclical"),
    "JNJ": ("Johnson & Johnson", "Healthcare"),
    "JPM": ("JPMorgan Chase & Co.", "Financial Services"),
    "KO": ("The Coca-Cola Company", "Consumer Defensive"),
    "LLY": ("Eli Lilly and Company", "Healthcare"),
    "MRK": ("Merck & Co., Inc.", "Healthcare"),
    "MSFT": ("Microsoft Corporation", "Technology"),
    "PEP": ("PepsiCo, Inc.", "Consumer Defensive"),
    "PFE": ("Pfizer Inc.", "Healthcare"),
    "PG": ("The Procter & Gamble Company", "Consumer Defensive"),
    "RRC": ("Range Resources Corporation", "Energy"),
    "UNH": ("UnitedHealth Group Incorporated", "Healthcare"),
    "WMT": ("Walmart Inc.", "Consumer Defensive"),
    "XOM": ("Exxon Mobil Corporation", "Energy"),
    INDEX: ("S&P 500", None),
}


def histories() -> Iterator[tuple[str, pd.DataFrame, dict[str, str | None]]]:
    """Each symbol with its bars and its row of `companies`."""
    import pandas as pd
    from skfolio.datasets import load_sp500_dataset, load_sp500_index

    from sql_market_agent.finance.history import BAR_COLUMNS

    closes = load_sp500_dataset().assign(**{INDEX: load_sp500_index()["SP500"]})
    for symbol, (name, sector) in COMPANIES.items():
        bars = pd.DataFrame({"close": closes[symbol], "adj_close": closes[symbol], "split": 0.0})
        kind = "INDEX" if symbol == INDEX else "EQUITY"
        company = {"name": name, "kind": kind, "currency": "USD", "sector": sector}
        yield symbol, bars.reindex(columns=BAR_COLUMNS), company
