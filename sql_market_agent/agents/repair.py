"""One more model call for an answer that fails the check."""

from collections.abc import Callable
from typing import Any

from langchain.agents.middleware import AgentMiddleware, ModelRequest, ModelResponse
from langchain_core.messages import AIMessage, HumanMessage

from sql_market_agent.checking.check import check
from sql_market_agent.errors import AssistantError
from sql_market_agent.tools.context import Context
from sql_market_agent.tools.guards import support_in

MOST_FAULTS_TOLD = 12
REQUEST = """Code checked your answer against the results, and these failed:
{faults}
Write the whole answer again, calling no tool. Cite the right {{{{id}}}} for each, or leave it out."""


class Repair(AgentMiddleware):
    """Put it outside Limits, so that the call counts against the caps. Unless it is better, the first reply stands."""

    def __init__(self, context: Context) -> None:
        self.context = context

    def wrap_model_call(
        self, request: ModelRequest[None], handler: Callable[[ModelRequest[None]], ModelResponse[Any]]
    ) -> ModelResponse[Any]:
        first = handler(request)
        if not (answer := _answer(first)):
            return first
        support = support_in(self.context)
        if not (faults := check(answer.text, support).faults):
            return first
        asked = HumanMessage(REQUEST.format(faults="\n".join(f"- {fault}" for fault in faults[:MOST_FAULTS_TOLD])))
        try:
            second = handler(request.override(messages=[*request.messages, answer, asked]))
        except AssistantError:
            return first
        repaired = _answer(second)
        return second if repaired and len(check(repaired.text, support).faults) < len(faults) else first


def _answer(response: ModelResponse[Any]) -> AIMessage | None:
    """The reply, if it is the model's last word."""
    last = response.result[-1]
    return last if isinstance(last, AIMessage) and last.text.strip() and not last.tool_calls else None
