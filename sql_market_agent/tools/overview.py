from datetime import UTC, date, datetime
from typing import Annotated, Any
from zoneinfo import ZoneInfo

from sql_market_agent.errors import NoDataError
from sql_market_agent.evidence import Fact, Figure, Passage, Result, escape
from sql_market_agent.evidence.markup import capital, listing
from sql_market_agent.evidence.table import headed
from sql_market_agent.finance.key_statistics import key_statistics
from sql_market_agent.market.companies import as_symbol
from sql_market_agent.market.directory import Company
from sql_market_agent.market.profiles import live_profile
from sql_market_agent.sources import yahoo
from sql_market_agent.store.companies import stored_companies
from sql_market_agent.tools.context import Context
from sql_market_agent.tools.definition import define
from sql_market_agent.tools.prices.tool import prices
from sql_market_agent.tools.running import run_tool

_KINDS = {
    "EQUITY": "a company",
    "ETF": "an exchange-traded fund",
    "MUTUALFUND": "a mutual fund",
    "INDEX": "an index",
    "CURRENCY": "an exchange rate",
    "CRYPTOCURRENCY": "a cryptocurrency",
    "FUTURE": "a futures contract",
}
_HEADLINE = ("price", "market_cap", "net_assets", "pe_ratio", "dividend_yield", "fund_yield", "expense_ratio")


@define("/overview Apple", "/overview QQQ", "/overview OCDO.L")
def overview(context: Context, company: Annotated[str, "a name or a ticker"]) -> Result:
    """What a company, fund or index is: its business, sector, quote, valuation and key statistics."""
    market = context.market
    symbol = as_symbol(market, company)
    profile = _sample_profile(context, symbol) if market.settings.sample else live_profile(market, symbol)
    name = profile.get("longName") or profile.get("shortName") or symbol
    title, url = str(Company(symbol, name)), yahoo.page(symbol)
    business = profile.get("longBusinessSummary") or profile.get("description")
    passages = (Passage(text=business, title=title, section="Profile", url=url),) if business else ()
    described = Result(text=escape(_describe(title, profile)), reading=f"{title} · overview", passages=passages)
    if market.today < date.today():
        return _rewound(context, symbol, described)

    source = Fact(provider=yahoo.PROVIDER, end=_quote_day(profile), url=url)
    figures = key_statistics(
        profile, yahoo.major_unit(profile.get("currency")), source, company=symbol, company_name=name
    )
    if "price" not in figures:
        return described.model_copy(
            update={"notes": (f"{yahoo.PROVIDER} has no quote for it, so no statistics are given.",)}
        )
    stated = [figures[metric] for metric in _HEADLINE if metric in figures]
    numbers = listing(f"{escape(_name(figure))} {figure.mark}" for figure in stated)
    rows = [(capital(_name(figure)), figure) for figure in figures.values()]
    table = headed(f"Key statistics, {source.end}", ["Measure", symbol], rows)
    return described.model_copy(
        update={
            "text": f"{described.text} On {source.end}: {numbers}.",
            "notes": _currency_notes(symbol, profile),
            "figures": tuple(stated),
            "tables": (table,),
        }
    )


def _describe(title: str, profile: dict[str, Any]) -> str:
    text = f"{title} is {_KINDS.get(profile['quoteType'], 'a security')}"
    if sector := profile.get("sector"):
        text += f" in the {sector} sector" + (f" ({profile['industry']})" if profile.get("industry") else "")
    elif category := profile.get("category"):
        text += f" in the {category} category"
    if country := profile.get("country"):
        text += f", based in {', '.join(filter(None, [profile.get('city'), country]))}"
    if profile.get("fullExchangeName") and profile["quoteType"] in ("EQUITY", "ETF"):
        text += f", listed on {profile['fullExchangeName']}"
    return text + "."


def _rewound(context: Context, symbol: str, described: Result) -> Result:
    """Yahoo has only today's statistics, so a past day gets its close instead."""
    note = (
        f"The profile is today's. Its statistics can't be rewound to {context.market.today}, so they are withheld. "
        "/financials has results and multiples as of that day."
    )
    try:
        close = run_tool(context, prices, {"companies": [symbol], "metrics": ["close"]})
    except NoDataError as error:
        return described.model_copy(update={"notes": (note, escape(str(error)))})
    update = {"text": f"{described.text} {close.text}", "notes": (note, *close.notes), "figures": close.figures}
    return described.model_copy(update=update | {"charts": close.charts})


def _sample_profile(context: Context, symbol: str) -> dict[str, Any]:
    if not (company := stored_companies(context.market.database, [symbol]).get(symbol)):
        raise NoDataError(f"The sample has no {symbol}. Leave the sample to look it up.")
    return {"quoteType": company.kind, "longName": company.name, "sector": company.sector}


def _quote_day(profile: dict[str, Any]) -> date:
    """On the exchange's own calendar."""
    if not isinstance(moment := profile.get("regularMarketTime"), int | float):
        return date.today()
    zone = profile.get("exchangeTimezoneName")
    return datetime.fromtimestamp(moment, ZoneInfo(zone) if zone else UTC).date()


def _currency_notes(symbol: str, profile: dict[str, Any]) -> tuple[str, ...]:
    quoted_in, books = profile.get("currency"), profile.get("financialCurrency")
    currency, parts = yahoo.major_unit(quoted_in)
    notes = [f"{symbol} is quoted in {quoted_in}; its prices are given here in {currency}."] if parts != 1 else []
    if books and currency and books != currency:
        notes.append(f"It trades in {currency} but reports in {books}, so ratios that would mix the two are left out.")
    return tuple(map(escape, notes))


def _name(figure: Figure) -> str:
    return figure.label.removeprefix(f"{figure.company} ")
