"""Loading the slow parts in the background, while the user reads the first screen."""

import threading
from contextlib import suppress
from importlib import import_module

import streamlit as st

from sql_market_agent.agents.models import Models
from sql_market_agent.agents.small.weights import stored_weights
from sql_market_agent.agents.toolbox import Toolbox
from sql_market_agent.errors import AssistantError

PAUSE_SECONDS = 1  # in which the browser fetches the rest of the page from a server with nothing else to do


@st.cache_resource(show_spinner=False, hash_funcs={Models: lambda models: models.name})
def warm(models: Models) -> None:
    """Once for each model."""
    timer = threading.Timer(PAUSE_SECONDS, _warm, (models,))
    timer.daemon = True
    timer.start()


def needs_download(models: Models) -> bool:
    return models.is_embedded and not stored_weights(models.name.partition(":")[2])


def _warm(models: Models) -> None:
    """In the order in which they are likely to be wanted."""
    from sql_market_agent import sandbox

    for tool in Toolbox(models).values():
        tool.schema()
    import_module("sql_market_agent.agents.analyst")
    if not needs_download(models):  # gigabytes are fetched only for a typed question
        with suppress(AssistantError):  # a question tries again, and gives the reason
            models.warm()
    sandbox.warm()
