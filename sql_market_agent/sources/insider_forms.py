"""Form 4, on which directors, officers and large holders report their trades in a company's shares."""

import re
from dataclasses import dataclass
from datetime import date
from decimal import Decimal, InvalidOperation

from lxml import etree

from sql_market_agent.errors import NoDataError
from sql_market_agent.sources.sec_filings import Filing

FORMS = ("4", "4/A")
_YES = ("1", "true")
_ROLES = {"isDirector": "Director", "isTenPercentOwner": "10% owner"}
# The form has no field for a currency: a filer that doesn't use dollars says so in a footnote.
_NOT_DOLLARS = re.compile(
    r"(?i:\b(?:canadian|australian|hong kong|taiwan|singapore) dollars?\b|\b(?:euros?|pence|sterling|yen|yuan|francs?"
    r"|pesos?|shekels?|reais|rupees?|kron[aeo]r?)\b)|\b(?:CAD|CDN|EUR|GBP|AUD|JPY|CHF|ILS|NIS|RMB|HKD|BRL)\b|[€£¥]|\bC\$"
)


@dataclass(frozen=True)
class Trade:
    """One line of Table I, on the share basis of its day."""

    filing: Filing
    insider: str
    role: str
    security: str
    day: date
    code: str  # P for a purchase, S for a sale, …
    acquired: bool
    shares: float
    price: float | None  # in dollars. None if it isn't given, or may be in another currency
    held_after: float | None
    direct: bool  # and not through a trust, a fund or a relative
    planned: bool  # the form's box for a Rule 10b5-1 plan is ticked


def data_url(filing: Filing) -> str:
    """The list of filings gives the form as the SEC lays it out. Its XML is one folder up."""
    return re.sub(r"/xsl[^/]*/", "/", filing.url)


def read_trades(filing: Filing, content: bytes) -> list[Trade]:
    """None from a form that the company filed as a holder of another company's shares."""
    try:
        form = etree.fromstring(content.strip(), etree.XMLParser(resolve_entities=False))
        if int(_text(form, "issuer/issuerCik")) != filing.cik:
            return []
        lines = form.iterfind("nonDerivativeTable/nonDerivativeTransaction")
        return [_trade(filing, form, line) for line in lines]
    except (etree.XMLSyntaxError, ValueError, InvalidOperation):
        raise NoDataError(f"The Form 4 numbered {filing.accession} can't be read.") from None


def _trade(filing: Filing, form: etree._Element, line: etree._Element) -> Trade:
    owners = form.findall("reportingOwner")
    price, held = (
        _text(line, ".//transactionPricePerShare/value"),
        _text(line, ".//sharesOwnedFollowingTransaction/value"),
    )
    cited = {note.get("id") for note in line.iter("footnoteId")}
    notes = [_text(form, "remarks"), *(note.text or "" for note in form.iter("footnote") if note.get("id") in cited)]
    return Trade(
        filing=filing,
        insider="; ".join(_text(owner, ".//rptOwnerName") for owner in owners),
        role=", ".join(dict.fromkeys(role for owner in owners for role in _roles(owner))),
        security=_text(line, "securityTitle/value"),
        day=date.fromisoformat(_text(line, "transactionDate/value")[:10]),  # some add a time zone
        code=_text(line, ".//transactionCode"),
        acquired=_text(line, ".//transactionAcquiredDisposedCode/value") == "A",
        shares=_number(_text(line, ".//transactionShares/value")),
        price=_number(price) if price and not _NOT_DOLLARS.search(" ".join(notes)) else None,
        held_after=_number(held) if held else None,
        direct=_text(line, ".//directOrIndirectOwnership/value") != "I",
        planned=_text(form, "aff10b5One").lower() in _YES,
    )


def _roles(owner: etree._Element) -> list[str]:
    ticked = [role for box, role in _ROLES.items() if _text(owner, f".//{box}").lower() in _YES]
    return list(filter(None, [_text(owner, ".//officerTitle"), *ticked, _text(owner, ".//otherText")]))


def _text(element: etree._Element, path: str) -> str:
    return " ".join((element.findtext(path) or "").split())


def _number(written: str) -> float:
    if not 0 <= Decimal(written) < 10**15:
        raise ValueError(written)
    return float(written)
