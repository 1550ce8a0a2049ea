"""Caps on model calls, time and tokens for one question, shared by every agent that works on it."""

from collections.abc import Callable
from contextvars import ContextVar
from typing import Any

from langchain.agents.middleware import AgentMiddleware, ModelRequest, ModelResponse
from langchain_core import exceptions
from langchain_core.callbacks import BaseCallbackHandler
from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage
from langchain_core.tracers.context import register_configure_hook

from sql_market_agent.agents.overflow import is_overflow
from sql_market_agent.errors import AssistantError, CapReachedError, ServiceError, StoppedError
from sql_market_agent.tools.context import Context
from sql_market_agent.waiting import wait_for

CUT_OFF = "The model's reply was cut off, or can't be read. Ask again, or check the server's URL."
TOO_LONG = "That is more text than the model can read. Ask for less, or choose a model with a longer context."
_FAILURES: list[tuple[type[Exception], str]] = [
    (exceptions.ModelAuthenticationError, "The model's provider refused the API key. Check the key, then ask again."),
    (exceptions.ModelPermissionDeniedError, "The API key may not use this model. Choose another model or key."),
    (exceptions.ModelNotFoundError, "The provider has no such model. Check the model's name and the server's URL."),
    (
        exceptions.ModelRateLimitError,
        "The model's provider is limiting requests (HTTP 429). Wait, or check your quota.",
    ),
    (exceptions.ModelTimeoutError, "The model took too long to reply. Ask again, or choose a faster one."),
    (exceptions.ModelConnectionError, "The model's server can't be reached. Check that it is running, and its URL."),
    (ValueError, CUT_OFF),
]


class _HangUp(BaseCallbackHandler):
    """Ends a call that was walked away from at its next token, so that the model stops writing and charging."""

    raise_error = True

    def __init__(self, check: Callable[[], None]) -> None:
        self.check = check

    def on_llm_new_token(self, *_: Any, **__: Any) -> None:
        self.check()


_hang_up: ContextVar[_HangUp | None] = ContextVar("hang_up", default=None)
register_configure_hook(_hang_up, inheritable=True)


class Limits(AgentMiddleware):
    """Counts each model call, abandons one at the time cap or the stop button, and words a model's failures."""

    def __init__(self, context: Context, counts: bool = True) -> None:
        """The embedded model counts its own calls, since some of its turns run no inference."""
        self.turn, self.settings, self.counts = context.turn, context.market.settings, counts

    def wrap_model_call(
        self, request: ModelRequest[None], handler: Callable[[ModelRequest[None]], ModelResponse[Any]]
    ) -> ModelResponse[Any]:
        usage, settings = self.turn.usage, self.settings
        if usage.model_calls >= settings.max_model_calls:
            raise CapReachedError(f"{settings.max_model_calls} model calls", "MODEL_CALLS")
        if usage.input_tokens + usage.output_tokens >= settings.max_tokens:
            raise CapReachedError(f"{settings.max_tokens:,} tokens", "TOKENS")
        self._check_time()
        self.turn.spend(model_calls=int(self.counts))
        reply = wait_for(lambda: self._call(handler, request), self._check_time)
        for message in reply.result:
            if isinstance(message, AIMessage) and (used := message.usage_metadata):
                self.turn.spend(input_tokens=used["input_tokens"], output_tokens=used["output_tokens"])
        if any(_is_cut_off(message.response_metadata) for message in reply.result):
            raise ServiceError(CUT_OFF)
        return reply

    def _call(
        self, handler: Callable[[ModelRequest[None]], ModelResponse[Any]], request: ModelRequest[None]
    ) -> ModelResponse[Any]:
        _hang_up.set(_HangUp(self._check_time))
        try:
            return handler(request)
        except (AssistantError, StoppedError):
            raise
        except Exception as error:  # providers' clients share no base class
            raise _worded(error) from error

    def _check_time(self) -> None:
        if self.turn.stop.is_set():
            raise StoppedError
        if self.turn.seconds >= self.settings.max_seconds:
            raise CapReachedError(f"{self.settings.max_seconds:g} seconds", "SECONDS")


def check_model(model: BaseChatModel) -> None:
    """Make one small call, to learn whether the model answers."""
    try:
        model.invoke("Reply with OK.")
    except Exception as error:
        raise _worded(error) from error


def _is_cut_off(about: dict[str, Any]) -> bool:
    """OpenAI's client takes a stream that merely stops for a whole reply. A whole one says how it finished."""
    return about.get("model_provider") == "openai" and not (about.get("finish_reason") or about.get("status"))


def _worded(error: Exception) -> ServiceError:
    """Providers' own messages can repeat the key, so only the kind of failure is told."""
    status = getattr(error, "status_code", None)
    other = f"The model failed ({f'HTTP {status}' if status else type(error).__name__}). Ask again, or choose another."
    known = (words for kind, words in _FAILURES if isinstance(error, kind))
    return ServiceError(TOO_LONG if is_overflow(error) else next(known, other))
