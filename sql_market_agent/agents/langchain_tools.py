"""Our tools as LangChain tools. The model reads a digest of each result; the step itself is the artifact."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

from langchain_core.tools import BaseTool, StructuredTool

from sql_market_agent.agents.digest import digest
from sql_market_agent.agents.toolbox import PLAIN
from sql_market_agent.evidence import Step
from sql_market_agent.tools.context import Context
from sql_market_agent.tools.definition import Tool
from sql_market_agent.tools.running import run_step

TAKE_AMOUNTS = ("calculator", "prices", "portfolio", "valuation")
FOR_FILES = ("file", "read_as")  # arguments that would only cost tokens until a file is attached


def as_langchain_tools(context: Context, tools: Iterable[Tool], only_quotes: bool = False) -> list[BaseTool]:
    """A model that `only_quotes` can't write a number of its own, so those in its calls are the user's."""
    unused = () if context.thread.uploads() else FOR_FILES
    return [
        _as_langchain_tool(
            replace(context, by="user" if only_quotes and tool.name in TAKE_AMOUNTS else "model"),
            tool,
            unused if tool.name in PLAIN else (),
        )
        for tool in tools
    ]


def _as_langchain_tool(context: Context, tool: Tool, unused: Sequence[str]) -> BaseTool:
    def run(**args: Any) -> tuple[str, Step]:
        step = run_step(context, tool, args)
        return digest(step), step

    schema = tool.schema()
    schema["properties"] = {name: about for name, about in schema["properties"].items() if name not in unused}
    return StructuredTool(
        name=tool.name,
        description=tool.description,
        args_schema=schema,  # as JSON, so that the tool's own validation words the errors
        func=run,
        response_format="content_and_artifact",
    )
