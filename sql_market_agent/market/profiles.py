"""Company profiles. Sector and industry are stored when first needed; the rest is live."""

from datetime import timedelta
from functools import partial
from typing import Any

from sql_market_agent.errors import AssistantError
from sql_market_agent.market.market import Market, Save
from sql_market_agent.sources.yahoo import fetch_profile
from sql_market_agent.store.companies import save_company, stored_companies

MAX_AGE = timedelta(days=90)


def live_profile(market: Market, symbol: str) -> dict[str, Any]:
    """Yahoo's profile and statistics, today's whatever the market's day."""
    return fetch_profile(market.settings, symbol)


def fill_sectors(market: Market, symbols: list[str] | None = None) -> list[str]:
    """Give stored stocks their sector and industry. Returns those that still have none."""

    def unclassified() -> list[str]:
        stored = stored_companies(market.database, symbols).values()
        return [company.symbol for company in stored if company.kind == "EQUITY" and not company.sector]

    def fill(symbol: str) -> None:
        def fetch() -> Save:
            profile = live_profile(market, symbol)
            return partial(
                save_company, market.database, symbol, **{key: profile.get(key) for key in ("sector", "industry")}
            )

        market.refresh(f"profile of {symbol}", MAX_AGE, fetch)

    if not market.settings.sample:
        failures = [error for _, error in market.each("Loading sectors", fill, unclassified()) if error]
        market.notes.extend(str(error) for error in failures[:1] if isinstance(error, AssistantError))
    return unclassified()
