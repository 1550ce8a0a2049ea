"""One part of a page: a tool's answer, with the way to ask about it."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

import streamlit as st

from sql_market_agent.evidence import Answer
from sql_market_agent.evidence.events import Event, Progress
from sql_market_agent.tools.definition import Tool
from sql_market_agent.tools.running import REUSE_SECONDS
from sql_market_agent.ui import offers
from sql_market_agent.ui.answer import show_footer, show_passages
from sql_market_agent.ui.desk.layouts import show_chart_first
from sql_market_agent.ui.markup import literal
from sql_market_agent.ui.session import Session

Layout = Callable[[Session, Answer, str], None]


def show_part(
    session: Session, title: str, about: str, tool: str | Tool, layout: Layout = show_chart_first, **args: Any
) -> Answer:
    """Run a tool and draw its answer. `about` is what the page is about, for the name of a chat or an export."""
    name = tool if isinstance(tool, str) else tool.name
    key = f"desk-{name}"  # a page shows each tool once
    with st.container(key=f"part-{key}", gap="xsmall"):
        with st.container(horizontal=True, wrap=False, vertical_alignment="center"):
            st.subheader(literal(title), anchor=False, width="stretch")
            actions = st.container(horizontal=True, wrap=False, width="content")
        answer = _load(session, tool, args, repr((name, args))).model_copy(update={"question": f"{about}: {title}"})
        with actions:
            _actions(session, answer, key)
        _findings(layout, session, answer, key)
        if offers.lacks_contact(session, answer) and offers.ask_for_contact(session, f"contact-{key}", "Save"):
            st.rerun()
    return answer


@contextmanager
def progress() -> Iterator[Callable[[Event], None]]:
    """A spinner, and a bar for the events that it is given."""
    page, bar = threading.current_thread(), st.empty()

    def show(event: Event) -> None:
        if isinstance(event, Progress) and event.done is not None and threading.current_thread() is page:
            bar.progress(min(event.done, 1.0), literal(event.text))

    with st.spinner("Loading", show_time=True):
        yield show
    bar.empty()


def _actions(session: Session, answer: Answer, key: str) -> None:
    if answer.error or any(result.partial for result in answer.results):
        st.button("Try again", f"again-{key}", on_click=session.parts.clear, type="tertiary", icon=":material/refresh:")
    if not answer.error:
        note, discuss = "Start a chat from this answer", partial(_discuss, session, answer)
        st.button("Ask about this", f"ask-{key}", note, discuss, icon=":material/forum:", size="medium")


def _load(session: Session, tool: str | Tool, args: dict[str, Any], key: str) -> Answer:
    """Kept while the page stays open, so that a redraw doesn't wait again for a service that is down."""
    with st.container():  # it holds its place, so that what follows is not drawn anew
        if key not in session.parts or time.time() - session.parts[key][0] > REUSE_SECONDS:
            with progress() as report:
                session.parts[key] = time.time(), session.assistant.view(tool, args, report)
    return session.parts[key][1]


@st.fragment
def _findings(layout: Layout, session: Session, answer: Answer, key: str) -> None:
    """A fragment, so that a click in it redraws nothing else."""
    layout(session, answer, key)
    show_passages(session, answer.passages, f"passages-{key}")
    show_footer(answer, key)


def _discuss(session: Session, answer: Answer) -> None:
    """A new chat that begins with this answer, so that the next question can refer to it."""
    thread = session.assistant.new_thread(answer.question)
    steps = tuple(step.model_copy(update={"handle": f"r{thread.number_after(0)}"}) for step in answer.steps)
    thread.add(answer.model_copy(update={"thread": thread.id, "steps": steps}))
    session.show(thread.id)
