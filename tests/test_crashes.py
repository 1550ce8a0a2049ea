"""Our own side failing: the process, the disk, Postgres, the sandbox, the embedded model and the user's page."""

import resource
import shutil
import signal
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from datetime import date
from pathlib import Path
from unittest.mock import Mock

import psutil
import pytest
import sqlalchemy as sa

from sql_market_agent import Assistant
from sql_market_agent.agents.small import weights
from sql_market_agent.errors import ServiceError
from sql_market_agent.sandbox.forkserver import fork_server
from tests.everything import serve_everything
from tests.faults import Outage, is_plain, stored_data
from tests.test_agent import RETURN, cite
from tests.test_embedded_engine import COIN, tiny_model
from tests.world import TODAY

KILLED_AT_STATEMENT = """
import os, signal, sys
import sqlalchemy as sa
from sql_market_agent import Assistant

@sa.event.listens_for(sa.Engine, "after_cursor_execute")
def kill(connection, cursor, statement, *_):
    if statement.strip().startswith(sys.argv[1]):
        os.kill(os.getpid(), signal.SIGKILL)

Assistant().ask(sys.argv[2], thread=sys.argv[3])
"""


def kill_at(statement, question, thread=""):
    ended = subprocess.run([sys.executable, "-c", KILLED_AT_STATEMENT, statement, question, thread], timeout=120)
    assert ended.returncode == -signal.SIGKILL


@pytest.fixture
def before_a_split(world, database, assistant):
    """A thread, and a history of BOLT of which the next sync must replace every row."""
    world.today = date(2024, 5, 31)
    thread = assistant.ask("/sync BOLT").thread
    world.today = TODAY
    return thread


def assert_the_next_sync_works(assistant, world, thread):
    assert assistant.ask("/sync BOLT", thread=thread).error is None
    close = assistant.ask("/prices BOLT close 2024-05-31", thread=thread).figures[0]
    assert close.value == pytest.approx(world.stocks["BOLT"].closes["2024-05-31"] / 4)


def test_killed_in_a_sync_or_an_answer_it_stores_all_or_nothing(assistant, world, before_a_split):
    before, thread = stored_data(assistant), assistant.thread(before_a_split)
    for statement, question in [
        ("DELETE FROM yearly", "/sync BOLT"),
        ("INSERT INTO fetches", "/sync BOLT"),
        ("INSERT INTO answers", "/calculator 6 * 7"),
    ]:
        kill_at(statement, question, thread.id)
        assert (stored_data(assistant), len(thread.answers())) == (before, 1), statement
    assert_the_next_sync_works(assistant, world, thread.id)


def test_killed_in_a_migration_it_starts_again(assistant, database):
    kill_at("CREATE TABLE watchlists", "/date")
    assert assistant.ask("/prices ACME 2024").figures


def test_a_series_is_stored_with_those_computed_from_it_or_not_at_all(assistant, database, world, monkeypatch):
    serve_everything(world)
    monkeypatch.setattr("sql_market_agent.market.macro._compute", Mock(side_effect=ServiceError("It failed.")))
    assert assistant.ask("/macro 10-year treasury").error
    assert not any(stored_data(assistant).values())


@pytest.fixture
def small_disk(tmp_path):
    """The data folder, on a disk of its own where one can be mounted."""
    (home := tmp_path / "home").mkdir()
    subprocess.run(["mount", "-t", "tmpfs", "-o", "size=4m", "tmpfs", home], capture_output=True)
    yield home
    if home.is_mount():
        subprocess.run(["umount", "--lazy", home], check=True)


@contextmanager
def full_disk(assistant, home, request):
    """With no disk to fill, a limit on the size of files makes writes fail in the same places."""
    engine = assistant.market().database.engine
    if engine.dialect.name == "sqlite" and home.is_mount():
        (home / "ballast").write_bytes(bytes(shutil.disk_usage(home).free - 30_000))
        yield
        (home / "ballast").unlink()
    elif engine.dialect.name == "sqlite":
        usual = resource.getrlimit(resource.RLIMIT_FSIZE)
        room = Path(f"{engine.url.database}-wal").stat().st_size + 30_000
        resource.setrlimit(resource.RLIMIT_FSIZE, (room, usual[1]))
        try:
            yield
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, usual)
    elif not shutil.which("prlimit"):
        pytest.skip("prlimit is not installed")
    else:
        server = request.getfixturevalue("postgres")
        query = sa.text("SELECT pid FROM pg_stat_activity WHERE datname = current_database()")
        with engine.connect() as connection:
            for pid in connection.scalars(query).all():
                subprocess.run(["prlimit", f"--pid={pid}", "--fsize=1"], user=server.user, check=True)
        yield
        server.control("restart")


