"""Starting and stopping the app. The server is up before the pages are imported, so the browser loads meanwhile."""

import sys
import threading
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from datetime import date
from functools import partial
from typing import Any

import streamlit as st
from starlette.requests import Request
from starlette.responses import JSONResponse
from starlette.routing import Route
from streamlit import cli_util

from sql_market_agent.errors import AssistantError
from sql_market_agent.ui import access, server


def launch(port: int | None, as_of: date | None, sample: bool) -> None:
    """Serve the app until it is interrupted. With no port, it takes the first free one from 8501."""
    app = st.App(partial(draw, as_of, sample), **hooks())
    with suppress(KeyboardInterrupt):
        app.run(config=server.options() | ({} if port is None else {"server.port": port}))


def hooks() -> dict[str, Any]:
    """What `st.App` takes besides the page."""
    return {
        "secrets": access.secrets(),
        "routes": [Route("/commands", _commands)],
        "middleware": server.middleware(),
        "lifespan": _lifespan,
        "on_script_error": _apologise,
    }


def draw(as_of: date | None = None, sample: bool = False) -> None:
    from sql_market_agent.ui import frame

    frame.draw(as_of, sample)


def _commands(_: Request) -> JSONResponse:
    """For the box's hints. The page asks as soon as the box is drawn."""
    from sql_market_agent.assistant import Assistant
    from sql_market_agent.ui.warming import page_drawn

    page_drawn.set()
    tools = Assistant(settings=access.at_start()).toolbox.values()
    return JSONResponse([{"name": tool.name, "summary": tool.summary, "examples": tool.examples} for tool in tools])


def _apologise(error: Exception) -> bool:
    from sql_market_agent.ui import frame

    frame.apologise(error)
    return True


@asynccontextmanager
async def _lifespan(_: st.App) -> AsyncIterator[None]:
    url = str(access.at_start().url or f"http://{server.LOOPBACK}:{st.get_option('server.port')}")
    print(f"Market Agent is at {url} (Ctrl+C stops it)", flush=True)
    if sys.stdout.isatty():
        cli_util.open_browser(url)
    threading.Thread(target=_prepare, daemon=True).start()
    yield
    from sql_market_agent.ui.jobs import stop_all

    stop_all()


def _prepare() -> None:
    from sql_market_agent.ui import frame

    with suppress(AssistantError):  # the page tries again, and gives the reason
        frame.prepare(access.at_start())
