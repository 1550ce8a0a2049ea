"""A check of each part that the assistant depends on, by really using it."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from datetime import date, timedelta

from sql_market_agent import sandbox
from sql_market_agent.agents.small.weights import check_within_reach
from sql_market_agent.assistant import Assistant
from sql_market_agent.errors import AssistantError, ServiceError
from sql_market_agent.sources import lists, search, yahoo
from sql_market_agent.store.companies import stored_companies
from sql_market_agent.store.reader import require_reader


@dataclass(frozen=True)
class Finding:
    part: str
    ok: bool
    detail: str


def examine(assistant: Assistant) -> list[Finding]:
    with ThreadPoolExecutor(len(_CHECKS)) as pool:
        return list(pool.map(lambda part: _finding(part, assistant), _CHECKS))


def _finding(part: str, assistant: Assistant) -> Finding:
    try:
        return Finding(part, True, _CHECKS[part](assistant))
    except AssistantError as error:
        return Finding(part, False, str(error))


def _database(assistant: Assistant) -> str:
    database = assistant.database
    require_reader(database)
    address = database.engine.url.set(query={}).render_as_string(hide_password=True)
    return f"{address} holds {len(stored_companies(database))} symbols."


def _yahoo(assistant: Assistant) -> str:
    bars = yahoo.fetch_prices(assistant.settings, "SPY", since=date.today() - timedelta(days=1000)).bars
    return f"Its last close of SPY is from {bars.index[-1].date()}."


def _sec(assistant: Assistant) -> str:
    return f"It lists {len(lists.sec_tickers(assistant.settings)):,} tickers."


def _sp500(assistant: Assistant) -> str:
    return f"It has {len(lists.sp500_members(assistant.settings))} members."


def _tavily(assistant: Assistant) -> str:
    search.search_web(assistant.settings, "stock market")
    return (
        "It answers with your key." if assistant.settings.tavily_api_key else "It answers with no key, at a low rate."
    )


def _model(assistant: Assistant) -> str:
    if assistant.models.is_embedded:
        check_within_reach(assistant.models.name.removeprefix("local:"))
        return assistant.models.status()
    from sql_market_agent.agents.limits import check_model

    check_model(assistant.models.chat)
    return f"{assistant.models.name} answers."


def _sandbox(_: Assistant) -> str:
    status = sandbox.status()
    if not status.on:
        raise ServiceError(status.sentence)
    return status.sentence


_CHECKS: dict[str, Callable[[Assistant], str]] = {
    "Database": _database,
    "Yahoo Finance": _yahoo,
    "SEC": _sec,
    "S&P 500 list": _sp500,
    "Tavily": _tavily,
    "Model": _model,
    "Python sandbox": _sandbox,
}
