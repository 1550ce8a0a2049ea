"""Which model answers, from `MARKET_AGENT_MODEL` and the keys that are set."""

from __future__ import annotations

from functools import cached_property
from typing import TYPE_CHECKING

from sql_market_agent.errors import InputError
from sql_market_agent.settings import Settings

if TYPE_CHECKING:
    from langchain_core.language_models import BaseChatModel

EMBEDDED = "local:HuggingFaceTB/SmolLM2-1.7B-Instruct"
OPENAI = "openai:gpt-5.4-mini"


class Models:
    def __init__(self, settings: Settings, choice: str | BaseChatModel | None = None) -> None:
        self.settings = settings
        self.choice = choice or settings.model or (OPENAI if settings.openai_api_key else EMBEDDED)

    @property
    def name(self) -> str:
        return self.choice if isinstance(self.choice, str) else type(self.choice).__name__

    @property
    def is_embedded(self) -> bool:
        return self.name.startswith("local:")

    @cached_property
    def chat(self) -> BaseChatModel:
        """The model, for any but the embedded one."""
        if not isinstance(self.choice, str):
            return self.choice
        provider, _, name = self.choice.partition(":")
        if not name:
            raise InputError(f'The model "{self.choice}" must be written as provider:name, such as {OPENAI}.')
        if provider == "openai":
            return self._openai(name)

        from langchain.chat_models import init_chat_model

        try:
            return init_chat_model(name, model_provider=provider)
        except (ImportError, ValueError) as error:
            raise InputError(f"The model {self.choice} can't be set up: {str(error).splitlines()[0]}") from error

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
