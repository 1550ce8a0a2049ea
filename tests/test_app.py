"""The app as a user meets it, in Chromium."""

import re
import sys
import threading
from pathlib import Path

import psutil
import pytest
from playwright.sync_api import expect

from sql_market_agent import Assistant
from sql_market_agent.settings import read_settings
from sql_market_agent.ui.welcome import SAMPLE_EXAMPLES
from tests.browser import CHART, MODEL_PATIENCE_MS, fetch
from tests.scripted import ScriptedModel, call

pytestmark = pytest.mark.browser

UPGRADE = {"Connection": "Upgrade", "Upgrade": "websocket", "Sec-WebSocket-Version": "13"}


def downloaded(app, name):
    with app.page.expect_download() as download:
        app.click(app.dialog.get_by_role("button", name=name).last)
    return download.value.path().read_bytes()


def test_the_first_screen_needs_no_network_and_loads_the_starter_set(app, world):
    page = app.start()
    expect(page.get_by_text("an OpenAI key, a local server or the embedded model")).to_be_visible()
    expect(app.button("Compare returns")).to_contain_text("/prices")
    assert world.requests == []
    page.wait_for_function("box => box.getBoundingClientRect().y > innerHeight - 100", arg=app.box.element_handle())

    app.click("All commands")
    expect(app.dialog).to_contain_text("/sync starter")
    app.close_dialog()
    app.click("Load the starter set")
    expect(app.newest).to_contain_text("Stored the prices of SPY")
    assert app.outside_requests() == []


def test_the_box_suggests_commands_and_then_their_examples(app):
    page = app.start()
    hints = page.get_by_role("listbox", name="Commands")
    app.box.press_sequentially("/cal")
    expect(hints.get_by_role("option")).to_have_text([re.compile("/calculator Exact arithmetic")])
    app.box.press("Enter")
    expect(app.box).to_have_value("/calculator ")
    hints.get_by_text("18% of 2300").click()
    app.box.press("Enter")
    expect(app.newest).to_contain_text("414")
    expect(app.box).to_be_enabled()
    expect(hints).to_be_hidden()
    app.box.press("ArrowUp")
    expect(app.box).to_have_value("/calculator 18% of 2300")


def test_a_command_gives_a_chart_and_a_table_whose_numbers_open_their_sources(app, world, assistant):
    command = "/prices ACME BOLT CRUD 2024"
    page, expected = app.start(), assistant.ask(command)
    answer, first = app.ask(command), expected.figures[0]
    expect(answer).to_contain_text(expected.results[0].reading)
    expect(answer).to_contain_text(f"{len(expected.figures)} figures, all traced · data to 2024-12-31 · no model")
    expect(answer.locator("table")).to_have_count(1)  # the daily rows are folded away

    chart = answer.locator(CHART)
    tip = page.locator("#vg-tooltip-element", has_text=re.compile(r"2024-12-\d\d.*ACME.*BOLT.*CRUD", re.S))
    for y in range(60, 260):  # a chart is drawn again when its data or its width arrives, so the pointer keeps moving
        chart.hover(position={"x": chart.evaluate("chart => chart.clientWidth") - 9, "y": y})
        if tip.count():
            break
    else:
        pytest.fail("The chart shows no values under the pointer.")

    closes = {symbol: world.stocks[symbol].closes["2024-12-31"] for symbol in ("ACME", "BOLT", "CRUD")}
    for descending in (True, False):
        answer.get_by_role("columnheader", name="Close").click()
        expect(answer.locator("td:first-child")).to_have_text(sorted(closes, key=closes.get, reverse=descending))

    answer.locator("a.figure").first.hover()
    expect(page.get_by_role("tooltip")).to_contain_text(first.label)
    answer.locator("table").get_by_text(str(first)).click()
    start, end = first.source.inputs["start"], first.source.inputs["end"]
    expect(app.dialog).to_contain_text(f"{end} ÷ {start} − 1")
    app.click(app.dialog.get_by_text(str(start)).last)
    expect(app.dialog.locator("table")).to_contain_text("2023-12-29")
    app.click(app.dialog.get_by_role("button", name=first.label))
    expect(app.dialog.locator(".worked")).to_be_visible()

    second, beside = expected.figures[1], answer.locator("a.figure").nth(1)  # the page beside a source still works
    app.settle()
    beside.click(force=True)
    expect(app.dialog.locator(".st-key-source-view-figure")).to_contain_text(second.label)
    expect(beside).to_contain_class("chosen")
    app.close_dialog()

    app.click("Export")
    assert downloaded(app, "PNG ·").startswith(b"\x89PNG")
    assert b'"BOLT"' in downloaded(app, "CSV ·")
    assert str(first).removeprefix("-") in downloaded(app, "Markdown").decode()
    app.page.evaluate("document.activeElement.blur()")  # as a button does that is disabled during its download
    app.close_dialog()

    long = app.ask("/prices ACME BOLT CRUD candlestick 2024")  # its footer is several screens down
    app.click(long.get_by_role("link", name="Export"))
    expect(app.dialog).to_contain_text("PNG · CRUD")


