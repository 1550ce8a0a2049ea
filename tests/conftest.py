import os
import uuid

import psycopg
import pytest
from hypothesis import settings

from sql_market_agent import Assistant
from sql_market_agent.errors import ServiceError
from sql_market_agent.store.database import close_databases
from tests.browser import REPLAY, app, chromium, replay  # noqa: F401
from tests.postgres import Postgres, find_programs
from tests.scripted import ScriptedModel
from tests.small import ask, engine  # noqa: F401
from tests.world import TODAY, World

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")

collect_ignore = [] if REPLAY.exists() else ["test_app_recorded.py"]


def pytest_addoption(parser):
    parser.addoption("--no-skips", action="store_true", help="fail any test that would be skipped")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    report = yield
    if report.skipped and item.config.getoption("--no-skips"):
        report.outcome, report.longrepr = "failed", f"Skipped under --no-skips: {report.longrepr[2]}"
    return report


@pytest.fixture(autouse=True)
def world(monkeypatch, tmp_path):
    """Every test has its own data folder and its own outside world, and sees none of the user's settings."""
    for name in [name for name in os.environ if name.startswith(("MARKET_AGENT_", "OPENAI_", "TAVILY_"))]:
        monkeypatch.delenv(name)
    world = World()
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("MARKET_AGENT_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("MARKET_AGENT_MIRROR", world.url)
    monkeypatch.setenv("MARKET_AGENT_CONTACT", "Tests tests@example.com")
    yield world
    close_databases()
    world.close()


@pytest.fixture(scope="session")
def postgres():
    if not (programs := find_programs()):
        pytest.skip("Postgres is not installed")
    server = Postgres(programs)
    yield server
    server.close()


@pytest.fixture(params=["sqlite", "postgres"])
def database(request, world, monkeypatch):
    """Runs the test on each database."""
    if request.param == "postgres":
        server, name = request.getfixturevalue("postgres"), f"test_{uuid.uuid4().hex}"
        with psycopg.connect(server.url, autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name}")
        monkeypatch.setenv("MARKET_AGENT_DATABASE_URL", f"{server.url}/{name}")
    return request.param


@pytest.fixture
def model(world, monkeypatch):
    """A scripted model, which any Assistant built afterwards uses."""
    model = ScriptedModel(world)
    monkeypatch.setenv("MARKET_AGENT_MODEL", "openai:scripted")
    monkeypatch.setenv("OPENAI_BASE_URL", model.url)
    return model


@pytest.fixture
def assistant(request):
    for name in {"database", "model"} & set(request.fixturenames):
        request.getfixturevalue(name)
    return Assistant(as_of=TODAY)


@pytest.fixture
def no_embedding(monkeypatch):
    """The model that searches by meaning can't be had, as on a machine that is offline."""

    def fail(_):
        raise ServiceError("The model can't be downloaded.")

    monkeypatch.setattr("sql_market_agent.documents.meaning.embed", fail)
