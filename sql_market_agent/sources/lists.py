"""Public lists of companies, as (symbol, name, CIK). Symbols are spelt as Yahoo does: BRK-B."""

import csv
import re
from functools import lru_cache

from sql_market_agent.finance.names import written_name
from sql_market_agent.settings import Settings
from sql_market_agent.sources import sec
from sql_market_agent.sources.web import download, reading

SP500 = "https://raw.githubusercontent.com/datasets/s-and-p-500-companies/main/data/constituents.csv"
SP500_SERVICE = "The S&P 500 list on GitHub"

Listing = tuple[str, str, int | None]


def sec_tickers(settings: Settings) -> list[Listing]:
    """Every listed SEC filer, roughly largest first."""
    filers = sec.sec_json(settings, "https://www.sec.gov/files/company_tickers.json")
    with reading(sec.SERVICE):
        return _some(
            [(filer["ticker"], written_name(filer["title"]), int(filer["cik_str"])) for filer in filers.values()]
        )


def sp500_members(settings: Settings) -> list[Listing]:
    content = download(settings, SP500_SERVICE, SP500)
    with reading(SP500_SERVICE):
        return _some([(symbol, _in_order(row["Security"]), int(row["CIK"])) for symbol, row in _members(content)])


@lru_cache(maxsize=1)
def sp500_industries(content: bytes) -> dict[str, tuple[str, str]]:
    """Each member's GICS sector and sub-industry, from the file at SP500."""
    with reading(SP500_SERVICE):
        return {symbol: (row["GICS Sector"], row["GICS Sub-Industry"]) for symbol, row in _members(content)}


def _members(content: bytes) -> list[tuple[str, dict[str, str]]]:
    return [(row["Symbol"].replace(".", "-"), row) for row in csv.DictReader(content.decode().splitlines())]


def _some(listings: list[Listing]) -> list[Listing]:
    if not listings:
        raise ValueError("An empty list must not replace a stored one.")
    return listings


def _in_order(name: str) -> str:
    """The list files "The Home Depot" as "Home Depot (The)", and Eli Lilly as "Lilly (Eli)"."""
    name = re.sub(r" \(Class \w\)$", "", name)  # the ticker tells it
    return re.sub(r"^(.+) \((\w+)\)$", r"\2 \1", name)