def test_a_full_disk_loses_nothing(small_disk, assistant, database, world, before_a_split, request):
    before = stored_data(assistant)
    with full_disk(assistant, small_disk, request):
        answer = assistant.ask("/sync BOLT", thread=before_a_split)
    assert is_plain(answer.error)
    assert "database failed" in answer.error
    assert stored_data(assistant) == before
    assert_the_next_sync_works(assistant, world, before_a_split)


@pytest.mark.parametrize("database", ["postgres"], indirect=True)
def test_postgres_restarting_in_a_question(assistant, world, model, postgres, before_a_split):
    before, thread = stored_data(assistant), before_a_split

    def restart(connection, cursor, statement, *_):
        if statement.startswith("DELETE FROM yearly"):
            postgres.control("restart")

    sa.event.listen(engine := assistant.market().database.engine, "after_cursor_execute", restart)
    assert is_plain(assistant.ask("/sync BOLT", thread=thread).error)
    sa.event.remove(engine, "after_cursor_execute", restart)
    assert stored_data(assistant) == before
    assert_the_next_sync_works(assistant, world, thread)

    model.play(RETURN, lambda request: postgres.control("restart") or cite(request))
    answer = Assistant().ask("How did Acme do in 2024?", thread=thread)
    assert answer.figures
    assert assistant.thread(thread).answers()[-1] == answer

    model.play(RETURN, lambda request: postgres.control("stop") or cite(request))
    try:
        answer, while_down = Assistant().ask("And again?", thread=thread), assistant.ask("/date")
    finally:
        postgres.control("start")
    assert answer.figures
    assert "not saved" in answer.text
    assert is_plain(while_down.error)
    assert assistant.ask("/sql SELECT count(*) FROM companies", thread=thread).figures[0].value == 2


@pytest.mark.browser
def test_the_answer_of_a_closed_tab_is_finished_and_stored(database, model, app, assistant):
    asked, closed = threading.Event(), threading.Event()
    model.play(lambda _: asked.set() or (closed.wait(60) and RETURN), cite)
    page = app.start()
    app.send("How did Acme do in 2024?")
    assert asked.wait(60)
    page.close()
    closed.set()
    thread, deadline = assistant.thread(assistant.threads()[0].id), time.monotonic() + 60
    while not thread.answers() and time.monotonic() < deadline:
        time.sleep(0.1)
    assert thread.answers()[0].figures == assistant.ask("/prices ACME return 2024", thread=thread.id).figures[:1]


def test_a_page_that_closes_ends_its_work_and_keeps_no_lock(assistant, database, world):
    class PageClosed(BaseException):
        """As Streamlit raises in a script whose tab has gone."""

    with Outage(world, "finance/chart", "hang") as outage:

        def draw(event):
            if "prices of" in getattr(event, "text", "") and outage.reached.wait(60):
                raise PageClosed

        with pytest.raises(PageClosed):
            assistant.view("prices", {"companies": ["ACME", "BOLT"]}, draw)
    assert assistant.ask("/prices ACME BOLT 2024").figures


def test_the_sandbox_killed_in_a_cell_comes_back_with_its_variables(assistant, database):
    thread = assistant.ask("/python kept = 42").thread
    with ThreadPoolExecutor(1) as pool:
        asking = pool.submit(assistant.ask, "/python while True: pass", thread=thread)
        children = psutil.Process(fork_server().process.pid).children
        while not asking.done():
            time.sleep(0.1)
            for child in children():
                with suppress(psutil.NoSuchProcess):
                    if child.status() == psutil.STATUS_RUNNING:
                        child.kill()
    assert is_plain(asking.result().error)
    assert assistant.ask("/python kept", thread=thread).figures[0].value == 42


@pytest.mark.parametrize("death", [RuntimeError("decode failed"), [{"error": {"code": 500, "type": "server_error"}}]])
def test_an_embedded_model_that_dies_is_loaded_again(tmp_path, monkeypatch, death):
    monkeypatch.setattr(weights, "user_cache_path", lambda _: tmp_path / "cache")
    monkeypatch.setenv("MARKET_AGENT_MODEL_THREADS", "1")
    models = Assistant(model=f"local:{tiny_model(tmp_path / 'tiny')}").models
    engine = models.engine(lambda _: None)
    engine.complete("Call it:", COIN)  # llama.cpp hangs if a server is dropped before it has begun to serve
    engine._server = Mock(**{"handle_completions.side_effect": death})
    with pytest.raises(ServiceError, match="Ask again"):
        engine.complete("Call it:", COIN)
    assert models.engine(lambda _: None).complete("Call it:", COIN).text in ("heads", "tails")
