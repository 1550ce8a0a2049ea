"""An answer on its way: its steps, its plan, its draft and its progress."""

import time

import streamlit as st

from sql_market_agent.evidence.html import draft_html
from sql_market_agent.ui.jobs import Job
from sql_market_agent.ui.markup import literal, show_html
from sql_market_agent.ui.steps import show_plan, show_steps

LIVE_SECONDS = 0.25
WAIT_SECONDS = 0.2  # most of the time between two redraws, so that the end is seen when it comes


@st.fragment(run_every=LIVE_SECONDS)
def show_live(job: Job) -> None:
    with st.container():
        show_steps(list(job.steps.values()))
        show_plan(job.plan)
    if job.draft:
        show_html(draft_html(job.draft), "draft")
    progress = job.progress
    if progress and progress.done is not None and not job.stop.is_set():
        st.progress(min(progress.done, 1.0), literal(progress.text))
    else:
        st.markdown(f":small[:shimmer[{literal(_doing(job))}] :gray[· {time.monotonic() - job.started:.0f} s]]")
    if job.done.wait(WAIT_SECONDS):
        st.rerun()


def _doing(job: Job) -> str:
    if job.stop.is_set():
        return "Stopping"
    if progress := job.progress:
        return progress.text
    return "Writing; the numbers are not checked yet" if job.draft else "Working"
