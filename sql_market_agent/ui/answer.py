"""One finished answer: its text, charts, tables and passages, and the ways to take them away."""

import re
from collections.abc import Callable, Sequence
from functools import partial

import streamlit as st

from sql_market_agent import exports
from sql_market_agent.evidence import Answer, Candles, Chart, Passage, Picture, Plot, Table
from sql_market_agent.evidence.html import passage_html, readings_html, table_html, text_html
from sql_market_agent.evidence.provenance import counted, summary
from sql_market_agent.evidence.units import FRACTION
from sql_market_agent.evidence.vega import chart_png, chart_spec
from sql_market_agent.ui.markup import literal, show_html
from sql_market_agent.ui.session import Session
from sql_market_agent.ui.source import open_figure, open_passage, open_table
from sql_market_agent.ui.steps import show_steps

FORMATS: dict[exports.Format, str] = {"xlsx": "Excel", "pdf": "PDF", "md": "Markdown"}
MOST_HTML_ROWS = 500  # a longer table of plain values goes in a grid, which draws only the rows in view
PASSAGES_IN_VIEW = 3


@st.fragment
def show_answer(session: Session, answer: Answer, key: str) -> None:
    """A fragment, so that a click in it redraws nothing else."""
    if answer.steps:
        tools = ", ".join(dict.fromkeys(step.tool for step in answer.steps))
        if steps := _fold(f"{counted(len(answer.steps), 'step')}: {tools}", f"steps-{key}"):
            with steps:
                show_steps(answer.steps)
    text = f'<div class="failed">{text_html(answer)}</div>' if answer.error else text_html(answer)
    if clicked := show_html(readings_html(answer) + text, f"text-{key}"):
        open_figure(session, answer.cited[clicked])
    for index, chart in enumerate(answer.charts):
        _chart(chart, f"chart-{key}-{index}")
    for index, table in enumerate(sorted(answer.tables, key=lambda table: table.detail)):
        _table(session, table, f"table-{key}-{index}")
    _passages(session, answer.passages, f"passages-{key}")
    if not answer.error:
        _footer(answer, key)


def offer_exports(answers: Sequence[Answer], title: str, key: str) -> None:
    for format, label in FORMATS.items():
        content = partial(exports.export, answers, format)
        _download(label, content, f"{_file_name(title)}.{format}", exports.MEDIA_TYPES[format], f"{format}-{key}")


def _chart(chart: Chart, key: str) -> None:
    with st.container(key=key, gap="xxsmall"):
        with _heading(chart.title):
            _download("PNG", partial(chart_png, chart), f"{_file_name(chart.title)}.png", "image/png", f"png-{key}")
        if isinstance(chart, Picture):
            st.image(chart.png, alt=chart.title)
        else:
            _plot(chart)


@st.cache_resource(
    show_spinner=False, max_entries=100, hash_funcs={Plot: Plot.model_dump_json, Candles: Candles.model_dump_json}
)
def _plot(chart: Plot | Candles) -> None:
    """Streamlit replays what a cached function drew, so a chart's data is converted once."""
    untitled = {name: part for name, part in chart_spec(chart).items() if name != "title"}
    st.vega_lite_chart(spec=untitled, theme=None, width="stretch", alt=chart.title)


def _table(session: Session, table: Table, key: str) -> None:
    rows = counted(len(table.rows), "row")
    place = _fold(f"{table.title} ({rows})", f"fold-{key}") if table.detail else st.container(gap="xxsmall")
    if not place:
        return
    with place:
        with _heading("" if table.detail else table.title):
            if table.source and st.button(
                "Source", f"source-{key}", type="tertiary", size="small", icon=":material/link:"
            ):
                open_table(session, table.title, table.source)
            _download(
                "CSV", partial(exports.table_csv, table), f"{_file_name(table.title)}.csv", "text/csv", f"csv-{key}"
            )
        figures = {figure.id: figure for figure in table.figures()}
        if len(table.rows) > MOST_HTML_ROWS and not figures:
            _grid(table)
        elif clicked := show_html(table_html(table), key):
            open_figure(session, figures[clicked])


def _grid(table: Table) -> None:
    """Columns go by position, since a query may give two the same name."""
    formats = {
        str(index): st.column_config.NumberColumn(
            column.name, format="percent" if column.unit == FRACTION else "localized"
        )
        if column.unit
        else column.name
        for index, column in enumerate(table.columns)
    }
    st.dataframe(table.to_frame().set_axis(list(formats), axis="columns"), column_config=formats, hide_index=True)


def _passages(session: Session, passages: Sequence[Passage], key: str) -> None:
    drawn = [passage_html(passage, str(index)) for index, passage in enumerate(passages)]
    first, rest = drawn[:PASSAGES_IN_VIEW], drawn[PASSAGES_IN_VIEW:]
    clicked = show_html("".join(first), key) if first else None
    if rest and (more := _fold(counted(len(rest), "more passage"), f"fold-{key}")):
        with more:
            clicked = show_html("".join(rest), f"more-{key}") or clicked
    if clicked:
        open_passage(session, passages[int(clicked)])


def _footer(answer: Answer, key: str) -> None:
    sign = ":orange[:material/warning:] " if answer.unverified else ""
    with st.container(horizontal=True, vertical_alignment="center"):
        st.caption(sign + literal(summary(answer)))
        menu = st.popover("Export", type="tertiary", size="small", key=f"export-{key}", on_change="rerun")
        if menu.open:
            with menu:
                offer_exports([answer], answer.question, key)


def _fold(label: str, key: str) -> st.delta_generator.DeltaGenerator | None:
    """An expander if it is open, so that what is folded away is never built."""
    fold = st.expander(literal(label), key=key, type="compact", on_change="rerun")
    return fold if fold.open else None


def _heading(title: str) -> st.delta_generator.DeltaGenerator:
    row = st.container(horizontal=True, wrap=False, horizontal_alignment="right", vertical_alignment="center")
    if title:
        row.markdown(f"**{literal(title)}**", width="stretch")
    return row


def _download(label: str, content: Callable[[], bytes], name: str, media_type: str, key: str) -> None:
    """The file is built on the click."""
    icon = ":material/download:"
    st.download_button(
        label, content, name, media_type, key, on_click="ignore", type="tertiary", size="small", icon=icon
    )


def _file_name(title: str) -> str:
    return "-".join(re.findall(r"[a-z0-9]+", title.lower()))[:60] or "answer"
