"""Who may use the app: one person on this machine, or whoever an OpenID Connect provider vouches for."""

import json
from collections.abc import Mapping
from functools import cache
from typing import Any

from starlette.requests import Request

from sql_market_agent.errors import InputError
from sql_market_agent.settings import PREFIX, Settings, read_settings

NEEDED = ("url", "oidc_issuer", "oidc_client_id", "oidc_client_secret", "users")


@cache
def at_start() -> Settings:
    """The settings that the server started with, so that a later edit of `.env` can't switch sign-in off."""
    settings = read_settings(sample=False)
    missing = [f"{PREFIX}{name.upper()}" for name in NEEDED if not getattr(settings, name)]
    if 0 < len(missing) < len(NEEDED):
        from sql_market_agent.evidence.markup import listing

        raise InputError(f"Sign-in is only partly set up. Set {listing(missing)} too.")
    if settings.url and settings.url.path != "/":
        raise InputError(f"{PREFIX}URL must have no path. Give the app a host name of its own.")
    return settings


def is_on() -> bool:
    return bool(at_start().oidc_issuer)


def secrets() -> dict[str, Any] | None:
    """What `st.login` would otherwise read from secrets.toml."""
    settings = at_start()
    if not settings.oidc_client_secret:
        return None

    from sql_market_agent.store.database import open_database  # most starts need no database before they serve
    from sql_market_agent.store.reader import require_reader
    from sql_market_agent.store.secrets import shared_secret

    database = open_database(settings.database())
    require_reader(database)
    auth = {
        "redirect_uri": f"{settings.url}oauth2callback",
        "server_metadata_url": f"{str(settings.oidc_issuer).rstrip('/')}/.well-known/openid-configuration",
        "client_id": settings.oidc_client_id,
        "client_secret": settings.oidc_client_secret.get_secret_value(),
        "cookie_secret": shared_secret(database, "cookie"),
    }
    return {"auth": auth}


def is_from_member(request: Request) -> bool:
    """For what Streamlit serves outside a page, where there is no `st.user`."""
    from streamlit.web.server.starlette import starlette_auth_routes, starlette_server_config

    claims = starlette_auth_routes._get_cookie_value_from_request(request, starlette_server_config.USER_COOKIE_NAME)
    return is_admitted(json.loads(claims or "{}"))


def is_admitted(claims: Mapping[str, Any]) -> bool:
    users = str(at_start().users).lower().replace(",", " ").split()
    # At some providers, people can give any address that they like.
    email = str(claims.get("email")).lower() if claims.get("email_verified") in (True, "true") else ""
    is_listed = any(user in ("*", email) or (user.startswith("@") and email.endswith(user)) for user in users)
    return is_listed and bool(claims.get("is_logged_in"))
