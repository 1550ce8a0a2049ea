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
from sql_market_agent.market.market import Market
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
    if tool.reuse == "never":
        return _noted(tool.function(replace(context, market=market), **arguments), market)
    loaded, data = len(market.loaded), data_version(market.database)
    key, _ = _place(context, tool, arguments, data)
    if stored := load_result(market.database, key):
        return stored
    result = tool.function(replace(context, market=market), **arguments)
    if not (market.notes or result.partial):
        # Only this question's loads are counted: after anyone else's, the result may be out of date, and isn't found.
        key, thread = _place(context, tool, arguments, data + len(market.loaded) - loaded)
        save_result(market.database, key, result, REUSE_SECONDS, thread)
    return _noted(result, market)


def _noted(result: Result, market: Market) -> Result:
    notes = (*result.notes, *map(escape, dict.fromkeys(market.notes)))
    return result.model_copy(update={"notes": notes}) if market.notes else result


def _run_guarded(context: Context, tool: Tool, args: Mapping[str, Any]) -> Result:
    """Every step passes here, so that no model can send a file's contents out or pass off a number as traced."""
    if context.by == "model":
        from sql_market_agent.tools.guards import keep_files_private

        keep_files_private(context, tool.name, args)
    result = run_tool(context, tool, args)
    # A user's command may have had a model write its query.
    if context.by == "model" or any(vars(source).get("by") == "model" for source in result.sources()):
        from sql_market_agent.tools.guards import vetted_in

        return vetted_in(context, tool.name, args, result)
    return result


def _place(context: Context, tool: Tool, arguments: Mapping[str, Any], data: int) -> tuple[str, str | None]:
    """The key that a result is stored under, and the thread that it is private to, if any."""
    market, uploads = context.market, context.thread.uploads()
    thread = context.thread.id if tool.reuse == "private" or uploads else None
    parts = [_VERSION, tool.name, arguments, context.by, market.as_of, market.today, data, thread, uploads]
    parts.append(bool(market.settings.contact))  # it decides whether the SEC can be asked
    return hashlib.sha256(json.dumps(parts, default=str, sort_keys=True).encode()).hexdigest(), thread
