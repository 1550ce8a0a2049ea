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
        args_schema=terse_schema(tool),  # as JSON, so that the tool's own validation words the errors
        func=run,
        response_format="content_and_artifact",
    )


def terse_schema(tool: Tool) -> dict[str, Any]:
    """The arguments' JSON schema without titles, defaults and nulls, which cost tokens on every call."""
    schema = tool.arguments.model_json_schema()
    for argument in schema["properties"].values():
        kinds = [kind for kind in argument.pop("anyOf", []) if kind != {"type": "null"}]
        argument.update(kinds[0] if len(kinds) == 1 else {"anyOf": kinds} if kinds else {})
        argument.pop("title", None)
        argument.pop("default", None)
    return {key: value for key, value in schema.items() if key not in ("title", "additionalProperties")}