def test_a_models_answer_streams_unchecked_and_then_shows_what_was_traced(app, model, world):
    query = "SELECT close FROM prices WHERE symbol = 'ACME' AND date = '2024-12-31'"
    close, repair = f"${world.stocks['ACME'].closes['2024-12-31']:.2f}", threading.Event()
    text = f"Acme closed at {close}, and it employs 48,213 people."
    model.play(call("sync", companies=["ACME"]), call("sql", query=query), text, lambda _: repair.wait(300) and text)
    app.start()
    app.send("Where did Acme end 2024?")

    expect(app.newest.locator(".draft")).to_contain_text(text)
    expect(app.newest.locator("a.figure")).to_have_count(0)
    app.newest.locator("summary", has_text="SELECT").click()
    expect(app.newest.locator("pre").last).to_have_text(query)

    repair.set()
    expect(app.newest.locator(".unverified")).to_contain_text("48,213")
    expect(app.newest).to_contain_text("2 figures, 1 unverified")
    app.click(app.newest.locator("a.figure", has_text=close).first)
    expect(app.dialog).to_contain_text(query)


def test_hostile_text_stays_text(app, model, world):
    hostile = f"<img src={world.url}/leak onerror=document.title='run'> ![x]({world.url}/leak) $A/$B ~c~ :red[d]"
    world.stocks["ACME"].name = hostile
    model.play(call("prices", companies=["ACME", hostile]), f"{hostile} [x](javascript:document.title='run')")
    page = app.start()
    answer = app.ask(hostile)
    answer.get_by_text("1 step").click()

    expect(answer.locator("summary", has_text="<img src=")).to_be_visible()
    expect(answer.locator("[class*=st-key-text-]")).to_contain_text("$A/$B ~c~ :red[d]")
    expect(page.locator(".st-key-threads")).to_contain_text("<img src=")
    expect(page.locator("img[src*=leak], summary a, .katex, del, a[href^=javascript]")).to_have_count(0)
    assert page.title() == "Market Agent"
    assert app.outside_requests() == world.asked("^leak") == []


def test_an_answer_outlives_a_reload_and_stop_ends_the_work(app, model, world):
    release = threading.Event()
    model.play(lambda _: release.wait(300) and call("prices", companies=["BOLT"]))
    page = app.start()
    app.send("How did Bolt do?")
    expect(page).to_have_url(re.compile("thread="))
    page.reload()
    app.button("Stop").click()
    expect(app.newest).to_contain_text("Stopped before the answer was finished.")

    release.set()
    expect(app.ask("/calculator 6 * 7")).to_contain_text("42")
    assert len(model.requests) <= 1
    assert world.asked("chart/BOLT") == []


