"""Loading the slow parts in the background, while the user reads the first screen."""

import threading
from contextlib import suppress
from importlib import import_module

import streamlit as st

from sql_market_agent.agents.models import Models
from sql_market_agent.agents.small.weights import stored_weights
from sql_market_agent.agents.toolbox import Toolbox
from sql_market_agent.errors import AssistantError

MOST_WAIT_SECONDS = 10  # a page with no chat never says that it is drawn

page_drawn = threading.Event()  # until then, the browser needs the processor and the server's attention


@st.cache_resource(show_spinner=False, hash_funcs={Models: lambda models: models.name})
def warm(models: Models) -> None:
    """Once for each model."""
    threading.Thread(target=_warm, args=(models,), daemon=True).start()


def needs_download(models: Models) -> bool:
    return models.is_embedded and not stored_weights(models.name.partition(":")[2])


def _warm(models: Models) -> None:
    """In the order in which they are likely to be wanted."""
    page_drawn.wait(MOST_WAIT_SECONDS)
    from sql_market_agent import sandbox

    for tool in Toolbox(models).values():
        tool.schema()
    import_module("sql_market_agent.agents.analyst")
    if not needs_download(models):  # gigabytes are fetched only for a typed question
        with suppress(AssistantError):  # a question tries again, and gives the reason
            models.warm()
    sandbox.warm()
