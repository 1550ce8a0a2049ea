"""What every page has around it: the style, the sidebar and the banners."""

from collections.abc import Callable
from contextlib import nullcontext
from datetime import date
from functools import partial
from importlib import import_module

import streamlit as st

from sql_market_agent.errors import AssistantError
from sql_market_agent.settings import Settings
from sql_market_agent.sources import sample as sample_prices
from sql_market_agent.ui import sidebar
from sql_market_agent.ui.desk.pages import navigate
from sql_market_agent.ui.jobs import FAULT
from sql_market_agent.ui.markup import asset, literal, style_page
from sql_market_agent.ui.session import Session, begin, home_database
from sql_market_agent.ui.warming import warm


def prepare(settings: Settings) -> None:
    """What the first page would otherwise wait for: the libraries that Streamlit wants for an icon, and the tables."""
    import_module("numpy")
    import_module("PIL.Image")
    home_database(settings)


def draw(as_of: date | None, sample: bool) -> None:
    st.set_page_config(page_title="Market Agent", page_icon=asset("logo.svg"), initial_sidebar_state=272)
    style_page()
    session = begin(as_of, sample)
    page = navigate(session)
    with st.container(key="banners", gap="xsmall"):
        _banners(session)
        # The sample is loaded when it is first opened.
        with st.spinner("Opening the sample") if session.settings.sample and not session.headings else nullcontext():
            session.read_threads()
    with st.sidebar:
        sidebar.draw(session)
    session.write_address()
    session.framed = session.place()
    page.run()
    warm(session.assistant.models)


def apologise(error: Exception) -> None:
    """One plain sentence in place of a traceback. Streamlit logs the details to the terminal."""
    st.error(literal(str(error) if isinstance(error, AssistantError) else FAULT), icon=":material/error:")


def _banners(session: Session) -> None:
    on_sample = session.settings.sample
    if on_sample:
        leave = partial(session.use_sample, False)
        _banner(":orange-badge[Sample data]", sample_prices.DESCRIPTION, "Leave the sample", leave)
    if session.as_of and not (on_sample and session.as_of > sample_prices.LAST_DAY):
        note = "New answers use only what had been filed or traded by then."
        _banner(f":blue-badge[As of {session.as_of}]", note, "Back to today", partial(session.set_as_of, None))


def _banner(badge: str, note: str, way_out: str, leave: Callable[[], None]) -> None:
    with st.container(horizontal=True, wrap=False, vertical_alignment="center"):
        st.markdown(f":small[{badge} {literal(note)}]", width="stretch")
        st.button(way_out, on_click=leave, size="medium")
