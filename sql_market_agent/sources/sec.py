"""Requests to the SEC, within its rules: say who you are, and ask at most ten times a second."""

import json
import time
from collections.abc import Callable
from typing import Any

from sql_market_agent.errors import InputError
from sql_market_agent.settings import Settings
from sql_market_agent.sources.web import download, reading

SERVICE = "The SEC"
REQUESTS_PER_SECOND = 9

# By database URL: books a turn, a gap after the last one that any process booked, and gives the seconds to wait.
# The store lies beside this layer, not below it, so whoever opens a database puts its own here.
turns: dict[str, Callable[[float], float]] = {}


def require_contact(settings: Settings) -> str:
    if not settings.contact or "@" not in settings.contact:
        raise InputError(
            "The SEC asks who is reading its filings. Set your name and email in the app's settings, "
            'or as MARKET_AGENT_CONTACT="Your Name you@example.com".'
        )
    return settings.contact


def sec_headers(settings: Settings) -> dict[str, str]:
    """Wait for our turn, then give the headers for one request."""
    contact = require_contact(settings)
    gap = 1 / REQUESTS_PER_SECOND
    time.sleep(reserve(gap) if (reserve := turns.get(settings.database())) else gap)
    return {"User-Agent": " ".join(contact.split()).encode("ascii", "replace").decode()}


def sec_download(settings: Settings, url: str) -> bytes:
    return download(settings, SERVICE, url, sec_headers(settings))


def sec_json(settings: Settings, url: str) -> Any:
    content = sec_download(settings, url)
    with reading(SERVICE):
        return json.loads(content)
