"""The `market-agent` command."""

from __future__ import annotations

import atexit
import gc
import json
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from sql_market_agent.errors import AssistantError
from sql_market_agent.evaluation.command import evaluate

if TYPE_CHECKING:
    from sql_market_agent import Assistant
    from sql_market_agent.evidence import Answer
    from sql_market_agent.evidence.events import Event

EXPORTS = (".xlsx", ".pdf", ".md")

as_of_option = click.option(
    "--as-of", type=click.DateTime(["%Y-%m-%d"]), metavar="YYYY-MM-DD", help="Answer as on this day."
)
sample_option = click.option("--sample", is_flag=True, help="Use the bundled sample prices, with no network.")


class _Commands(click.Group):
    def invoke(self, context: click.Context) -> Any:
        try:
            return super().invoke(context)
        except AssistantError as error:
            raise click.ClickException(str(error)) from None


@click.group(cls=_Commands, invoke_without_command=True)
@click.option("--port", type=click.IntRange(1, 65535), metavar="N", help="The app's port on this machine.")
@as_of_option
@sample_option
@click.version_option(package_name="sql-market-agent")
@click.pass_context
def main(context: click.Context, port: int | None, as_of: datetime | None, sample: bool) -> None:
    """An investment research assistant in which every number opens its source. With no command, opens the app."""
    # Imports make a great many objects that last. Looking among them for garbage slows every start and exit.
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)
    os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "__all__")  # looking for them reads every installed package
    if context.invoked_subcommand is None:
        from sql_market_agent.ui.launch import launch

        launch(port, as_of.date() if as_of else None, sample)


@main.command(short_help="Answer a question or a slash command.")
@click.argument("text", nargs=-1, required=True)
@click.option("--json", "as_json", is_flag=True, help="Print the whole answer as JSON.")
@click.option("--file", "files", multiple=True, type=click.Path(path_type=Path), help="Attach a file.")
@click.option("--thread", help="Continue an earlier thread, by the id in its JSON.")
@click.option("--export", type=click.Path(dir_okay=False, path_type=Path), help="Also save as .xlsx, .pdf or .md.")
@as_of_option
@sample_option
def ask(
    text: tuple[str, ...],
    as_json: bool,
    files: tuple[Path, ...],
    thread: str | None,
    export: Path | None,
    as_of: datetime | None,
    sample: bool,
) -> None:
    """Answer a question or a slash command, such as "/prices AAPL 2024"."""
    if export and export.suffix.lower() not in EXPORTS:
        raise click.BadParameter(f"the file must end in one of {', '.join(EXPORTS)}", param_hint="--export")
    if text[0].startswith("/python"):  # its process loads its libraries while this one loads ours
        from sql_market_agent import sandbox

        sandbox.start()
    with _progress() as on_event:
        answer = _assistant(as_of, sample).ask(" ".join(text), files, thread, on_event=on_event)
    try:
        if as_json:
            click.echo(json.dumps(answer.to_dict(), indent=2))
        else:
            _show(answer)
    finally:  # the reader of a pipe may have left
        if export and not answer.error:
            _save(answer, export)
    sys.exit(bool(answer.error))


@main.command()
@click.argument("symbols", nargs=-1)
@click.option("--list", "list_name", type=click.Choice(["starter", "sp500"]), help="Load a ready list.")
@click.option("--financials", is_flag=True, help="Load statements too.")
def sync(symbols: tuple[str, ...], list_name: str | None, financials: bool) -> None:
    """Load or refresh prices. With no symbols, refreshes all that are stored."""
    with _progress() as on_event:
        answer = _assistant().call("sync", on_event=on_event, companies=symbols, list=list_name, financials=financials)
    if answer.error:
        raise click.ClickException(answer.error)
    from sql_market_agent.terminal import print_markdown

    print_markdown(answer.text)
    sys.exit(any(result.notes for result in answer.results))