def test_threads_survive_a_restart_and_can_be_found_renamed_and_deleted(app, assistant, tmp_path):
    page, threads = app.start(), app.page.locator(".st-key-threads")
    (tmp_path / "notes.txt").write_text("Acme makes robots.")
    app.attach(tmp_path / "notes.txt")
    app.ask("/prices ACME 2024")
    assistant.ask("/calculator 1 + 1")

    app.start()
    threads.get_by_text("/prices ACME 2024").click()
    expect(app.newest.locator(CHART)).to_be_visible()
    app.reload()
    expect(app.newest.locator(CHART)).to_be_visible()
    expect(app.newest).to_contain_text("Attached: notes.txt")

    app.click("Chat options")
    assert downloaded(app, "Excel").startswith(b"PK")
    app.dialog.get_by_label("Name", exact=True).fill("Robots")
    app.click(app.dialog.get_by_role("button", name="Rename"))
    app.dialog_closed()
    expect(threads).to_contain_text("Robots")
    page.get_by_placeholder("Search chats").fill("robot")
    expect(threads).not_to_contain_text("/calculator")

    app.click("New chat")
    expect(app.button("Compare returns")).to_be_visible()
    threads.get_by_text("Robots").hover()  # a chat need not be open
    app.click("Chat options")
    app.click(app.dialog.get_by_role("button", name="Delete"))
    app.click("Delete this chat")
    app.dialog_closed()
    assert [heading.title for heading in assistant.threads()] == ["/calculator 1 + 1"]


def test_a_long_thread_shows_its_earlier_answers_as_text_that_unfolds(app, assistant):
    thread = assistant.ask("/prices ACME 2024").thread
    for number in range(20):
        assistant.ask(f"/calculator {number} + 1", thread=thread)
    page = app.start()
    app.open(f"/?thread={thread}")
    expect(page.locator(".question")).to_have_count(21)
    expect(page.locator(".folded")).to_have_count(20)
    expect(page.locator(".folded").last).to_be_in_viewport()
    expect(app.newest).to_be_in_viewport()

    page.locator(".folded a.figure").first.click()
    expect(app.dialog).to_contain_text("ACME total return")
    app.close_dialog()
    page.get_by_text(re.compile("Show 1 chart and")).click()
    expect(page.locator(CHART)).to_be_in_viewport()
    expect(app.ask("/calculator 6 * 7")).to_be_in_viewport()
    expect(page.locator(".question")).to_have_count(22)


def test_settings_choose_the_model_and_the_day_and_never_store_a_key(app, world, tmp_path, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "key-for-openai")
    model = ScriptedModel(world)
    model.play("Hello from your server.")
    page = app.start(as_of=None)
    app.click("Settings")
    app.click(app.dialog.get_by_text("Local server"))
    app.dialog.get_by_label("Server address", exact=True).fill(model.url)
    app.click("Save")
    expect(app.dialog).to_contain_text("Give the model's name.")
    app.dialog.get_by_label("Model name").fill("mine")
    app.dialog.get_by_label("Server key").fill("key-for-my-server")
    app.click(app.dialog.get_by_role("spinbutton").first)
    page.keyboard.type("20240315")
    app.dialog.get_by_label("Model name").click()
    app.click("Save")
    expect(page.get_by_text("As of 2024-03-15")).to_be_visible()
    expect(app.ask("Hello?")).to_contain_text("Hello from your server.")

    app.reload()
    expect(page.get_by_text("mine · your server")).to_be_visible()
    app.ask("Still there?")
    assert "2024-03-15" in model.requests[-1]["messages"][-1]["content"]
    sent = [{name.lower(): value for name, value in asked.headers.items()} for asked in world.asked("completions")]
    assert [headers["authorization"] for headers in sent] == ["Bearer key-for-my-server", "Bearer none"]
    assert not any(b"key-for" in file.read_bytes() for file in [*(tmp_path / "home").glob("*.db*"), app.log])


