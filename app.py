"""The app, for `streamlit run app.py`. The `market-agent` command serves the same one."""

import streamlit as st

from sql_market_agent.ui import frame, server, sign_in

server.configure()
app = st.App(
    frame.draw,
    secrets=sign_in.secrets(),
    middleware=server.middleware(),
    lifespan=server.lifespan,
    on_script_error=frame.apologise,
)
