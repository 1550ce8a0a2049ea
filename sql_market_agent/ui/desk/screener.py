"""The screener: criteria, their matches, and saved screens."""

from dataclasses import dataclass, field
from typing import Literal

import streamlit as st

from sql_market_agent.evidence import Answer, Figure
from sql_market_agent.store.screens import delete_screen, load_screens, save_screen
from sql_market_agent.tools.desk.screen import (
    MEASURES,
    MOST_CONDITIONS,
    SECTORS,
    Criteria,
    Filter,
    measure_label,
    screen,
)
from sql_market_agent.tools.desk.trace import trace
from sql_market_agent.ui.answer import show_text
from sql_market_agent.ui.desk.layouts import show_table_first
from sql_market_agent.ui.desk.part import show_part
from sql_market_agent.ui.markup import literal
from sql_market_agent.ui.session import Session
from sql_market_agent.ui.source import open_figure
from sql_market_agent.ui.tables import show_tables

PERIODS = ("past month", "last 3 months", "YTD", "past year", "last 3 years", "last 5 years")
YEARS_OFFERED = 5
MULTIPLES = ["market_cap", "pe_ratio", "ev_to_ebitda", "fcf_yield"]  # worked out company by company, so not in SQL
MOST_VALUED = 20
MOST_NAME_CHARACTERS = 60
BLANK = Filter(measure="net_margin")


@dataclass
class Draft:
    """The screen being worked on, which outlasts a visit to another page."""

    criteria: Criteria = field(default_factory=lambda: Criteria(filters=(BLANK,)))
    name: str = ""
    version: int = 0  # in each widget's key, so that new criteria get new widgets

    def replace(self, criteria: Criteria, name: str) -> None:
        self.criteria, self.name, self.version = criteria, name, self.version + 1

    def set_filters(self, filters: tuple[Filter, ...]) -> None:
        self.replace(self.criteria.model_copy(update={"filters": filters}), self.name)


def draw(session: Session) -> None:
    draft: Draft = st.session_state.setdefault("screen", Draft())
    with st.container(horizontal=True, vertical_alignment="center"):
        st.title("Screener", anchor=False, width="stretch")
        saving = st.container(horizontal=True, width="content", vertical_alignment="center")
    with st.container(border=True, gap="xsmall"):
        draft.criteria = _criteria(draft, session.assistant.market().today.year)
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


def _criteria(draft: Draft, year: int) -> Criteria:
    was, years = draft.criteria, range(year - 1, year - 1 - YEARS_OFFERED, -1)

    def period(label: str, chosen: str, offered: list[str]) -> str:
        options = list(dict.fromkeys([*offered, chosen]))
        return (
            st.selectbox(label, options, options.index(chosen), key=f"{label}-{draft.version}", accept_new_options=True)
            or chosen
        )

    with st.grid(4, min_column_width=140):
        rank_by = _measure("Rank by", was.rank_by, f"rank-{draft.version}")
        orders = ("highest", "lowest")
        order = st.selectbox("Order", orders, orders.index(was.order), "{} first".format, f"order-{draft.version}")
        prices = period("Prices over", was.period, [*PERIODS, *map(str, years)])
        statements = period(
            "Statements for", was.fiscal_period, ["TTM", "latest year", *(f"FY{each}" for each in years)]
        )
    filters = tuple(_filter(draft, place) for place in range(len(was.filters)))
    with st.container(horizontal=True, vertical_alignment="center"):
        full = len(filters) == MOST_CONDITIONS
        st.button(
            "Add a filter", icon=":material/add:", disabled=full, on_click=draft.set_filters, args=((*filters, BLANK),)
        )
        sectors = st.multiselect(
            "Sectors",
            SECTORS,
            was.sectors,
            key=f"sectors-{draft.version}",
            placeholder="All sectors",
            label_visibility="collapsed",
        )
    return Criteria(
        rank_by=rank_by, order=order, filters=filters, period=prices, fiscal_period=statements, sectors=tuple(sectors)
    )


def _filter(draft: Draft, place: int) -> Filter:
    filters, key, sides = draft.criteria.filters, f"{draft.version}-{place}", ("above", "below")
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        measure = _measure("Measure", filters[place].measure, f"measure-{key}", "collapsed")
        side = st.selectbox(
            "Side", sides, sides.index(filters[place].side), key=f"side-{key}", label_visibility="collapsed", width=110
        )
        number = st.text_input(
            "Value",
            filters[place].number,
            40,
            f"number-{key}",
            placeholder="20%, 1.5, $10B",
            label_visibility="collapsed",
            width=130,
        )
        others = filters[:place] + filters[place + 1 :]
        st.button(
            ":material/close:", f"remove-{key}", "Remove this filter", draft.set_filters, (others,), type="tertiary"
        )
    return Filter(measure=measure, side=side, number=number)


def _measure(label: str, chosen: str, key: str, visibility: Literal["visible", "collapsed"] = "visible") -> str:
    return st.selectbox(label, MEASURES, MEASURES.index(chosen), measure_label, key, label_visibility=visibility)


def _saved(session: Session, draft: Draft) -> None:
    database, owner = session.database, session.owner
    saved = load_screens(database, owner)
    if saved and (
        name := st.menu_button("Saved screens", list(saved), icon=":material/folder_open:", format_func=literal)
    ):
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
