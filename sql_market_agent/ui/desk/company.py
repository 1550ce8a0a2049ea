"""One company. Only the open tab is loaded."""

import streamlit as st

from sql_market_agent.errors import AssistantError
from sql_market_agent.market.companies import resolve
from sql_market_agent.market.directory import Company
from sql_market_agent.store.companies import stored_companies
from sql_market_agent.store.watchlists import load_watchlists, save_watchlist
from sql_market_agent.ui.desk.company_tabs import TABS
from sql_market_agent.ui.markup import literal
from sql_market_agent.ui.session import Session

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
    if stored := _stored(session, session.company):
        return stored
    try:
        with st.spinner("Looking it up"):
            company = resolve(session.assistant.market(), session.company)
    except AssistantError as error:
        st.warning(literal(str(error)))
        return None
    return _stored(session, company.symbol) or company


def _stored(session: Session, symbol: str) -> Company | None:
    stored = stored_companies(session.database, [symbol]).get(symbol)
    return Company(symbol, stored.name) if stored and stored.name else None


def _suggestions(session: Session) -> None:
    st.markdown("Type a name or a ticker for its prices, statements, filings, insider trades, estimates and news.")
    watched = [symbol for each in load_watchlists(session.database, session.owner).values() for symbol in each.symbols]
    with st.container(horizontal=True, gap="xsmall"):
        for symbol in list(dict.fromkeys([*watched, *stored_companies(session.database)]))[:MOST_SUGGESTED]:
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
