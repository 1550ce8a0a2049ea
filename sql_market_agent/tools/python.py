import re
from collections.abc import Sequence
from functools import partial
from typing import Annotated

from sql_market_agent import sandbox
from sql_market_agent.errors import InputError, ServiceError
from sql_market_agent.evidence import Code, Column, Figure, Picture, Result, Step, Table, escape
from sql_market_agent.evidence.markup import MARK
from sql_market_agent.sandbox import limits
from sql_market_agent.sandbox.libraries import is_readable
from sql_market_agent.sandbox.messages import Cell, Failure, Grid, Reply
from sql_market_agent.tools.context import Context
from sql_market_agent.tools.definition import define

FAILED = "The code failed"  # begins the error of a cell that raised, whose earlier lines still took effect
FENCED = re.compile(r"\s*```(?:python|py)?\n(.*)\n\s*```\s*", re.DOTALL)
CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")

CLOSED = "Python here has no network, files, processes or threads: name an earlier result (r1) or a table (see /table)."
ADVICE = {
    "MemoryError": f"The limit is {limits.MEMORY_BYTES // 2**30} GB: work on less data at a time.",
    "PermissionError": CLOSED,
    "FileNotFoundError": CLOSED,
    "URLError": CLOSED,
    "ConnectionError": CLOSED,
    "ModuleNotFoundError": "Nothing can be installed here; pandas, numpy, scipy and matplotlib are there.",
}
VARIABLES = {
    "restored": "Earlier code was run again to restore its variables. Any set by the clock or by chance may differ.",
    "lost": "Earlier code could not be run again within the limits, so its variables are gone.",
}
CUT = "The output was over a limit on its text, rows, columns or charts, so only its first part is shown."


@define("/python r1.describe()", "/python pd.Series([3, 1, 2]).plot()", reuse="never")
def python(context: Context, code: Annotated[str, "end with an expression: a number, DataFrame or Series"]) -> Result:
    """Run Python (pd, np, plt) when no other tool computes it. No network or files. Variables last; plots are shown.
    Earlier and attached tables are DataFrames by their names (r1, r1_2), and a figure's id is its value."""
    if not code.strip() or len(code) > limits.MOST_CODE:
        raise InputError(f"Give some Python, up to {limits.MOST_CODE:,} characters. Try /python 2 ** 10")
    if not (status := sandbox.status(context.turn.stop)).on:
        raise ServiceError(status.sentence)
    if is_readable(context.market.settings.home):
        raise InputError("Code could read the data folder, which is among Python's libraries. Set MARKET_AGENT_HOME.")
    context.recall()
    steps = context.steps()
    earlier = [
        (_bare(str(step.args["code"])), partial(_earlier_cell, context, str(step.args["code"]), steps[:position]))
        for position, step in enumerate(steps)
        if step.tool == "python" and (step.result or str(step.error).startswith(FAILED))
    ]
    attached, caveats = _attached(context, code)
    cell = _cell(code, steps, attached)
    # A new answer on how to read a file starts a new process, so that no variable keeps the old reading.
    notebook = context.thread.id + "".join(upload.read_as for upload in context.thread.uploads())
    reply, variables = sandbox.run_cell(notebook, cell, earlier, context.turn.stop)
    notes = [VARIABLES[variables]] if variables in VARIABLES else []
    if reply.failure:
        raise InputError(" ".join([_worded(reply.failure), *notes]))
    return _result(reply, Code(language="python", code=cell.code, by=context.by), [*notes, *map(escape, caveats)])


def _bare(code: str) -> str:
    return fenced[1] if (fenced := FENCED.fullmatch(code)) else code


def _attached(context: Context, code: str) -> tuple[dict[str, Grid], list[str]]:
    if not context.thread.uploads():
        return {}, []
    from sql_market_agent.tools.attached_data import for_python

    return for_python(context.thread, code)


def _earlier_cell(context: Context, code: str, steps: Sequence[Step]) -> Cell:
    return _cell(code, steps, _attached(context, code)[0])


def _cell(code: str, steps: Sequence[Step], attached: dict[str, Grid]) -> Cell:
    """The code, with those of the earlier tables and figures that it names."""
    names = set(re.findall(r"\w+", code))
    ids = {name for name in names if MARK.fullmatch("{{" + name + "}}")}
    inputs: dict[str, Grid | float] = {**attached}
    for step in steps:
        if not (result := step.result):
            continue
        if ids:
            inputs |= {id: figure.value for id, figure in result.citable().items() if id in ids}
        if step.handle in names and result.figures and not result.tables:
            inputs[step.handle] = result.figures[0].value
        for number, table in enumerate(result.tables, 1):
            for name in names & {f"{step.handle}_{number}", *([step.handle] if number == 1 else [])}:
                inputs[name] = Grid(columns=[column.name for column in table.columns], rows=table.values())
    return Cell(code=_bare(code), inputs=inputs)


def _worded(failure: Failure) -> str:
    where = f" at line {failure.line}" if failure.line else ""
    advice = ADVICE.get(failure.message.partition(":")[0], "")
    return f"{FAILED}{where}: {CONTROL.sub('', failure.message).rstrip('.')}. {advice}".strip()


def _result(reply: Reply, source: Code, notes: Sequence[str]) -> Result:
    value, said, figures, tables = reply.value, [], [], []
    if isinstance(value, float):
        figures.append(Figure(label=f"Python: {source.code.strip().splitlines()[-1][:80]}", value=value, source=source))
        said.append(f"The result is {figures[0].mark}.")
    elif isinstance(value, Grid):
        columns = tuple(Column(name=name) for name in value.columns)
        tables.append(Table(title="Python result", columns=columns, rows=value.rows, source=source))
        said.append("The result is in the table." if value.rows else "The result is a table with no rows.")
    texts = [text.rstrip() for text in (reply.printed, value) if isinstance(text, str) and text.strip()]
    if texts:
        said.append(_literal("\n".join(texts)))
    charts = tuple(Picture(title=drawing.title, png=drawing.png) for drawing in reply.drawings)
    nothing = "The code drew what is shown." if charts else "The code ran, with no output."
    return Result(
        text="\n\n".join(said) or nothing,
        notes=(*notes, *([CUT] if reply.cut else [])),
        figures=tuple(figures),
        tables=tuple(tables),
        charts=charts,
    )


def _literal(text: str) -> str:
    """A code block that the text can't close, with an invisible joiner in anything that looks like a figure's mark."""
    text = MARK.sub(lambda mark: "{\N{WORD JOINER}" + mark[0][1:], CONTROL.sub("", text))
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}text\n{text}\n{fence}"
