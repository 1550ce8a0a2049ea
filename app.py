"""The app, for `streamlit run app.py`. The `market-agent` command serves the same one."""

import streamlit as st

from sql_market_agent.ui import launch, server

server.configure()
app = st.App(launch.draw, **launch.hooks())
