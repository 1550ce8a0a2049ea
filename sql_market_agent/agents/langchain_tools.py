"""Our tools as LangChain tools. The model reads a digest of each result; the step itself is the artifact."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from langchain_core.tools import BaseTool, StructuredTool

from sql_market_agent.agents.digest import digest
from sql_market_agent.evidence import Step
from sql_market_agent.tools.context import Context
from sql_market_agent.tools.definition import Tool
from sql_market_agent.tools.running import run_step


def as_langchain_tools(context: Context, tools: Iterable[Tool]) -> list[BaseTool]:
    return [_as_langchain_tool(replace(context, by="model"), tool) for tool in tools]


def _as_langchain_tool(context: Context, tool: Tool) -> BaseTool:
    def run(**args: Any) -> tuple[str, Step]:
        step = run_step(context, tool, args)
        return digest(step), step

    return StructuredTool(
        name=tool.name,
        description=tool.description,
        args_schema=tool.schema(),  # as JSON, so that the tool's own validation words the errors
        func=run,
        response_format="content_and_artifact",
    )
