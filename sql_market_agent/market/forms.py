"""What people call the SEC's forms."""

import re
from dataclasses import dataclass

from sql_market_agent.sources.sec_filings import Filing


@dataclass(frozen=True)
class Form:
    name: str
    pattern: str  # of the SEC's names for it, in capitals with no spaces or hyphens
    aliases: tuple[str, ...] = ()

    def covers(self, filing: Filing) -> bool:
        if self == EARNINGS:
            return filing.is_earnings_release
        return bool(re.fullmatch(self.pattern, _key(filing.form)))


ANNUAL = Form("annual report", r"10K(?:405|SB|T)?|20F|40F", ("annual", "10-K", "20-F", "40-F"))
QUARTERLY = Form("10-Q", r"10Q(?:SB|T)?", ("quarterly", "quarterly report"))
PERIODIC = Form("annual or quarterly report", f"{ANNUAL.pattern}|{QUARTERLY.pattern}")
EARNINGS = Form("earnings release", "8K", ("earnings", "earnings report", "press release", "results", "EX-99.1"))
CURRENT = Form("8-K", "8K", ("current report",))
PROXY = Form("proxy statement", r"DEF14A", ("proxy", "DEF 14A", "14A"))
PROSPECTUS = Form("prospectus", r"424B[1345]|[SF]1(?:/A)?", ("IPO prospectus",))
# Insiders' trades and banks' structured notes would crowd everything else out of a list.
NOTABLE = Form("filing", r"(?![345](?:/A)?$|144|424B2|FWP).*")

_NAMED = (ANNUAL, QUARTERLY, EARNINGS, CURRENT, PROXY, PROSPECTUS)
_CODE = re.compile(r"(?:\d{1,2}-[A-Z]{1,3}|[SFN]-\d{1,2}|424B\d|(?:SC|SCHEDULE) 13[DG]|13F-HR|DEF[AM]14A)(?:/A)?")


def read_form(words: str) -> Form:
    """Any other words are taken as the SEC's own name for a form."""
    key = _key(words)
    named = (form for form in _NAMED if key.removesuffix("S") in (_key(one).removesuffix("S") for one in _names(form)))
    return next(named, Form(words.strip().upper()[:40], re.escape(key).replace("SC13", "SC(?:HEDULE)?13")))


def is_form(words: str) -> bool:
    return read_form(words) in _NAMED or bool(_CODE.fullmatch(words.upper()))


def _names(form: Form) -> tuple[str, ...]:
    return form.name, *form.aliases


def _key(name: str) -> str:
    return re.sub(r"^FORM|[\s_‑–-]", "", name.strip().upper())
