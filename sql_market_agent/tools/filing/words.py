"""The words of /filing: where to look comes first, then what to look for."""

import re
from collections.abc import Callable
from typing import Any

from sql_market_agent.documents.figures.lookup import SEGMENT_ITEMS
from sql_market_agent.documents.items import topics
from sql_market_agent.errors import InputError
from sql_market_agent.finance.catalogue import find_metric, find_statement
from sql_market_agent.finance.fiscal_phrases import parse_periods
from sql_market_agent.market.directory import WELL_KNOWN, aliases, directory, name_key
from sql_market_agent.market.forms import is_form
from sql_market_agent.market.reports import LATEST
from sql_market_agent.tools.context import Context
from sql_market_agent.tools.filing.source import is_company
from sql_market_agent.tools.slash import LONGEST_PHRASE, company_names

LONGEST_SEGMENT = 3  # words
# Words of a question about a file that are also little-known tickers.
ACRONYMS = "AI CEO CFO CTO DEI EPA ESG EU FDA FTC FX GAAP HR IP IPO IRS IT PSU RSU SEC UK US USA VIE".split()

_COMPARE = re.compile(
    r"(?i)(?:^|\s)(?:(?:compared? (?:with|to)|vs\.?|versus|changes since) (.+)|compare|changes|diff)$"
)
_OWN_MEASURE = re.compile(r"(?i)(?:adjusted|non[- ]gaap|core|underlying) (.+)")
_OF_SEGMENTS = {*SEGMENT_ITEMS, "revenue_growth", "gross_margin", "operating_margin"}
_ITEM = re.compile(r"(?i)(?:part i+,? )?item \d{1,2}(?:[a-k]|\.\d\d)?")


def read_words(context: Context, text: str) -> dict[str, Any]:
    source, rest = _source(context, text)
    compared = _COMPARE.search(rest)
    args, subject = _which_filing(context, (rest[: compared.start()] if compared else rest).split())
    if compared and (not subject or _is_section(subject)):
        args |= {"compare": compared[1] or "previous", "section": subject or None}
    else:
        args |= _subject(subject + (compared[0] if compared else ""))
    # A file needs no finding, so a form or a period in a question about it is part of the question.
    if "query" in args and not is_company(context, source):
        args = {"query": rest} | _number_in(rest)
    return {"source": source} | args


def _source(context: Context, text: str) -> tuple[str | None, str]:
    """With a file attached, words that don't start with a clear company are about the file."""
    uploads = [upload.name for upload in context.thread.uploads()]
    for name in sorted(uploads, key=len, reverse=True):
        if named := re.match(rf'(?i)"?{re.escape(name)}"?(?:\s+|$)', text):
            return name, text[named.end() :]
    words = re.findall(r'"[^"]+"|(?i:cik) ?\d+|\S+', text)
    if not words:
        return None, ""
    if not is_company(context, words[0]):
        return words[0], " ".join(words[1:])
    first = next(iter(company_names(context.market, words[:LONGEST_PHRASE])), "")
    if first[:1].isupper() and not directory(context.market).named(name_key(first)):
        first = re.sub(r"(?: [a-z]\S*)+$", "", first)  # an unlisted name ends where its capitals do
    size = next((size for size in range(1, LONGEST_PHRASE + 1) if " ".join(words[:size]).endswith(first)), 1)
    name = (first or words[0]).strip(",")
    return (None, text) if uploads and not _is_well_known(context, name) else (name, " ".join(words[size:]))


def _which_filing(context: Context, words: list[str]) -> tuple[dict[str, Any], str]:
    """The form and the period, which may stand at either end, and the words between."""
    tests: dict[str, Callable[[str], object]] = {
        "list": lambda phrase: phrase.lower() in ("list", "filings"),
        "form": lambda phrase: is_form(phrase) and not _is_part_of_term(phrase, words),
        "period": lambda phrase: _is_period(context, phrase),
    }
    args: dict[str, Any] = {}
    while found := _at_an_end(words, {name: test for name, test in tests.items() if name not in args}):
        name, phrase, words = found
        args[name] = True if name == "list" else phrase
    if args.get("list") and words:  # "list the risks" is a question
        return {name: value for name, value in args.items() if name != "list"}, " ".join(words)
    return args, " ".join(words)


def _is_well_known(context: Context, name: str) -> bool:
    known = directory(context.market)
    named = [company for company, exact in known.named(name_key(name)) if exact and company.rank <= WELL_KNOWN]
    is_ticker = name in known.by_symbol and (known.by_symbol[name].rank <= WELL_KNOWN or name not in ACRONYMS)
    return not find_metric(name) and bool(is_ticker or name.lower() in aliases() or named)


def _at_an_end(words: list[str], tests: dict[str, Callable[[str], object]]) -> tuple[str, str, list[str]] | None:
    """The longest phrase at the start or the end that passes a test, with the test's name and the other words."""
    for size in range(min(len(words), LONGEST_PHRASE), 0, -1):
        for taken, rest in ((words[:size], words[size:]), (words[-size:], words[:-size])):
            phrase = " ".join(taken).strip(",?")
            if name := next((name for name, test in tests.items() if test(phrase)), None):
                return name, phrase, rest
    return None


def _is_part_of_term(phrase: str, words: list[str]) -> bool:
    """One plain word names a form only at the start, and not in "earnings per share" or "results of operations"."""
    is_plain = phrase.isalpha() and phrase.lower() not in ("proxy", "prospectus")
    following = " ".join(words[1:2]).lower()
    return is_plain and (words[0] != phrase or following in ("per", "of", "before", "meeting", "dividend"))


def _is_period(context: Context, phrase: str) -> bool:
    if not re.search(r"(?i)\d|\b(?:last|latest|recent|ttm)\b", phrase) or re.fullmatch(r"\d{1,3}\W*", phrase):
        return False
    if (year := re.fullmatch(r"(?:[a-z]+ )?(20\d\d)", phrase)) and int(year[1]) > context.market.today.year:
        return False  # "debt due in 2030"
    try:
        return bool(LATEST.fullmatch(phrase) or parse_periods(phrase, context.market.today))
    except InputError:
        return False


def _is_section(words: str) -> bool:
    names = {name for topic in topics() for name in (topic.name.lower(), *topic.aliases)}
    return words.lower() in names or bool(_ITEM.fullmatch(words))


def _subject(words: str) -> dict[str, Any]:
    if not words:
        return {}
    if _is_section(words):
        return {"section": words}
    metrics, _, segment = words.partition(" by ")
    parts = [metrics] if find_metric(metrics) else re.split(r",\s*(?:and )?| and ", metrics)
    if all(find_metric(part) or find_statement(part) for part in parts):
        return {"metrics": parts, "segment": segment or None}
    return {"query": words} | _number_in(words)


def _number_in(words: str) -> dict[str, Any]:
    """ "adjusted EBITDA" may be a table's row, and "cloud revenue" a segment's. They are searched for as well."""
    if (own := _OWN_MEASURE.fullmatch(words)) and find_metric(own[1]):
        return {"metrics": [words]}
    said = re.sub(r"(?i)^the ", "", words).split()
    for size in range(1, min(len(said), LONGEST_SEGMENT + 1)):
        segment, metric = " ".join(said[:size]), find_metric(" ".join(said[size:]))
        if metric and metric.name in _OF_SEGMENTS:
            return {"metrics": [metric.name], "segment": segment}
    return {}
