"""What is one owner's stays theirs, and keys go only to their services."""

import io
import json
import logging
import sqlite3
import threading
import uuid
import zipfile
from contextlib import closing

import psycopg
import pytest
import sqlalchemy as sa
import sqlglot

from sql_market_agent import Assistant
from sql_market_agent.doctor import examine
from sql_market_agent.errors import InputError, ServiceError
from sql_market_agent.exports import export
from sql_market_agent.store import query
from sql_market_agent.store.backup import back_up
from sql_market_agent.store.database import all_tables, close_databases
from sql_market_agent.store.parsed_query import Query
from sql_market_agent.store.reader import as_reader, require_reader
from sql_market_agent.store.screens import delete_screen, load_screens, save_screen
from sql_market_agent.store.secrets import shared_secret
from sql_market_agent.store.threads import search_threads
from sql_market_agent.store.views import VIEWS
from sql_market_agent.store.watchlists import delete_watchlist, load_watchlists, save_watchlist
from tests.scripted import call
from tests.world import TODAY

MARKET_TABLES = {"companies", "listings", "prices", "yearly", "reporters", "summaries"}
MARKET_TABLES |= {"price_bases", "macro_series", "macro_observations", "multiples"}
KEYS = {"OPENAI_API_KEY": "sk-canary-model", "TAVILY_API_KEY": "tvly-canary-search"}


@pytest.fixture
def owners(database):
    return Assistant(TODAY, owner="https://id.example 1"), Assistant(TODAY, owner="https://id.example 2")


def test_no_id_handle_name_or_stored_result_reaches_another_owners_chat(owners):
    ana, ben = owners
    total = "/sql SELECT sum(paid) FROM mine"
    hers = ana.ask(total, [("mine.csv", b"Name,Paid\nA,7000\nB,351")])
    ana.ask("/python kept = 7351", thread=hers.thread)
    assert hers.figures[0].value == 7351

    assert ben.threads() == []
    assert search_threads(ben.market().database, ben.owner, "paid") == set()
    for id in (hers.thread, ana.desk().id):
        assert "no such thread" in ben.ask("/calculator r1", thread=id).error
    for question in (total, "/calculator r1 + 0", "/python r1", "/python kept", "/table", "/portfolio mine.csv"):
        assert ben.ask(question).error
    assert ben.ask(total, [("mine.csv", b"Name,Paid\nA,1\nB,2")]).figures[0].value == 3
    assert len(ana.thread(hers.thread).answers()) == 2


def test_a_search_is_not_served_from_another_owners_result(owners, world):
    world.serve("tavily", {"results": [{"title": "News", "content": "Acme buys.", "url": "https://news.example/1"}]})
    assert [owner.ask("/search acme bid").error for owner in owners] == [None, None]
    assert len(world.asked("tavily")) == 2


def test_lists_and_screens_of_the_same_name_are_kept_apart(owners):
    database, (ana, ben) = owners[0].market().database, (assistant.owner for assistant in owners)
    save_watchlist(database, ana, "Ideas", ["ACME"])
    save_screen(database, ana, "Cheap", "{}")
    assert (load_watchlists(database, ben), load_screens(database, ben)) == ({}, {})
    save_watchlist(database, ben, "Ideas", ["BOLT"], was="Ideas")
    delete_watchlist(database, ben, "Ideas")
    delete_screen(database, ben, "Cheap")
    assert load_watchlists(database, ana)["Ideas"].symbols == ("ACME",)
    assert load_screens(database, ana) == {"Cheap": "{}"}


def test_even_past_the_guard_sql_reads_only_market_tables(assistant, database, monkeypatch):
    def can_read(table):
        monkeypatch.setattr(query, "rewrite", lambda *_: f"SELECT * FROM {table}")
        try:
            return bool(query.run_query(assistant.market().database, unguarded, None, threading.Event()))
        except InputError:
            return False

    unguarded = Query(sqlglot.parse_one("SELECT 1"), tuple(VIEWS))
    assert set(filter(can_read, (table.name for table in all_tables()))) == MARKET_TABLES