def test_the_sec_contact_is_asked_for_once(app, world, monkeypatch):
    monkeypatch.delenv("MARKET_AGENT_CONTACT")
    page = app.start()
    expect(page.locator(".st-key-welcome")).to_contain_text("The SEC wants a name and email")
    field = app.ask("/filing ACME 10-K").get_by_label("Name and email for the SEC", exact=True)
    field.fill("Ada")
    field.press("Enter")
    expect(app.newest).to_contain_text("a name, then an email address")
    assert world.asked("sec.gov") == []

    app.settle()
    field.fill("Ada Lane ada@example.com")
    field.press("Enter")
    expect(page.locator(".question")).to_have_count(2)
    expect(app.newest.locator("footer")).to_be_visible()
    assert {asked.headers["User-Agent"] for asked in world.asked("sec.gov")} == {"Ada Lane ada@example.com"}
    app.open()
    expect(page.locator(".st-key-welcome")).not_to_contain_text("The SEC wants")
    app.click("Settings")
    expect(app.dialog.get_by_label("Name and email for the SEC", exact=True)).to_have_value("Ada Lane ada@example.com")


def test_the_sample_is_offered_when_yahoo_is_down_and_nothing_is_stored(app, world):
    page = app.start(as_of=None)
    app.ask("/prices ZORBLAX")
    expect(app.button("Open the sample")).to_have_count(0)

    world.fail(503)
    app.ask("/prices ACME 2024")
    app.click("Open the sample")
    expect(page.get_by_text("ending on 2022-12-28").first).to_be_visible()
    app.click("Study a stock")
    expect(app.newest.locator(CHART)).to_be_visible()

    on_sample = Assistant(settings=read_settings(sample=True))
    assert [on_sample.ask(command).error for command in SAMPLE_EXAMPLES.values()] == [None] * len(SAMPLE_EXAMPLES)


@pytest.mark.parametrize("way", ["launch", "streamlit run"])
def test_only_this_machine_and_the_apps_own_pages_are_served(app, way):
    if way == "launch":
        app.start()
    else:
        app.serve([sys.executable, "-m", "streamlit", "run", Path(__file__).parents[1] / "app.py", "--server.port=0"])
        app.page.goto(app.url)
    expect(app.button("Compare returns")).to_be_visible()

    sockets = psutil.Process(app.process.pid).net_connections()
    assert {socket.laddr.ip for socket in sockets if socket.status == "LISTEN"} == {"127.0.0.1"}
    assert "default-src 'self'" in fetch("GET", app.url).headers["Content-Security-Policy"]
    assert fetch("GET", app.url, headers={"Host": "rebound.example"}).status_code == 400
    upgrade = UPGRADE | {"Sec-WebSocket-Key": "A" * 22 + "=="}
    stream = f"{app.url}/_stcore/stream"
    assert fetch("GET", stream, headers=upgrade | {"Origin": app.url}).status_code == 101
    assert fetch("GET", stream, headers=upgrade | {"Host": "rebound.example"}).status_code == 400
    assert fetch("GET", stream, headers=upgrade | {"Origin": "http://localhost:1"}).status_code == 403
    assert app.outside_requests() == []


def test_a_bad_setting_gets_one_sentence(app, monkeypatch):
    monkeypatch.setenv("MARKET_AGENT_DATABASE_URL", "nonsense")
    app.launch()
    app.page.goto(app.url)
    expect(app.page.get_by_role("alert")).to_contain_text("MARKET_AGENT_DATABASE_URL must look like")
    expect(app.page.get_by_test_id("stException")).to_have_count(0)


@pytest.mark.model
def test_the_embedded_model_answers_on_the_sample_with_no_mirror(app, monkeypatch):
    monkeypatch.delenv("MARKET_AGENT_MIRROR")
    from skfolio.datasets import load_sp500_dataset

    closes = load_sp500_dataset()["MSFT"]
    app.start(as_of=None, sample=True)
    answer = app.ask("How did Microsoft stock do in 2021?", MODEL_PATIENCE_MS)
    expect(answer).to_contain_text(f"{closes['2021-12-31'] / closes['2020-12-31'] - 1:.2%}")
    expect(answer.locator(CHART)).to_be_visible()
