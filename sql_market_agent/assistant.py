"""The one door that the app, the command line, notebooks and other programs all use."""

from __future__ import annotations

import queue
import re
import threading
from collections.abc import AsyncGenerator, Callable, Generator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import aclosing
from dataclasses import replace
from datetime import date
from functools import partial
from typing import TYPE_CHECKING, Any

from sql_market_agent.agents.models import Models
from sql_market_agent.agents.toolbox import Toolbox
from sql_market_agent.errors import AssistantError, InputError, StoppedError
from sql_market_agent.evidence import Answer, Step, escape
from sql_market_agent.evidence.events import Event
from sql_market_agent.evidence.wording import Wording, failure, in_own_words
from sql_market_agent.market.market import Market
from sql_market_agent.market.opening import open_market
from sql_market_agent.settings import Settings, read_settings
from sql_market_agent.store.database import Database
from sql_market_agent.store.threads import LOCAL, Heading, Thread, desk_thread, list_threads, new_thread, open_thread
from sql_market_agent.tools.attaching import File, paths_among, read_file
from sql_market_agent.tools.context import RECENT_ANSWERS, Context, Turn
from sql_market_agent.tools.definition import Tool
from sql_market_agent.tools.running import run_step
from sql_market_agent.tools.slash import read_command
from sql_market_agent.tools.watch import Watch

if TYPE_CHECKING:
    from langchain_core.language_models import BaseChatModel
    from langchain_core.tools import BaseTool

MOST_CHARACTERS = 20_000
MOST_TITLE_CHARACTERS = 120

OnEvent = Callable[[Event], None]
Work = Callable[[Context, Sequence[str]], Wording]  # it is given the names under which the files were attached


