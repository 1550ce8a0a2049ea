"""The embedded model as a LangChain chat model. It only calls tools; their own sentences are the answer."""

import time
from collections.abc import Mapping, Sequence
from typing import Any, Self

from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage, BaseMessage, ToolMessage
from langchain_core.outputs import ChatGeneration, ChatResult
from pydantic import SkipValidation

from sql_market_agent.agents.models import Models
from sql_market_agent.agents.small.choice import Complete, choose
from sql_market_agent.agents.small.examples import bank
from sql_market_agent.agents.small.forms import FORMS
from sql_market_agent.agents.small.mentions import read_question
from sql_market_agent.errors import InputError
from sql_market_agent.evidence.events import Progress
from sql_market_agent.tools.context import Context
from sql_market_agent.tools.definition import Tool


def completer(context: Context, models: Models) -> Complete:
    """Load the model, which is not charged to the question's time, and count the tokens of each use."""
    started = time.monotonic()
    engine = models.engine(context.market.report)
    bank()
    context.turn.started += time.monotonic() - started

    def complete(prompt: str, grammar: str) -> str:
        completion = engine.complete(prompt, grammar)
        context.turn.spend(input_tokens=completion.input_tokens, output_tokens=completion.output_tokens)
        return completion.text

    return complete


class SmallModel(BaseChatModel):
    """It reads the question and the thread from `context`, since its prompt has no room for the messages."""

    context: SkipValidation[Context]
    tools: SkipValidation[Mapping[str, Tool]]
    complete: SkipValidation[Complete]

    @property
    def _llm_type(self) -> str:
        return "embedded"

    def bind_tools(self, tools: Sequence[Any], **_: Any) -> Self:
        return self

    def _generate(self, messages: list[BaseMessage], *_: Any, **__: Any) -> ChatResult:
        calls = [] if isinstance(messages[-1], ToolMessage) else self._calls()
        return ChatResult(generations=[ChatGeneration(message=AIMessage("", tool_calls=calls))])

    def _calls(self) -> list[dict[str, Any]]:
        self.context.market.report(Progress("Reading the question"))
        forms = [form for form in FORMS if not form.tool or form.tool in list(self.tools)]
        try:
            chosen = choose(read_question(self.context, self.context.turn.question), forms, self.complete)
        except InputError as reason:
            return [{"name": "decline", "args": {"reason": str(reason)}, "id": "declined"}]
        return [{"name": call.tool, "args": call.args, "id": f"chosen_{number}"} for number, call in enumerate(chosen)]
