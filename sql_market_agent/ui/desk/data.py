"""What is stored, how fresh it is and what failed, with a button to sync."""

from functools import partial
from typing import Any

import streamlit as st

from sql_market_agent.evidence.html import text_html
from sql_market_agent.store.companies import stored_companies
from sql_market_agent.store.watchlists import load_watchlists
from sql_market_agent.tools.desk.stored_data import stored_data
from sql_market_agent.ui.desk.part import show_part
from sql_market_agent.ui.jobs import JOBS, Job, start
from sql_market_agent.ui.live import show_live
from sql_market_agent.ui.markup import show_html
from sql_market_agent.ui.session import Session

CHOICES: dict[str, dict[str, Any]] = {
    "All that is stored": {},
    "Starter set: 20 large US companies": {"list": "starter"},
    "S&P 500": {"list": "sp500"},
}


def draw(session: Session) -> None:
    st.title("Data", anchor=False)
    with st.container():
        if session.settings.sample:
            st.caption("The sample is fixed. Leave it to load real data.")
        else:
            _sync(session)
    show_part(session, "What is stored", "Data", stored_data)


def _sync(session: Session) -> None:
    """The load goes on when the page is left. Its answer goes in no thread."""
    key = f"sync for {session.owner}"
    job = JOBS.get(key)
    running = job if job and not job.done.is_set() else None
    with st.container(border=True):
        with st.container(horizontal=True, vertical_alignment="center"):
            args = _choice(session)
            if running:
                st.button("Stop", icon=":material/stop_circle:", on_click=running.stop.set)
            else:
                st.button("Sync", type="primary", icon=":material/sync:", on_click=_start, args=(session, key, args))
        if running:
            show_live(running)
        elif job:
            JOBS.pop(key, None)
            session.parts.clear()
            st.session_state.synced = job.answer
        if not running and (synced := st.session_state.get("synced")):
            show_html(text_html(synced), "synced")


def _start(session: Session, key: str, args: dict[str, Any]) -> None:
    start(key, Job("Sync"), partial(session.assistant.view, "sync", args))


def _choice(session: Session) -> dict[str, Any]:
    database = session.database
    lists = load_watchlists(database, session.owner).values()
    choices = CHOICES | {f"Watchlist: {each.name}": {"companies": list(each.symbols)} for each in lists}
    names = list(choices)[0 if stored_companies(database) else 1 :]
    chosen = st.selectbox("What to sync", names, key="sync-choice", label_visibility="collapsed", width=300)
    note = "The screener needs them for margins, growth and debt. Each company takes a second or two."
    return choices[chosen] | {"financials": st.checkbox("Statements too", key="sync-statements", help=note)}
