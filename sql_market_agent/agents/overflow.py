"""A thread that has outgrown the model's context."""

import re
from collections.abc import Callable
from typing import Any

from langchain.agents.middleware import AgentMiddleware, ModelRequest, ModelResponse
from langchain_core.exceptions import ContextOverflowError
from langchain_core.messages import HumanMessage

from sql_market_agent.errors import ServiceError

# LangChain knows some of OpenAI's words for it, and not those of llama.cpp, vLLM and other servers.
_WORDS = re.compile(r"context[ _](?:length|size|window)|maximum model length|prompt is too long", re.IGNORECASE)


def is_overflow(error: BaseException | None) -> bool:
    status, said = getattr(error, "status_code", None), f"{error} {getattr(error, 'body', '')}"
    return isinstance(error, ContextOverflowError) or status == 413 or bool(status and _WORDS.search(said))


class Forgetting(AgentMiddleware):
    """Sends fewer and fewer of the earlier turns, until the model can read the request. Put it outside Limits."""

    def __init__(self, turns: int) -> None:
        self.turns = self.kept = turns

    def wrap_model_call(
        self, request: ModelRequest[None], handler: Callable[[ModelRequest[None]], ModelResponse[Any]]
    ) -> ModelResponse[Any]:
        starts = [place for place, message in enumerate(request.messages) if isinstance(message, HumanMessage)]
        while True:
            try:
                return handler(request.override(messages=request.messages[starts[self.turns - self.kept] :]))
            except ServiceError as error:
                if not (self.kept and is_overflow(error.__cause__)):
                    raise
                self.kept //= 3  # each try is one of the question's model calls
