"""What one browser tab has chosen and opened. Keys live here and nowhere else."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import date
from functools import partial
from typing import Any

import streamlit as st

from sql_market_agent.assistant import Assistant
from sql_market_agent.evidence import Answer
from sql_market_agent.settings import Settings, read_settings
from sql_market_agent.store.database import Database, open_database
from sql_market_agent.store.preferences import load_preferences, save_preferences
from sql_market_agent.store.threads import Heading, Thread
from sql_market_agent.ui import access, jobs, sign_in
from sql_market_agent.ui.opened import Opened

REMEMBERED = ("contact", "model", "openai_base_url")  # the settings that outlast a session
QUICK_SECONDS = 0.3  # a command as quick as this is drawn at once, with no live view
CHAT = ""  # a page is named by its path


@dataclass
class Session:
    assistant: Assistant
    as_of: date | None
    thread: str | None
    opened: Opened | None = None
    headings: list[Heading] = field(default_factory=list)
    just_answered: bool = False  # until the new answer's text is sent
    framed: tuple[str | None, ...] = ()  # `place()` when the sidebar and the address were last drawn
    page: str = CHAT
    going: str | None = None  # the page that a click has asked for
    company: str | None = None  # on the company page, as it was typed
    parts: dict[str, tuple[float, Answer]] = field(default_factory=dict)  # the open page's, with when each was run

    @property
    def database(self) -> Database:
        return self.assistant.database

    @property
    def owner(self) -> str:
        return self.assistant.owner

    @property
    def settings(self) -> Settings:
        return self.assistant.settings

    def change(self, **settings: Any) -> None:
        """Use other settings from now on."""
        changed = self.settings.model_copy(update=settings)
        self.assistant = Assistant(self.as_of, settings=changed, owner=self.owner)
        self.parts = {}
        if remembered := {name: settings[name] or "" for name in REMEMBERED if name in settings}:
            save_preferences(home_database(changed), self.owner, remembered)

    def set_as_of(self, day: date | None) -> None:
        self.as_of = day
        self.change()

    def use_sample(self, sample: bool) -> None:
        self.change(sample=sample)
        self.open(None)

    def open(self, thread: str | None) -> None:
        self.thread, self.opened = thread, None

    def go(self, page: str) -> None:
        self.going = None if page == self.page else page

    def show(self, thread: str | None) -> None:
        self.open(thread)
        self.go(CHAT)

    def show_company(self, words: str) -> None:
        self.company = words
        self.go("company")

    def place(self) -> tuple[str | None, ...]:
        """The open thread and the newest."""
        return self.thread, *(heading.id for heading in self.headings[:1])

    def thread_in_view(self) -> Thread:
        """The one whose documents the page can cite."""
        return self.assistant.thread(self.thread or "") if self.page == CHAT else self.assistant.desk()

    def read_threads(self) -> None:
        """Catch up with the database, to which another tab or a finished job may have added."""
        self.headings = self.assistant.threads()
        heading = next((heading for heading in self.headings if heading.id == self.thread), None)
        if not heading:
            self.open(None)
        elif not self.opened or heading != self.opened.heading:
            self.opened = self.opened or Opened(heading)
            self.opened.read(self.assistant.thread(heading.id), heading)

    def ask(self, question: str, files: Sequence[tuple[str, bytes]] = ()) -> None:
        self.go(CHAT)
        if self.thread:
            self.read_threads()
        if not self.opened:
            self.open(self.assistant.new_thread(question or files[0][0]).id)
            self.read_threads()
        if self.opened:
            self._start(self.opened, question, files)

    def _start(self, opened: Opened, question: str, files: Sequence[tuple[str, bytes]]) -> None:
        thread = opened.heading.id
        job = jobs.Job(question, [name for name, _ in files], position=len(opened.stored))
        if not jobs.start(thread, job, partial(self.assistant.ask, question, files, thread)):
            st.toast("This chat is still answering its last question. Ask again when it has finished.")
            return
        opened.unfold(job.position)
        if question.startswith("/"):
            job.done.wait(QUICK_SECONDS)

    def running_job(self) -> jobs.Job | None:
        """The open thread's job. A finished one gives way to its answer."""
        if not self.opened or not (job := jobs.JOBS.get(self.opened.heading.id)):
            return None
        if not job.done.is_set():
            if job.position not in self.opened.whole:  # it was asked before a reload
                self.opened.unfold(job.position)
            return job
        jobs.JOBS.pop(self.opened.heading.id, None)
        self.just_answered = True
        if len(self.opened.stored) == job.position:  # it finished during this redraw
            self.read_threads()
        if self.opened and len(self.opened.stored) == job.position:  # it could not be saved
            self.opened.answers = [*self.opened.stored, job.answer]
        return None

    def write_address(self) -> None:
        """The address holds what a reload should bring back."""
        parts = {"thread": self.thread, "as_of": self.as_of, "sample": self.settings.sample and "yes"}
        parts["company"] = self.page == "company" and self.company
        wanted = {name: str(value) for name, value in parts.items() if value}
        if wanted != st.query_params.to_dict():
            st.query_params.from_dict(wanted)


def begin(as_of: date | None, sample: bool) -> Session:
    """This tab's session. A new one starts from the address, the command line, the environment and what was saved."""
    owner = sign_in.require_owner()
    if "session" not in st.session_state:
        with suppress(ValueError):
            as_of = min(date.fromisoformat(st.query_params.get("as_of", "")), date.today())
        settings = read_settings()
        chosen = _saved(settings, owner) | {"sample": settings.sample or sample or "sample" in st.query_params}
        assistant = Assistant(as_of, settings=settings.model_copy(update=chosen), owner=owner)
        st.session_state.session = Session(
            assistant, as_of, st.query_params.get("thread"), company=st.query_params.get("company")
        )
    return current()


def current() -> Session:
    session: Session = st.session_state.session
    return session


def _saved(settings: Settings, owner: str) -> dict[str, Any]:
    saved = load_preferences(home_database(settings), owner)
    chosen: dict[str, Any] = {"contact": settings.contact or saved.get("contact") or None}
    if saved.get("model") and not settings.model:
        chosen["model"] = saved["model"]
        if (server := saved.get("openai_base_url")) and server != settings.openai_base_url:  # the key is not for it
            if access.is_on():  # only the operator chooses where the server connects
                return {"contact": chosen["contact"]}
            chosen |= {"openai_base_url": server, "openai_api_key": None}
    return chosen


def home_database(settings: Settings) -> Database:
    """Preferences are kept beside the real data, even while the sample is open."""
    return open_database(settings.model_copy(update={"sample": False}).database())
