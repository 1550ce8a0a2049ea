"""The tabs of the company page. Each draws one tool's answer, with the choices that go with it."""

from collections.abc import Callable, Mapping
from datetime import date

import streamlit as st

from sql_market_agent.market.directory import Company
from sql_market_agent.ui.desk.layouts import show_table_first, show_tiles, show_tiles_alone
from sql_market_agent.ui.desk.part import show_part
from sql_market_agent.ui.session import Session

# Each choice as it is shown, with what it means to the tool.
SPANS = {
    "1M": "past month",
    "6M": "last 6 months",
    "YTD": "YTD",
    "1Y": "past year",
    "5Y": "last 5 years",
    "All": "all time",
}
STATEMENTS = {
    "Key figures": None,
    "Income": "income statement",
    "Balance sheet": "balance sheet",
    "Cash flow": "cash flow statement",
}
PERIODS = {"Years": "last 5 years", "Quarters": "last 6 quarters"}
BREAKDOWNS = {"Segments": "segments", "Products": "products", "Regions": "regions"}
SEGMENT_METRICS = {"Revenue": "revenue", "Operating income": "operating_income"}
FORMS = {
    "All": None,
    "Annual": "annual report",
    "Quarterly": "10-Q",
    "8-K": "8-K",
    "Earnings": "earnings release",
    "Proxy": "proxy",
}
FILED = {"3M": "last 3 months", "6M": "last 6 months", "1Y": "past year"}
KEY_FIGURES = (
    "market_cap pe_ratio revenue revenue_growth operating_margin net_income eps_diluted free_cash_flow".split()
)


def _pick(label: str, options: Mapping[str, object], default: str | None = None) -> str:
    first = default or next(iter(options))
    chosen = st.segmented_control(
        label,
        list(options),
        default=first,
        required=True,
        label_visibility="collapsed",
        size="medium",
        key=f"pick-{label}",
        persist_state="session",
    )
    return chosen or first


def _overview(session: Session, company: Company) -> None:
    about, symbols = str(company), [company.symbol]
    show_part(session, "Price", about, "prices", companies=symbols, period=SPANS[_pick("Period", SPANS, "1Y")])
    if not _is_past(session):
        show_part(session, "Profile and key figures", about, "overview", show_tiles, company=company.symbol)
    elif not session.settings.sample:  # Yahoo's figures are today's, but the statements can be rewound
        show_part(session, "Key figures", about, "financials", show_tiles_alone, companies=symbols, metrics=KEY_FIGURES)


def _statements(session: Session, company: Company) -> None:
    with st.container(horizontal=True):
        name, period = _pick("Statement", STATEMENTS), PERIODS[_pick("Periods", PERIODS)]
    title = (STATEMENTS[name] or name).capitalize()
    args = {"companies": [company.symbol], "metrics": STATEMENTS[name], "period": period}
    show_part(session, title, str(company), "financials", show_table_first, **args)


def _segments(session: Session, company: Company) -> None:
    with st.container(horizontal=True):
        breakdown, measure = BREAKDOWNS[_pick("Breakdown", BREAKDOWNS)], _pick("Measure", SEGMENT_METRICS)
    title, metric = f"{measure} by {breakdown.removesuffix('s')}", SEGMENT_METRICS[measure]
    show_part(session, title, str(company), "filing", source=company.symbol, metrics=metric, segment=breakdown)


def _filings(session: Session, company: Company) -> None:
    controls = st.container(horizontal=True, horizontal_alignment="distribute", vertical_alignment="center")
    with controls:
        form = FORMS[_pick("Form", FORMS)]
    answer = show_part(session, "Filings", str(company), "filing", source=company.symbol, form=form, list=True)
    rows = (row for table in answer.tables for row in table.rows)
    # The folder in a filing's address is its accession number, which tells apart two that were filed on one day.
    addresses = {f"{filed} · {name} · {str(url).split('/')[-2]}": url for filed, name, *_, url in rows}
    if not addresses:
        return
    hint = "Read one in the chat"
    if chosen := controls.selectbox(hint, addresses, None, placeholder=hint, label_visibility="collapsed", width=340):
        session.open(session.assistant.new_thread(f"{company.symbol} {chosen}").id)
        session.ask(f"/filing {addresses[chosen]}")
        st.rerun()


def _insiders(session: Session, company: Company) -> None:
    period = FILED[_pick("Filed in the last", FILED)]
    show_part(session, "Insider trades", str(company), "insiders", company=company.symbol, period=period)


def _estimates(session: Session, company: Company) -> None:
    if _is_past(session):
        _withhold("Estimates and earnings dates")
    else:
        show_part(session, "Earnings date and estimates", str(company), "estimates", company=company.symbol)


def _news(session: Session, company: Company) -> None:
    if _is_past(session):
        _withhold("News")
    else:
        show_part(session, "News", str(company), "search", query=f"{company} news")


def _withhold(what: str) -> None:
    st.info(f"{what} can't be rewound to a past day. Go back to today to see the latest.")


def _is_past(session: Session) -> bool:
    return session.assistant.market().today < date.today()


TABS: dict[str, Callable[[Session, Company], None]] = {
    "Overview": _overview,
    "Statements": _statements,
    "Segments": _segments,
    "Filings": _filings,
    "Insiders": _insiders,
    "Estimates": _estimates,
    "News": _news,
}
