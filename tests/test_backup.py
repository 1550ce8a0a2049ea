from pathlib import Path

import pytest
import sqlalchemy as sa

from sql_market_agent import Assistant
from sql_market_agent.store.database import all_tables
from sql_market_agent.store.preferences import save_preferences
from tests.test_cli import run


def contents(assistant):
    with assistant.market().database.read() as connection:
        tables = [table for table in all_tables() if table.name not in ("results", "paces")]
        return {table.name: sorted(map(repr, connection.execute(sa.select(table)))) for table in tables}


def work(assistant):
    thread = assistant.ask("/prices ACME BOLT 2024", files=[("notes é.txt", b"\x00\xff not text")]).thread
    assistant.ask("/calculator r1 * 2", thread=thread)
    save_preferences(assistant.market().database, assistant.owner, {"contact": "Tests tests@example.com"})
    return thread


def test_a_backup_of_sqlite_restores_whole_into_either_database(database, monkeypatch, tmp_path):
    with monkeypatch.context() as before:
        before.setenv("MARKET_AGENT_DATABASE_URL", f"sqlite:///{tmp_path}/before.db")
        first = Assistant()
        thread = work(first)
        assert "1 thread, 1 file" in run("backup", "saved.db").output
    assert run("restore", "saved.db").exit_code == 0
    second = Assistant()
    assert contents(second) == contents(first)
    assert second.ask("/calculator r2 + 1", thread=thread).error is None
    assert len(second.thread(thread).answers()) == 3


def test_restoring_discards_nothing_unless_told_to(assistant, database):
    work(assistant)
    saved = contents(assistant)
    run("backup", "saved.db")
    assistant.ask("/date")
    later = contents(assistant)
    assert "already exists" in run("backup", "saved.db").output
    assert "--replace" in run("restore", "saved.db").output
    assert contents(assistant) == later
    assert run("restore", "saved.db", "--replace").exit_code == 0
    assert contents(assistant) == saved


@pytest.mark.parametrize("damage", [lambda whole: whole[: len(whole) // 2], lambda _: b"", lambda _: b"some notes"])
def test_a_damaged_backup_changes_nothing(assistant, damage):
    work(assistant)
    run("backup", "saved.db")
    Path("saved.db").write_bytes(damage(Path("saved.db").read_bytes()))
    before = contents(assistant)
    assert "not a whole backup" in run("restore", "saved.db", "--replace").output
    assert contents(assistant) == before
