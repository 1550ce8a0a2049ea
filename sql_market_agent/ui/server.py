"""How the app is served: to this machine or behind sign-in, with no telemetry, outside requests or tracebacks."""

from dataclasses import dataclass
from typing import Any

from starlette.datastructures import Headers, MutableHeaders
from starlette.middleware import Middleware
from starlette.middleware.trustedhost import TrustedHostMiddleware
from starlette.requests import Request
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from streamlit import config

from sql_market_agent.errors import InputError
from sql_market_agent.tools.attaching import MOST_FILE_BYTES
from sql_market_agent.ui import access

LOOPBACK = "127.0.0.1"
THIS_MACHINE = (LOOPBACK, "localhost")
PRIVATE = ("/media/", "/_stcore/upload_file/", "/_stcore/metrics")

OPTIONS = {
    "server.headless": True,  # or Streamlit asks for an email address
    "server.fileWatcherType": "none",
    "server.maxUploadSize": MOST_FILE_BYTES // 2**20,
    "browser.gatherUsageStats": False,
    "client.showErrorDetails": "none",
    "client.showErrorLinks": False,
    "client.toolbarMode": "viewer",
    "logger.level": "warning",
    "logger.hideWelcomeMessage": True,
    "runner.postScriptGC": False,  # a full collection after each redraw takes longer than the redraw
    "theme.baseRadius": "10px",
    "theme.showSidebarBorder": True,
    "theme.light.primaryColor": "#2563eb",
    "theme.light.linkColor": "#2563eb",
    "theme.light.textColor": "#1c2433",
    "theme.light.backgroundColor": "#ffffff",
    "theme.light.secondaryBackgroundColor": "#f3f5f8",
    "theme.light.borderColor": "#dfe3ea",
    "theme.light.sidebar.backgroundColor": "#f8f9fb",
    "theme.light.sidebar.secondaryBackgroundColor": "#eceff4",
    "theme.dark.primaryColor": "#3b76f0",
    "theme.dark.linkColor": "#7aaaff",
    "theme.dark.textColor": "#e4e8ef",
    "theme.dark.backgroundColor": "#11151c",
    "theme.dark.secondaryBackgroundColor": "#1c222d",
    "theme.dark.borderColor": "#2b3342",
    "theme.dark.sidebar.backgroundColor": "#0c0f15",
    "theme.dark.sidebar.secondaryBackgroundColor": "#1c222d",
}

# The browser itself refuses to load anything from elsewhere, should any text ever slip through as markup.
BROWSER_RULES = {
    "Content-Security-Policy": "default-src 'self' 'unsafe-inline' 'unsafe-eval' data: blob:; frame-ancestors 'none'",
    "Referrer-Policy": "same-origin",
}


@dataclass(frozen=True)
class OwnPagesOnly:
    """Refuses requests made by other sites' pages. Streamlit would trust any port of this machine."""

    app: ASGIApp

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_rules(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(BROWSER_RULES)
            await send(message)

        headers = Headers(raw=scope.get("headers", []))
        foreign = "origin" in headers and headers["origin"].partition("://")[2] != headers["host"]
        app = PlainTextResponse("Only the app's own pages may call it.", 403) if foreign else self.app
        await app(scope, receive, send_with_rules)


@dataclass(frozen=True)
class MembersOnly:
    """Streamlit would take a stranger's uploads, and give an export to whoever has its address."""

    app: ASGIApp

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        is_private = scope["type"] == "http" and scope["path"].startswith(PRIVATE)
        is_refused = is_private and not access.is_from_member(Request(scope))
        await (PlainTextResponse("Sign in first.", 403) if is_refused else self.app)(scope, receive, send)


def middleware() -> list[Middleware]:
    url = access.at_start().url
    hosts = [*THIS_MACHINE, *([str(url.host)] if url else [])]
    guards = [Middleware(TrustedHostMiddleware, allowed_hosts=hosts), Middleware(OwnPagesOnly)]
    return [*guards, Middleware(MembersOnly)] if access.is_on() else guards


def options() -> dict[str, Any]:
    settings = access.at_start()
    if settings.listen not in THIS_MACHINE and not (access.is_on() or settings.in_container):
        raise InputError("Without sign-in, the app serves only this machine. Set it up, or unset MARKET_AGENT_LISTEN.")
    return OPTIONS | {"server.address": settings.listen}


def configure() -> None:
    for name, value in options().items():
        config.set_option(name, value)
