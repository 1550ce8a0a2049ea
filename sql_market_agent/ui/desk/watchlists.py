"""A watchlist, with what has changed since it was last looked at."""

from datetime import date, timedelta
from pathlib import PurePath
from typing import Any

import streamlit as st

from sql_market_agent.errors import AssistantError
from sql_market_agent.store.watchlists import Watchlist, delete_watchlist, load_watchlists, record_visit, save_watchlist
from sql_market_agent.tools.desk.new_filings import new_filings
from sql_market_agent.tools.desk.price_moves import price_moves
from sql_market_agent.tools.desk.symbols import read_symbols
from sql_market_agent.ui.desk.part import progress, show_part
from sql_market_agent.ui.markup import literal
from sql_market_agent.ui.session import Session

LAST_VISIT = "Since last visit"
DAYS_BACK = {LAST_VISIT: 7, "7 days": 7, "30 days": 30, "90 days": 90}  # a first visit looks back a week
MOST_NAME_CHARACTERS = 60
MOST_PROBLEMS = 5


def draw(session: Session) -> None:
    market, owner = session.assistant.market(), session.owner
    st.title("Watchlists", anchor=False)
    lists = load_watchlists(market.database, owner)
    if not lists:
        st.markdown("Make a list, and each visit will show the price moves and new filings since the one before.")
        _form(session, None)
        return
    watchlist, span = _controls(session, lists)
    if problems := st.session_state.pop("left-out", None):
        more = f" And {len(problems) - MOST_PROBLEMS} more." * (len(problems) > MOST_PROBLEMS)
        st.warning(literal(f"Left out of the list: {' '.join(problems[:MOST_PROBLEMS])}{more}"))

    visited = watchlist.last_visit(market.today) if span == LAST_VISIT else None
    since = visited or market.today - timedelta(DAYS_BACK[span])
    if span == LAST_VISIT:
        st.caption(f"You last looked on {visited}." if visited else "With no earlier visit, this shows the past week.")
    changes: dict[str, Any] = {"companies": list(watchlist.symbols), "since": since}
    answers = [show_part(session, "Price moves", watchlist.name, price_moves, **changes)]
    if not session.settings.sample:
        answers.append(show_part(session, "Filings", watchlist.name, new_filings, **changes))
    # A look at a past day is no visit, and nor is one on which a service failed: its changes went unseen.
    failed = answers[0].error or any(result.partial for answer in answers for result in answer.results)
    if market.today == date.today() and not failed:
        record_visit(market.database, owner, watchlist.name, market.today)


def _controls(session: Session, lists: dict[str, Watchlist]) -> tuple[Watchlist, str]:
    names, shown = list(lists), st.session_state.get("watchlist")
    with st.container(horizontal=True, vertical_alignment="center"):
        index = names.index(shown) if shown in names else 0
        name = st.selectbox("List", names, index, label_visibility="collapsed", width=240)
        st.session_state.watchlist = name
        if st.button("Edit", icon=":material/edit:"):
            _dialog(session, lists[name])
        if st.button("New list", icon=":material/add:"):
            _dialog(session, None)
        span = st.segmented_control(
            "Since", list(DAYS_BACK), default=LAST_VISIT, required=True, label_visibility="collapsed"
        )
    return lists[name], span or LAST_VISIT


@st.dialog("Watchlist")
def _dialog(session: Session, watchlist: Watchlist | None) -> None:
    _form(session, watchlist)
    if watchlist:
        with st.popover("Delete", icon=":material/delete:"):
            if st.button("Delete this list", type="primary"):
                delete_watchlist(session.database, session.owner, watchlist.name)
                st.rerun()


def _form(session: Session, watchlist: Watchlist | None) -> None:
    was, symbols = (watchlist.name, watchlist.symbols) if watchlist else (None, ())
    with st.form("watchlist-form", border=False):
        name = st.text_input("Name", was or "", MOST_NAME_CHARACTERS, placeholder="My watchlist").strip()
        typed = st.text_area("Companies", ", ".join(symbols), placeholder="AAPL, microsoft, Home Depot, brk.b")
        file = st.file_uploader("Or add those in a file: a list of tickers, a spreadsheet or a broker's export")
        if not st.form_submit_button("Save", type="primary"):
            return
    name = name or (PurePath(file.name).stem[:MOST_NAME_CHARACTERS] if file else "My watchlist")
    try:
        with progress() as report:
            market = session.assistant.market(report)
            read = read_symbols(market, typed, (file.name, file.getvalue()) if file else None)
        if read.problems and not read.found:
            st.error(literal(" ".join(read.problems[:MOST_PROBLEMS])))
            return
        save_watchlist(market.database, session.owner, name, read.found, was)
    except AssistantError as error:
        st.error(literal(str(error)))
        return
    st.session_state.update({"watchlist": name, "left-out": read.problems})
    st.rerun()
