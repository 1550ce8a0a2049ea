"""The settings dialog: the model, keys, the SEC contact and the as-of date."""

import re
from datetime import date
from typing import Any

import streamlit as st
from pydantic import SecretStr

from sql_market_agent.agents.models import EMBEDDED, OPENAI
from sql_market_agent.assistant import Assistant
from sql_market_agent.errors import InputError
from sql_market_agent.settings import read_settings
from sql_market_agent.ui import access
from sql_market_agent.ui.markup import literal
from sql_market_agent.ui.session import Session

OWN, KEYED, SERVED = "Embedded", "OpenAI key", "Local server"
OPENAI_URL = "https://api.openai.com/v1"
AT_OPENAI = (None, OPENAI_URL)
EARLIEST_DAY = date(1990, 1, 2)
KEY_NOTE = "Keys are kept only while this tab stays loaded. To keep one, set it in the environment or in `.env`."


def model_in_words(assistant: Assistant) -> str:
    name, kind = assistant.models.name.partition(":")[2].rpartition("/")[2], _kind(assistant)
    if kind == KEYED and not assistant.settings.openai_api_key:
        return f"{name} · needs your OpenAI key"
    places = {OWN: "embedded", KEYED: "OpenAI", SERVED: "your server", None: assistant.models.name.partition(":")[0]}
    return f"{name} · {places[kind]}"


def read_contact(words: str) -> str:
    contact = " ".join(words.split())
    if not re.fullmatch(r"\S.* \S+@\S+\.\S+", contact):
        raise InputError("Give the SEC a name, then an email address: Your Name you@example.com.")
    return contact


def contact_input(contact: str | None) -> str:
    note = "The SEC asks everyone who reads its filings for a name and email. They go to the SEC and nowhere else."
    return st.text_input(
        "Name and email for the SEC", contact or "", 200, placeholder="Your Name you@example.com", help=note
    )


@st.dialog("Settings", width=560)
def show(session: Session) -> None:
    assistant = session.assistant
    has_no_server = access.is_on() and access.at_start().openai_base_url in AT_OPENAI
    kinds = (OWN, KEYED) if has_no_server else (OWN, KEYED, SERVED)
    kind = st.segmented_control("Model", kinds, default=_kind(assistant), required=True, width="stretch")
    with st.form("settings", border=False):
        changes = {OWN: _embedded, KEYED: _openai, SERVED: _server}[kind](assistant) if kind else {}
        tavily = _key_input("Tavily key, for web search (optional)", assistant.settings.tavily_api_key)
        contact = contact_input(assistant.settings.contact)
        note = "Answer as if it were this day, from only what had been filed or traded by then. Empty means today."
        day = st.date_input("As-of date", session.as_of, EARLIEST_DAY, date.today(), help=note, format="YYYY-MM-DD")
        st.caption(KEY_NOTE)
        if not st.form_submit_button("Save", type="primary"):
            return
    try:
        _check_model(kind, changes)
        changes |= {"tavily_api_key": tavily, "contact": read_contact(contact) if contact.strip() else None}
    except InputError as error:
        st.error(literal(str(error)))
        return
    session.change(**changes)
    session.set_as_of(day)
    st.rerun()


def _kind(assistant: Assistant) -> str | None:
    """None for another provider, which only the environment can choose."""
    if assistant.models.is_embedded:
        return OWN
    if assistant.models.name.startswith("openai:"):
        return KEYED if assistant.settings.openai_base_url in AT_OPENAI else SERVED
    return None


def _embedded(assistant: Assistant) -> dict[str, Any]:
    st.caption("Runs on this machine with no key, after one download of 3.4 GB. It is small: ask one thing at a time.")
    return {"model": assistant.models.name if assistant.models.is_embedded else EMBEDDED}


def _openai(assistant: Assistant) -> dict[str, Any]:
    in_use, environment = _kind(assistant) == KEYED, read_settings()
    known = (given.openai_api_key for given in (assistant.settings, environment) if given.openai_base_url in AT_OPENAI)
    key = _key_input("OpenAI key", next(filter(None, known), None))
    name = st.text_input("Model name", (assistant.models.name if in_use else OPENAI).partition(":")[2], key="openai")
    url = OPENAI_URL if environment.openai_base_url else None  # or the client would fall back on the environment's
    return {"model": f"openai:{name.strip()}", "openai_api_key": key, "openai_base_url": url}


def _server(assistant: Assistant) -> dict[str, Any]:
    if access.is_on():  # an address of the user's choosing would let them reach into the operator's network
        st.caption("The server and model that were set up for your team.")
        return access.at_start().model_dump(include={"model", "openai_api_key", "openai_base_url"})
    settings, in_use = assistant.settings, _kind(assistant) == SERVED
    note = "Any OpenAI-compatible server, such as Ollama, llama.cpp or vLLM."
    hint = "http://localhost:11434/v1"
    last = "" if settings.openai_base_url in AT_OPENAI else str(settings.openai_base_url)
    url = st.text_input("Server address", last, placeholder=hint, help=note).strip()
    name = st.text_input("Model name", assistant.models.name.partition(":")[2] if in_use else "", key="served")
    # A key goes only to the server that it was given for.
    known = settings.openai_api_key if url == settings.openai_base_url else None
    key = _key_input("Server key (optional)", known)
    return {"model": f"openai:{name.strip()}", "openai_api_key": key, "openai_base_url": url}


def _key_input(label: str, known: SecretStr | None) -> SecretStr | None:
    """A key that is set is never sent back to the browser."""
    hint = "Set. Type another to replace it." if known else None
    typed = st.text_input(label, key=label, type="password", placeholder=hint, autocomplete="off").strip()
    return SecretStr(typed) if typed else known


def _check_model(kind: str | None, changes: dict[str, Any]) -> None:
    if changes.get("model") == "openai:":
        raise InputError("Give the model's name.")
    if kind == KEYED and not changes["openai_api_key"]:
        raise InputError("Give your OpenAI key, or choose another model.")
    if kind == SERVED and not re.fullmatch(r"https?://[^\s@?#]+", changes["openai_base_url"]):
        raise InputError("Give the server's address, such as http://localhost:11434/v1, with no key in it.")
