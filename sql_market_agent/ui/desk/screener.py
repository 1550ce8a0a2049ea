"""The screener: criteria, their matches, and saved screens."""

import streamlit as st

from sql_market_agent.evidence import Answer, Figure
from sql_market_agent.store.screens import delete_screen, load_screens, save_screen
from sql_market_agent.tools.desk.screen import (
    Criteria,
    screen,
)
from sql_market_agent.tools.desk.trace import trace
from sql_market_agent.ui.answer import show_text
from sql_market_agent.ui.desk.criteria import Draft, ask_criteria
from sql_market_agent.ui.desk.layouts import show_table_first
from sql_market_agent.ui.desk.part import show_part
from sql_market_agent.ui.markup import literal
from sql_market_agent.ui.session import Session
from sql_market_agent.ui.source import open_figure
from sql_market_agent.ui.tables import show_tables

MULTIPLES = ["market_cap", "pe_ratio", "ev_to_ebitda", "fcf_yield"]
MOST_VALUED = 20
MOST_NAME_CHARACTERS = 60


def draw(session: Session) -> None:
    draft: Draft = st.session_state.setdefault("screen", Draft())
    with st.container(horizontal=True, vertical_alignment="center"):
        st.title("Screener", anchor=False, width="stretch")
        saving = st.container(horizontal=True, width="content", vertical_alignment="center")
    with st.container(border=True, gap="xsmall"):
        draft.criteria = ask_criteria(draft, session.assistant.market().today.year)
    with saving:
        _saved(session, draft)
    answer = show_part(session, draft.name or "Results", "Screen", screen, _show_matches, criteria=draft.criteria)
    if answer.error and "Data page" in answer.error:
        st.button("Open the Data page", icon=":material/database:", on_click=session.go, args=("data",))
    first = [row[0] for table in answer.tables if not table.detail for row in table.rows[:MOST_VALUED]]
    if first and not session.settings.sample and st.toggle(f"Show multiples for the first {len(first)}"):
        title = "Multiples of the matches"
        show_part(session, title, "Screen", "financials", show_table_first, companies=first, metrics=MULTIPLES)


def _show_matches(session: Session, answer: Answer, key: str) -> None:
    def open_traced(session: Session, figure: Figure) -> None:
        with st.spinner("Tracing it"):
            found = session.assistant.view(trace, {"screened": figure, **answer.steps[0].args}).figures
        open_figure(session, found[0] if found else figure)

    show_text(session, answer, key)
    show_tables(session, answer.tables, f"table-{key}", open_traced)


def _saved(session: Session, draft: Draft) -> None:
    database, owner = session.database, session.owner
    saved = load_screens(database, owner)
    icon = ":material/folder_open:"
    if saved and (name := st.menu_button("Saved screens", list(saved), icon=icon, format_func=literal)):
        draft.replace(Criteria.model_validate_json(saved[name]), name)
        st.rerun()
    if st.button("Save", icon=":material/bookmark:"):
        _save(session, draft, draft.name in saved)


@st.dialog("Save this screen")
def _save(session: Session, draft: Draft, is_saved: bool) -> None:
    database, owner = session.database, session.owner
    with st.form("screen-form", border=False):
        name = st.text_input("Name", draft.name, MOST_NAME_CHARACTERS).strip()
        if st.form_submit_button("Save the screen", type="primary"):
            if name and (name == draft.name or name not in load_screens(database, owner)):
                save_screen(database, owner, name, draft.criteria.model_dump_json())
                draft.name = name
                st.rerun()
            st.error("Give it a name that no other screen has.")
    if is_saved and st.button(f"Delete {literal(draft.name)}", icon=":material/delete:"):
        delete_screen(database, owner, draft.name)
        draft.name = ""
        st.rerun()
