"""One finished answer: its steps, text, charts, tables and passages."""

from collections.abc import Callable, Sequence
from html import escape

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from sql_market_agent.evidence import Answer, Candles, Chart, Figure, Passage, Picture, Plot, Table
from sql_market_agent.evidence.html import COMPANY, passage_html, readings_html, table_html, text_html
from sql_market_agent.evidence.layout import parts
from sql_market_agent.evidence.provenance import counted, summary
from sql_market_agent.evidence.units import FRACTION
from sql_market_agent.evidence.vega import chart_spec
from sql_market_agent.ui import offers
from sql_market_agent.ui.downloads import open_exports
from sql_market_agent.ui.markup import literal, show_html
from sql_market_agent.ui.session import Session
from sql_market_agent.ui.source import open_figure, open_passage, open_table
from sql_market_agent.ui.steps import show_steps

MOST_HTML_ROWS = 500  # a longer table of plain values goes in a grid, which draws only the rows in view
PASSAGES_IN_VIEW = 3

Opening = Callable[[Session, Figure], None]  # what a click on a number does


@st.fragment
def show_answer(session: Session, answer: Answer, key: str, newest: bool) -> None:
    """A fragment, so that a click in it redraws nothing else."""
    tools = ", ".join(dict.fromkeys(step.tool for step in answer.steps))
    if tools and (steps := _fold(f"{counted(len(answer.steps), 'step')}: {tools}", f"steps-{key}")):
        with steps:
            show_steps(answer.steps)
    for place, part in enumerate(parts(answer)):
        own = f"{key}-part{place}" if place else key
        show_text(session, part.words, own, with_readings=not place)
        if newest and not place:
            offers.draw(session, answer)
        show_charts(part.charts)
        show_tables(session, part.tables, f"table-{own}")
    show_passages(session, answer.passages, f"passages-{key}")
    if not answer.error:
        show_footer(answer, key)


def show_text(session: Session, answer: Answer, key: str, with_readings: bool = True) -> None:
    text = f'<div class="failed">{text_html(answer)}</div>' if answer.error else text_html(answer)
    if clicked := show_html((readings_html(answer) if with_readings else "") + text, f"text-{key}"):
        open_figure(session, answer.cited[clicked])


def show_charts(charts: Sequence[Chart]) -> None:
    for chart in charts:
        if isinstance(chart, Picture):
            st.image(chart.png, alt=chart.title)
        else:
            _plot(chart)


@st.cache_resource(
    show_spinner=False, max_entries=100, hash_funcs={Plot: Plot.model_dump_json, Candles: Candles.model_dump_json}
)
def _plot(chart: Plot | Candles) -> None:
    """Streamlit replays what a cached function drew, so a chart's data is converted once."""
    st.vega_lite_chart(spec=chart_spec(chart), theme=None, width="stretch", alt=chart.title)


def show_tables(session: Session, tables: Sequence[Table], key: str, opening: Opening = open_figure) -> None:
    for index, table in enumerate(sorted(tables, key=lambda table: table.detail)):
        if not table.detail:
            _table(session, table, f"{key}-{index}", opening)
        elif rows := _fold(f"{table.title} ({counted(len(table.rows), 'row')})", f"fold-{key}-{index}"):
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


def show_passages(session: Session, passages: Sequence[Passage], key: str) -> None:
    drawn = [passage_html(passage, str(index)) for index, passage in enumerate(passages)]
    first, rest = drawn[:PASSAGES_IN_VIEW], drawn[PASSAGES_IN_VIEW:]
    clicked = show_html("".join(first), key) if first else None
    if rest and (more := _fold(counted(len(rest), "more passage"), f"fold-{key}")):
        with more:
            clicked = show_html("".join(rest), f"more-{key}") or clicked
    if clicked:
        open_passage(session, passages[int(clicked)])


def show_footer(answer: Answer, key: str) -> None:
    sign = ":orange[:material/warning:] " if answer.unverified else ""
    with st.container(horizontal=True, wrap=False, vertical_alignment="center"):
        st.caption(sign + literal(summary(answer)))
        if st.button("Export", f"export-{key}", type="tertiary", size="small", icon=":material/download:"):
            open_exports(answer)


def _fold(label: str, key: str) -> DeltaGenerator | None:
    """An expander if it is open, so that what is folded away is never built."""
    fold = st.expander(literal(label), key=key, type="compact", on_change="rerun")
    return fold if fold.open else None
