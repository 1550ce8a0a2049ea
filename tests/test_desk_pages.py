"""The pages beside the chat, in Chromium."""

import threading
from datetime import date
from pathlib import Path

import pytest
from playwright.sync_api import expect

from sql_market_agent.store.watchlists import load_watchlists, record_visit, save_watchlist
from tests.browser import CHART
from tests.dockets import Docket, serve_estimates, trade
from tests.reports import Filer

pytestmark = pytest.mark.browser


def go(app, name):
    app.click(app.page.get_by_test_id("stSidebarNav").get_by_role("link", name=name))
    expect(app.page.get_by_role("heading", name=name, level=1)).to_be_visible()
    app.settle()
    return app.page.locator(".st-key-desk")


def enter(app, name, text):
    field = app.page.get_by_role("textbox", name=name)
    field.fill(text)
    field.press("Enter")


def test_the_company_page_loads_each_part_when_opened_and_outlives_a_failure(app, world, assistant):
    Filer(1001, "ACME").serve(world)
    docket = Docket(world)
    docket.form4("2025-06-02", trade("S", 100, 50.5))
    docket.file("8-K", "2025-06-03", "2.02")
    mend = world.fail(503, "companyfacts")
    page, desk = app.start(), go(app, "Company")
    enter(app, "Name or ticker", "acme robotics")
    expect(desk.locator(".failed")).to_contain_text("The SEC failed")
    expect(desk.locator(CHART)).to_be_visible()
    mend()
    app.click("Try again")
    expect(desk.locator(".tiles")).to_be_visible()
    app.click(desk.get_by_text("$2,200M"))
    expect(app.dialog).to_contain_text("ACME revenue")
    app.close_dialog()
    assert not world.asked("form4|tavily")

    for tab, shown in {
        "Statements": "$2,100M",
        "Segments": "Revenue by segment",
        "Filings": "8-K (earnings release)",
        "Estimates": "Estimates and earnings dates can't be rewound",
        "News": "News can't be rewound",
        "Insiders": "sold $5,050",
    }.items():
        app.click(page.get_by_role("tab", name=tab))
        expect(desk).to_contain_text(shown)
    assert assistant.threads() == []

    app.click("Ask about this")
    expect(app.newest).to_contain_text("sold $5,050")
    assert [heading.title for heading in assistant.threads()] == ["Acme Robotics Inc. (ACME): Insider trades"]
    assert app.outside_requests() == []


def test_a_link_opens_a_company_with_todays_estimates_and_news(app, world):
    serve_estimates(world)
    story = {"title": "Acme wins an order", "url": "https://news.example/1", "content": "A big one."}
    world.serve("api.tavily.com/search", {"results": [story]})
    app.launch(as_of=None)
    app.open("/company?company=ACME")
    for tab, shown in {"Estimates": "next reports earnings on", "News": story["title"]}.items():
        app.click(app.page.get_by_role("tab", name=tab))
        expect(app.page.locator(".st-key-desk")).to_contain_text(shown)
    app.click("Watch")
    app.page.get_by_role("menuitem", name="My watchlist").click()
    expect(app.page.get_by_text("Watched")).to_be_visible()


def test_a_watchlist_is_typed_and_imported_and_shows_what_changed(app, world, assistant):
    Docket(world).file("10-Q", "2025-06-12")
    Path("more.csv").write_text("Ticker,Shares\nCRUD,5\n")
    page, desk = app.start(as_of=None), go(app, "Watchlists")
    page.get_by_role("textbox", name="Companies").fill("acme robotics, ZZZZ")
    page.locator("input[type=file]").set_input_files("more.csv")
    expect(app.button("Remove more.csv")).to_be_visible()  # it has arrived
    app.click("Save")
    expect(desk).to_contain_text('Left out of the list: Yahoo Finance has no data for "ZZZZ"')
    expect(desk).to_contain_text("No new filings")

    store = assistant.market().database
    app.click("Edit")
    expect(app.dialog).to_contain_text("ACME, CRUD")
    assert load_watchlists(store, "local")["more"].visits == (date.today(),)
    app.click(app.dialog.get_by_role("button", name="Delete"))
    app.click("Delete this list")
    app.dialog_closed()
    expect(desk).to_contain_text("Make a list")

    save_watchlist(store, "local", "Robots", ["ACME"])
    record_visit(store, "local", "Robots", date(2025, 6, 10))
    app.reload()
    expect(desk).to_contain_text("You last looked on 2025-06-10")
    expect(desk).to_contain_text("1 new filing on or after 2025-06-10")
    closes = world.stocks["ACME"].closes
    expect(desk.locator("table").first).to_contain_text(f"{closes.iloc[-1] / closes['2025-06-09'] - 1:.2%}")
    desk.get_by_role("link", name="ACME").first.click()
    expect(page.get_by_role("heading", name="Acme Robotics Inc. (ACME)")).to_be_visible()


def test_the_data_page_syncs_with_progress_and_the_screener_saves_a_screen(app, world, assistant):
    Filer(1001, "ACME").serve(world)
    assistant.call("sync", companies=["ACME", "BOLT", "CRUD"])
    release = threading.Event()
    world.serve("chart/CRUD", lambda _: release.wait(300) and (429, "slow down"))
    page, desk = app.start(), go(app, "Data")
    expect(desk).to_contain_text("Nothing has failed")
    page.get_by_text("Statements too").click()
    app.click("Sync")
    expect(desk).to_contain_text("Loading prices: 2 of 3")
    release.set()
    expect(desk.locator("table").first).to_contain_text("prices of CRUD")

    go(app, "Screener")
    expect(desk).to_contain_text("3 of the 3 stored stocks match, and none lacked")
    values = page.get_by_role("textbox", name="Value")
    values.fill("20%")
    app.click("Add a filter")  # with no Enter first
    expect(values).to_have_count(2)
    app.click(page.locator("[class*=st-key-remove-]").last.get_by_role("button"))
    expect(values).to_have_count(1)
    expect(desk).to_contain_text("1 of the 3 stored stocks matches, and 2 lacked")
    app.click(desk.get_by_text("25.00%"))
    expect(app.dialog).to_contain_text("$550.0M ÷ $2,200M")
    app.close_dialog()
    page.get_by_text("Show multiples").click()
    expect(desk).to_contain_text("P/E")
    app.click("Save")
    enter(app, "Name", "Fat margins")
    expect(page.get_by_role("heading", name="Fat margins")).to_be_visible()
    app.reload()
    app.click("Saved screens")
    page.get_by_role("menuitem", name="Fat margins").click()
    expect(values).to_have_value("20%")
    expect(desk).to_contain_text("1 of the 3 stored stocks matches")


def test_a_chat_is_found_by_its_answer_from_any_page(app, assistant):
    for command in ("/calculator 6 * 7", "/calculator 1 + 1"):
        assistant.ask(command)
    page, desk = app.start(), go(app, "Data")
    expect(desk).to_contain_text("What is stored")
    page.get_by_placeholder("Search chats").fill("42")
    listed = page.locator(".st-key-threads").locator(".chat")
    expect(listed).to_have_count(1)
    app.click(listed)
    expect(app.newest).to_contain_text("42")
