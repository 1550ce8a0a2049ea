"""A company's industry, and the companies that share it."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace

from sql_market_agent.errors import AssistantError
from sql_market_agent.market.directory import MAX_AGE, Company, directory
from sql_market_agent.market.market import Market, Save
from sql_market_agent.market.profiles import fill_sectors, live_profile
from sql_market_agent.sources.lists import SP500, SP500_SERVICE, sp500_industries
from sql_market_agent.sources.web import download
from sql_market_agent.store.companies import stored_companies
from sql_market_agent.store.downloads import load_download, save_download

MOST_PEERS = 5


@dataclass(frozen=True)
class PeerGroup:
    rule: str  # completes "The peers are …"
    symbols: tuple[str, ...]


def industry(market: Market, symbol: str) -> str | None:
    """Its GICS sub-industry if it is in the S&P 500, or else Yahoo's industry."""
    if classified := _classified(market).get(symbol):
        return classified[1]
    with suppress(AssistantError):
        return live_profile(market, symbol).get("industry")
    return None


def peer_groups(market: Market, symbol: str) -> Iterator[PeerGroup]:
    """The closest first. Membership and size are today's, whatever the market's day."""
    classified = _classified(market)
    if symbol in classified:
        sector, sub_industry = classified[symbol]
        for kind, name, level in (("sub-industry", sub_industry, 1), ("sector", sector, 0)):
            alike = [other for other, classes in classified.items() if classes[level] == name]
            yield from _group(market, symbol, alike, f"the largest of today's S&P 500 in its GICS {kind}, {name}")
    elif trade := industry(market, symbol):
        fill_sectors(replace(market, notes=[]))
        alike = [row.symbol for row in stored_companies(market.database).values() if row.industry == trade]
        yield from _group(market, symbol, alike, f"the largest stored companies in its Yahoo industry, {trade}")


def _group(market: Market, symbol: str, alike: list[str], rule: str) -> Iterator[PeerGroup]:
    """Share classes are one company."""
    known = directory(market).by_symbol
    own, *others = (known.get(each, Company(each, each)) for each in (symbol, *alike))
    companies = {own.cik or own.symbol: own}
    for company in sorted(others, key=lambda company: company.rank):
        companies.setdefault(company.cik or company.symbol, company)
    if symbols := tuple(company.symbol for company in companies.values())[1 : MOST_PEERS + 1]:
        yield PeerGroup(rule, symbols)


def _classified(market: Market) -> dict[str, tuple[str, str]]:
    """Empty if the list can't be had, which leaves Yahoo's industries."""

    def fetch() -> Save:
        content = download(market.settings, SP500_SERVICE, SP500)
        sp500_industries(content)  # a garbled reply must not replace a good one
        return lambda: save_download(market.database, SP500, content)

    with suppress(AssistantError):
        market.refresh("S&P 500 industries", MAX_AGE, fetch)
    return sp500_industries(load_download(market.database, SP500) or b"")
