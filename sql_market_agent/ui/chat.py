"""The chat page: the thread, the answer on its way, and the box."""

import time
from html import escape

import streamlit as st

from sql_market_agent.assistant import MOST_CHARACTERS
from sql_market_agent.evidence import Answer
from sql_market_agent.evidence.html import draft_html
from sql_market_agent.evidence.provenance import counted
from sql_market_agent.ui import welcome
from sql_market_agent.ui.answer import show_answer
from sql_market_agent.ui.jobs import JOBS, Job
from sql_market_agent.ui.markup import literal, show_html
from sql_market_agent.ui.session import Opened, Session, current
from sql_market_agent.ui.steps import show_plan, show_steps

# A longer thread opens on its newest answer alone, which fills the window, so that it is as quick as an empty one.
MOST_OPENED_WHOLE = 5
MOST_SHOWN_UNASKED = 10
LIVE_SECONDS = 0.25


def draw() -> None:
    session = current()
    job = _running_job(session)
    with st.container():
        if session.opened:
            _thread(session, session.opened, job)
        else:
            welcome.draw(session)
    with st.container(key="composer", horizontal=True, wrap=False, vertical_alignment="center"):
        hint = "Ask, or type a /command"
        st.chat_input(hint, key="box", accept_file="multiple", disabled=bool(job), on_submit=_submit, args=(session,))
        if job:
            st.button("Stop", icon=":material/stop_circle:", on_click=job.stop.set, disabled=job.stop.is_set())


def _submit(session: Session) -> None:
    sent = st.session_state.box
    if sent.text.strip() or sent.files:
        session.ask(sent.text.strip(), [(file.name, file.getvalue()) for file in sent.files])


def _running_job(session: Session) -> Job | None:
    """The open thread's job. A finished one gives way to its answer."""
    job = JOBS.get(session.thread or "")
    if not job or not job.done.is_set():
        return job
    JOBS.pop(job.answer.thread, None)
    session.read_threads()
    if session.opened and len(session.opened.answers) == job.position:  # it could not be saved
        session.opened.answers.append(job.answer)
    return None


def _thread(session: Session, opened: Opened, job: Job | None) -> None:
    answers = [*opened.answers[: job.position], job.answer] if job else opened.answers
    stored = len(answers) - opened.asked_here
    at_first = stored if stored <= MOST_OPENED_WHOLE else 1
    shown = max(min(at_first + opened.asked_here, MOST_SHOWN_UNASKED), opened.asked_for)
    first = max(len(answers) - shown, 0)
    with st.container(horizontal_alignment="center"):
        if first:
            label = f"Show earlier ({counted(first, 'answer')})"
            st.button(label, "earlier", on_click=_show_more, args=(opened, shown), size="medium")
    for position, answer in enumerate(answers[first:], first):
        key, newest = f"{opened.heading.id}-{position}", position == len(answers) - 1
        with st.container(key="newest" if newest else f"turn-{key}"):
            show_html(_question_html(answer), f"question-{key}", ("asked" if job else "answered") if newest else None)
            if job and newest:
                show_live(job)
            else:
                show_answer(session, answer, key, newest)


def _show_more(opened: Opened, shown: int) -> None:
    opened.asked_for = shown + MOST_SHOWN_UNASKED


def _question_html(answer: Answer) -> str:
    files = "".join(f"<small>Attached: {escape(name)}</small>" for name in answer.files)
    return f'<div class="question">{escape(answer.question[:MOST_CHARACTERS])}{files}</div>'


@st.fragment(run_every=LIVE_SECONDS)
def show_live(job: Job) -> None:
    if job.done.is_set():
        st.rerun()
    with st.container():
        show_steps(list(job.steps.values()))
        show_plan(job.plan)
    progress = job.progress
    if job.draft:
        show_html(draft_html(job.draft), "draft")
    if progress and progress.done is not None and not job.stop.is_set():
        st.progress(min(progress.done, 1.0), literal(progress.text))
    else:
        working = "Writing; the numbers are not checked yet" if job.draft else "Working"
        doing = "Stopping" if job.stop.is_set() else progress.text if progress else working
        st.markdown(f":small[:shimmer[{literal(doing)}] :gray[· {time.monotonic() - job.started:.0f} s]]")
