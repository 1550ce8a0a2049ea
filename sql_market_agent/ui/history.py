"""A thread's earlier answers, as their text alone. Any number of them is one element, so they cost a redraw little."""

from collections.abc import Sequence
from html import escape

import streamlit as st

from sql_market_agent.assistant import MOST_CHARACTERS
from sql_market_agent.evidence import Answer
from sql_market_agent.evidence.markup import listing
from sql_market_agent.evidence.provenance import counted
from sql_market_agent.ui.answer import answer_html
from sql_market_agent.ui.markup import show_html
from sql_market_agent.ui.opened import Opened
from sql_market_agent.ui.session import Session
from sql_market_agent.ui.source import open_figure

MOST_FOLDED_CHARACTERS = 1500


def question_html(answer: Answer) -> str:
    files = "".join(f"<small>Attached: {escape(name)}</small>" for name in answer.files)
    return f'<div class="question">{escape(answer.question[:MOST_CHARACTERS])}{files}</div>'


@st.fragment
def show_folded(session: Session, opened: Opened, positions: Sequence[int]) -> None:
    for position in set(positions) - opened.folded_html.keys():
        opened.folded_html[position] = _folded_html(opened.answers[position], position)
    html = "".join(opened.folded_html[position] for position in positions)
    clicked = show_html(html, f"folded-{opened.key(positions[0])}")
    if clicked and clicked.isdigit():
        opened.unfold(int(clicked))
        st.rerun()
    elif clicked:
        open_figure(session, next(answer.cited[clicked] for answer in opened.answers if clicked in answer.cited))


def _folded_html(answer: Answer, position: int) -> str:
    """The link says what is left out, so that no caveat is lost unannounced."""
    opening = _opening(answer.marked)
    counts = {"chart": len(answer.charts), "table": len(answer.tables), "passage": len(answer.passages)}
    hidden = ["the rest of the text"] if opening != answer.marked else []
    hidden += [counted(count, noun) for noun, count in counts.items() if count]
    text = answer_html(answer.model_copy(update={"marked": opening}))
    link = f'<a class="unfold" href="#" data-opens="{position}">Show {listing(hidden or ["details"])}</a>'
    return f'<article class="folded">{question_html(answer)}{text}{link}</article>'


def _opening(marked: str) -> str:
    """Its first lines, whole."""
    end = marked.find("\n", MOST_FOLDED_CHARACTERS)
    return marked if end < 0 else marked[:end]
