"""Where a portfolio's value lies: its largest holdings and its sectors."""

from collections import defaultdict

import numpy as np

from sql_market_agent.evidence import Figure, Plot, Result, Series, escape
from sql_market_agent.evidence.markup import listing
from sql_market_agent.evidence.table import headed
from sql_market_agent.evidence.units import FRACTION
from sql_market_agent.finance.portfolio import effective_holdings
from sql_market_agent.market.market import Market
from sql_market_agent.market.positions import Portfolio, Position
from sql_market_agent.market.profiles import fill_sectors
from sql_market_agent.store.companies import stored_companies
from sql_market_agent.tools.portfolio.holdings import UNPRICED, holdings_source, share_of

LARGEST = 5
MOST_STATED = 3
BY_KIND = {"ETF": "Funds", "MUTUALFUND": "Funds", "INDEX": "Indexes", "CRYPTOCURRENCY": "Crypto"}
NO_SECTOR = "Sector unknown"


def concentration_part(portfolio: Portfolio, is_brief: bool) -> Result:
    invested = defaultdict(list)
    for position in portfolio.positions:
        if position.value and position.holding.kind != "cash":
            invested[position.label].append(position)
    ranked = sorted(invested.items(), key=lambda item: -abs(_value(item[1])))
    if not ranked:
        return Result(text="")
    figures = [share_of(portfolio, label, group) for label, group in ranked[:MOST_STATED]]
    named = listing(f"{escape(label)} ({figure.mark})" for (label, _), figure in zip(ranked, figures, strict=False))
    said = [f"The largest holding{'s are' if ranked[1:] else ' is'} {named}."]
    if is_brief:  # typed weights need not be read back
        is_plain = portfolio.holdings.are_weights and len(ranked) <= MOST_STATED and not portfolio.holdings.file
        return Result(text="") if is_plain else Result(text=said[0], figures=tuple(figures))
    if len(ranked) > LARGEST:
        figures.append(share_of(portfolio, "Five largest", [one for _, group in ranked[:LARGEST] for one in group]))
        said.append(f"The five largest make up {figures[-1].mark}.")
    if len(ranked) > 1:
        method = "1 / the sum of squared weights, cash aside"
        source = holdings_source(portfolio, method, [one for _, group in ranked for one in group])
        count = effective_holdings(np.array([_value(group) for _, group in ranked]))
        figures.append(Figure(label="Effective number of holdings", value=round(count, 2), source=source))
        said.append(f"It is as concentrated as {figures[-1].mark} equal holdings.")
    return Result(text=" ".join(said), figures=tuple(figures))


def sector_part(market: Market, portfolio: Portfolio, is_brief: bool) -> Result:
    symbols = [position.history.symbol for position in portfolio.positions if position.history]
    if not symbols:
        return Result(text="")
    fill_sectors(market, symbols)
    companies = stored_companies(market.database, symbols)
    groups = defaultdict(list)
    for position in (position for position in portfolio.positions if position.value):
        company = companies[position.history.symbol] if position.history else None
        sector = company.sector or BY_KIND.get(company.kind or "", NO_SECTOR) if company else None
        groups[sector or UNPRICED[position.holding.kind]].append(position)
    ranked = sorted(groups.items(), key=lambda item: -_value(item[1]))
    shares = {sector: share_of(portfolio, sector, group) for sector, group in ranked}
    known = {company.sector for company in companies.values()}
    stated = [f"{figure.mark} in {escape(sector)}" for sector, figure in shares.items() if sector in known]
    if is_brief and not stated:
        return Result(text="")
    series = Series(name="Weight", x=tuple(shares), y=tuple(figure.value for figure in shares.values()))
    return Result(
        text=f"By sector, it has {listing(stated[:MOST_STATED])}." if stated else "No holding has a known sector.",
        notes=("Funds are not split into the sectors that they hold.",) if "Funds" in shares else (),
        tables=(headed("Sector exposure", ["Sector", "Weight"], shares.items(), detail=True),),
        charts=(Plot(kind="bar", title="Sector exposure", unit=FRACTION, series=(series,)),) if len(shares) > 1 else (),
    )


def _value(positions: list[Position]) -> float:
    return sum(position.value or 0 for position in positions)
