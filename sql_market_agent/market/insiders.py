"""The trades that a company's insiders had reported by the market's day."""

from dataclasses import dataclass
from datetime import date
from itertools import islice

from sql_market_agent.errors import AssistantError, InputError, ServiceError
from sql_market_agent.market.filers import Filer
from sql_market_agent.market.filings import filings
from sql_market_agent.market.market import Market
from sql_market_agent.sources.insider_forms import FORMS, Trade, data_url, read_trades
from sql_market_agent.sources.sec import sec_download
from sql_market_agent.sources.sec_filings import Filing
from sql_market_agent.store.downloads import load_download, save_download

MOST_FORMS = 1000  # each is a request, so this many take two minutes


@dataclass(frozen=True)
class Reported:
    trades: list[Trade]  # from the newest form to the oldest
    forms: int
    unread: dict[Filing, str]  # with the cause


def insider_trades(market: Market, filer: Filer, since: date, until: date) -> Reported:
    """From the forms filed between two days."""
    listed = (filing for filing in filings(market, filer.cik, since, until) if filing.form in FORMS)
    forms = list(islice(listed, MOST_FORMS + 1))
    if len(forms) > MOST_FORMS:
        raise InputError(f"{filer} has over {MOST_FORMS:,} Form 4s in that period. Give a shorter one.")
    trades, unread = [], {}
    for form, outcome in market.each("Reading Form 4s", lambda form: _trades(market, form), forms):
        if isinstance(outcome, ServiceError | InputError):  # asking on would only lengthen a block
            raise outcome
        if isinstance(outcome, AssistantError):
            unread[form] = str(outcome)
        else:
            trades += outcome
    return Reported(trades, len(forms), unread)


def _trades(market: Market, form: Filing) -> list[Trade]:
    """A form never changes, so it is fetched once."""
    url = data_url(form)
    if stored := load_download(market.database, url):
        return read_trades(form, stored)
    content = sec_download(market.settings, url)
    trades = read_trades(form, content)
    save_download(market.database, url, content)
    return trades
