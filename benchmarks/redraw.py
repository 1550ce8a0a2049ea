"""How long the app takes to redraw a thread of 100 messages, against an empty one: python -m benchmarks.redraw"""

import os
import tempfile
from pathlib import Path
from statistics import median

import psutil

from benchmarks.in_browser import milliseconds_to_text, open_app, wait_until_warm
from sql_market_agent import Assistant
from tests.browser import CHART, App
from tests.world import TODAY, World

ANSWERS = 50  # each with its question
ROUNDS, REDRAWS, QUESTIONS = 4, 6, 7

# From the browser's request for a redraw of the whole page to the frame after the last change that it makes.
TIMER = """() => {
  const send = WebSocket.prototype.send
  WebSocket.prototype.send = function (message) { window.asked ||= performance.now(); send.call(this, message) }
  new MutationObserver(() => requestAnimationFrame(() => window.changed = performance.now()))
    .observe(document.body, { subtree: true, childList: true, attributes: true })
}"""
TOOK = "changed > asked && performance.now() - changed > 500 && changed - asked"


def thread_of(answers: int) -> str:
    """Every answer has a chart of three lines, and a table."""
    assistant, thread = Assistant(as_of=TODAY), None
    for number in range(answers):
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


def ask_in(app: App, thread: str) -> float:
    app.page.goto(f"{app.url}?thread={thread}")
    app.newest.locator(CHART).wait_for()
    return milliseconds_to_text(app, "/prices ACME BOLT CRUD 2024")


def main() -> None:
    with tempfile.TemporaryDirectory() as home, open_app(Path(home)) as app:
        os.environ.update(MARKET_AGENT_HOME=home, MARKET_AGENT_MIRROR=World().url, XDG_CACHE_HOME=home)
        thread = thread_of(ANSWERS)
        app.start()
        wait_until_warm(app)
        redraws = [(*measure(app, "", "h1"), *measure(app, f"?thread={thread}", CHART)) for _ in range(ROUNDS)]
        questions = [(ask_in(app, thread), ask_in(app, thread_of(1))) for _ in range(QUESTIONS)]
    empty_seen, empty_work, long_seen, long_work = map(median, zip(*redraws, strict=True))
    rows = {
        "a redraw in the browser, against an empty chat": (long_seen, empty_seen),
        "a redraw's server CPU, against an empty chat": (long_work, empty_work),
        "a new question, against a chat of one answer": map(median, zip(*questions, strict=True)),
    }
    for name, (long, short) in rows.items():
        print(f"{name}: {long:.0f} ms against {short:.0f} ms, {long / short:.2f}x")


if __name__ == "__main__":
    main()
