import datetime
import re
import textwrap
from typing import Annotated

from sql_market_agent.errors import AssistantError, InputError, NoDataError, ServiceError
from sql_market_agent.evidence import Passage, Result, escape
from sql_market_agent.evidence.markup import link
from sql_market_agent.market.directory import WELL_KNOWN, aliases, directory, name_key
from sql_market_agent.market.market import Market
from sql_market_agent.sources.search import MOST_CHARACTERS, search_web, yahoo_news
from sql_market_agent.tools.context import Context
from sql_market_agent.tools.definition import define


@define("/search semiconductor export rules", reuse="private")
def search(context: Context, query: Annotated[str, "a few words"]) -> Result:
    """Search the web for news and for the reasons behind a move."""
    market, notes = context.market, []
    words = textwrap.shorten(query, MOST_CHARACTERS, placeholder="")
    if not words:
        raise InputError(f"Give some words to search for. {search.usage}")
    if words != " ".join(query.split()):
        notes.append(f"Only the first {MOST_CHARACTERS} characters were searched for.")
    past = market.as_of if market.today < datetime.date.today() else None
    try:
        provider, found = "Tavily", search_web(market.settings, words, past)
    except ServiceError as failure:
        provider, found = "Yahoo Finance news", _headlines(market, words, failure)
        notes.append(f"These are headlines from Yahoo Finance, because the web search failed. {failure}")
    if past:
        found = [passage for passage in found if not passage.published or passage.published <= past]
        notes.append(f"Search can't be rewound: these are today's results, less those dated after {past}.")
    if not found:
        raise NoDataError(" ".join([f'{provider} found nothing for "{words[:80]}". Try other words.', *notes]))
    lines = [f"- {link(passage.title, passage.url or '')} ({passage.published or 'undated'})" for passage in found]
    return Result(
        text="\n".join(["The search found:", "", *lines]),
        reading=f"{provider} · {words[:120]}",
        notes=tuple(map(escape, notes)),
        passages=tuple(found),
        partial=provider != "Tavily",
    )


def _headlines(market: Market, words: str, failure: ServiceError) -> list[Passage]:
    """Yahoo finds news for a symbol or a keyword, but seldom for a sentence."""
    try:
        found = yahoo_news(market.settings, words)
        if not found and (symbol := _company_in(market, words)):
            found = yahoo_news(market.settings, symbol)
    except AssistantError:
        found = []
    if not found:
        raise failure
    return found


def _company_in(market: Market, words: str) -> str | None:
    known = directory(market)
    for word in re.findall(r"\b[A-Z][\w&-]+", words):
        named = [company.symbol for company, _ in known.named(name_key(word)) if company.rank <= WELL_KNOWN]
        if symbol := word if word in known.by_symbol else aliases().get(word.lower(), next(iter(named), None)):
            return symbol
    return None
