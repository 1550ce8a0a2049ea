"""Saved threads, and the way to the settings."""

from collections.abc import Sequence
from datetime import date
from functools import partial
from html import escape
from itertools import groupby

import streamlit as st

from sql_market_agent.assistant import MOST_TITLE_CHARACTERS
from sql_market_agent.store.threads import Heading, search_threads
from sql_market_agent.ui import settings, sign_in
from sql_market_agent.ui.downloads import offer_answers
from sql_market_agent.ui.jobs import JOBS
from sql_market_agent.ui.markup import literal, show_html
from sql_market_agent.ui.opened import Opened
from sql_market_agent.ui.session import Session

MOST_LISTED = 50
MANAGE = "manage"


def draw(session: Session) -> None:
    with st.container(gap="xsmall"):
        begin = partial(session.show, None)
        st.button("New chat", "new-chat", on_click=begin, icon=":material/edit_square:", width="stretch")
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
    clicked = show_html(_list_html(found, session.thread), "threads")
    if clicked == MANAGE and session.opened:
        _manage(session, session.opened)
    elif clicked:
        session.show(clicked)
        st.rerun()


def _matching(session: Session, wanted: str) -> list[Heading]:
    ids = search_threads(session.database, session.owner, wanted)
    return [heading for heading in session.headings if heading.id in ids]


def _list_html(headings: Sequence[Heading], open_id: str | None) -> str:
    """One element, since a button for each chat would slow every redraw."""
    if not headings:
        return "<small>No chat has those words.</small>"
    html = ""
    for age, group in groupby(headings[:MOST_LISTED], _age):
        html += f"<small>{age}</small>" + "".join(_row_html(heading, heading.id == open_id) for heading in group)
    if older := headings[MOST_LISTED:]:
        html += f"<small>Search to find {len(older):,} more.</small>"
    return html


def _age(heading: Heading) -> str:
    day = date.fromtimestamp(heading.updated)
    days = (date.today() - day).days
    return {0: "Today", 1: "Yesterday"}.get(days, "This past week" if days < 7 else f"{day:%B %Y}")


def _row_html(heading: Heading, is_open: bool) -> str:
    title, note = escape(heading.title), "Rename, export or delete"
    chat = f'<button data-opens="{heading.id}" title="{title}">{title}</button>'
    menu = f'<button data-opens="{MANAGE}" title="{note}" aria-label="This chat">⋯</button>'
    return f'<div class="chat open">{chat}{menu}</div>' if is_open else f'<div class="chat">{chat}</div>'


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
