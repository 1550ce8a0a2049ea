"""The chat page: the thread, the answer on its way, and the box."""

from itertools import groupby

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from sql_market_agent.evidence import Answer
from sql_market_agent.ui import welcome
from sql_market_agent.ui.answer import show_answer
from sql_market_agent.ui.history import question_html, show_folded
from sql_market_agent.ui.jobs import Job
from sql_market_agent.ui.live import show_live
from sql_market_agent.ui.markup import show_hints, show_html
from sql_market_agent.ui.opened import Opened
from sql_market_agent.ui.session import Session, current


@st.fragment
def draw() -> None:
    """A fragment, so that an answer waits for no redraw of what is around it."""
    session = current()
    job = session.running_job()
    above = st.container()
    _composer(session, job)  # first, so that it waits for nothing above it
    with above:
        if session.opened:
            _thread(session, session.opened, job)
        else:
            welcome.draw(session)
    if session.place() != session.framed:
        st.rerun()


def _composer(session: Session, job: Job | None) -> None:
    with st.container(key="composer", horizontal=True, wrap=False, vertical_alignment="center"):
        hint = "Ask, or type / for commands"
        st.chat_input(hint, key="box", accept_file="multiple", disabled=bool(job), on_submit=_submit, args=(session,))
        show_hints()
        if job:
            st.button("Stop", icon=":material/stop_circle:", on_click=job.stop.set, disabled=job.stop.is_set())


def _submit(session: Session) -> None:
    sent = st.session_state.box
    if sent.text.strip() or sent.files:
        session.ask(sent.text.strip(), [(file.name, file.getvalue()) for file in sent.files])


def _thread(session: Session, opened: Opened, job: Job | None) -> None:
    """A turn's keys never change, or the browser would draw its charts again."""
    finished = job.position if job else len(opened.answers)
    places: dict[int, DeltaGenerator] = {}
    with st.container(key="turns"):
        for is_whole, positions in groupby(range(finished + bool(job)), opened.is_whole):
            if is_whole:
                places |= {position: st.container(key=f"turn-{opened.key(position)}") for position in positions}
            else:
                show_folded(session, opened, list(positions))
    for position in reversed(range(finished)):  # the newest first, since it is the one that is waited for
        if position in places:
            with places[position]:
                answer, newest = opened.answers[position], position == finished - 1 and not job
                _question(opened, position, answer, "answered")
                show_answer(session, answer, opened.key(position), newest)
    if job:
        with places[finished]:
            _question(opened, finished, job.answer, "asked")
            show_live(job)


def _question(opened: Opened, position: int, answer: Answer, stage: str) -> None:
    show_html(question_html(answer), f"question-{opened.key(position)}", stage if position == opened.in_view else None)
