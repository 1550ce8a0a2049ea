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
from sql_market_agent.tools.financials.parts import PART_WORDS, part_and_metric, part_names
from sql_market_agent.tools.financials.request import GROUPS
from sql_market_agent.tools.slash import sort_words
from sql_market_agent.tools.strays import CHATTER, refuse_strays

AS_FIRST_REPORTED = re.compile(r"(?i)\b(?:as )?(?:first|originally) (?:reported|filed)\b")


def read_words(context: Context, words: str) -> dict[str, Any]:
    market = context.market
    words, first_reported = AS_FIRST_REPORTED.subn("", words)
    words = re.sub(r'(?i)(?<![\w"])cik ?\d+', r'"\g<0>"', words)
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
    companies, metrics = _with_parts(market, words, companies, [_unquoted(phrase) for phrase in found["metrics"]])
    return {
        "companies": companies,
        "metrics": metrics or None,
        "period": ", ".join(found["period"]) or None,
        "first_reported": bool(first_reported) or None,
    }


def _with_parts(market: Market, typed: str, names: list[str], metrics: list[str]) -> tuple[list[str], list[str]]:
    """The companies, and the metrics with the segment, product or region that the other names stand for."""
    parts = part_names(market, typed, names)
    companies = [name for name in names if name not in parts]
    if parts and len(companies) == 1 and metrics:
        part = re.sub(r"^from ", "", typed[typed.find(parts[0]) : typed.rfind(parts[-1]) + len(parts[-1])])
        if all(part_and_metric(f"{part} {metric}") for metric in metrics):
            return companies, [f"{part} {metric}" for metric in metrics]
    advice = f"For a segment, a product or a measure of the company's own, try /filing {typed[:80].strip()}."
    refuse_strays(market, typed, names, _terms(), advice)
    # Among several companies, capitals that name none are a mistyped ticker, which the answer leaves out.
    if companies and (strays := [name for name in parts if not name.isupper() or name.lower() in PART_WORDS]):
        raise InputError(f'I can\'t tell whether "{strays[0][:40]}" is a company. If so, give its ticker. {advice}')
    return names, metrics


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
