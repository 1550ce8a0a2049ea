"""Signing in and out."""

import streamlit as st

from sql_market_agent.store.threads import LOCAL
from sql_market_agent.ui import access
from sql_market_agent.ui.markup import literal


def require_owner() -> str:
    """Whose data this tab may reach. For a stranger, the page ends here."""
    if not access.is_on():
        return LOCAL
    if not access.is_admitted(st.user):
        _front_door()
        st.stop()
    return f"{st.user['iss']} {st.user['sub']}"  # an email address can pass to someone else


def offer_sign_out() -> None:
    if access.is_on():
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


def _name() -> str:
    return str(st.user.get("email") or st.user.get("name") or st.user["sub"])
