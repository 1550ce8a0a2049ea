"""Answers and progress in a terminal."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rich import box
from rich.console import Console
from rich.markdown import Markdown
from rich.table import Table as Grid
from rich.text import Text

from sql_market_agent.evidence import Answer, Table
from sql_market_agent.evidence.cells import is_numeric, printed_rows
from sql_market_agent.evidence.events import Event, Progress, StepStarted
from sql_market_agent.evidence.provenance import cite, counted, footnotes, numbered_text, summary

MOST_ROWS = 30
MOST_PASSAGES = 3

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")  # a page's text must not steer the terminal


def print_markdown(text: str) -> None:
    console = Console()
    console.print(Markdown(_CONTROL.sub("", text), hyperlinks=console.is_terminal))


def print_answer(answer: Answer) -> None:
    console = Console()
    for result in answer.results:
        console.print(_literal(result.reading, "dim"))
    print_markdown(numbered_text(answer))
    for table in answer.tables:
        if table.rows and not table.detail:
            console.print("", _grid(table))
    for passage in answer.passages[:MOST_PASSAGES]:
        console.print("", _literal(cite(passage), "bold"), _literal(passage.text), sep="\n")
    if notes := footnotes(answer):
        print_markdown(notes)
    charts = f" · {counted(len(answer.charts), 'chart')}, in the app or with --export" if answer.charts else ""
    console.print(_literal(f"\n{summary(answer)}{charts}", "dim"))


@contextmanager
def progress_bar() -> Iterator[Callable[[Event], None]]:
    """A function that shows events on standard error, until the block ends."""
    from rich import progress

    columns = (progress.SpinnerColumn(), progress.TextColumn("{task.description}", markup=False), progress.BarColumn())
    with progress.Progress(*columns, console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task("Working", total=None)

        def show(event: Event) -> None:
            if isinstance(event, StepStarted):
                bar.update(task, description=f"Running {event.step.tool}")
            elif isinstance(event, Progress) and (event.done is not None or bar.tasks[0].total is None):
                total = None if event.done is None else 1
                bar.update(task, description=_CONTROL.sub("", event.text), total=total, completed=event.done)

        yield show


def _literal(text: str, style: str = "") -> Text:
    return Text(_CONTROL.sub("", text), style)


def _grid(table: Table) -> Grid:
    hidden = len(table.rows) - MOST_ROWS
    caption = f"and {counted(hidden, 'more row')}, with --json or --export" if hidden > 0 else None
    grid = Grid(title=_literal(table.title, "bold"), title_justify="left", caption=caption, box=box.SIMPLE_HEAD)
    for index, column in enumerate(table.columns):
        grid.add_column(_literal(column.name), justify="right" if is_numeric(table, index) else "left", overflow="fold")
    for row in printed_rows(table)[:MOST_ROWS]:
        grid.add_row(*map(_literal, row))
    return grid
