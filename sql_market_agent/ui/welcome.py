"""The first screen. It waits for no network, and its examples need no model."""

import streamlit as st

from sql_market_agent.agents.models import EMBEDDED
from sql_market_agent.evidence import Answer
from sql_market_agent.evidence.html import text_html
from sql_market_agent.ui import offers, settings
from sql_market_agent.ui.markup import literal, show_html
from sql_market_agent.ui.session import Session
from sql_market_agent.ui.warming import needs_download

EXAMPLES = {
    "Compare returns": "/prices AAPL MSFT NVDA last 3 years",
    "Follow the cash": "/financials Apple fcf last 5 years",
    "Size up a company": "/overview Coca-Cola",
    "Read a filing": "/filing NVDA FY2025 export controls",
    "Value a company": "/valuation MSFT",
    "Write a memo": "/research memo AAPL",
}
SAMPLE_EXAMPLES = {
    "Compare returns": "/prices AAPL MSFT XOM last 3 years",
    "Study a stock": "/prices KO analyze last 100 days",
    "Weigh the risk": "/prices AMD volatility drawdown 2022",
    "Query the database": "/sql SELECT name, sector FROM companies",
}


def draw(session: Session) -> None:
    assistant = session.assistant
    examples = SAMPLE_EXAMPLES if session.settings.sample else EXAMPLES
    with st.container(key="welcome"):
        st.title("What do you want to know?", anchor=False)
        st.markdown("Ask about prices, financials and filings. Click any number in an answer to see its source.")
        with st.grid(2, min_column_width=290):
            for index, (title, command) in enumerate(examples.items()):
                label = f"**{title}**  \n`{command}`"
                st.button(label, f"example-{index}", on_click=session.ask, args=(command,), width="stretch", wrap=True)
        wants_contact = not (session.settings.contact or session.settings.sample)
        if wants_contact and offers.ask_for_contact(session, "first-contact", "Save"):
            st.rerun()
        _first_steps(session)
        model = literal(settings.model_in_words(assistant))
        size = " (3.4 GB)" if assistant.models.name == EMBEDDED else ""
        fetched = f", which is downloaded at the first one{size}" if needs_download(assistant.models) else ""
        st.caption(
            f"Commands need no model. Typed questions go to **{model}**{fetched}. "
            "In Settings, choose an OpenAI key, a local server or the embedded model."
        )


def _first_steps(session: Session) -> None:
    with st.container(horizontal=True, gap="medium"):
        if not session.settings.sample:
            note = "Stores the prices of 20 large US companies and SPY, so that SQL has something to rank."
            if st.button("Load the starter set", help=note, type="tertiary", icon=":material/download:"):
                session.ask("/sync starter")
                st.rerun()
        if st.button("All commands", type="tertiary", icon=":material/terminal:"):
            _commands(session)
        if st.button("Choose the model", type="tertiary", icon=":material/tune:"):
            settings.show(session)


@st.dialog("Commands", width="medium")
def _commands(session: Session) -> None:
    show_html(text_html(Answer(question="", marked=session.assistant.commands(), thread="")), "commands")
