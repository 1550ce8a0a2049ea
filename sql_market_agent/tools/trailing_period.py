"""Slash commands whose words are free text, then a period: /trends heat pumps since 2021."""

from sql_market_agent.finance.periods import finance_period
from sql_market_agent.market.market import Market
from sql_market_agent.tools.slash import FILLERS, LONGEST_PHRASE


def split_period(market: Market, text: str) -> tuple[str, str | None]:
    """The text without the longest period that ends it, and that period. What follows "and" or a comma is a name."""
    words = text.split()
    for size in range(min(len(words) - 1, LONGEST_PHRASE), 0, -1):
        before, phrase = words[-size - 1], " ".join(words[-size:])
        is_listed = before in FILLERS or (before.endswith(",") and size == 1 and not phrase.isdigit())
        if not is_listed and finance_period(phrase, market.today):
            return " ".join(words[:-size]), phrase
    return text, None
