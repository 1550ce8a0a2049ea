from datetime import date

import pytest

from sql_market_agent import Assistant
from tests.world import TODAY

pytestmark = pytest.mark.usefixtures("database")


def stored(symbol, as_of=None):
    query = f"SELECT date, close, adj_close, volume FROM prices WHERE symbol = '{symbol}' ORDER BY date DESC LIMIT 900"
    return Assistant(as_of=as_of).call("sql", query=query).tables[0].to_frame().set_index("date")[::-1]


def assert_matches_yahoo(world, symbol, today, as_of=None):
    rows = stored(symbol, as_of)
    expected = world.stocks[symbol].shown_on(today)[rows.columns].tail(len(rows))
    assert rows.index[-1] == str(expected.index[-1].date())
    assert rows.to_numpy() == pytest.approx(expected.to_numpy(), rel=1e-9)


def test_one_bad_symbol_does_not_stop_the_rest(assistant):
    answer = assistant.call("sync", companies=["ACME", "NOPEX", "bolt motors"])
    assert answer.error is None
    assert "Stored the prices of ACME and BOLT" in answer.text
    assert "Not loaded: NOPEX" in answer.text


@pytest.mark.parametrize(
    ("symbol", "before", "after"),
    [
        ("BOLT", date(2024, 6, 3), date(2024, 7, 1)),  # a split
        ("ACME", date(2024, 7, 15), date(2024, 8, 15)),  # a dividend
        ("ACME", date(2024, 12, 20), date(2025, 1, 10)),  # neither
    ],
)
def test_history_stays_right_after_a_refresh(assistant, world, symbol, before, after):
    for world.today in (before, after):
        assert assistant.call("sync", companies=[symbol]).error is None
    assert_matches_yahoo(world, symbol, after)
    assert_matches_yahoo(world, symbol, before, as_of=before)


def test_a_quiet_refresh_fetches_only_the_new_days_and_closes_the_year(assistant, world):
    world.today = date(2024, 12, 20)
    assistant.call("sync", companies=["DUO-B"])
    world.today = date(2025, 1, 10)
    world.requests.clear()
    assistant.call("sync", companies=["DUO-B"])
    assert [int(r.query["period1"]) > 1.73e9 for r in world.asked("/chart/") if "period1" in r.query] == [True]
    closes = world.stocks["DUO-B"].closes
    yearly = assistant.call("sql", query="SELECT total_return FROM yearly WHERE year = 2024")
    assert yearly.figures[0].value == pytest.approx(closes["2024-12-31"] / closes["2023-12-29"] - 1)


@pytest.mark.parametrize(("status", "cause"), [(429, "HTTP 429"), (500, "HTTP 500"), (200, "can't be read")])
def test_a_failed_refresh_loses_nothing_and_says_so(assistant, world, status, cause):
    assistant.call("sync", companies=["ACME"])
    world.fail(status, "yahoo")
    answer = assistant.call("sync", companies=["ACME"])
    assert cause in answer.error
    assert "unchanged" in answer.error
    assert_matches_yahoo(world, "ACME", TODAY)


def test_a_shortened_history_does_not_replace_the_stored_one(assistant, world):
    assistant.call("sync", companies=["DUO-B"])
    before = stored("DUO-B")
    world.stocks["DUO-B"].closes = world.stocks["DUO-B"].closes.tail(3) * 2
    assert "less than is stored" in assistant.call("sync", companies=["DUO-B"]).error
    assert stored("DUO-B").equals(before)


def test_a_list_resumes_where_it_stopped(assistant, world):
    mend = world.fail(500, "chart/CRUD")
    assert "Not loaded: CRUD" in assistant.ask("/sync sp500").text
    mend()
    world.requests.clear()
    assert "ACME, BOLT, CRUD and DUO-B" in assistant.ask("/sync sp500").text
    assert {request.url.rsplit("/")[-1] for request in world.asked("/chart/")} == {"CRUD"}


def test_progress_is_reported(assistant):
    done = [event.done for event in assistant.stream("/sync ACME BOLT") if getattr(event, "done", None)]
    assert done == [0.5, 1]
