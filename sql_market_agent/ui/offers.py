"""The next step, when the newest answer lacked something that one click or one line can supply."""

import streamlit as st

from sql_market_agent.errors import InputError
from sql_market_agent.evidence import Answer
from sql_market_agent.sources import sample
from sql_market_agent.store.companies import stored_companies
from sql_market_agent.ui.markup import literal
from sql_market_agent.ui.session import Session
from sql_market_agent.ui.settings import contact_input, read_contact


def draw(session: Session, answer: Answer) -> None:
    failures = " ".join(step.error for step in answer.steps if step.error)
    if lacks_contact(session, answer) and ask_for_contact(session, "contact", "Save and ask again"):
        session.ask(answer.question)
        st.rerun()
    if failures and not session.settings.sample and _yahoo_is_down(failures) and _nothing_is_stored(session):
        with st.container(border=True):
            st.markdown("**Try the app on sample prices meanwhile**")
            st.caption(literal(sample.DESCRIPTION))
            if st.button("Open the sample", type="primary"):
                session.use_sample(True)
                st.rerun()


def _yahoo_is_down(failures: str) -> bool:
    from sql_market_agent.sources import yahoo  # it brings pandas

    return yahoo.PROVIDER in failures.replace(f"{yahoo.PROVIDER} has no", "")


def _nothing_is_stored(session: Session) -> bool:
    return not any(company.last_date for company in stored_companies(session.database).values())


def lacks_contact(session: Session, answer: Answer) -> bool:
    said = [answer.marked, *(step.error or "" for step in answer.steps)]
    return not session.settings.contact and "MARKET_AGENT_CONTACT" in " ".join(said)


def ask_for_contact(session: Session, key: str, label: str) -> bool:
    """Whether one has just been given."""
    with st.form(key):
        st.markdown("**The SEC wants a name and email** before it serves statements and filings. Give them once.")
        with st.container(horizontal=True, vertical_alignment="bottom"):
            words = contact_input(None)
            if not st.form_submit_button(label, type="primary"):
                return False
        try:
            session.change(contact=read_contact(words))
        except InputError as error:
            st.error(literal(str(error)))
            return False
    return True
