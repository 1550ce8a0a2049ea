"""How long the app takes to redraw a thread of 100 messages, against an empty one: python -m benchmarks.redraw"""

import os
import shutil
import tempfile
from pathlib import Path
from statistics import median

import psutil
from playwright.sync_api import sync_playwright

from sql_market_agent import Assistant
from tests.browser import CHART, App
from tests.world import TODAY, World

ANSWERS = 50  # each with its question
ROUNDS, REDRAWS = 4, 6

# From the browser's request for a redraw of the whole page to the frame after the last change that it makes.
TIMER = """() => {
  const send = WebSocket.prototype.send
  WebSocket.prototype.send = function (message) { window.asked ||= performance.now(); send.call(this, message) }
  new MutationObserver(() => requestAnimationFrame(() => window.changed = performance.now()))
    .observe(document.body, { subtree: true, childList: true, attributes: true })
}"""
TOOK = "changed > asked && performance.now() - changed > 500 && changed - asked"


def long_thread() -> str:
    """Every answer has a chart of three lines, and a table."""
    assistant, thread = Assistant(as_of=TODAY), None
    for number in range(ANSWERS):
        thread = assistant.ask(f"/prices ACME BOLT CRUD {2020 + number % 5}", thread=thread).thread
    return thread


def redraw(app: App, search: str) -> float:
    box = app.page.get_by_placeholder("Search chats")
    app.page.evaluate("window.asked = window.changed = NaN")
    box.fill(search)
    box.press("Enter")
    return app.page.wait_for_function(TOOK, polling=200).json_value()


def measure(app: App, address: str, ready: str) -> tuple[float, float]:
    """Milliseconds for each redraw: as the user sees it, and of the server's processor."""
    app.page.goto(app.url + address)
    app.page.locator(ready).last.wait_for()
    app.page.evaluate(TIMER)
    redraw(app, "nothing")
    server = psutil.Process(app.process.pid)
    before = sum(server.cpu_times()[:2])
    seen = [redraw(app, ("acme", "nothing")[number % 2]) for number in range(REDRAWS)]
    return median(seen), (sum(server.cpu_times()[:2]) - before) * 1000 / REDRAWS


def main() -> None:
    with tempfile.TemporaryDirectory() as home, sync_playwright() as playwright:
        os.environ.update(MARKET_AGENT_HOME=home, MARKET_AGENT_MIRROR=World().url, XDG_CACHE_HOME=home)
        thread = long_thread()
        app = App(playwright.chromium.launch(executable_path=shutil.which("chromium")), Path(home) / "log")
        try:
            app.start()
            rounds = [(*measure(app, "", "h1"), *measure(app, f"?thread={thread}", CHART)) for _ in range(ROUNDS)]
        finally:
            app.stop()
    empty_seen, empty_work, long_seen, long_work = map(median, zip(*rounds, strict=True))
    for name, empty, long in (("in the browser", empty_seen, long_seen), ("server CPU", empty_work, long_work)):
        print(f"{name}: empty {empty:.0f} ms, 100 messages {long:.0f} ms, {long / empty:.2f}x")


if __name__ == "__main__":
    main()
