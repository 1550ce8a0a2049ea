"""From what people type to one company: apple, brk.b, Google, $NVDA, OCDO.L."""

import re
from collections.abc import Sequence

from sql_market_agent.errors import InputError, NoDataError
from sql_market_agent.evidence.markup import listing
from sql_market_agent.market.directory import WELL_KNOWN, Company, Directory, aliases, directory, name_key
from sql_market_agent.market.market import Market
from sql_market_agent.sources import sample, yahoo
from sql_market_agent.store.companies import stored_companies

TICKER = re.compile(r"\^?[A-Z0-9][A-Z0-9&]{0,11}(?:[-.=][A-Z0-9]{1,4}){0,2}")
HOUSEHOLD = 300  # a rank


def resolve(market: Market, words: str) -> Company:
    """The company that `words` clearly mean. A name beats a ticker that isn't typed in capitals.

    A ticker on no list of ours is returned as typed: whether it exists shows when its data is fetched.
    """
    typed = re.sub(r"^\$|['’]s$", "", " ".join(words.split()))
    if not typed or len(typed) > 100:
        raise InputError("Name a company, by its name or its ticker.")
    known = directory(market)
    ticker = _as_ticker(typed)
    if typed.isupper() and ticker in known.by_symbol:
        return known.by_symbol[ticker]
    if symbol := aliases().get(typed.lower()) or aliases().get(name_key(typed)):
        return known.by_symbol.get(symbol, Company(symbol, symbol))
    # Short capitals are a ticker that we don't list, such as a fund's, unless they spell a well-known name: TESLA.
    named = known.named(name_key(typed))
    if ticker and (re.search(r"[-.=^]", ticker) if not typed.isupper() else len(typed) <= 5 or not typed.isalpha()):
        named = [(company, exact) for company, exact in named if company.rank <= WELL_KNOWN]
        if not named:
            return known.by_symbol.get(ticker, Company(ticker, ticker))
    if company := _dominant(typed, named, known.by_symbol.get(ticker or "")):
        return company
    return _search(market, typed, known)


def as_symbol(market: Market, words: str) -> str:
    """The symbol alone, without loading any list when `words` is one that is stored."""
    if words in stored_companies(market.database, [words]):
        return words
    return resolve(market, words).symbol


def _as_ticker(typed: str) -> str | None:
    """Yahoo writes a US share class with a hyphen, and an exchange with a dot: BRK-B, but OCDO.L."""
    ticker = re.sub(r"^([A-Z]{1,4})[./ ]([ABC])$", r"\1-\2", typed.upper())
    return ticker if TICKER.fullmatch(ticker) else None


def _dominant(typed: str, named: Sequence[tuple[Company, bool]], by_ticker: Company | None) -> Company | None:
    """The one that most people would mean, or None if there is no candidate."""
    if by_ticker and (not named or by_ticker.rank <= named[0][0].rank):
        return by_ticker
    if not named:
        return None
    (best, _), *others = named
    exact = [company for company, is_exact in named if is_exact]
    if exact and (exact[0].rank <= WELL_KNOWN or best.rank > WELL_KNOWN):
        return exact[0]
    if not others or (best.rank <= WELL_KNOWN and others[0][0].rank > max(5 * best.rank, 500)):
        return best
    raise _ambiguous(typed, [company for company, _ in named])


def _search(market: Market, typed: str, known: Directory) -> Company:
    key = name_key(typed)
    hits = [] if market.settings.sample else [Company(*hit) for hit in yahoo.search_symbols(market.settings, typed)]
    fitting = [hit for hit in hits if hit.symbol == typed.upper() or f" {key} " in f" {name_key(hit.name)} "]
    if fitting:
        first = known.by_symbol.get(fitting[0].symbol, fitting[0])
        leads = f"{name_key(first.name)} ".startswith(f"{key} ") or first.symbol == typed.upper()
        if leads or len({name_key(hit.name) for hit in fitting}) == 1:
            return first
    if near := misspelt(known, key):
        return near
    if hits:
        raise _ambiguous(typed, fitting or hits)
    if market.settings.sample:
        raise NoDataError(f'The sample has no "{typed}". It holds only {", ".join(sample.COMPANIES)}.')
    if re.fullmatch(r"[A-Za-z]{1,5}", typed):
        return Company(typed.upper(), typed.upper())
    raise NoDataError(f'No company matches "{typed}". Try its ticker, with the exchange suffix if it has one (ENR.DE).')


def misspelt(known: Directory, key: str) -> Company | None:
    """The one well-known company whose name is a slip of the keyboard away, spaces aside."""
    from rapidfuzz.distance import OSA

    if len(key) < 4:
        return None
    names = {alias: known.by_symbol.get(symbol, Company(symbol, symbol, rank=1)) for alias, symbol in aliases().items()}
    for name, symbol in (entry for entries in known.by_first_word.values() for entry in entries):
        if known.by_symbol[symbol].rank <= WELL_KNOWN or len(known.by_symbol) < WELL_KNOWN:
            names.setdefault(name, known.by_symbol[symbol])
    slips, squeezed, words = 1 + len(key) // 10, key.replace(" ", ""), len(key.split())
    near = {
        company.cik or company.symbol: company
        for name, company in names.items()
        # The start of a name alone is a slip away from many other words, so it counts only for household names.
        for start in (name.replace(" ", ""), "".join(name.split()[: words if _is_household(known, company) else None]))
        if start[0] == squeezed[0] and OSA.distance(squeezed, start, score_cutoff=slips) <= slips
        if len(key) > 4 or (len(start) > len(key) and _is_household(known, company))  # Merk, but not Mike
    }
    return near.popitem()[1] if len(near) == 1 else None


def _is_household(known: Directory, company: Company) -> bool:
    return company.rank <= HOUSEHOLD or len(known.by_symbol) < WELL_KNOWN


def _ambiguous(typed: str, candidates: Sequence[Company]) -> InputError:
    return InputError(f'Which company is "{typed}": {listing(map(str, candidates[:5]), "or")}? Give its ticker.')
