from datetime import date
from typing import NamedTuple

from sql_market_agent.evidence import Fact

# From a report's cover page. They are in no statement, but a market cap needs them.
COVER_SHARES = "dei:EntityCommonStockSharesOutstanding"
PUBLIC_FLOAT = "dei:EntityPublicFloat"


class Reported(NamedTuple):
    """One value as one report gives it, for the whole company. A tuple, since a company has thousands."""

    tag: str  # "us-gaap:Revenues", "ifrs-full:Revenue", "yahoo:TotalRevenue", or a catalogue name: "revenue"
    start: date | None  # None for a balance. A start that is a week out still finds its period
    end: date
    value: float  # in whole units; under a catalogue name, a cost or a payment is positive
    unit: str  # "USD", "USD/shares" or "shares"
    source: Fact  # its tag and dates are filled in if it has none, so a report's values can share one
    fiscal_year: int | None = None  # the company's name for the fiscal year in which `end` falls, if it is given
