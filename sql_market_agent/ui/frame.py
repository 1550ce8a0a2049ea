"""What every page has around it: the style, the sidebar and the banners."""

from datetime import date

import streamlit as st

from sql_market_agent.errors import AssistantError
from sql_market_agent.sources import sample as sample_prices
from sql_market_agent.ui import chat, sidebar
from sql_market_agent.ui.jobs import FAULT
from sql_market_agent.ui.markup import asset, literal, style_page
from sql_market_agent.ui.session import Session, begin


def draw(as_of: date | None = None, sample: bool = False) -> None:
    st.set_page_config(page_title="Market Agent", page_icon=asset("logo.svg"), initial_sidebar_state=272)
    st.logo(asset("logo.svg"), size="large")
    style_page()
    home = st.Page(chat.draw, title="Chat", icon=":material/forum:", default=True)
    page = st.navigation([home])
    session = begin(as_of, sample)
    with st.container():
        _banners(session)
        with st.spinner("Opening the sample" if session.assistant.settings.sample else "Opening the database"):
            session.read_threads()
    with st.sidebar:
        sidebar.draw(session)
    session.write_address()
    page.run()


def apologise(error: Exception) -> bool:
    """One plain sentence in place of a traceback. Streamlit logs the details to the terminal."""
    st.error(literal(str(error) if isinstance(error, AssistantError) else FAULT), icon=":material/error:")
    return True


def _banners(session: Session) -> None:
    if session.assistant.settings.sample:
        with _banner():
            st.caption(f":orange-badge[:material/science: Sample] {literal(sample_prices.DESCRIPTION)}")
            st.button("Leave the sample", on_click=session.use_sample, args=(False,), size="medium")
    if session.as_of:
        with _banner():
            note = "New answers use only what had been filed or traded by then."
            st.caption(f":blue-badge[:material/history: As of {session.as_of}] {note}")
            st.button("Back to today", on_click=session.set_as_of, args=(None,), size="medium")


def _banner() -> st.delta_generator.DeltaGenerator:
    return st.container(horizontal=True, vertical_alignment="center")
