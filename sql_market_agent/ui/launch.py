from contextlib import suppress
from datetime import date
from functools import partial

import streamlit as st

from sql_market_agent.ui import frame, server, sign_in


def launch(port: int | None, as_of: date | None, sample: bool) -> None:
    """Serve the app until it is interrupted. With no port, it takes the first free one from 8501."""
    page = partial(frame.draw, as_of, sample)
    app = st.App(
        page,
        secrets=sign_in.secrets(),
        middleware=server.middleware(),
        lifespan=server.lifespan,
        on_script_error=frame.apologise,
    )
    with suppress(KeyboardInterrupt):
        app.run(config=server.options() | ({} if port is None else {"server.port": port}))