class Assistant:
    """Answers questions. Bad input, missing data and failed services are reported in the answer's `error`."""

    def __init__(
        self,
        as_of: date | str | None = None,
        model: str | BaseChatModel | None = None,
        tools: Sequence[Tool] = (),
        *,
        settings: Settings | None = None,
        owner: str = LOCAL,
    ) -> None:
        self.settings = settings or read_settings()
        self.as_of = as_of
        self.owner = owner
        self.models = Models(self.settings, model)
        self.toolbox = Toolbox(self.models, tools)

    def ask(
        self,
        question: str,
        files: Sequence[File] = (),
        thread: str | None = None,
        *,
        on_event: OnEvent | None = None,
        stop: threading.Event | None = None,
    ) -> Answer:
        """Answer a question, or run a slash command. `on_event` is called on the caller's thread."""
        question = _storable(question)
        watch = self._watch(on_event, stop)
        return self._answer(question, self._reply, watch, files, thread, title=question or "Attached files")

    def stream(
        self, question: str, files: Sequence[File] = (), thread: str | None = None
    ) -> Generator[Event | Answer, None, None]:
        """Events as they happen, then the answer. Closing the generator stops the work."""
        events: queue.SimpleQueue[Event | None] = queue.SimpleQueue()
        stop = threading.Event()
        with ThreadPoolExecutor(1) as pool:
            answer = pool.submit(self.ask, question, files, thread, on_event=events.put, stop=stop)
            answer.add_done_callback(lambda _: events.put(None))
            try:
                yield from iter(events.get, None)
                yield answer.result()
            finally:
                stop.set()

    async def astream(
        self, question: str, files: Sequence[File] = (), thread: str | None = None
    ) -> AsyncGenerator[Event | Answer, None]:
        """As `stream`, without blocking the event loop. Cancelling stops the work."""
        import asyncio

        loop, stop = asyncio.get_running_loop(), threading.Event()
        events: asyncio.Queue[Event | None] = asyncio.Queue()

        def forward(event: Event) -> None:
            loop.call_soon_threadsafe(events.put_nowait, event)

        answer = loop.create_task(asyncio.to_thread(self.ask, question, files, thread, on_event=forward, stop=stop))
        answer.add_done_callback(lambda _: events.put_nowait(None))
        try:
            while event := await events.get():
                yield event
            yield answer.result()
        finally:
            stop.set()

    async def aask(self, question: str, files: Sequence[File] = (), thread: str | None = None) -> Answer:
        async with aclosing(self.astream(question, files, thread)) as events:
            return await anext(event async for event in events if isinstance(event, Answer))

    def call(self, tool: str, /, *, thread: str | None = None, on_event: OnEvent | None = None, **args: Any) -> Answer:
        """Run one tool with no model. Only here may `file` or `source` be a path."""
        paths = paths_among(args)

        def run(context: Context, attached: Sequence[str]) -> Wording:
            named = dict(zip(paths, attached, strict=True))
            return in_own_words([run_step(context, self.toolbox.find(tool), args | named)])

        return self._answer(_as_command(tool, args), run, self._watch(on_event), list(paths.values()), thread)

    def relay(
        self, tool: str, args: Mapping[str, Any], files: Sequence[File], thread: str | None, stop: threading.Event
    ) -> Answer:
        """Run a tool for another assistant. Its numbers count as the user's, but it can't name a path or any URL."""

        def run(context: Context, _: Sequence[str]) -> Wording:
            return in_own_words([run_step(replace(context, by="model"), self.toolbox.find(tool), args)])

        without_urls = re.sub(r"\S*://\S*", "", _as_command(tool, args))
        return self._answer(without_urls, run, self._watch(stop=stop), files, thread)

    def view(
        self,
        tool: str | Tool,
        args: Mapping[str, Any],
        on_event: OnEvent | None = None,
        stop: threading.Event | None = None,
    ) -> Answer:
        """Run a tool for a page of the app. The answer is not stored."""
        found = self.toolbox.find(tool) if isinstance(tool, str) else tool

        def run(context: Context, _: Sequence[str]) -> Wording:
            return in_own_words([run_step(context, found, args)])

        watch = self._watch(on_event, stop)
        return self._answer(_as_command(found.name, args), run, watch, (), self.desk().id, keep=False)

    @property
    def tools(self) -> list[BaseTool]:
        """The tools as plain LangChain tools, for an agent of your own. They share one new thread."""
        from sql_market_agent.agents.langchain_tools import as_langchain_tools

        context = Context(self.market(), self.new_thread(), Turn("", list, threading.Event()))
        return as_langchain_tools(context, self.toolbox.values())

    def market(self, report: OnEvent = lambda _: None) -> Market:
        return open_market(self.settings, self.as_of, report)

    @property
    def database(self) -> Database:
        return self.market().database

    def new_thread(self, title: str | None = None) -> Thread:
        """One with no title is not listed."""
        return new_thread(
            self.database, self.owner, title and " ".join(_storable(title).split())[:MOST_TITLE_CHARACTERS]
        )

    def threads(self) -> list[Heading]:
        return list_threads(self.database, self.owner)

    def thread(self, id: str) -> Thread:
        return open_thread(self.database, self.owner, id)

    def desk(self) -> Thread:
        return desk_thread(self.database, self.owner)

    def commands(self) -> str:
        """Each slash command with its examples, as Markdown."""
        return "\n\n".join(
            f"**/{tool.name}**: {escape(tool.summary)}" + "".join(f"  \n  `{example}`" for example in tool.examples)
            for tool in self.toolbox.values()
        )

    def _reply(self, context: Context, attached: Sequence[str]) -> Wording:
        question = context.turn.question
        if not question and attached:
            return in_own_words([run_step(context, self.toolbox["table"], {"file": name}) for name in attached])
        if not question:
            raise InputError("Type a question, or a command such as /prices AAPL 2024.")
        if len(question) > MOST_CHARACTERS:
            raise InputError(f"The question is over {MOST_CHARACTERS:,} characters. Attach long text as a file.")
        if question.lower() in ("/", "/help") and "help" not in list(self.toolbox):
            return Wording(self.commands())
        if question.startswith("/"):
            name, *words = question.split(maxsplit=1)
            command = self.toolbox.find(name[1:].lower())
            return in_own_words([run_step(context, command, read_command(context, command, "".join(words)))])

        from sql_market_agent.agents.analyst import answer_question

        return answer_question(context, self.models, self.toolbox)

    def _watch(self, on_event: OnEvent | None = None, stop: threading.Event | None = None) -> Watch:
        return Watch(self.settings.max_seconds, on_event, stop)

    def _answer(
        self,
        question: str,
        work: Work,
        watch: Watch,
        files: Sequence[File],
        thread_id: str | None,
        *,
        title: str | None = None,
        keep: bool = True,
    ) -> Answer:
        turn, thread, attached = Turn(question, list, watch.ended), None, []
        try:
            market = self.market(watch.report)
            thread = self.thread(thread_id) if thread_id else self.new_thread(title)
            if keep:
                turn = Turn(question, partial(thread.answers, RECENT_ANSWERS), watch.ended, thread.number_after)
            attached = [thread.attach(*read_file(file)).name for file in files]
            wording = watch.run(partial(work, Context(market, thread, turn), attached))
        except StoppedError:
            wording = _cut_short(turn.steps, "Stopped before the answer was finished.")
        except AssistantError as error:
            wording = _cut_short(turn.steps, str(error))
        answer = Answer(
            question=question,
            marked=wording.marked,
            cited=dict(wording.cited),
            steps=tuple(turn.steps),
            files=tuple(attached),
            usage=turn.usage,
            seconds=round(turn.seconds, 3),
            thread=thread.id if thread else "",
            error=wording.error,
        )
        return _saved(answer, thread) if thread and keep else answer


def _storable(text: str) -> str:
    """A database takes neither half of a surrogate pair nor a null."""
    return text.encode(errors="replace").decode().replace("\0", "").strip()


def _as_command(tool: str, args: Mapping[str, Any]) -> str:
    return _storable(f"/{tool} " + " ".join(f"{name}={value}" for name, value in args.items()))


def _cut_short(steps: Sequence[Step], reason: str) -> Wording:
    return in_own_words(steps, reason) if any(step.result for step in steps) else failure(reason)


def _saved(answer: Answer, thread: Thread) -> Answer:
    try:
        thread.add(answer)
    except AssistantError as error:
        note = failure("This answer was not saved." + ("" if answer.error else f" {error}")).marked
        return answer.model_copy(update={"marked": f"{answer.marked}\n\n{note}"})
    return answer
