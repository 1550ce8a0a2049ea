"""Running cells as a notebook does: they share their variables, and the last expression is the value."""

import ast
import random
import traceback
import warnings
from contextlib import redirect_stderr, redirect_stdout
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd

from sql_market_agent.sandbox.inside.output import Output, line
from sql_market_agent.sandbox.messages import Cell, Failure, Grid, Reply

ISO_DATE = r"\d{4}-\d\d-\d\d(?: \d\d:\d\d:\d\d)?"


class Notebook:
    def __init__(self) -> None:
        self._variables: dict[str, Any] = {"__name__": "__main__", "pd": pd, "np": np, "plt": plt}
        self._count = 0
        # Seeded, so that cells which are run again give their variables the same values.
        random.seed(0)
        np.random.seed(0)
        plt.show = lambda *_, **__: None  # every figure is shown when its cell ends
        warnings.formatwarning = lambda message, category, *_, **__: f"{category.__name__}: {message}\n"
        warnings.filterwarnings("ignore", module="joblib")  # it says that it will use one process
        plt.rcParams.update({"figure.figsize": (8, 4.5), "axes.spines.top": False, "axes.spines.right": False})
        pd.set_option("display.width", 160, "display.max_columns", 30)

    def run(self, cell: Cell) -> Reply:
        self._count += 1
        name, output = f"<cell {self._count}>", Output()
        try:
            for handle, given in cell.inputs.items():
                if handle not in self._variables:  # the code may have changed it, or have its own `r2`
                    self._variables[handle] = _frame(given) if isinstance(given, Grid) else given
            with redirect_stdout(output), redirect_stderr(output):
                return output.reply(self._evaluate(cell.code, name))
        except BaseException as error:  # noqa: BLE001 - whatever the code raises is its outcome
            return Reply(failure=_failure(error, name))
        finally:
            plt.close("all")

    def _evaluate(self, code: str, name: str) -> object:
        module = ast.parse(code, name)
        shown = None
        if module.body and isinstance(last := module.body[-1], ast.Expr):
            module.body.pop()
            shown = compile(ast.Expression(last.value), name, "eval")
        exec(compile(module, name, "exec"), self._variables)
        return eval(shown, self._variables) if shown else None


def _frame(grid: Grid) -> pd.DataFrame:
    frame = pd.DataFrame(list(grid.rows), columns=list(grid.columns))
    for position, (_, column) in enumerate(list(frame.items())):
        if isinstance(column.dtype, pd.StringDtype) and column.dropna().str.fullmatch(ISO_DATE).all():
            days = pd.to_datetime(column, format="ISO8601", errors="coerce")
            if days.count() == column.count():
                frame.isetitem(position, days.array)
    return frame


def _failure(error: BaseException, name: str) -> Failure:
    if isinstance(error, SyntaxError) and error.filename == name:
        return Failure(message=line(f"{type(error).__name__}: {error.msg}"), line=error.lineno)
    lines = [number for frame, number in traceback.walk_tb(error.__traceback__) if frame.f_code.co_filename == name]
    kind = "MemoryError" if isinstance(error, MemoryError) else type(error).__name__
    return Failure(message=line(f"{kind}: {error}".removesuffix(": ")), line=lines[-1] if lines else None)
