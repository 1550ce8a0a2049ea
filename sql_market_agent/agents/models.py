"""Which model answers, from `MARKET_AGENT_MODEL` and the keys that are set."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, Literal

from sql_market_agent.errors import InputError
from sql_market_agent.evidence.events import Progress
from sql_market_agent.settings import Settings

if TYPE_CHECKING:
    from langchain_core.language_models import BaseChatModel

    from sql_market_agent.agents.small.engine import Engine
    from sql_market_agent.tools.context import Context
    from sql_market_agent.tools.definition import Tool

Role = Literal["analyst", "sql", "planner", "extractor", "critic"]

EMBEDDED = "local:HuggingFaceTB/SmolLM2-1.7B-Instruct"
OPENAI = "openai:gpt-5.4-mini"


class Models:
    def __init__(self, settings: Settings, choice: str | BaseChatModel | None = None) -> None:
        self.settings = settings
        self.choice = choice or settings.model or (OPENAI if settings.openai_api_key else EMBEDDED)
        self._roles: dict[str, Models] = {}

    def for_role(self, role: Role) -> Models:
        """The role's own model, if MARKET_AGENT_<ROLE>_MODEL names one, and otherwise this one."""
        choice = getattr(self.settings, f"{role}_model")
        return self._roles.setdefault(choice, Models(self.settings, choice)) if choice else self

    @property
    def name(self) -> str:
        return self.choice if isinstance(self.choice, str) else type(self.choice).__name__

    @property
    def is_embedded(self) -> bool:
        return self.name.startswith("local:")

    def status(self) -> str:
        """One sentence, found without loading or calling the model. One that can't be set up raises the reason."""
        from sql_market_agent.agents.small.engine import engine_status

        if self.is_embedded:
            return engine_status(self.name.removeprefix("local:"))
        _ = self.chat
        server = self.name.startswith("openai:") and self.settings.openai_base_url
        return f"{self.name} is set up{' on your own server' if server else ''}, and was not called."

    def warm(self, report: Callable[[Progress], None] = lambda _: None) -> None:
        """Fetch and load the embedded model, if it is the one in use. It blocks, so give it a thread."""
        if self.is_embedded:
            from sql_market_agent.agents.small.examples import bank
            from sql_market_agent.agents.small.reading.idle import weights

            self.engine(report)
            bank()
            weights()

    def engine(self, report: Callable[[Progress], None]) -> Engine:
        from sql_market_agent.agents.small.engine import load_engine

        name, threads = self.name.removeprefix("local:"), self.settings.model_threads
        return load_engine(name, threads, lambda progress: report(replace(progress, timed=False)))

    def chat_for(self, context: Context, tools: Mapping[str, Tool]) -> BaseChatModel:
        """The model that answers the question in `context`. The embedded one is loaded first, off the clock."""
        if not self.is_embedded:
            return self.chat

        from sql_market_agent.agents.small.chat import SmallModel, completer

        if context.thread.uploads():  # it asks which question each file came with
            context.recall()
        return SmallModel(context=context, tools=tools, complete=completer(context, self))

    @cached_property
    def chat(self) -> BaseChatModel:
        """The model, for any but the embedded one."""
        if not isinstance(self.choice, str):
            return self.choice
        provider, _, name = self.choice.partition(":")
        if not name:
            raise InputError(f'The model "{self.choice}" must be written as provider:name, such as {OPENAI}.')
        if provider == "openai":
            return self._with_tool_calls(self._openai(name)) if self.settings.openai_base_url else self._openai(name)

        from langchain.chat_models import init_chat_model

        try:
            return init_chat_model(name, model_provider=provider)
        except (ImportError, ValueError) as error:
            raise InputError(f"The model {self.choice} can't be set up: {str(error).splitlines()[0]}") from error

    def _with_tool_calls(self, server: BaseChatModel) -> BaseChatModel:
        from sql_market_agent.agents.any_model import WAYS, AnyModel

        way = self.settings.tool_calls
        return AnyModel(server=server, ways=[*WAYS] if way == "auto" else [way])

    def _openai(self, name: str) -> BaseChatModel:
        from langchain_openai import ChatOpenAI
        from pydantic import SecretStr

        key, server = self.settings.openai_api_key, self.settings.openai_base_url
        if not key and not server:
            raise InputError(f"{self.choice} needs a key. Set OPENAI_API_KEY, or OPENAI_BASE_URL for your own server.")
        return ChatOpenAI(
            model=name,
            api_key=key or SecretStr("none"),  # local servers need none, but the client insists
            base_url=server,
            use_responses_api=False if server else None,
            stream_usage=True,
            timeout=self.settings.max_seconds,
            max_retries=1,
        )