@pytest.fixture
def postgres_user(postgres, monkeypatch):
    """Point the settings at a new database, whose owner has the given rights."""

    def create(rights):
        name = f"user_{uuid.uuid4().hex}"
        with psycopg.connect(postgres.url, autocommit=True) as connection:
            connection.execute(f"CREATE ROLE {name} LOGIN {rights}")
            connection.execute(f"CREATE DATABASE {name} OWNER {name}")
        monkeypatch.setenv("MARKET_AGENT_DATABASE_URL", f"postgresql://{name}@127.0.0.1:{postgres.port}/{name}")
        return name

    return create


def test_sql_has_a_login_that_cannot_write_or_become_the_app(postgres_user):
    user = postgres_user("CREATEROLE")
    database = Assistant().market().database
    for statement in (f"SET ROLE {user}", "RESET ROLE; TABLE threads", "DELETE FROM prices", "CREATE TABLE t ()"):
        with as_reader(database) as connection, pytest.raises(sa.exc.ProgrammingError, match="permission denied"):
            connection.exec_driver_sql(statement)


def test_a_user_who_may_not_create_roles_still_has_sql_but_not_for_a_team(postgres_user):
    postgres_user("NOCREATEROLE")
    assistant = Assistant(TODAY)
    assert (
        assistant.ask("/sql SELECT sum(paid) FROM mine", [("mine.csv", b"Name,Paid\nA,1\nB,2")]).figures[0].value == 3
    )
    assert "no table threads" in assistant.ask("/sql SELECT * FROM threads").error
    with pytest.raises(ServiceError, match="CREATEROLE"):
        require_reader(assistant.market().database)


def test_a_server_that_refuses_the_login_is_reported(postgres_user, postgres):
    postgres_user("CREATEROLE")
    with as_reader(Assistant().market().database) as reader, psycopg.connect(postgres.url) as superuser:
        superuser.execute(f"ALTER ROLE {reader.scalar(sa.select(sa.func.current_user()))} CONNECTION LIMIT 0")
    close_databases()
    assert Assistant().ask("/sql SELECT 6 * 7").figures[0].value == 42
    with pytest.raises(ServiceError, match="pg_hba"):
        require_reader(Assistant().market().database)


def test_keys_reach_their_services_and_nothing_else(world, model, monkeypatch, tmp_path, caplog, capfd):
    def repeat_key(status):
        return lambda request: (status, {"error": {"message": str(request.headers)}, "detail": {"error": str(KEYS)}})

    for name, key in KEYS.items():
        monkeypatch.setenv(name, key)
    caplog.set_level(logging.DEBUG)
    assistant = Assistant(TODAY)
    model.play(call("python", code="import os\nprint(dict(os.environ))"), call("search", query="acme"), "Done.")
    world.serve("tavily", repeat_key(401))
    answers = [assistant.ask("What is in the environment?")]
    assert [step.tool for step in answers[0].steps][:2] == ["python", "search"]
    for status in (400, 401):  # providers repeat a key in their complaints
        world.serve("completions|tavily", repeat_key(status))
        answers += [assistant.ask(question, thread=answers[0].thread) for question in ("Again?", "/search acme")]

    database = assistant.market().database
    cookie_secret = shared_secret(database, "cookie")
    back_up(database, tmp_path / "backup.db")
    with closing(sqlite3.connect(tmp_path / "backup.db")) as backup:
        stored = "".join(backup.iterdump())
    with zipfile.ZipFile(io.BytesIO(export(answers, "xlsx"))) as book:
        cells = b"".join(map(book.read, book.namelist()))
    places = {
        "answers": json.dumps([answer.to_dict() for answer in answers]),
        "database": str([file.read_bytes() for file in (tmp_path / "home").iterdir() if file.is_file()]),
        "exports": str([export(answers, "md"), cells]),
        "prompts": str([request.body for request in world.requests]),
        "doctor": str([examine(assistant), assistant.settings]),
        "logs": caplog.text + "".join(capfd.readouterr()),
        "backup": stored,
    }
    assert [place for place, text in places.items() if "canary" in text] == []
    assert cookie_secret not in stored
    sent = {(asked.url.split("/")[0], key) for asked in world.requests for key in KEYS.values() if key in str(asked)}
    assert sent == {("model", KEYS["OPENAI_API_KEY"]), ("api.tavily.com", KEYS["TAVILY_API_KEY"])}