@main.command(short_help="Refresh stored data after each market close.")
@click.option("--check", is_flag=True, help="Only report whether a scheduler is running and reaches its database.")
def schedule(check: bool) -> None:
    """Keep refreshing stored prices, statements, filing lists and macro series after each market close."""
    from sql_market_agent.market.schedule import is_alive, keep_fresh
    from sql_market_agent.settings import read_settings

    settings = read_settings(sample=False)
    if not check:
        click.echo("Stored data is refreshed at 18:00 in New York on each trading day (Ctrl+C stops it).")
        keep_fresh(settings, lambda line: click.echo(f"{datetime.now():%Y-%m-%d %H:%M} {line}"))
    elif not is_alive(settings):
        raise click.ClickException("No scheduler has reached the database lately. Start one, or read its log.")


@main.command(short_help="Serve the tools to another assistant.")
@click.option("--file", "files", multiple=True, type=click.Path(exists=True, path_type=Path), help="Offer a file.")
@as_of_option
@sample_option
def mcp(files: tuple[Path, ...], as_of: datetime | None, sample: bool) -> None:
    """Serve the tools to another assistant, over standard input and output."""
    from sql_market_agent.mcp import serve

    serve(_assistant(as_of, sample), files)


@main.command(short_help="Save everything that is stored to one file.")
@click.argument("path", type=click.Path(dir_okay=False, path_type=Path))
def backup(path: Path) -> None:
    """Save threads, files, watchlists, screens and market data to a new file. The app can keep running."""
    from sql_market_agent.store.backup import back_up

    click.echo(f"Saved {_held(back_up(_assistant().database, path))} to {path}.")


@main.command(short_help="Load a backup into the database.")
@click.argument("path", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--replace", is_flag=True, help="Discard the threads and settings that the database holds now.")
def restore(path: Path, replace: bool) -> None:
    """Load a backup into the database, SQLite or Postgres, whichever it came from."""
    from sql_market_agent.store import backup

    click.echo(f"Restored {_held(backup.restore(_assistant().database, path, replace))}.")


@main.command()
def doctor() -> None:
    """Report on the database, each service, the model and the sandbox."""
    from sql_market_agent.doctor import examine

    findings = examine(_assistant())
    for finding in findings:
        verdict = click.style("ok  ", fg="green") if finding.ok else click.style("FAIL", fg="red")
        click.echo(f"{verdict} {finding.part:<14} {finding.detail}")
    sys.exit(not all(finding.ok for finding in findings))


main.add_command(evaluate)


def _assistant(as_of: datetime | None = None, sample: bool = False) -> Assistant:
    """Options count whether they stand before the command or after it."""
    from sql_market_agent import Assistant
    from sql_market_agent.settings import read_settings

    before = click.get_current_context().find_root().params
    settings = read_settings(sample=True) if sample or before["sample"] else read_settings()
    return Assistant(as_of=as_of or before["as_of"], settings=settings)


@contextmanager
def _progress() -> Iterator[Callable[[Event], None] | None]:
    if not sys.stderr.isatty():
        yield None
        return
    from sql_market_agent.terminal import progress_bar

    with progress_bar() as on_event:
        yield on_event


def _held(rows: dict[str, int]) -> str:
    from sql_market_agent.evidence.provenance import counted

    nouns = {"threads": "thread", "uploads": "file", "companies": "stored symbol"}
    return ", ".join(counted(rows[table], noun) for table, noun in nouns.items())


def _show(answer: Answer) -> None:
    if answer.error:
        raise click.ClickException(answer.error)
    from sql_market_agent.terminal import print_answer

    print_answer(answer)


def _save(answer: Answer, path: Path) -> None:
    from sql_market_agent.exports import export

    try:
        path.write_bytes(export([answer], path.suffix.lower().removeprefix(".")))
    except OSError as error:
        raise click.ClickException(f"Can't write {path}: {error.strerror}.") from None
