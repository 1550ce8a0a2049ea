"""`@tool`: a user's typed function as a tool, stored and cited like ours."""

import inspect
from collections.abc import Callable, Mapping
from decimal import Decimal
from functools import wraps
from numbers import Real
from typing import Any

import pandas as pd

from sql_market_agent.errors import AssistantError, InputError, NoDataError
from sql_market_agent.evidence import Column, Figure, Result, Rows, Table, escape
from sql_market_agent.evidence.table import plain, plain_rows
from sql_market_agent.tools.context import Context
from sql_market_agent.tools.definition import Tool


class OwnTool(Tool):
    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        """The user's function can still be called as it was written."""
        return inspect.unwrap(self.function)(*args, **kwargs)


def tool(function: Callable[..., Any]) -> OwnTool:
    """Make a tool of a typed function. Its docstring tells the model when to use it.

    It may return a number, a dict of named numbers, a DataFrame, text or a `Result`.
    """

    @wraps(function)
    def run(_: Context, /, **arguments: Any) -> Result:
        try:
            value = function(**arguments)
        except AssistantError:
            raise
        except Exception as error:
            raise InputError(f"{function.__name__} failed: {type(error).__name__}: {error}") from error
        call = f"{function.__name__}({', '.join(f'{name}={value!r}' for name, value in arguments.items())})"
        return _as_result(value, function.__name__, call)

    signature = inspect.signature(function)
    context = inspect.Parameter("_", inspect.Parameter.POSITIONAL_ONLY)
    run.__signature__ = signature.replace(parameters=[context, *signature.parameters.values()])  # type: ignore[attr-defined]
    return OwnTool(run, reuse="private")


def _as_result(value: object, name: str, call: str) -> Result:
    source = Rows(provider=f"Your tool {name}", method=call, count=1)
    if isinstance(value, Result):
        return value
    if isinstance(value, pd.DataFrame):
        frame = value if isinstance(value.index, pd.RangeIndex) else value.reset_index()
        columns = tuple(Column(name=str(column)) for column in frame)
        table = Table(title=call, columns=columns, rows=plain_rows(frame), source=source)
        return Result(text=f"{escape(call)} gave the table below.", reading=call, tables=(table,))
    if isinstance(value, str):
        return Result(text=escape(value), reading=call)
    lines, figures = [], []
    for key, item in value.items() if isinstance(value, Mapping) else [(name, value)]:
        label = str(key).replace("_", " ")
        if isinstance(item, Real | Decimal) and not isinstance(item, bool) and plain(float(item)) is not None:
            figures.append(Figure(label=f"{label}, from {call}", value=float(item), metric=str(key), source=source))
            lines.append(f"{escape(label)}: {figures[-1].mark}")
        elif item is not None:
            lines.append(escape(f"{label}: {item}"))
    if not lines:
        raise NoDataError(f"{call} returned nothing.")
    return Result(text="; ".join(lines) + ".", reading=call, figures=tuple(figures))
