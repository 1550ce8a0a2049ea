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
from sql_market_agent.agents.small.forms.every import FORMS
from sql_market_agent.agents.small.forms.own import own_examples, own_form
from sql_market_agent.agents.small.forms.refusals import DECLINE
from sql_market_agent.agents.small.forms.screens import screen_among
from sql_market_agent.agents.small.reading.asked import read_question
from sql_market_agent.agents.small.reading.question import Question
from sql_market_agent.agents.small.reading.subjects import WHICH_COMPANY
from sql_market_agent.evidence.events import Progress
from sql_market_agent.tools.context import Context
from sql_market_agent.tools.definition import Tool

NEED_CODE = ("python",)  # tools that only a model which can program should call


def completer(context: Context, models: Models) -> Complete:
    """Load the model, which is not charged to the question's time, and count each use with its tokens."""
    started = time.monotonic()
    models.warm(context.market.report)
    engine = models.engine(context.market.report)
    context.turn.started += time.monotonic() - started

    def complete(prompt: str, grammar: str) -> str:
        completion = engine.complete(prompt, grammar)
        context.turn.spend(1, completion.input_tokens, completion.output_tokens)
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
        """To decline or to ask back, a form raises InputError, and its words are the answer."""
        context = self.context
        context.market.report(Progress("Reading the question"))
        covered = {*(form.tool for form in FORMS), *NEED_CODE}
        others = [tool for name, tool in self.tools.items() if name not in covered]
        forms = [form for form in FORMS if not form.tool or form.tool in list(self.tools)]
        forms += [own_form(tool, context.market, self.complete) for tool in others]
        chosen = choose(_asked(context), forms, self.complete, own_examples(others))
        return [{"name": call.tool, "args": call.args, "id": f"chosen_{number}"} for number, call in enumerate(chosen)]


def _asked(context: Context) -> Question:
    """A company alone, in reply to our asking which is meant, completes the question before it."""
    question, earlier = read_question(context, context.turn.question), context.turn.earlier
    if earlier and earlier[-1].error == WHICH_COMPANY and len(question.parts) <= 2:
        return read_question(context, f"{earlier[-1].question.rstrip('?.')} for {question.text}")
    return question


def screen_query(context: Context, models: Models, text: str) -> str:
    """The SQL for a question that is put to the database."""
    complete, question = completer(context, models), read_question(context, text)
    (call,) = choose(question, [screen_among(context.market, question), DECLINE], complete)
    return str(call.args["query"])
