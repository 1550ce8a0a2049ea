"""A company's filings, as a table."""

from itertools import islice

from sql_market_agent.errors import NoDataError
from sql_market_agent.evidence import Column, Result, Table, escape
from sql_market_agent.evidence.markup import link
from sql_market_agent.market.filers import find_filer
from sql_market_agent.market.forms import NOTABLE, read_form
from sql_market_agent.market.market import Market
from sql_market_agent.market.reports import matching
from sql_market_agent.sources.sec_filings import Filing

MOST_FILINGS = 40


def filing_list(market: Market, company: str, form: str | None, period: str | None) -> Result:
    filer, wanted = find_filer(market, company), read_form(form) if form else NOTABLE
    found = list(islice(matching(market, filer, wanted, period), MOST_FILINGS + 1))
    when = f" in {period[:60]}" if period else f" by {market.as_of}" if market.as_of else ""
    if not found:
        raise NoDataError(f"{filer} had filed no {wanted.name}{when}. Try another form or period.")
    newest = found[0]
    notes = ["Only the newest are listed. Give a form or a period to see others."] * (len(found) > MOST_FILINGS)
    notes += ["Insiders' trades and structured notes are left out. Ask for their form, such as 4."] * (not form)
    return Result(
        text=f"The newest {escape(f'{wanted.name} of {filer}{when}')} is the "
        f"{link(_name(newest), newest.url)} filed on {newest.filed}.",
        reading=f"{filer} · list of filings" + (f" · {wanted.name}" if form else "") + (when and f" · filed{when}"),
        notes=(" ".join(notes),) if notes else (),
        tables=(
            Table(
                title=f"Filings of {filer}",
                columns=tuple(Column(name=name) for name in ("Filed", "Form", "Dated", "Address")),
                rows=tuple(
                    (str(one.filed), _name(one), one.period_end and str(one.period_end), one.url)
                    for one in found[:MOST_FILINGS]
                ),
            ),
        ),
    )


def _name(filing: Filing) -> str:
    return "8-K (earnings release)" if filing.is_earnings_release else filing.form
