"""An answer's tables. Their numbers open their sources, and their symbols the company page."""

from collections.abc import Callable, Sequence
from html import escape

import streamlit as st

from sql_market_agent.evidence import Figure, Table
from sql_market_agent.evidence.html import COMPANY, table_html
from sql_market_agent.evidence.provenance import counted
from sql_market_agent.evidence.units import FRACTION
from sql_market_agent.ui.markup import fold, show_html
from sql_market_agent.ui.session import Session
from sql_market_agent.ui.source import open_figure, open_table

MOST_HTML_ROWS = 500  # a longer table of plain values goes in a grid, which draws only the rows in view

Opening = Callable[[Session, Figure], None]  # what a click on a number does


def show_tables(session: Session, tables: Sequence[Table], key: str, opening: Opening = open_figure) -> None:
    for index, table in enumerate(sorted(tables, key=lambda table: table.detail)):
        if not table.detail:
            _table(session, table, f"{key}-{index}", opening)
        elif rows := fold(f"{table.title} ({counted(len(table.rows), 'row')})", f"fold-{key}-{index}"):
            with rows:
                _table(session, table, f"{key}-{index}", opening)


def _table(session: Session, table: Table, key: str, opening: Opening) -> None:
    figures = {figure.id: figure for figure in table.figures()}
    in_grid = len(table.rows) > MOST_HTML_ROWS and not figures
    source = '<a href="#" data-opens="source">Source</a>' if table.source else ""
    title = "" if table.detail else f"<b>{escape(table.title)}</b>"  # a folded table's is on its fold
    heading = f'<p class="heading">{title}{source}</p>'
    clicked = show_html(heading + ("" if in_grid else table_html(table)), key)
    if in_grid:
        _grid(table)
    if clicked in figures:
        opening(session, figures[clicked])
    elif clicked and clicked.startswith(COMPANY):
        session.show_company(clicked.removeprefix(COMPANY))
        st.rerun()
    elif clicked and table.source:
        open_table(session, table.title, table.source)


def _grid(table: Table) -> None:
    """Columns go by position, since a query may give two the same name."""
    number = st.column_config.NumberColumn
    columns = {
        str(index): number(column.name, format="percent" if column.unit == FRACTION else "localized")
        if column.unit
        else column.name
        for index, column in enumerate(table.columns)
    }
    st.dataframe(table.to_frame().set_axis(list(columns), axis="columns"), column_config=columns, hide_index=True)
