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
from sql_market_agent.ui.session import CHAT, Session

MOST_LISTED = 50
MANAGE = "manage:"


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
    clicked = show_html(_list_html(found, session.thread if session.page == CHAT else None), "threads")
    if managed := next((heading for heading in found if clicked == MANAGE + heading.id), None):
        _manage(session, managed)
    elif clicked and not clicked.startswith(MANAGE):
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
    menu = f'<button data-opens="{MANAGE}{heading.id}" title="{note}" aria-label="Chat options">⋯</button>'
    return f'<div class="{"chat open" if is_open else "chat"}">{chat}{menu}</div>'


@st.dialog("This chat")
def _manage(session: Session, heading: Heading) -> None:
    thread = session.assistant.thread(heading.id)
    with st.form("rename", border=False), st.container(horizontal=True, vertical_alignment="bottom"):
        title = st.text_input("Name", heading.title, max_chars=MOST_TITLE_CHARACTERS).strip()
        if st.form_submit_button("Rename") and title:
            thread.rename(title)
            st.rerun()
    if answers := session.opened.answers if session.opened and session.thread == thread.id else thread.answers():
        st.caption("Export the whole chat")
        offer_answers(answers, heading.title)
    with st.popover("Delete", icon=":material/delete:"):
        st.caption("Its answers and attached files are deleted for good.")
        if st.button("Delete this chat", type="primary"):
            if job := JOBS.pop(thread.id, None):
                job.stop.set()
            thread.delete()
            st.rerun()
