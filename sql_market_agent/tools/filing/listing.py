"""A company's filings, as a table."""

from itertools import islice

from sql_market_agent.errors import NoDataError
from sql_market_agent.evidence import Column, Result, Table, escape
from sql_market_agent.evidence.markup import link
from sql_market_agent.market.filers import find_filer
from sql_market_agent.market.forms import NOTABLE, read_form
from sql_market_agent.market.market import Market
from sql_market_agent.market.reports import filing_days, matching
from sql_market_agent.sources.sec_filings import Filing

MOST_FILINGS = 40
COLUMNS = (*(Column(name=name) for name in ("Filed", "Form", "Dated")), Column(name="Address", opens="address"))
EVENTS = {  # by an 8-K's item
    "1.01": "material agreement", "1.02": "agreement ended", "1.03": "bankruptcy", "1.05": "cybersecurity incident",
    "2.01": "acquisition or disposal", "2.02": "earnings release", "2.03": "new debt", "2.04": "debt accelerated",
    "2.05": "restructuring", "2.06": "impairment", "3.01": "listing notice", "3.02": "unregistered share sale",
    "4.01": "change of auditor", "4.02": "past statements not to be relied on", "5.01": "change of control",
    "5.02": "directors, officers or their pay", "5.03": "change to bylaws", "5.07": "shareholder vote",
}  # fmt: skip
PURPOSES = {
    "UPLOAD": "the SEC's comment letter", "CORRESP": "reply to the SEC's comments", "N-PX": "votes cast as a holder",
    "SD": "conflict minerals report", "13F-HR": "its holdings of shares", "11-K": "employee share plan report",
    "S-8": "shares for employee plans", "S-3ASR": "shelf registration", "ARS": "annual report to shareholders",
    "DEF 14A": "proxy statement", "DEFA14A": "more proxy material", "PX14A6G": "a shareholder's solicitation",
    "SC 13G": "a large passive stake", "SCHEDULE 13G": "a large passive stake", "SC 13D": "a large active stake",
    "SCHEDULE 13D": "a large active stake", "424B5": "prospectus", "25-NSE": "delisting of a security",
}  # fmt: skip


def filing_list(market: Market, company: str, form: str | None, period: str | None) -> Result:
    filer, wanted = find_filer(market, company), read_form(form) if form else NOTABLE
    days = filing_days(period, market.today)
    found = list(islice(matching(market, filer, wanted, days), MOST_FILINGS + 1))
    when = f" from {days.start} to {days.end}" if days else f" by {market.as_of}" if market.as_of else ""
    if not found:
        raise NoDataError(f"{filer} had filed no {wanted.name}{when}. Try another form or period.")
    newest = found[0]
    notes = []
    if len(found) > MOST_FILINGS:
        notes.append("Only the newest are listed. Give a form or a period to see others.")
    if not form:
        notes.append("Insiders' trades and structured notes are left out. Ask for their form, such as 4.")
    return Result(
        text=f"The newest {escape(f'{wanted.name} of {filer}{when}')} is the "
        f"{link(_name(newest), newest.url)} filed on {newest.filed}.",
        reading=f"{filer} · list of filings" + (f" · {wanted.name}" if form else "") + (when and f" · filed{when}"),
        notes=(" ".join(notes),) if notes else (),
        tables=(
            Table(title=f"Filings of {filer}", columns=COLUMNS, rows=tuple(map(filing_row, found[:MOST_FILINGS]))),
        ),
    )


def filing_row(filing: Filing) -> tuple[str | None, ...]:
    return str(filing.filed), _name(filing), str(filing.period_end) if filing.period_end else None, filing.url


def _name(filing: Filing) -> str:
    events = [EVENTS[item] for item in filing.items if item in EVENTS and filing.form.startswith("8-K")]
    about = "; ".join(events) or PURPOSES.get(filing.form.removesuffix("/A"))
    return f"{filing.form} ({about})" if about else filing.form
