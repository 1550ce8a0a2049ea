"""Each data service and the model, failing in each way."""

import json
import re
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from sql_market_agent import Assistant
from sql_market_agent.evidence import Result
from sql_market_agent.evidence.events import Progress
from sql_market_agent.tools.definition import define
from tests.everything import YIELDS, serve_everything
from tests.faults import SLOW, Outage, age, is_plain, stored_data
from tests.scripted import call
from tests.test_agent import RETURN, cite

CAUSES = {
    "429": "HTTP 429",
    "500": "HTTP 500",
    "cut off": "can't be read",
    "half a body": "can't be read",
    "HTML": "can't be read",
    "hang": "too long",
    "trickle": "too long",
}
# What fails, a question that needs it, its name in the message, and whether a stored copy stands in later.
SERVICES = [
    ("finance/chart", "/prices ACME 2024", "Yahoo Finance", True),
    ("companyfacts", "/financials ACME revenue FY2024", "The SEC", True),
    ("submissions", "/filing ACME how many employees", "The SEC", True),
    ("Archives", "/filing ACME how many employees", "The SEC", False),
    ("fredgraph", "/macro 10-year treasury 2024", "FRED", True),
    ("tavily", "/search acme", "Tavily", False),
    ("trends/api", "/trends scooters", "Google Trends", True),
    ("constituents", "/sync sp500", "S&P 500 list", False),
]


def ask_during(world, pattern, fault, question):
    with pytest.MonkeyPatch.context() as patch, Outage(world, pattern, fault):
        for module in ("web", "addresses", "search", "yahoo_session") if fault in SLOW else ():
            patch.setattr(f"sql_market_agent.sources.{module}.TIMEOUT", 0.2)
        return Assistant().ask(question)


@pytest.mark.parametrize(("pattern", "question", "service", "stands_in"), SERVICES, ids=[row[0] for row in SERVICES])
def test_a_failing_service_is_named_and_spoils_nothing(
    database, world, no_embedding, pattern, question, service, stands_in
):
    serve_everything(world)
    ask_during(world, pattern, "500", question)  # which stores what the other services give
    before = stored_data(Assistant())
    for fault, cause in CAUSES.items():
        if (pattern, fault) != ("Archives", "half a body"):  # any bytes may be a filing
            error = ask_during(world, pattern, fault, question).error
            assert is_plain(error), fault
            assert service in error, fault
            assert cause in error or fault in SLOW, fault  # on a busy machine, another request may time out first
    assert stored_data(Assistant()) == before

    good = Assistant().ask(question)
    assert good.error is None
    before = stored_data(Assistant())
    for fault in ("429", "cut off", "HTML") if stands_in else ():
        age(Assistant())
        stale = ask_during(world, pattern, fault, question)
        assert (stale.figures, stale.passages) == (good.figures, good.passages), fault
        assert CAUSES[fault] in stale.text, fault
    assert stored_data(Assistant()) == before


def test_a_series_that_ends_mid_number_does_not_replace_the_stored_one(assistant, database, world):
    serve_everything(world)
    assistant.ask("/macro 10-year treasury")
    age(assistant)
    world.serve("fredgraph", YIELDS[: YIELDS.index("2025-01-02,4.3") + 14])
    assert assistant.ask("/macro 10-year treasury").figures[0].value == 0.0437


def test_a_list_of_names_that_fails_is_tried_once_in_a_question(assistant, world):
    world.fail(429, "constituents")
    assert assistant.ask("/prices acme bolt crude 2024").error is None
    assert len(world.asked("constituents")) == 1


def test_statements_from_yahoo_do_not_blame_the_sec_for_having_none_when_it_failed(assistant, world):
    stamp = {"asOfDate": "2024-12-31", "periodType": "12M", "currencyCode": "USD", "reportedValue": {"raw": 5e9}}
    series = {"meta": {"type": ["annualTotalRevenue"]}, "timestamp": [1735603200], "annualTotalRevenue": [stamp]}
    world.serve("fundamentals-timeseries", {"timeseries": {"result": [series]}})
    world.fail(500, "company_tickers")
    assert "list of companies could not be loaded" in assistant.ask("/financials NEWC revenue 2024").text


