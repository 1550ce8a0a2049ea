"""What has happened lately: the company's own 8-Ks, and articles that name it."""

import re
from datetime import timedelta

from sql_market_agent.errors import NoDataError
from sql_market_agent.evidence import Passage, Result, escape
from sql_market_agent.evidence.markup import link, listing
from sql_market_agent.market.directory import name_key
from sql_market_agent.market.filings import filings
from sql_market_agent.market.market import Market
from sql_market_agent.tools.context import Context
from sql_market_agent.tools.running import run_tool
from sql_market_agent.tools.search import search

RECENT = timedelta(days=120)
MOST_ITEMS = 5
# What an 8-K's item numbers announce.
ITEMS = {
    "1.01": "a material agreement",
    "1.02": "the end of a material agreement",
    "1.03": "bankruptcy or receivership",
    "1.05": "a cybersecurity incident",
    "2.01": "an acquisition or a disposal",
    "2.02": "results",
    "2.03": "a new debt",
    "2.04": "the acceleration of a debt",
    "2.05": "restructuring costs",
    "2.06": "an impairment",
    "3.01": "a listing notice",
    "3.02": "an unregistered sale of shares",
    "4.01": "a change of auditor",
    "4.02": "that earlier statements can't be relied on",
    "5.01": "a change in control",
    "5.02": "a change of directors or officers, or of their pay",
    "5.03": "a change to its charter or bylaws",
    "5.07": "the results of a shareholder vote",
    "7.01": "a disclosure under Regulation FD",
    "8.01": "other events",
}


def announcements(market: Market, cik: int | None) -> Result:
    if not cik:
        raise NoDataError("Its filings are not at the SEC, or no contact is set for the SEC (MARKET_AGENT_CONTACT).")
    since = market.today - RECENT
    recent = [one for one in filings(market, cik, since) if one.form in ("8-K", "6-K")][:MOST_ITEMS]
    lines = [
        f"- {one.filed}: {link(one.form, one.url)}"
        + (f" on {listing(topics)}" if (topics := [ITEMS[item] for item in one.items if item in ITEMS]) else "")
        for one in recent
    ]
    if not lines:
        return Result(text=f"The SEC lists no 8-K or 6-K since {since}.")
    return Result(text="\n".join(["Its latest announcements to the SEC:", "", *lines]))


def articles(context: Context, name: str, symbol: str) -> Result:
    """As of a past day, an article with no date may be from later, so it is left out."""
    today, is_past = context.market.today, context.market.as_of is not None
    found = run_tool(context, search, {"query": f"{name} {symbol} stock news"})

    def is_relevant(article: Passage) -> bool:
        words = f"{article.title} {article.text}"
        word = name_key(name).partition(" ")[0]
        is_named = re.search(rf"\b(?:(?i:{re.escape(word)})|{re.escape(symbol)}\))", words)
        return bool(is_named) and (today - article.published <= RECENT if article.published else not is_past)

    relevant = list(filter(is_relevant, found.passages))[:MOST_ITEMS]
    if not relevant:
        raise NoDataError(f"The search found no dated article since {today - RECENT} that names the company.")
    lines = [f"- {one.published or 'Undated'}: {link(one.title, one.url or '')}" for one in relevant]
    text = "\n".join([escape("Headlines, which are not checked:"), "", *lines])
    return Result(text=text, reading=found.reading, notes=found.notes)
