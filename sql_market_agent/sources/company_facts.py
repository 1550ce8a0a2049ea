"""The SEC's company facts: every XBRL value that a company has filed, in every version."""

import re
from datetime import date
from functools import cache
from typing import Any

from sql_market_agent.evidence import Fact
from sql_market_agent.finance.catalogue import read_tags
from sql_market_agent.finance.names import written_name
from sql_market_agent.finance.reported import COVER_SHARES, PUBLIC_FLOAT, Reported
from sql_market_agent.settings import Settings
from sql_market_agent.sources import sec
from sql_market_agent.sources.web import reading, unreadable

PROVIDER = "SEC"
# Annual and quarterly reports. A proxy statement or an 8-K can repeat a value on another definition.
FORMS = {form + amended for form in ("10-K", "10-Q", "10-KT", "10-QT", "20-F", "40-F", "6-K") for amended in ("", "/A")}


def fetch_company_facts(settings: Settings, cik: int) -> tuple[str, list[Reported]]:
    """The filer's name, and its values under the catalogue's tags."""
    body = sec.sec_json(settings, f"https://data.sec.gov/api/xbrl/companyfacts/CIK{cik:010}.json")
    with reading(sec.SERVICE):
        return written_name(str(body["entityName"])), read_company_facts(body)


def read_company_facts(body: Any) -> list[Reported]:
    wanted = read_tags() | {COVER_SHARES, PUBLIC_FLOAT}
    rows = [
        (tag, unit, row)
        for taxonomy, concepts in body["facts"].items()
        for name, concept in concepts.items()
        if (tag := f"{taxonomy}:{name}") in wanted
        for unit, versions in concept["units"].items()
        for row in versions
        if row["form"] in FORMS
    ]
    filings = {row["accn"]: row for _, _, row in rows}
    sources = {
        accession: filing_source(int(body["cik"]), accession, row["form"], _day(row["filed"]))
        for accession, row in filings.items()
    }
    # `fy` describes the filing, so it names only the filing's own period: the day of its newest balance sheet.
    own_ends: dict[str, str] = {}
    for tag, _, row in rows:
        if tag.endswith((":Assets", ":NetIncomeLoss", ":ProfitLoss")) and row["end"] > own_ends.get(row["accn"], ""):
            own_ends[row["accn"]] = row["end"]
    return [
        Reported(
            tag,
            _day(row["start"]) if "start" in row else None,
            _day(row["end"]),
            float(row["val"]),
            unit,
            sources[row["accn"]],
            row.get("fy") if row["end"] == own_ends.get(row["accn"]) else None,
        )
        for tag, unit, row in rows
    ]


def filing_source(cik: int, accession: str, form: str, filed: date) -> Fact:
    url = f"https://www.sec.gov/Archives/edgar/data/{cik}/{accession.replace('-', '')}/{accession}-index.htm"
    return Fact(provider=PROVIDER, url=url, form=form, accession=accession, filed=filed)


def fetch_filer_names(settings: Settings) -> list[tuple[str, int]]:
    """Every name that any filer has had, with its CIK."""
    text = sec.sec_download(settings, "https://www.sec.gov/Archives/edgar/cik-lookup-data.txt").decode("latin-1")
    names = [(name, int(cik)) for name, cik in re.findall(r"^(.+):(\d{10}):\s*$", text, re.MULTILINE)]
    if not names:
        raise unreadable(sec.SERVICE)
    return names


_day = cache(date.fromisoformat)
