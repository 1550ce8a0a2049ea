"""Loading the slow parts in the background, while the user reads the first screen."""

import threading
from contextlib import suppress

import streamlit as st

from sql_market_agent import sandbox
from sql_market_agent.agents.models import Models
from sql_market_agent.agents.small.weights import stored_weights
from sql_market_agent.errors import AssistantError


@st.cache_resource(show_spinner=False, hash_funcs={Models: lambda models: models.name})
def warm(models: Models) -> None:
    """Once for each model."""
    threading.Thread(target=_warm, args=(models,), daemon=True).start()


def needs_download(models: Models) -> bool:
    return models.is_embedded and not stored_weights(models.name.partition(":")[2])


def _warm(models: Models) -> None:
    if not needs_download(models):  # gigabytes are fetched only for a typed question
        with suppress(AssistantError):  # a question tries again, and gives the reason
            models.warm()
    sandbox.warm()
