"""One company. Only the open tab is loaded."""

from collections.abc import Callable
from datetime import date

import streamlit as st

from sql_market_agent.errors import AssistantError
from sql_market_agent.market.companies import resolve
from sql_market_agent.market.directory import Company
from sql_market_agent.store.companies import stored_companies
from sql_market_agent.store.watchlists import load_watchlists, save_watchlist
from sql_market_agent.ui.desk.layouts import show_table_first, show_tiles
from sql_market_agent.ui.desk.part import show_part
from sql_market_agent.ui.markup import literal
from sql_market_agent.ui.session import Session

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
MOST_SUGGESTED = 24


def draw(session: Session) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        title = st.container(width="stretch")
        _search_box(session)
    company = _chosen(session)
    with title, st.container(horizontal=True, vertical_alignment="center"):
        st.title(literal(str(company or "Company")), anchor=False, width="content")
        if company:
            _watch(session, company)
    if not company:
        _suggestions(session)
        return
    for tab, draw_tab in zip(st.tabs(list(TABS), key="company-tab", on_change="rerun"), TABS.values(), strict=True):
        if tab.open:
            with tab:
                draw_tab(session, company)


def _search_box(session: Session) -> None:
    def choose() -> None:
        session.company = st.session_state["company-box"].strip() or session.company
        st.session_state["company-box"] = ""

    hint = "Name or ticker"
    st.text_input(
        hint,
        key="company-box",
        on_change=choose,
        label_visibility="collapsed",
        width=220,
        placeholder=hint,
        icon=":material/search:",
        autocomplete="off",
    )


def _chosen(session: Session) -> Company | None:
    if not session.company:
        return None
    market = session.assistant.market()
    if stored := stored_companies(market.database, [session.company]).get(session.company):
        return Company(stored.symbol, stored.name or stored.symbol)
    try:
        with st.spinner("Looking it up"):
            company = resolve(market, session.company)
    except AssistantError as error:
        st.warning(literal(str(error)))
        return None
    stored = stored_companies(market.database, [company.symbol]).get(company.symbol)
    return Company(company.symbol, stored.name) if stored and stored.name else company


def _suggestions(session: Session) -> None:
    st.markdown("Type a name or a ticker for its prices, statements, filings, insider trades, estimates and news.")
    database = session.database
    watched = [symbol for each in load_watchlists(database, session.owner).values() for symbol in each.symbols]
    with st.container(horizontal=True, gap="xsmall"):
        for symbol in list(dict.fromkeys([*watched, *stored_companies(database)]))[:MOST_SUGGESTED]:
            st.button(literal(symbol), on_click=session.show_company, args=(symbol,), size="medium")


def _watch(session: Session, company: Company) -> None:
    database, owner = session.database, session.owner
    lists = {name: each.symbols for name, each in load_watchlists(database, owner).items()}
    lacking = [name for name, symbols in (lists or {"My watchlist": ()}).items() if company.symbol not in symbols]
    if not lacking:
        st.badge("Watched", icon=":material/visibility:", color="gray")
    elif name := st.menu_button("Watch", lacking, icon=":material/visibility:", type="tertiary", format_func=literal):
        save_watchlist(database, owner, name, [*lists.get(name, ()), company.symbol], was=name)
        st.rerun()


def _pick(
    label: str, options: dict[str, str | None] | dict[str, str], default: str | None = None
) -> tuple[str, str | None]:
    """The chosen option, with what it means to the tool."""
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
    return chosen or first, options[chosen or first]


def _overview(session: Session, company: Company) -> None:
    _, period = _pick("Period", SPANS, "1Y")
    symbols = [company.symbol]
    show_part(session, "Price", str(company), "prices", companies=symbols, period=period)
    if not _is_past(session):
        show_part(session, "Profile and key figures", str(company), "overview", show_tiles, company=company.symbol)
    elif not session.settings.sample:  # Yahoo's figures are today's, but the statements can be rewound
        show_part(
            session, "Key figures", str(company), "financials", show_tiles, companies=symbols, metrics=KEY_FIGURES
        )


def _statements(session: Session, company: Company) -> None:
    with st.container(horizontal=True):
        (name, statement), (_, period) = _pick("Statement", STATEMENTS), _pick("Periods", PERIODS)
    title = statement.capitalize() if statement else name
    show_part(
        session,
        title,
        str(company),
        "financials",
        show_table_first,
        companies=[company.symbol],
        metrics=statement,
        period=period,
    )


def _segments(session: Session, company: Company) -> None:
    with st.container(horizontal=True):
        (_, breakdown), (name, metric) = _pick("Breakdown", BREAKDOWNS), _pick("Measure", SEGMENT_METRICS)
    title = f"{name} by {str(breakdown).removesuffix('s')}"
    show_part(session, title, str(company), "filing", source=company.symbol, metrics=metric, segment=breakdown)


def _filings(session: Session, company: Company) -> None:
    with (controls := st.container(horizontal=True, horizontal_alignment="distribute", vertical_alignment="center")):
        _, form = _pick("Form", FORMS)
    answer = show_part(session, "Filings", str(company), "filing", source=company.symbol, form=form, list=True)
    rows = (row for table in answer.tables for row in table.rows)
    listed = {f"{filed} · {name} · {str(url).split('/')[-2]}": url for filed, name, *_, url in rows}
    hint = "Read one in the chat"
    if listed and (
        chosen := controls.selectbox(
            hint, list(listed), None, placeholder=hint, label_visibility="collapsed", width=340
        )
    ):
        session.open(None)
        session.ask(f"/filing {listed[chosen]}")
        session.assistant.thread(session.thread or "").rename(f"{company.symbol} {chosen}")
        st.rerun()


def _insiders(session: Session, company: Company) -> None:
    _, period = _pick("Filed in the last", FILED)
    show_part(session, "Insider trades", str(company), "insiders", company=company.symbol, period=period)


def _estimates(session: Session, company: Company) -> None:
    show_part(session, "Earnings date and estimates", str(company), "estimates", company=company.symbol)


def _news(session: Session, company: Company) -> None:
    if _is_past(session):
        st.info(f"News can't be rewound to {session.assistant.market().today}, so it is withheld.")
    else:
        show_part(session, "News", str(company), "search", query=f"{company} news")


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
