"""Tool calls, each of which opens to show its arguments and any SQL or code."""

import json
from collections.abc import Sequence

import streamlit as st

from sql_market_agent.evidence import Code, Figure, Step, Table
from sql_market_agent.evidence.result import Task
from sql_market_agent.ui.markup import literal

LANGUAGES = {("sql", "query"): "sql", ("python", "code"): "python"}  # the arguments that are programs
MOST_LABEL_CHARACTERS = 90
SIGNS = {
    "waiting": ":gray[:material/radio_button_unchecked:]",
    "running": ":blue[:material/pending:]",
    "done": ":green[:material/check_circle:]",
    "failed": ":orange[:material/error:]",
}


def show_steps(steps: Sequence[Step]) -> None:
    for step in steps:
        icon = ":material/check_circle:" if step.result else ":material/error:" if step.error else "spinner"
        with st.expander(_label(step), icon=icon, type="step"):
            _details(step)


def show_plan(tasks: Sequence[Task], in_full: bool = False) -> None:
    """A line for each task. In full, it has the task's time and what it read or decided."""
    lines = []
    for task in tasks:
        lines.append(f"{SIGNS[task.state]} :gray[{literal(task.role)}] {literal(task.title)}")
        if in_full:
            lines[-1] += f" :small[:gray[{literal(' · '.join(filter(None, [f'{task.seconds:.2f} s', task.detail])))}]]"
    if lines:
        st.markdown("  \n".join(lines))


def _label(step: Step) -> str:
    """The same from start to finish, or a step that is open would close."""
    given = (name if value is True else value for name, value in step.args.items())
    values = (", ".join(map(str, value)) if isinstance(value, list) else value for value in given)
    about = " · ".join(str(value) for value in values if value)
    cut = "…" if len(about) > MOST_LABEL_CHARACTERS else ""
    return f"**{literal(step.tool)}** {literal(about[:MOST_LABEL_CHARACTERS])}{cut}"


def _details(step: Step) -> None:
    plain = {name: value for name, value in step.args.items() if (step.tool, name) not in LANGUAGES}
    if lines := [
        f"{name}: {json.dumps(value, ensure_ascii=False)}" for name, value in plain.items() if value is not None
    ]:
        st.code("\n".join(lines), "yaml", wrap_lines=True)
    for code, language in _programs(step).items():
        st.code(code, language, wrap_lines=True)
    if step.error:
        st.caption(literal(step.error))
    elif step.result:
        show_plan(step.result.log, in_full=True)
        st.caption(f"Result {step.handle}, in {step.seconds:.2f} s")


def _programs(step: Step) -> dict[str, str]:
    """What was passed in, and what a nested agent wrote."""
    passed = {
        str(step.args[name]): kind
        for (tool, name), kind in LANGUAGES.items()
        if tool == step.tool and step.args.get(name)
    }
    held: list[Figure | Table] = [*step.result.figures, *step.result.tables] if step.result else []
    return passed | {part.source.code: part.source.language for part in held if isinstance(part.source, Code)}
