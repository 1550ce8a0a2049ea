"""One model call for a role of the team, within the question's caps."""

import re
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

import json_repair
from langchain.agents import create_agent
from langchain.agents.middleware import AgentMiddleware, ModelRequest, ModelResponse
from langchain_core.messages import AIMessage, AnyMessage, HumanMessage
from openai import APIStatusError
from pydantic import BaseModel, ValidationError

from sql_market_agent.agents.any_model import REFUSALS, AnyModel
from sql_market_agent.agents.limits import Limits
from sql_market_agent.agents.models import Models, Role
from sql_market_agent.errors import NoDataError, ServiceError
from sql_market_agent.tools.context import Context

Shape = TypeVar("Shape", bound=BaseModel)
Schema = dict[str, Any]

_THINKING = re.compile(r"(?s)^.*</think>")


class _HeldToSchema(AgentMiddleware):
    """A small model strays from any form that is only described, so a user's own server is asked to enforce it."""

    def __init__(self, schema: Schema | None) -> None:
        self.schema = schema

    def wrap_model_call(
        self, request: ModelRequest[None], handler: Callable[[ModelRequest[None]], ModelResponse[Any]]
    ) -> ModelResponse[Any]:
        if self.schema and isinstance(request.model, AnyModel) and "schema" in request.model.ways:
            shape = {"type": "json_schema", "json_schema": {"name": "reply", "schema": self.schema}}
            settings = {"extra_body": {"response_format": shape}}
            try:
                return handler(request.override(model=request.model.server, model_settings=settings))
            except APIStatusError as error:
                if not re.search(REFUSALS["schema"], error.message, re.IGNORECASE):
                    raise
        return handler(request)


def ask(
    context: Context, models: Models, role: Role, prompt: str, said: Sequence[str], schema: Schema | None = None
) -> str:
    """`said` is our words and the model's replies in turn."""
    if (own := models.for_role(role)).is_embedded:
        raise NoDataError(f"The embedded model can't act as the {role}. Set MARKET_AGENT_{role.upper()}_MODEL.")
    messages: list[Any] = [(AIMessage if turn % 2 else HumanMessage)(words) for turn, words in enumerate(said)]
    agent = create_agent(own.chat, system_prompt=prompt, middleware=[Limits(context), _HeldToSchema(schema)])
    reply: AnyMessage = agent.invoke({"messages": messages})["messages"][-1]
    return _THINKING.sub("", reply.text).strip()


def ask_for(context: Context, models: Models, role: Role, prompt: str, request: str, shape: type[Shape]) -> Shape:
    """JSON in plain text, which any model can give. A reply that doesn't fit `shape` gets one more try."""
    said = [request]
    for _ in range(2):
        reply = ask(context, models, role, prompt, said, shape.model_json_schema())
        try:
            return shape.model_validate(json_repair.loads(reply))
        except ValidationError as error:
            problems = [" ".join(map(str, ["-", *one["loc"], one["msg"]])) for one in error.errors()[:5]]
            said += [reply, "\n".join(["Send the whole JSON again, with these put right:", *problems])]
    raise ServiceError(f"The {role}'s model did not reply in the form asked for. Ask again, or choose another model.")
