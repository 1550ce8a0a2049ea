"""Running a tool as one step of an answer, from a stored result where there is one."""

import hashlib
import json
import time
from collections.abc import Mapping
from dataclasses import replace
from importlib.metadata import version
from typing import Any

from pydantic_core import to_jsonable_python

from sql_market_agent.errors import AssistantError
from sql_market_agent.evidence import Result, Step, escape
from sql_market_agent.evidence.events import StepFinished, StepStarted
from sql_market_agent.store.fetches import data_version
from sql_market_agent.store.results import load_result, save_result
from sql_market_agent.tools.context import Context
from sql_market_agent.tools.definition import Tool

REUSE_SECONDS = 15 * 60
_VERSION = version("sql-market-agent")


def run_step(context: Context, tool: Tool, args: Mapping[str, Any]) -> Step:
    """Run a tool, report it and record it. A failure becomes the step's error."""
    step = Step(handle=context.turn.new_handle(), tool=tool.name, args=to_jsonable_python(args, fallback=str))
    context.market.report(StepStarted(step))
    started = time.perf_counter()
    outcome: dict[str, Any]
    try:
        outcome = {"result": _run_guarded(context, tool, args)}
    except AssistantError as error:
        outcome = {"error": str(error)}
    step = step.model_copy(update={**outcome, "seconds": round(time.perf_counter() - started, 3)})
    context.turn.record(step)
    context.market.report(StepFinished(step))
    return step


def run_tool(context: Context, tool: Tool, args: Mapping[str, Any]) -> Result:
    arguments = tool.validate(args)
    market = replace(context.market, notes=[])
    loaded, before = len(market.loaded), data_version(market.database)
    if tool.reuse != "never" and (stored := load_result(market.database, _key(context, tool, arguments, before))):
        return stored
    result = tool.function(replace(context, market=market), **arguments)
    if market.notes:
        return result.model_copy(update={"notes": (*result.notes, *map(escape, dict.fromkeys(market.notes)))})
    if tool.reuse != "never" and not result.partial:
        # Only this question's loads are counted: after anyone else's, the result may be out of date, and isn't found.
        key = _key(context, tool, arguments, before + len(market.loaded) - loaded)
        thread = context.thread.id if _is_private(context, tool) else None
        save_result(market.database, key, result, REUSE_SECONDS, thread)
    return result


def _run_guarded(context: Context, tool: Tool, args: Mapping[str, Any]) -> Result:
    """Every step passes here, so that no model can send a file's contents out or pass off a number as traced."""
    if context.by == "model":
        from sql_market_agent.tools.guards import keep_files_private

        keep_files_private(context, tool.name, args)
    result = run_tool(context, tool, args)
    # A user's command may have had a model write its query.
    if context.by == "model" or any(getattr(source, "by", None) == "model" for source in result.sources()):
        from sql_market_agent.tools.guards import vetted_in

        return vetted_in(context, tool.name, args, result)
    return result


def _is_private(context: Context, tool: Tool) -> bool:
    return tool.reuse == "private" or bool(context.thread.uploads())


def _key(context: Context, tool: Tool, arguments: Mapping[str, Any], data: int) -> str:
    market = context.market
    parts: list[object] = [_VERSION, tool.name, arguments, context.by, market.as_of, market.today, data]
    parts.append(bool(market.settings.contact))  # it decides whether the SEC can be asked
    if _is_private(context, tool):
        parts += [context.thread.id, context.thread.uploads()]
    return hashlib.sha256(json.dumps(parts, default=str, sort_keys=True).encode()).hexdigest()
