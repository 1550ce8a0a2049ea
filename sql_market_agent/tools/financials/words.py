"""The words of /financials, sorted into companies, metrics and a period."""

import re
from functools import cache
from typing import Any

from sql_market_agent.errors import AssistantError, InputError
from sql_market_agent.finance.catalogue import catalogue, find_statement
from sql_market_agent.finance.fiscal_phrases import parse_periods
from sql_market_agent.finance.formulas import is_metric
from sql_market_agent.market.directory import WELL_KNOWN, aliases, directory, name_key
from sql_market_agent.market.filers import filer_once_named
from sql_market_agent.market.market import Market
from sql_market_agent.tools.context import Context
from sql_market_agent.tools.financials.request import GROUPS
from sql_market_agent.tools.slash import sort_words
from sql_market_agent.tools.strays import CHATTER, refuse_strays

AS_FIRST_REPORTED = re.compile(r"(?i)\b(?:as )?(?:first|originally) (?:reported|filed)\b")


def read_words(context: Context, words: str) -> dict[str, Any]:
    market = context.market
    words, first_reported = AS_FIRST_REPORTED.subn("", words)
    # A comma inside a formula's brackets is no break between phrases.
    words = re.sub(r"(?<!\S)\w+\([^\"]*\)(?!\S)", lambda call: "".join(call[0].split()), words)
    words = re.sub(r",(?=[^()]*\))", ";", words)

    def metric(phrase: str) -> object:
        # FCF and EPS are also tickers. One in capitals is the company only if it opens the command.
        if phrase.isupper() and words.split()[0] == phrase and phrase in directory(market).by_symbol:
            return None
        if phrase.lower().startswith(("quarterly ", "annual ")):  # that word is the period
            return None
        return phrase.lower() in GROUPS or find_statement(phrase) or is_metric(_unquoted(phrase)) or None

    def period(phrase: str) -> object:
        return None if phrase.isupper() and phrase in ("NOW", "ALL", "MAX") else parse_periods(phrase, market.today)

    found = sort_words(market, words, metrics=metric, period=period, chatter=CHATTER.fullmatch)
    companies = _rejoined(market, words, found["companies"])
    advice = f"For a segment, a product or a measure of the company's own, try /filing {words[:80].strip()}."
    refuse_strays(market, words, companies, _terms(), advice)
    return {
        "companies": companies,
        "metrics": [_unquoted(phrase) for phrase in found["metrics"]] or None,
        "period": ", ".join(found["period"]) or None,
        "first_reported": bool(first_reported) or None,
    }


@cache
def _terms() -> frozenset[str]:
    names = " ".join(name for metric in catalogue().values() for name in (metric.label, *metric.aliases))
    return frozenset(re.findall(r"[a-z]{2,}", names.lower()))


def _rejoined(market: Market, typed: str, names: list[str]) -> list[str]:
    """A delisted company is on no list of names, so its words arrive apart. Put them together again."""
    known = directory(market)

    def is_known(name: str) -> bool:
        listed = [company for company, _ in known.named(name_key(name))] + [known.by_symbol.get(name.upper())]
        return name.lower() in aliases() or any(company and company.rank <= WELL_KNOWN for company in listed)

    joined: list[str] = []
    for name in names:
        whole = f"{joined[-1]} {name}" if joined else ""
        is_phrase = whole and whole in typed and not whole.isupper()
        if is_phrase and not (is_known(joined[-1]) and is_known(name)) and _is_filer(market, whole):
            joined[-1] = whole
        else:
            joined.append(name)
    return joined


def _is_filer(market: Market, words: str) -> bool:
    try:
        return filer_once_named(market, words) is not None
    except AssistantError as error:
        return isinstance(error, InputError)  # several filers have that name


def _unquoted(phrase: str) -> str:
    return phrase.strip('"').replace(";", ",")
