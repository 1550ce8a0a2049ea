"""Caps on model calls, time and tokens for one question, shared by every agent that works on it."""

from collections.abc import Callable
from concurrent.futures import Future, wait
from contextvars import copy_context
from threading import Thread
from typing import Any

from langchain.agents.middleware import AgentMiddleware, ModelRequest, ModelResponse
from langchain_core import exceptions
from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage

from sql_market_agent.errors import AssistantError, InputError, ServiceError, StoppedError
from sql_market_agent.tools.context import Context

_FAILURES: list[tuple[type[Exception], str]] = [
    (exceptions.ModelAuthenticationError, "The model's provider refused the API key. Check the key, then ask again."),
    (exceptions.ModelPermissionDeniedError, "The API key may not use this model. Choose another model or key."),
    (exceptions.ModelNotFoundError, "The provider has no such model. Check the model's name and the server's URL."),
    (
        exceptions.ModelRateLimitError,
        "The model's provider is limiting requests (HTTP 429). Wait, or check your quota.",
    ),
    (exceptions.ContextOverflowError, "That is more text than the model can read. Ask for less, in a new thread."),
    (exceptions.ModelTimeoutError, "The model took too long to reply. Ask again, or choose a faster one."),
    (exceptions.ModelConnectionError, "The model's server can't be reached. Check that it is running, and its URL."),
]


class CapReachedError(InputError):
    """The question has used its model calls, its time or its tokens."""


class Limits(AgentMiddleware):
    """Counts each model call, abandons one at the time cap or the stop button, and words a model's failures."""

    def __init__(self, context: Context) -> None:
        self.turn, self.settings = context.turn, context.market.settings

    def wrap_model_call(
        self, request: ModelRequest[None], handler: Callable[[ModelRequest[None]], ModelResponse[Any]]
    ) -> ModelResponse[Any]:
        usage, settings = self.turn.usage, self.settings
        if usage.model_calls >= settings.max_model_calls:
            raise _cap(f"{settings.max_model_calls} model calls", "MODEL_CALLS")
        if usage.input_tokens + usage.output_tokens >= settings.max_tokens:
            raise _cap(f"{settings.max_tokens:,} tokens", "TOKENS")
        self._check_time()
        self.turn.spend(model_calls=1)

        # A blocked socket can't be interrupted, so the call has a thread that we can walk away from.
        reply: Future[ModelResponse[Any]] = Future()
        Thread(target=copy_context().run, args=(_call, handler, request, reply), daemon=True).start()
        while not wait([reply], timeout=0.1).done:
            self._check_time()
        for message in reply.result().result:
            if isinstance(message, AIMessage) and (used := message.usage_metadata):
                self.turn.spend(input_tokens=used["input_tokens"], output_tokens=used["output_tokens"])
        return reply.result()

    def _check_time(self) -> None:
        if self.turn.stop.is_set():
            raise StoppedError
        if self.turn.seconds >= self.settings.max_seconds:
            raise _cap(f"{self.settings.max_seconds:g} seconds", "SECONDS")


def check_model(model: BaseChatModel) -> None:
    """Make one small call, to learn whether the model answers."""
    try:
        model.invoke("Reply with OK.")
    except Exception as error:
        raise _worded(error) from error


def _cap(limit: str, setting: str) -> CapReachedError:
    return CapReachedError(
        f"The work stopped at its limit of {limit}. Ask something narrower, or raise MARKET_AGENT_MAX_{setting}."
    )


def _call(
    handler: Callable[[ModelRequest[None]], ModelResponse[Any]],
    request: ModelRequest[None],
    reply: Future[ModelResponse[Any]],
) -> None:
    try:
        reply.set_result(handler(request))
    except (AssistantError, StoppedError) as error:
        reply.set_exception(error)
    except Exception as error:  # noqa: BLE001 - providers' clients share no base class
        reply.set_exception(_worded(error))


def _worded(error: Exception) -> ServiceError:
    """Providers' own messages can repeat the key, so only the kind of failure is told."""
    status = getattr(error, "status_code", None)
    other = f"The model failed ({f'HTTP {status}' if status else type(error).__name__}). Ask again, or choose another."
    worded = ServiceError(next((words for kind, words in _FAILURES if isinstance(error, kind)), other))
    worded.__cause__ = error
    return worded