@pytest.mark.parametrize("fault", SLOW)
@pytest.mark.parametrize("question", ["/prices ACME 2024", "How did Acme do?"])
def test_a_hang_yields_to_the_stop_button_and_to_the_time_cap(model, database, world, monkeypatch, question, fault):
    model.play(RETURN)
    stop = threading.Event()
    with Outage(world, "finance/chart", fault) as outage, ThreadPoolExecutor(1) as pool:
        asking = pool.submit(Assistant().ask, question, stop=stop)
        assert outage.reached.wait(60)
        stop.set()
        assert asking.result().error == "Stopped before the answer was finished."
        with monkeypatch.context() as patch:
            patch.setenv("MARKET_AGENT_MAX_SECONDS", "0.3")
            assert "limit of 0.3 seconds" in Assistant().ask(question).error
    assert Assistant().ask("/prices ACME 2024", thread=asking.result().thread).figures


def test_a_load_that_makes_headway_may_outlast_the_time_cap(monkeypatch):
    @define(reuse="never")
    def load(context):
        """Take longer than the cap."""
        for part in range(15):
            context.market.report(Progress("Loading", part / 15))
            threading.Event().wait(0.1)
        return Result(text="Loaded.")

    Assistant().ask("/date")
    monkeypatch.setenv("MARKET_AGENT_MAX_SECONDS", "1")
    assert Assistant(tools=[load]).call("load").error is None


WORDS = (
    f"data: {json.dumps({'id': '1', 'choices': [{'index': 0, 'delta': {'role': 'assistant', 'content': 'It '}}]})}\n\n"
)
STREAM = {"Content-Type": "text/event-stream"}
MODEL_FAULTS = [
    ("cut off", "cut off|can't be reached"),
    ("half a body", "cut off"),
    ("HTML", "cut off"),
    (lambda _: (200, WORDS, STREAM), "cut off"),
    ("429", "HTTP 429"),
    ("500", "HTTP 500"),
    ("hang", "limit of 1 seconds|too long"),
    ("trickle", "limit of 1 seconds"),
]


def test_a_failing_model_gets_a_plain_reason_and_its_thread_goes_on(model, database, world, monkeypatch):
    model.play(RETURN, cite)
    thread = Assistant().ask("How did Acme do in 2024?").thread
    for fault, cause in MODEL_FAULTS:
        with monkeypatch.context() as patch, Outage(world, "^model/", fault):
            patch.setenv("MARKET_AGENT_MAX_SECONDS", "1" if fault in SLOW else "180")
            error = Assistant().ask("And Bolt?", thread=thread).error
        assert is_plain(error), fault
        assert re.search(cause, error), fault
    model.play(RETURN, cite)
    assert Assistant().ask("And Acme again?", thread=thread).figures


def test_a_model_that_is_walked_away_from_is_hung_up_on(model, assistant, world):
    stop = threading.Event()
    with Outage(world, "^model/", lambda outage: (200, outage.trickle(WORDS.encode()), STREAM)) as outage:
        assert "Stopped" in assistant.ask("Go on.", on_event=lambda _: stop.set(), stop=stop).error
        assert outage.hung_up.wait(60)


@pytest.mark.parametrize(
    "refusal",
    [
        {"code": "context_length_exceeded", "message": "Your input is too long."},
        {"message": "the request exceeds the available context size, try increasing it"},
        {"message": "This model's maximum context length is 8192 tokens, with 900 in the functions."},
    ],
)
def test_a_thread_too_long_for_the_model_loses_its_oldest_turns(model, database, assistant, world, refusal):
    def reply(request):
        return (400, {"error": refusal}) if b"padding0" in request.body else model._reply(request)

    thread = None
    for number in range(6):
        thread = assistant.ask(f"/padding{number}", thread=thread).thread
    world.serve("^model/", reply)
    model.play(call("calculator", expression="6 * 7"), cite)
    assert assistant.ask("What is 6 * 7?", thread=thread).text == "The answer is 42, all told."
    assert all(request["tools"] and "padding5" in str(request) for request in model.requests)
    assert "more text than the model can read" in assistant.ask("padding0", thread=thread).error
