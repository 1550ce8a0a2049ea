"""The two ways that anyone's words reach the page: as our own escaped HTML, or as a literal label."""

import re
from functools import cache
from importlib.resources import files
from urllib.parse import quote

import streamlit as st
from streamlit.components.v2.types import ComponentRenderer
from streamlit.delta_generator import DeltaGenerator

from sql_market_agent.evidence.html import STYLE

_TAG_OR_DATE = re.compile(r"(?P<tag><[^>]*>)|\b\d{4}-\d\d-\d\d\b")


def show_html(html: str, key: str, in_view: str | None = None) -> str | None:
    """Draw HTML from `evidence.html`. Gives the id of what was just clicked.

    A question to scroll to has `in_view`, which is "asked" and then "answered".
    """
    clicked = _component("evidence")(key=key, data={"html": html, "inView": in_view}, on_opened_change=lambda: None)
    opened: str | None = clicked.opened
    return opened


def with_whole_dates(html: str) -> str:
    """A line would otherwise break at a date's hyphens."""
    return _TAG_OR_DATE.sub(lambda found: found["tag"] or f"<time>{found[0]}</time>", html)


def show_hints() -> None:
    """The commands that the chat's box suggests. The page fetches them itself, since they import every tool."""
    _component("hints")(key="hints")


def literal(text: str) -> str:
    """Text for a Streamlit label, which is Markdown in which $, ~ and : have meanings too."""
    # Addresses and :icons: are found after escapes are undone, so an invisible joiner must break them.
    broken = re.sub(r"(?i):(?=[/a-z])|@|www", "\\g<0>\N{WORD JOINER}", " ".join(text.split()))
    return re.sub(r"[!-/:-@\[-`{-~]", r"\\\g<0>", broken)


@cache
def asset(name: str) -> str:
    return files(__package__).joinpath("assets", name).read_text(encoding="utf-8")


@cache
def _component(name: str) -> ComponentRenderer:
    """Registered on first use, since there is no registry until the server runs. Its style is in `style_page`."""
    html = f'<div class="{name}"></div>'
    return st.components.v2.component(name, html=html, js=asset(f"{name}.js"), isolate_styles=False)


def style_page() -> None:
    st.html(_style())


@cache
def _style() -> str:
    logo = f":root {{ --logo: url(data:image/svg+xml,{quote(asset('logo.svg'))}); }}"
    return f"<style>{STYLE}{logo}{asset('page.css')}</style>"


def fold(label: str, key: str) -> DeltaGenerator | None:
    """An expander if it is open, so that what is folded away is never built."""
    expander = st.expander(literal(label), key=key, type="compact", on_change="rerun")
    return expander if expander.open else None
