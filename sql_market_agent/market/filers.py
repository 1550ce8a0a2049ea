"""From what people type to an SEC filer. Filers are keyed on their CIK, so delisted and renamed ones are found too."""

import re
from dataclasses import dataclass
from datetime import timedelta
from functools import partial

from sql_market_agent.errors import InputError, NoDataError, ServiceError
from sql_market_agent.evidence.markup import listing
from sql_market_agent.finance.names import written_name
from sql_market_agent.market.companies import resolve
from sql_market_agent.market.directory import Company, directory, name_key
from sql_market_agent.market.market import Market, Save
from sql_market_agent.sources.company_facts import fetch_filer_names
from sql_market_agent.sources.sec import require_contact
from sql_market_agent.store.filer_names import filers_named, save_filer_names

MAX_AGE = timedelta(days=30)


@dataclass(frozen=True)
class Filer:
    cik: int
    name: str
    symbol: str | None = None  # None once it is delisted

    def __str__(self) -> str:
        return f"{self.name} ({self.symbol or f'CIK {self.cik}'})"


def find_filer(market: Market, words: str) -> Filer:
    """The SEC filer that a name, a former name, a ticker or a CIK means."""
    found = identify(market, words)
    if isinstance(found, Filer):
        return found
    require_contact(market.settings)
    raise NoDataError(f"{found} is not on the SEC's list of filers. If it once filed, give its full name or its CIK.")


def identify(market: Market, words: str) -> Filer | Company:
    """A filer where there is one, and otherwise the company as Yahoo knows it."""
    if match := re.fullmatch(r"(?i)cik\W*(\d{1,9}|0\d{9})|(0\d{9}|[1-9]\d{4,6})", words.strip()):
        cik = int(match[1] or match[2])
        return _listed(market, cik) or Filer(cik, f"SEC filer {cik}")
    try:
        company = resolve(market, words)
    except (InputError, NoDataError, ServiceError):
        key = name_key(words)
        if key and not directory(market).named(key) and (former := filer_once_named(market, words)):
            return former
        raise
    if company.cik:
        return Filer(company.cik, company.name, company.symbol)
    # A word that `resolve` could only pass on as a ticker may be the name of a company that has gone.
    unknown = company.name == company.symbol == words.upper() and words.isalpha() and not words.isupper()
    return (filer_once_named(market, words) if unknown else None) or company


def _listed(market: Market, cik: int) -> Filer | None:
    classes = [company for company in directory(market).by_symbol.values() if company.cik == cik]
    main = min(classes, key=lambda company: company.rank, default=None)
    return Filer(cik, main.name, main.symbol) if main else None


def filer_once_named(market: Market, words: str) -> Filer | None:
    """Look among every name that any filer has had."""
    if market.settings.sample or not market.settings.contact:
        return None

    def fetch() -> Save:
        names = fetch_filer_names(market.settings)
        return partial(save_filer_names, market.database, [(name_key(name), cik, name) for name, cik in names])

    try:
        market.refresh("names of all SEC filers", MAX_AGE, fetch)
    except NoDataError:
        return None
    key = name_key(words)
    rows = [(found, cik, written_name(name)) for found, cik, name in filers_named(market.database, key)]
    names = {cik: name for found, cik, name in rows if found == key} or {cik: name for _, cik, name in rows}
    if len(names) > 1:
        listed = [filer for cik in list(names)[:20] if (filer := _listed(market, cik))]
        if len(listed) == 1 and any(found == key for found, _, _ in rows):
            return listed[0]
        candidates = listing([str(Filer(cik, name)) for cik, name in names.items()][:5], "or")
        raise InputError(f'Which filer is "{words}": {candidates}? Give its CIK, as in "CIK {next(iter(names))}".')
    return next((_listed(market, cik) or Filer(cik, name) for cik, name in names.items()), None)
