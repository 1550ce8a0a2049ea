"""The scheduler, on a clock that moves only when it waits."""

import time
from contextlib import suppress
from datetime import date, datetime

import pytest
from click.testing import CliRunner

from sql_market_agent import Assistant
from sql_market_agent.cli import main
from sql_market_agent.market import schedule
from sql_market_agent.settings import read_settings
from sql_market_agent.sources import sec
from sql_market_agent.store.companies import stored_companies
from sql_market_agent.store.preferences import save_preferences
from tests.reports import Filer
from tests.world import Stock, walk


def moment(text):
    return datetime.fromisoformat(text).replace(tzinfo=schedule.NEW_YORK).timestamp()


class Clock:
    def __init__(self, world):
        self.world, self.now = world, moment("2025-06-23 19:00")

    def run(self, start, until=None, tick=schedule.TICK):
        """Run a scheduler between two times in New York. Returns its log."""
        self.now, log = moment(start), []
        self.world.today = date.fromisoformat(start[:10])
        self.world.requests.clear()

        def wait(_):
            self.now += tick
            if self.now > moment(until or start):
                raise KeyboardInterrupt

        with suppress(KeyboardInterrupt):
            schedule.keep_fresh(read_settings(), log.append, wait)
        return log


@pytest.fixture
def clock(world, monkeypatch):
    clock = Clock(world)
    world.today = date(2025, 6, 23)
    monkeypatch.setattr(time, "time", lambda: clock.now)
    monkeypatch.setattr(sec, "REQUESTS_PER_SECOND", 10_000)
    return clock


def last_close(symbol):
    return str(stored_companies(Assistant().market().database)[symbol].last_date)


def is_healthy():
    return CliRunner().invoke(main, ["schedule", "--check"]).exit_code == 0


def store_a_filer(world):
    Filer(1001, "Acme Robotics Inc.").serve(world)
    recent = {"accessionNumber": ["0000001001-25-000001"], "form": ["8-K"], "filingDate": ["2025-05-01"]}
    world.serve(r"submissions/CIK", {"name": "Acme Robotics Inc.", "filings": {"recent": recent}})
    assert not Assistant().call("sync", companies=["ACME"], financials=True).error
    Assistant().ask("/filing ACME list")


@pytest.mark.parametrize(
    ("now", "evening"),
    [
        ("2025-06-24 17:59", "2025-06-23"),
        ("2025-06-24 18:00", "2025-06-24"),
        ("2025-06-29 23:00", "2025-06-27"),  # a Sunday
        ("2025-07-04 20:00", "2025-07-03"),  # a holiday
        ("2025-03-10 09:00", "2025-03-07"),  # the clocks have changed
        ("2026-01-02 09:00", "2025-12-31"),
    ],
)
def test_data_is_due_on_the_evening_of_each_trading_day(now, evening):
    assert schedule.last_evening(moment(now)) == moment(f"{evening} 18:00")


def test_everything_stored_is_refreshed_once_after_a_close(clock, world, database):
    store_a_filer(world)
    world.serve("fredgraph", lambda asked: f"observation_date,{asked.query['id']}\n2025-06-20,4\n{world.today},5")
    assert not Assistant().ask("/macro 10y").error
    assert clock.run("2025-06-24 17:55", "2025-06-24 17:59") == []
    assert world.requests == []

    log = clock.run("2025-06-24 17:59", "2025-06-24 18:05")
    assert log == [
        f"{kind}: refreshed 1 of 1." for kind in ("Prices", "SEC statements", "Filing lists", "Macro series")
    ]
    assert [len(world.asked(url)) for url in ("companyfacts", "submissions", "fredgraph")] == [1, 1, 1]
    assert last_close("ACME") == "2025-06-24"
    assert "2025-06-24" in Assistant().ask("/sql SELECT max(date) FROM macro").text


def test_it_catches_up_after_downtime_and_rests_at_the_weekend(clock, world):
    Assistant().call("sync", companies=["ACME"])
    assert clock.run("2025-06-28 07:00") == ["Prices: refreshed 1 of 1."]
    assert last_close("ACME") == "2025-06-27"
    assert clock.run("2025-06-28 08:00", "2025-06-30 17:00", tick=3600) == []
    assert world.requests == []


def test_what_fails_is_tried_ever_less_often_and_holds_up_nothing_else(clock, world):
    Assistant().call("sync", companies=["ACME", "BOLT"])
    mend = world.fail(500, "chart/ACME")
    log = clock.run("2025-06-24 18:01", "2025-06-24 20:30")
    assert log[0].startswith("Prices: refreshed 1 of 2. Using the prices of ACME stored on")
    assert len(log) == 5  # at 18:01, 18:16, 18:32, 19:04 and 20:08
    assert (last_close("ACME"), last_close("BOLT"), is_healthy()) == ("2025-06-23", "2025-06-24", True)
    mend()
    assert clock.run("2025-06-24 22:10") == ["Prices: refreshed 1 of 1."]


def test_a_service_that_keeps_refusing_is_left_alone(clock, world, monkeypatch):
    monkeypatch.setattr(schedule, "MOST_FAILURES", 2)
    monkeypatch.setattr("sql_market_agent.market.market.AT_ONCE", 1)
    world.stocks = {f"X{letter}": Stock(letter, walk(1, start="2025-06-02")) for letter in "ABCDEFGH"}
    Assistant().call("sync", companies=list(world.stocks))
    mend = world.fail(429, "chart/X[A-D]")
    assert len(clock.run("2025-06-24 18:01", "2025-06-24 18:15")) == 1
    assert not world.asked("chart/X[E-H]")
    clock.run("2025-06-24 18:16", "2025-06-24 18:35")
    assert last_close("XH") == "2025-06-24"  # those that failed went to the back
    mend()


def test_the_sec_is_asked_only_with_a_contact_which_the_app_may_have_saved(clock, world, monkeypatch):
    store_a_filer(world)
    monkeypatch.delenv("MARKET_AGENT_CONTACT")
    log = clock.run("2025-06-24 18:01", "2025-06-24 18:10")
    assert [("MARKET_AGENT_CONTACT" in line) for line in log] == [False, True, True]
    assert not world.asked("sec.gov|timeseries")
    save_preferences(Assistant().market().database, "local", {"contact": "Ana ana@example.com"})
    clock.run("2025-06-24 18:11")
    assert {request.headers["User-Agent"] for request in world.asked("sec.gov")} == {"Ana ana@example.com"}


@pytest.mark.parametrize("database", ["postgres"], indirect=True)
def test_it_outlasts_the_database_and_is_unhealthy_meanwhile(clock, database, postgres):
    Assistant().call("sync", companies=["ACME"])
    assert not is_healthy()
    clock.now, log, health = moment("2025-06-24 17:50"), [], []
    clock.world.today = date(2025, 6, 24)
    actions = ["stop", None, "start"]

    def wait(_):
        health.append(is_healthy())
        clock.now += 6 * schedule.MINUTE
        if action := actions.pop(0):
            postgres.control(action)

    with suppress(IndexError):
        schedule.keep_fresh(read_settings(), log.append, wait)
    assert health == [True, False, False, True]
    assert log[0].startswith("The database failed")
    assert log[-1] == "Prices: refreshed 1 of 1."
