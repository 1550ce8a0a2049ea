"""Who is using the app: one person on this machine, or whoever an OpenID Connect provider vouches for."""

import json
from collections.abc import Mapping
from functools import cache
from typing import Any

import streamlit as st
from starlette.requests import Request

from sql_market_agent.errors import InputError
from sql_market_agent.evidence.markup import listing
from sql_market_agent.settings import PREFIX, Settings, read_settings
from sql_market_agent.store.database import open_database
from sql_market_agent.store.reader import require_reader
from sql_market_agent.store.secrets import shared_secret
from sql_market_agent.store.threads import LOCAL
from sql_market_agent.ui.markup import literal

NEEDED = ("url", "oidc_issuer", "oidc_client_id", "oidc_client_secret", "users")


@cache
def at_start() -> Settings:
    """The settings that the server started with, so that a later edit of `.env` can't switch sign-in off."""
    settings = read_settings(sample=False)
    missing = [f"{PREFIX}{name.upper()}" for name in NEEDED if not getattr(settings, name)]
    if 0 < len(missing) < len(NEEDED):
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


def require_owner() -> str:
    """Whose data this tab may reach. For a stranger, the page ends here."""
    if not is_on():
        return LOCAL
    if not _is_admitted(st.user):
        _front_door()
        st.stop()
    return f"{st.user['iss']} {st.user['sub']}"  # an email address can pass to someone else


def is_from_member(request: Request) -> bool:
    """For what Streamlit serves outside a page, where there is no `st.user`."""
    from streamlit.web.server.starlette import starlette_auth_routes, starlette_server_config

    claims = starlette_auth_routes._get_cookie_value_from_request(request, starlette_server_config.USER_COOKIE_NAME)
    return _is_admitted(json.loads(claims or "{}"))


def offer_sign_out() -> None:
    if is_on():
        st.button("Sign out", help=literal(_name()), icon=":material/logout:", width="stretch", on_click=st.logout)


def _front_door() -> None:
    with st.container(horizontal_alignment="center"):
        st.space("large")
        st.title("Market Agent", anchor=False, text_alignment="center")
        if st.user.get("is_logged_in"):
            refusal = f"{_name()} may not use this app. Ask whoever runs it to add your verified email address."
            st.markdown(literal(refusal), text_alignment="center")
            st.button("Sign out", on_click=st.logout)
        else:
            st.button("Sign in", type="primary", icon=":material/login:", on_click=st.login)


def _is_admitted(claims: Mapping[str, Any]) -> bool:
    users = str(at_start().users).lower().replace(",", " ").split()
    # At some providers, people can give any address that they like.
    email = str(claims.get("email")).lower() if claims.get("email_verified") in (True, "true") else ""
    is_listed = any(user in ("*", email) or (user.startswith("@") and email.endswith(user)) for user in users)
    return is_listed and bool(claims.get("is_logged_in"))


def _name() -> str:
    return str(st.user.get("email") or st.user.get("name") or st.user["sub"])
