"""The screener's form: what to rank by, over which periods, with which filters."""

from dataclasses import dataclass, field
from typing import Final, Literal

import streamlit as st

from sql_market_agent.tools.desk.screen import (
    MEASURES,
    MOST_CONDITIONS,
    SECTORS,
    Criteria,
    Filter,
    measure_label,
)

PERIODS = ("past month", "last 3 months", "YTD", "past year", "last 3 years", "last 5 years")
YEARS_OFFERED = 5
ORDERS, SIDES = ("highest", "lowest"), ("above", "below")
UNLABELLED: Final = "collapsed"
BLANK = Filter(measure="net_margin")


@dataclass
class Draft:
    """The screen being worked on, which outlasts a visit to another page."""

    criteria: Criteria = field(default_factory=lambda: Criteria(filters=(BLANK,)))
    name: str = ""
    version: int = 0  # in each widget's key, so that new criteria get new widgets

    def replace(self, criteria: Criteria, name: str) -> None:
        self.criteria, self.name, self.version = criteria, name, self.version + 1


def ask_criteria(draft: Draft, year: int) -> Criteria:
    was, version = draft.criteria, draft.version
    years = range(year - 1, year - 1 - YEARS_OFFERED, -1)
    with st.grid(4, min_column_width=140):
        rank_by = _measure("Rank by", was.rank_by, f"rank-{version}")
        order = st.selectbox("Order", ORDERS, ORDERS.index(was.order), "{} first".format, f"order-{version}")
        prices = _period("Prices over", was.period, [*PERIODS, *map(str, years)], version)
        fiscal_years = ["TTM", "latest year", *(f"FY{each}" for each in years)]
        statements = _period("Statements for", was.fiscal_period, fiscal_years, version)
    # Rows are added and removed after the form is read, or a value typed just before the click would be lost.
    rows = (_filter(each, f"{version}-{place}") for place, each in enumerate(was.filters))
    filters = tuple(filter(None, rows))
    with st.container(horizontal=True, vertical_alignment="center"):
        if st.button("Add a filter", icon=":material/add:", disabled=len(filters) == MOST_CONDITIONS):
            filters = (*filters, BLANK)[:MOST_CONDITIONS]
        key, hint = f"sectors-{version}", "All sectors"
        sectors = st.multiselect(
            "Sectors", SECTORS, was.sectors, key=key, placeholder=hint, label_visibility=UNLABELLED
        )
    criteria = Criteria(
        rank_by=rank_by, order=order, filters=filters, period=prices, fiscal_period=statements, sectors=tuple(sectors)
    )
    if len(filters) != len(was.filters):
        draft.criteria = criteria
        draft.version += len(filters) < len(was.filters)  # the rows below move up
        st.rerun()
    return criteria


def _period(label: str, chosen: str, offered: list[str], version: int) -> str:
    options = list(dict.fromkeys([*offered, chosen]))
    typed = st.selectbox(label, options, options.index(chosen), key=f"{label}-{version}", accept_new_options=True)
    return typed or chosen


def _filter(was: Filter, key: str) -> Filter | None:
    """None if it has just been removed."""
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        measure = _measure("Measure", was.measure, f"measure-{key}", UNLABELLED)
        index = SIDES.index(was.side)
        side = st.selectbox("Side", SIDES, index, key=f"side-{key}", label_visibility=UNLABELLED, width=110)
        hint = "e.g. 20% or $10B"
        number = st.text_input(
            "Value", was.number, 40, f"number-{key}", placeholder=hint, label_visibility=UNLABELLED, width=140
        )
        removed = st.button(":material/close:", f"remove-{key}", "Remove this filter", type="tertiary")
    return None if removed else Filter(measure=measure, side=side, number=number)


def _measure(label: str, chosen: str, key: str, visibility: Literal["visible", "collapsed"] = "visible") -> str:
    return st.selectbox(label, MEASURES, MEASURES.index(chosen), measure_label, key, label_visibility=visibility)
