import re
from collections.abc import Iterable
from datetime import timedelta
from typing import Annotated, Any, Literal

from sql_market_agent.errors import AssistantError, InputError, ServiceError
from sql_market_agent.evidence import Column, Result, Table, escape
from sql_market_agent.evidence.markup import listing
from sql_market_agent.market.companies import as_symbol
from sql_market_agent.market.directory import members
from sql_market_agent.market.filers import identify
from sql_market_agent.market.market import Market
from sql_market_agent.market.prices import sync_prices
from sql_market_agent.market.statements import sync_statements
from sql_market_agent.store.companies import stored_companies
from sql_market_agent.store.facts import Reporter
from sql_market_agent.store.prices import update_statistics
from sql_market_agent.tools.context import Context
from sql_market_agent.tools.definition import Names, define
from sql_market_agent.tools.slash import company_names

STARTER = "AAPL MSFT NVDA GOOGL AMZN META TSLA BRK-B JPM V LLY JNJ UNH XOM WMT KO PEP HD CAT DIS SPY".split()
LISTS = ("starter", "sp500")
MOST_COMPANIES = 10_000
MOST_NAMED = 5
MANY = 20
# A whole list skips what was loaded this recently, so a load that was cut off picks up where it stopped.
RESUME_WITHIN = timedelta(hours=1)


def _read_words(context: Context, words: str) -> dict[str, Any]:
    words, financials = re.subn(r"(?i)(?<!\S)(?:with |and |--)?(?:financials|statements)(?!\S)", "", words)
    wanted: dict[str, Any] = {"financials": True} if financials else {}
    if words.strip().lower() in LISTS:
        return wanted | {"list": words.strip().lower()}
    return wanted | {"companies": company_names(context.market, words.replace(",", " , ").split())}


@define("/sync AAPL MSFT", "/sync starter financials", reuse="never", read_words=_read_words)
def sync(
    context: Context,
    companies: Names | None = None,
    list: Annotated[Literal["starter", "sp500"] | None, "a ready list of companies"] = None,
    financials: Annotated[bool, "load their statements too"] = False,
) -> Result:
    """Load or refresh prices in the database, for SQL over many companies. With no arguments, all that is stored."""
    market = context.market
    wanted = [*dict.fromkeys([*(companies or ()), *_listed(market, list)] or stored_companies(market.database))]
    if not wanted:
        raise InputError("Nothing is stored yet. Name some companies, or try /sync starter.")
    if len(wanted) > MOST_COMPANIES:
        raise InputError(f"That is over {MOST_COMPANIES:,} companies. Load them in several goes.")

    def max_age(words: str) -> timedelta:
        return RESUME_WITHIN if list and words not in (companies or ()) else timedelta(0)

    def load(words: str) -> str:
        symbol = words if max_age(words) else as_symbol(market, words)
        sync_prices(market, symbol, max_age(words))
        return symbol

    def load_statements(words: str) -> Reporter:
        return sync_statements(market, identify(market, words), max_age(words))

    prices = dict(market.each("Loading prices", load, wanted))
    if len(wanted) >= MANY:
        update_statistics(market.database)
    if not financials or market.settings.sample:
        return _report(market, prices)
    funds = {symbol for symbol, row in stored_companies(market.database).items() if row.kind not in (None, "EQUITY")}
    stocks = [words for words in wanted if prices[words] not in funds]
    return _with_statements(market, prices, dict(market.each("Loading statements", load_statements, stocks)))


def _listed(market: Market, name: str | None) -> list[str]:
    if name == "sp500":
        return [company.symbol for company in members(market, "S&P 500")]
    return STARTER if name else []


def _report(market: Market, outcomes: dict[str, str | AssistantError]) -> Result:
    failed = {words: str(error) for words, error in outcomes.items() if isinstance(error, AssistantError)}
    stored = stored_companies(market.database)
    loaded = [stored[symbol] for symbol in dict.fromkeys(outcomes.values()) if isinstance(symbol, str)]
    causes = _causes(failed.values())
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


def _with_statements(
    market: Market, prices: dict[str, str | AssistantError], outcomes: dict[str, Reporter | AssistantError]
) -> Result:
    by_provider: dict[str, list[str]] = {}
    for reporter in dict.fromkeys(outcome for outcome in outcomes.values() if isinstance(outcome, Reporter)):
        by_provider.setdefault(reporter.provider, []).append(reporter.symbol or reporter.name)
    said = [f"Stored the statements of {_some(names)} (source: {source})." for source, names in by_provider.items()]
    try:
        result = _report(market, prices)
    except ServiceError as error:  # a delisted company has statements and no prices
        if not said:
            raise
        result = Result(text="", notes=(escape(f"No prices were loaded. {error}"),))
    notes = result.notes
    if failed := {words: str(error) for words, error in outcomes.items() if isinstance(error, AssistantError)}:
        notes += (escape(f"Statements not loaded: {_some([*failed])}. {_causes(failed.values())}"),)
    return result.model_copy(update={"text": " ".join([result.text, *map(escape, said)]).strip(), "notes": notes})


def _causes(errors: Iterable[str]) -> str:
    """The first few, with advice that they share given once."""
    sentences = [
        sentence for error in [*dict.fromkeys(errors)][:MOST_NAMED] for sentence in re.split(r"(?<=[.?]) ", error)
    ]
    return " ".join(reversed(dict.fromkeys(reversed(sentences))))


def _some(names: list[str]) -> str:
    return listing(
        names if len(names) <= MOST_NAMED + 1 else [*names[:MOST_NAMED], f"{len(names) - MOST_NAMED} others"]
    )
