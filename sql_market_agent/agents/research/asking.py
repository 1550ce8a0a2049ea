"""One model call for a role of the team, within the question's caps."""

import json
import re
from collections.abc import Sequence
from typing import Any, TypeVar

from langchain.agents import create_agent
from langchain_core.messages import AIMessage, AnyMessage, HumanMessage
from pydantic import BaseModel, ValidationError

from sql_market_agent.agents.limits import Limits
from sql_market_agent.agents.models import Models, Role
from sql_market_agent.errors import NoDataError, ServiceError
from sql_market_agent.tools.context import Context

Shape = TypeVar("Shape", bound=BaseModel)


def ask(context: Context, models: Models, role: Role, prompt: str, said: Sequence[str]) -> str:
    """`said` is our words and the model's replies in turn."""
    if (own := models.for_role(role)).is_embedded:
        raise NoDataError(f"The embedded model can't act as the {role}. Set MARKET_AGENT_{role.upper()}_MODEL.")
    messages: list[Any] = [(AIMessage if turn % 2 else HumanMessage)(words) for turn, words in enumerate(said)]
    agent = create_agent(own.chat, system_prompt=prompt, middleware=[Limits(context)])
    reply: AnyMessage = agent.invoke({"messages": messages})["messages"][-1]
    return reply.text


def ask_for(context: Context, models: Models, role: Role, prompt: str, request: str, shape: type[Shape]) -> Shape:
    """JSON in plain text, which any model can give. A malformed reply gets one more try."""
    said = [request]
    for _ in range(2):
        reply = ask(context, models, role, prompt, said)
        try:
            return shape.model_validate_json("".join(re.findall(r"(?s)\{.*\}", reply)))
        except ValidationError as error:
            problems = json.dumps([[*problem["loc"], problem["msg"]] for problem in error.errors()[:5]])
            said += [reply, f"That is not the JSON that was asked for: {problems}. Send only the JSON."]
    raise ServiceError(f"The {role}'s model did not reply in the form asked for. Ask again, or choose another model.")
