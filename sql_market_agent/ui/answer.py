"""One finished answer: its text, charts, tables, passages and steps."""

import time
from collections.abc import Sequence
from html import escape
from itertools import takewhile

import streamlit as st

from sql_market_agent.evidence import Answer, Candles, Chart, Passage, Picture, Plot
from sql_market_agent.evidence.html import passage_html, readings_html, text_html
from sql_market_agent.evidence.layout import parts
from sql_market_agent.evidence.provenance import counted, summary
from sql_market_agent.evidence.vega import chart_spec
from sql_market_agent.ui import offers
from sql_market_agent.ui.downloads import open_exports
from sql_market_agent.ui.markup import fold, show_html, with_whole_dates
from sql_market_agent.ui.session import Session
from sql_market_agent.ui.source import open_figure, open_passage
from sql_market_agent.ui.steps import show_steps
from sql_market_agent.ui.tables import show_tables

PASSAGES_IN_VIEW = 3
MOST_SHORT_EXHIBITS = 4  # charts and tables; with more, the footer is several screens down
TEXT_FIRST_SECONDS = 0.04  # in which a new answer's text is painted, before its charts keep the browser busy


@st.fragment
def show_answer(session: Session, answer: Answer, key: str, newest: bool) -> None:
    """A fragment, so that a click in it redraws nothing else."""
    for place, part in enumerate(parts(answer)):
        own = f"{key}-part{place}" if place else key
        if not place and len(answer.charts) + len(answer.tables) > MOST_SHORT_EXHIBITS:
            _offer_export(answer, key)
        show_text(session, part.words, own, with_readings=not place)
        if newest and not place:
            if session.just_answered:
                session.just_answered = False
                time.sleep(TEXT_FIRST_SECONDS)
            offers.draw(session, answer)
        show_charts(part.charts)
        show_tables(session, part.tables, f"table-{own}")
    show_passages(session, answer.passages, f"passages-{key}")
    show_footer(answer, key)


def _offer_export(answer: Answer, key: str) -> None:
    if show_html('<a href="#" data-opens="export">Export</a>', f"export-{key}"):
        open_exports(answer)


def answer_html(answer: Answer, with_readings: bool = True) -> str:
    """Its text, with the tools' closing notes set apart from what they qualify."""
    notes = [note for result in answer.results for note in result.notes]
    paragraphs = answer.marked.split("\n\n")
    end = len(paragraphs) - len([*takewhile(notes.__contains__, reversed(paragraphs))])
    said, closing = _paragraphs_html(answer, paragraphs[:end]), _paragraphs_html(answer, paragraphs[end:])
    html = readings_html(answer) if with_readings else ""
    html += f'<div class="failed">{said}</div>' if answer.error else said
    html += f'<div class="notes">{closing}</div>' if closing else ""
    return with_whole_dates(html)


def _paragraphs_html(answer: Answer, paragraphs: Sequence[str]) -> str:
    return text_html(answer.model_copy(update={"marked": "\n\n".join(paragraphs)}))


def show_text(session: Session, answer: Answer, key: str, with_readings: bool = True) -> None:
    if clicked := show_html(answer_html(answer, with_readings), f"text-{key}"):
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
    spec = chart_spec(chart)
    with st.container(height=spec["height"] + 10, border=False):  # it holds its place while Vega loads
        st.vega_lite_chart(spec=spec, theme=None, width="stretch", alt=chart.title)


def show_passages(session: Session, passages: Sequence[Passage], key: str) -> None:
    drawn = [passage_html(passage, str(index)) for index, passage in enumerate(passages)]
    first, rest = drawn[:PASSAGES_IN_VIEW], drawn[PASSAGES_IN_VIEW:]
    clicked = show_html("".join(first), key) if first else None
    if rest and (more := fold(counted(len(rest), "more passage"), f"fold-{key}")):
        with more:
            clicked = show_html("".join(rest), f"more-{key}") or clicked
    if clicked:
        open_passage(session, passages[int(clicked)])


def show_footer(answer: Answer, key: str) -> None:
    """The tally of its figures, and the ways to its steps and its exports."""
    actions = {"steps": counted(len(answer.steps), "step")} if answer.steps else {}
    tally = ""
    if not answer.error:
        actions["export"] = "Export"
        tally = f'<span class="{"warned" if answer.unverified else ""}">{escape(summary(answer))}</span>'
    buttons = "".join(f'<button data-opens="{action}">{label}</button>' for action, label in actions.items())
    clicked = show_html(f"<footer>{tally}{buttons}</footer>", f"footer-{key}")
    unfolded = f"steps-{key}"
    if clicked == "export":
        open_exports(answer)
    elif clicked == "steps":
        st.session_state[unfolded] = not st.session_state.get(unfolded)
    if st.session_state.get(unfolded):
        with st.container():
            show_steps(answer.steps)
