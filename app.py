"""The app, for `streamlit run app.py`. The `market-agent` command serves the same one."""

import streamlit as st

from sql_market_agent.ui import frame, server

server.configure()
app = st.App(frame.draw, middleware=server.MIDDLEWARE, lifespan=server.lifespan, on_script_error=frame.apologise)
