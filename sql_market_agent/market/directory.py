"""Every company that we can name without asking Yahoo: the SEC's list, the S&P 500 and whatever is stored."""

import re
import tomllib
import unicodedata
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import timedelta
from functools import cache, cached_property, lru_cache, partial
from importlib.resources import files
from typing import Literal

from sql_market_agent.errors import AssistantError
from sql_market_agent.market.market import Market, Save
from sql_market_agent.settings import Settings
from sql_market_agent.sources.lists import Listing, sec_tickers, sp500_members
from sql_market_agent.store.companies import load_listings, save_listings, stored_companies
from sql_market_agent.store.database import Database
from sql_market_agent.store.fetches import Fetch, last_fetches

List = Literal["SEC", "S&P 500"]

MAX_AGE = timedelta(days=7)
WELL_KNOWN = 1500  # a rank
UNRANKED = 20_000
_LISTS: dict[List, Callable[[Settings], list[Listing]]] = {"SEC": sec_tickers, "S&P 500": sp500_members}
_DECORATION = re.compile(r"\(.*?\)|[/\\][a-z ]*[/\\]?$|['’]|\.com\b|\.")
_LEGAL_FORM = re.compile(
    r"^the |(?: (?:and|inc|incorporated|corp|corporation|co|company|companies|ltd|limited|plc|llc|lp|sa|nv|ag|se|com"
    r"|holdings?|group|class [abc]|stock|shares))+$"
)


@dataclass(frozen=True)
class Company:
    symbol: str
    name: str
    cik: int | None = None
    rank: int = UNRANKED  # about its place by size; lower is better known

    def __str__(self) -> str:
        return self.symbol if self.name == self.symbol else f"{self.name} ({self.symbol})"


def name_key(name: str) -> str:
    """A name without case, accents, punctuation or legal form: "The Coca-Cola Co." gives "coca cola"."""
    plain = unicodedata.normalize("NFKD", _DECORATION.sub("", name.lower())).encode("ascii", "ignore").decode()
    return _LEGAL_FORM.sub("", " ".join(re.findall(r"[a-z0-9]+", plain.replace("&", " and "))))


@cache
def aliases() -> dict[str, str]:
    """Everyday names, in lower case, with their symbols."""
    table = tomllib.loads((files(__package__) / "aliases.toml").read_text("utf-8"))
    return {alias: symbol for symbol, names in table.items() for alias in names}


class Directory:
    def __init__(self, companies: Iterable[Company], within: "Directory | None" = None) -> None:
        """A symbol may come several times, under several names. Its last entry stands for it."""
        self._companies, self._within = [*companies], within
        own = {company.symbol: company for company in self._companies}
        self.by_symbol: dict[str, Company] = within.by_symbol | own if within else own

    @cached_property
    def by_first_word(self) -> dict[str, tuple[tuple[str, str], ...]]:
        """Each name's first word, to the (name key, symbol) of every name that starts with it. Tickers need none."""
        names = dict(self._within.by_first_word) if self._within else {}
        for company in self._companies:
            if key := name_key(company.name):
                first = key.partition(" ")[0]
                names[first] = (*names.get(first, ()), (key, company.symbol))
        return names

    def named(self, key: str) -> list[tuple[Company, bool]]:
        """Companies whose name is `key` (True) or starts with its words (False), best known first, one class each."""
        found: dict[int | str, tuple[Company, bool]] = {}
        entries = [(self.by_symbol[symbol], name) for name, symbol in self.by_first_word.get(key.partition(" ")[0], [])]
        for company, name in sorted(entries, key=lambda entry: entry[0].rank):
            if f"{name} ".startswith(f"{key} "):
                first, exact = found.get(company.cik or company.symbol, (company, False))
                found[company.cik or company.symbol] = (first, exact or name == key)
        return list(found.values())


def members(market: Market, name: List) -> list[Company]:
    """Today's members of a list, in its order."""
    _refresh(market, name)
    return [Company(*row) for row in load_listings(market.database, name)]


def directory(market: Market) -> Directory:
    """A list that can't be loaded is left out: names are then looked up at Yahoo, which reports its own failure."""
    for name, last in _fetches(market).items():
        may_ask = not market.settings.sample and (name != "SEC" or market.settings.contact)
        # Each name in a question comes here, and a list that hangs must not be waited for each time.
        if may_ask and not last.is_within(MAX_AGE) and (last.failed or 0) < market.opened:
            with suppress(AssistantError):
                _refresh(replace(market, notes=[]), name)
    return stored_directory(market)


def stored_directory(market: Market) -> Directory:
    """As `directory`, without asking any service."""
    return _with_stored(market.database, _listed(market.database, _versions(market)), market.opened)


@lru_cache(maxsize=4)
def _with_stored(database: Database, listed: Directory, question: object) -> Directory:
    """Built once for each question, which may look up thousands of names."""
    stored = stored_companies(database).values()
    return Directory((Company(row.symbol, row.name) for row in stored if row.symbol not in listed.by_symbol), listed)


def well_known(market: Market) -> dict[str, str]:
    """The symbols of the largest companies by their names' keys and everyday names, without asking any service."""
    return _well_known(_listed(market.database, _versions(market)))


@lru_cache(maxsize=2)
def _well_known(listed: Directory) -> dict[str, str]:
    large = [company for company in listed.by_symbol.values() if company.rank <= 500]
    return {name_key(company.name): company.symbol for company in reversed(large)} | aliases()


def _versions(market: Market) -> tuple[float | None, ...]:
    return tuple(last.fetched for last in _fetches(market).values())


def _fetches(market: Market) -> dict[List, Fetch]:
    return dict(zip(_LISTS, last_fetches(market.database, [f"{name} company list" for name in _LISTS]), strict=True))


def _refresh(market: Market, name: List) -> None:
    def fetch() -> Save:
        return partial(save_listings, market.database, name, _LISTS[name](market.settings))

    market.refresh(f"{name} company list", MAX_AGE, fetch)


@lru_cache(maxsize=2)
def _listed(database: Database, versions: object) -> Directory:
    filers = {row[0]: Company(*row, rank) for rank, row in enumerate(load_listings(database, "SEC"), 1)}
    large = [  # where the two lists differ on a CIK, the SEC's is the one that files
        replace(filers[symbol], name=name, rank=min(filers[symbol].rank, 500))
        if symbol in filers
        else Company(symbol, name, cik, 500)
        for symbol, name, cik in load_listings(database, "S&P 500")
    ]
    return Directory([*filers.values(), *large])
