"""The place in a filing where a figure or a passage stands, highlighted."""

from collections.abc import Callable
from functools import partial
from html import escape

import streamlit as st

from sql_market_agent.errors import AssistantError
from sql_market_agent.evidence import Fact, Passage
from sql_market_agent.evidence.html import link_html
from sql_market_agent.market.excerpts import Excerpt, fact_excerpt, passage_excerpt
from sql_market_agent.market.market import Market
from sql_market_agent.store.threads import Thread
from sql_market_agent.ui.markup import literal, show_html
from sql_market_agent.ui.session import Session


def show_fact_in_place(session: Session, fact: Fact, value: float) -> None:
    _show(session, partial(fact_excerpt, fact=fact, value=value))


def show_passage_in_place(session: Session, passage: Passage) -> None:
    _show(session, partial(passage_excerpt, passage=passage))


def _show(session: Session, find: Callable[[Market, Thread], Excerpt]) -> None:
    try:
        with st.spinner("Finding it in the document"):
            excerpt = find(session.assistant.market(), session.thread_in_view())
    except AssistantError as error:
        st.caption(literal(f"The document's own page is not shown. {error}"))
        return
    place = link_html(f"Page {excerpt.page}", excerpt.url)
    heading = f'<p class="heading"><b>{escape(excerpt.title)}</b>{place}</p>'
    show_html(heading + ("" if excerpt.png else _rows_html(excerpt)), "source-view-excerpt")
    if excerpt.png:
        st.image(excerpt.png, width="stretch", alt=f"Page {excerpt.page}, with the source highlighted")


def _rows_html(excerpt: Excerpt) -> str:
    """A statement's first rows have no label. They head its columns, so they stay in view."""
    rows = [_row_html(excerpt, index) for index in range(len(excerpt.rows))]
    heads = next((index for index, row in enumerate(excerpt.rows) if row[0].column == 0), 0)
    table = f"<table><thead>{''.join(rows[:heads])}</thead><tbody>{''.join(rows[heads:])}</tbody></table>"
    caption = f'<p class="reading">{escape(excerpt.caption)}</p>' if excerpt.caption else ""
    return f'{caption}<div class="rows excerpt">{table}</div>'


def _row_html(excerpt: Excerpt, index: int) -> str:
    """Cells keep their columns in the document's own grid, so that figures stay under their headings."""
    marked, cells, column = index in excerpt.marked_rows, [], 0
    for place, cell in enumerate(excerpt.rows[index]):
        if cell.column > column:
            cells.append(f'<td class="gap" colspan="{cell.column - column}"></td>')
        text = f"<mark>{escape(cell.text)}</mark>" if marked and place == excerpt.marked_cell else escape(cell.text)
        cells.append(f'<td class="{"number" if cell.column else "words"}" colspan="{cell.span}">{text}</td>')
        column = cell.column + cell.span
    return f'<tr class="{"cited" if marked else ""}">{"".join(cells)}</tr>'
