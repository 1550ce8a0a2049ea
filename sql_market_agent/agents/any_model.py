"""A chat model that can call tools whether or not its server can."""

import json
import re
from collections.abc import Sequence
from itertools import takewhile
from typing import Any, Literal, Self

from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage, BaseMessage, HumanMessage
from langchain_core.outputs import ChatGeneration, ChatResult
from langchain_core.utils.function_calling import convert_to_openai_function
from openai import APIStatusError
from pydantic import SkipValidation

from sql_market_agent.agents.overflow import is_overflow
from sql_market_agent.agents.protocols import OBSERVATION, Function, Protocol, prompt, read_step, step_schema

Way = Literal["native"] | Protocol

WAYS: tuple[Way, ...] = ("native", "schema", "text")
# What a server's error says when it lacks the way itself, and has not merely failed.
REFUSALS = {"native": r"tool|function", "schema": r"response_format|schema|grammar|json", "text": r"(?!)"}


class AnyModel(BaseChatModel):
    """It tries the first of `ways`, and gives that up for good once the server shows that it lacks it."""

    server: BaseChatModel
    ways: SkipValidation[list[Way]]  # shared by the copies that `bind_tools` makes
    functions: tuple[Function, ...] = ()

    @property
    def _llm_type(self) -> str:
        return "any"

    def bind_tools(self, tools: Sequence[Any], **_: Any) -> Self:
        return self.model_copy(update={"functions": tuple(map(convert_to_openai_function, tools))})

    def _generate(self, messages: list[BaseMessage], *_: Any, **__: Any) -> ChatResult:
        reply = self._reply(messages) if self.functions else self.server.invoke(messages)
        return ChatResult(generations=[ChatGeneration(message=reply)])

    def _reply(self, messages: list[BaseMessage]) -> AIMessage:
        *others, last = self.ways
        for way in others:
            try:
                reply = self._ask(messages, way)
            except APIStatusError as error:
                if is_overflow(error) or not re.search(REFUSALS[way], error.message, re.IGNORECASE):
                    raise
            else:
                if way != "native" or not self._dropped_tools(messages, reply):
                    return reply
            self.ways[:] = [other for other in self.ways if other != way]
        return self._ask(messages, last)

    def _ask(self, messages: list[BaseMessage], way: Way) -> AIMessage:
        if way == "native":
            return self.server.bind_tools(self.functions).invoke(messages)
        options: dict[str, Any] = {"stop": [f"\n{OBSERVATION}"]}
        if way == "schema":
            shape = {"type": "json_schema", "json_schema": {"name": "step", "schema": step_schema(self.functions)}}
            options = {"extra_body": {"response_format": shape}}
        # The tag keeps the protocol's own words out of the streamed draft.
        written = self.server.invoke(prompt(messages, self.functions, way), {"tags": ["nostream"]}, **options)
        step = read_step(written.text, self.functions)
        # An empty reply ends a loop, and the results so far are then the answer.
        step = AIMessage("") if _repeats(step, messages) else step
        return step.model_copy(update={"usage_metadata": written.usage_metadata})

    def _dropped_tools(self, messages: list[BaseMessage], reply: AIMessage) -> bool:
        """Some servers leave the tools out in silence. They then read too few tokens for the tools to be there."""
        read = reply.usage_metadata["input_tokens"] if reply.usage_metadata else 0
        # About 4 characters make a token of the instructions, and no template packs over 10 of a schema into one.
        fewest = len(messages[0].text) / 4 + len(json.dumps(self.functions)) / 10
        return not reply.tool_calls and 0 < read < fewest


def _repeats(step: AIMessage, messages: Sequence[BaseMessage]) -> bool:
    this_turn = takewhile(lambda message: not isinstance(message, HumanMessage), reversed(messages))
    made = [(call["name"], call["args"]) for one in this_turn if isinstance(one, AIMessage) for call in one.tool_calls]
    return any((call["name"], call["args"]) in made for call in step.tool_calls)
