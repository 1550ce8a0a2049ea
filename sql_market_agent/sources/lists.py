"""Public lists of companies, as (symbol, name, CIK). Symbols are spelt as Yahoo does: BRK-B."""

import csv
import re

from sql_market_agent.settings import Settings
from sql_market_agent.sources import sec
from sql_market_agent.sources.web import download, unreadable

SP500 = "https://raw.githubusercontent.com/datasets/s-and-p-500-companies/main/data/constituents.csv"
SP500_SERVICE = "The S&P 500 list on GitHub"


def sec_tickers(settings: Settings) -> list[tuple[str, str, int | None]]:
    """Every listed SEC filer, roughly largest first."""
    filers = sec.sec_json(settings, "https://www.sec.gov/files/company_tickers.json")
    try:
        return [(filer["ticker"], filer["title"], int(filer["cik_str"])) for filer in filers.values()]
    except (AttributeError, KeyError, TypeError, ValueError):
        raise unreadable(sec.SERVICE) from None


def sp500_members(settings: Settings) -> list[tuple[str, str, int | None]]:
    try:
        rows = csv.DictReader(download(settings, SP500_SERVICE, SP500).decode().splitlines())
        members = [(row["Symbol"].replace(".", "-"), _in_order(row["Security"]), int(row["CIK"])) for row in rows]
    except (KeyError, TypeError, ValueError):
        members = []
    if not members:
        raise unreadable(SP500_SERVICE)
    return [*members]


def sp500_industries(content: bytes) -> dict[str, tuple[str, str]]:
    """Each member's GICS sector and sub-industry, from the file at SP500."""
    try:
        rows = csv.DictReader(content.decode().splitlines())
        return {row["Symbol"].replace(".", "-"): (row["GICS Sector"], row["GICS Sub-Industry"]) for row in rows}
    except (AttributeError, KeyError, ValueError):
        raise unreadable(SP500_SERVICE) from None


def _in_order(name: str) -> str:
    """The list files "The Home Depot" as "Home Depot (The)", and Eli Lilly as "Lilly (Eli)"."""
    return re.sub(r"^(.+) \((\w+)\)$", r"\2 \1", name)
