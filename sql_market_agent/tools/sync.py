from datetime import timedelta
from typing import Annotated, Any, Literal

from sql_market_agent.errors import AssistantError, InputError, ServiceError
from sql_market_agent.evidence import Column, Result, Table, escape
from sql_market_agent.evidence.markup import listing
from sql_market_agent.market.companies import as_symbol
from sql_market_agent.market.directory import members
from sql_market_agent.market.market import Market
from sql_market_agent.market.prices import sync_prices
from sql_market_agent.store.companies import stored_companies
from sql_market_agent.tools.context import Context
from sql_market_agent.tools.definition import Names, define
from sql_market_agent.tools.slash import company_names

STARTER = "AAPL MSFT NVDA GOOGL AMZN META TSLA BRK-B JPM V LLY JNJ UNH XOM WMT KO PEP HD CAT DIS SPY".split()
LISTS = ("starter", "sp500")
MOST_COMPANIES = 10_000
MOST_NAMED = 5
# A whole list skips what was loaded this recently, so a load that was cut off picks up where it stopped.
RESUME_WITHIN = timedelta(hours=1)


def _read_words(context: Context, words: str) -> dict[str, Any]:
    if words.lower() in LISTS:
        return {"list": words.lower()}
    return {"companies": company_names(context.market, words.replace(",", " , ").split())}


@define("/sync AAPL MSFT", "/sync starter", reuse="never", read_words=_read_words)
def sync(
    context: Context,
    companies: Names | None = None,
    list: Annotated[Literal["starter", "sp500"] | None, "a ready list of companies"] = None,
) -> Result:
    """Load or refresh prices in the database, for SQL over many companies. With no arguments, all that is stored."""
    market = context.market
    wanted = [*dict.fromkeys([*(companies or ()), *_listed(market, list)] or stored_companies(market.database))]
    if not wanted:
        raise InputError("Nothing is stored yet. Name some companies, or try /sync starter.")
    if len(wanted) > MOST_COMPANIES:
        raise InputError(f"That is over {MOST_COMPANIES:,} companies. Load them in several goes.")

    def load(words: str) -> str:
        named = not list or words in (companies or ())
        symbol = as_symbol(market, words) if named else words
        sync_prices(market, symbol, timedelta(0) if named else RESUME_WITHIN)
        return symbol

    return _report(market, dict(market.each("Loading prices", load, wanted)))


def _listed(market: Market, name: str | None) -> list[str]:
    if name == "sp500":
        return [company.symbol for company in members(market, "S&P 500")]
    return STARTER if name else []


def _report(market: Market, outcomes: dict[str, str | AssistantError]) -> Result:
    failed = {words: str(error) for words, error in outcomes.items() if isinstance(error, AssistantError)}
    stored = stored_companies(market.database)
    loaded = [stored[symbol] for symbol in dict.fromkeys(outcomes.values()) if isinstance(symbol, str)]
    causes = " ".join([*dict.fromkeys(failed.values())][:MOST_NAMED])
    if not loaded:
        kept = " The stored prices are unchanged." if stored.keys() & failed.keys() else ""
        raise ServiceError(causes + kept)
    tables = [
        Table(
            title="Stored prices",
            columns=tuple(Column(name=name) for name in ("Symbol", "Name", "From", "To")),
            rows=tuple((row.symbol, row.name, str(row.first_date), str(row.last_date)) for row in loaded),
        )
    ]
    notes = []
    if failed:
        notes.append(escape(f"Not loaded: {_some([*failed])}. {causes} Anything already stored for them is unchanged."))
        columns = (Column(name="Company"), Column(name="Cause"))
        tables.append(Table(title="Not loaded", columns=columns, rows=tuple(failed.items())))
    newest = max(str(row.last_date) for row in loaded)
    text = escape(f"Stored the prices of {_some([row.symbol for row in loaded])}, up to {newest}.")
    return Result(text=text, notes=tuple(notes), tables=tuple(tables))


def _some(names: list[str]) -> str:
    return listing(
        names if len(names) <= MOST_NAMED + 1 else [*names[:MOST_NAMED], f"{len(names) - MOST_NAMED} others"]
    )
