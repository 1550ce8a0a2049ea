"""Saved threads, and the way to the settings."""

import streamlit as st

from sql_market_agent.store.threads import Heading, search_threads
from sql_market_agent.ui import settings, sign_in
from sql_market_agent.ui.downloads import offer_answers
from sql_market_agent.ui.jobs import JOBS
from sql_market_agent.ui.markup import literal
from sql_market_agent.ui.session import MOST_TITLE_CHARACTERS, Opened, Session

MOST_LISTED = 25


def draw(session: Session) -> None:
    with st.container(gap="xsmall"):
        st.button("New chat", icon=":material/edit_square:", width="stretch", on_click=session.show, args=(None,))
        if st.button("Settings", icon=":material/tune:", width="stretch"):
            settings.show(session)
        sign_in.offer_sign_out()
        st.caption(literal(settings.model_in_words(session.assistant)), text_alignment="center")
    if session.headings:
        _threads(session)


def _threads(session: Session) -> None:
    hint = "Search chats"
    wanted = st.text_input(
        hint, key="search", placeholder=hint, label_visibility="collapsed", icon=":material/search:", live=True
    )
    found = _matching(session, wanted) if wanted.strip() else session.headings
    with st.container(key="threads", gap=None):
        for heading in found[:MOST_LISTED]:
            if session.opened and heading.id == session.thread:
                _open_row(session, session.opened)
            else:
                _row(session, heading)
    if not found:
        st.caption("No chat has those words.")
    elif len(found) > MOST_LISTED:
        st.caption(f"Search to find the {len(found) - MOST_LISTED:,} older ones.")


def _matching(session: Session, wanted: str) -> list[Heading]:
    ids = search_threads(session.assistant.market().database, session.assistant.owner, wanted)
    return [heading for heading in session.headings if heading.id in ids]


def _row(session: Session, heading: Heading) -> None:
    title, key = literal(heading.title), f"thread-{heading.id}"
    st.button(title, key, on_click=session.show, args=(heading.id,), type="tertiary", width="stretch", wrap=False)


def _open_row(session: Session, opened: Opened) -> None:
    with st.container(key="open-thread", horizontal=True, wrap=False, gap=None):
        _row(session, opened.heading)
        if st.button(":material/more_horiz:", "manage", "Rename, export or delete", type="tertiary"):
            _manage(session, opened)


@st.dialog("This chat")
def _manage(session: Session, opened: Opened) -> None:
    thread = session.assistant.thread(opened.heading.id)
    with st.form("rename", border=False), st.container(horizontal=True, vertical_alignment="bottom"):
        title = st.text_input("Name", opened.heading.title, max_chars=MOST_TITLE_CHARACTERS).strip()
        if st.form_submit_button("Rename") and title:
            thread.rename(title)
            st.rerun()
    if opened.answers:
        st.caption("Export the whole chat")
        offer_answers(opened.answers, opened.heading.title)
    with st.popover("Delete", icon=":material/delete:"):
        st.caption("Its answers and attached files are deleted for good.")
        if st.button("Delete this chat", type="primary"):
            if job := JOBS.pop(thread.id, None):
                job.stop.set()
            thread.delete()
            st.rerun()
