"""Buttons that save answers, tables and charts. A file is built only when its button is clicked."""

import re
from collections.abc import Callable, Sequence
from functools import partial

import streamlit as st

from sql_market_agent import exports
from sql_market_agent.evidence import Answer
from sql_market_agent.ui.markup import literal

FORMATS: dict[exports.Format, str] = {"xlsx": "Excel", "pdf": "PDF", "md": "Markdown"}
MEDIA_TYPES = {"csv": "text/csv", "png": "image/png"} | {str(kind): name for kind, name in exports.MEDIA_TYPES.items()}


def offer_answers(answers: Sequence[Answer], title: str) -> None:
    with st.container(horizontal=True, gap="medium"):
        for kind, label in FORMATS.items():
            _button(label, partial(exports.export, answers, kind), title, kind)


@st.dialog("Export")
def open_exports(answer: Answer) -> None:
    st.caption("The answer, with its sources")
    offer_answers([answer], answer.question)
    if answer.charts or answer.tables:
        st.caption("A chart or a table")
        with st.container(gap="xxsmall"):
            _offer_parts(answer)


def _offer_parts(answer: Answer) -> None:
    for index, chart in enumerate(answer.charts):
        _button(f"PNG · {chart.title}", partial(exports.chart_png, chart), chart.title, "png", index)
    for index, table in enumerate(answer.tables):
        _button(f"CSV · {table.title}", partial(exports.table_csv, table), table.title, "csv", index)


def _button(label: str, content: Callable[[], bytes], title: str, kind: str, index: int = 0) -> None:
    name = "-".join(re.findall(r"[a-z0-9]+", title.lower()))[:60] or "answer"
    st.download_button(
        literal(label),
        content,
        file_name=f"{name}.{kind}",
        mime=MEDIA_TYPES[kind],
        key=f"download-{kind}-{index}",
        on_click="ignore",
        type="tertiary",
        size="medium",
        icon=":material/download:",
    )
