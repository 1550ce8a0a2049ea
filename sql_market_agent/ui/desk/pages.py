"""The app's pages, and moving between them."""

from importlib import import_module

import streamlit as st
from streamlit.navigation.page import StreamlitPage

from sql_market_agent.ui import chat
from sql_market_agent.ui.markup import asset
from sql_market_agent.ui.session import CHAT, Session, current

# Each is drawn by `draw(session)` in the module of its name, which is imported when the page is first opened.
ICONS = {"company": "apartment", "watchlists": "visibility", "screener": "filter_alt", "data": "database"}


def navigate(session: Session) -> StreamlitPage:
    """The page to draw, once any move that a click asked for is made."""
    pages = {CHAT: st.Page(chat.draw, title="Chat", icon=":material/forum:", default=True)}
    pages |= {name: _page(name) for name in ICONS}
    page = st.navigation(list(pages.values()))
    going, session.going = session.going, None
    if going is not None:
        st.switch_page(pages[going])
    if page.url_path != session.page:
        session.page, session.parts = page.url_path, {}
    return page


def _page(name: str) -> StreamlitPage:
    def draw() -> None:
        st.html(f"<style>{asset('desk.css')}</style>")
        with st.container(key="desk"):
            import_module(f"{__package__}.{name}").draw(current())

    return st.Page(draw, title=name.capitalize(), icon=f":material/{ICONS[name]}:", url_path=name)
