"""Timing the app from inside its page, beside the least that any Streamlit chat takes."""

import shutil
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import psutil
from playwright.sync_api import sync_playwright

from tests.browser import App

BARE_CHAT = "import streamlit as st\nst.write(st.chat_input() or '')\n"
BARE_OPTIONS = (
    "--server.port=0 --server.address=127.0.0.1 --server.headless=true --server.fileWatcherType=none "
    "--browser.gatherUsageStats=false --runner.postScriptGC=false"
).split()
ANSWER, ECHO = "[class*=st-key-text-] .evidence > *", "[data-testid=stMarkdown] p"
BOX = "[data-testid=stChatInputTextArea]:enabled"

# From the Enter key to the frame in which a new element matches the selector.
TIMER = """selector => {
  const before = new Set(document.querySelectorAll(selector))
  window.took = new Promise(resolve => addEventListener("keydown", enter => {
    const observer = new MutationObserver(() => {
      const last = [...document.querySelectorAll(selector)].at(-1)
      if (!last || before.has(last)) return
      observer.disconnect()
      requestAnimationFrame(() => resolve(performance.now() - enter.timeStamp))
    })
    observer.observe(document.body, { subtree: true, childList: true })
  }, { once: true, capture: true }))
}"""


@contextmanager
def open_app(folder: Path) -> Iterator[App]:
    with sync_playwright() as playwright:
        app = App(playwright.chromium.launch(executable_path=shutil.which("chromium")), folder / "log")
        try:
            yield app
        finally:
            app.stop()


def wait_until_warm(app: App) -> None:
    """The tools, the model and the sandbox load behind the chat."""
    server = psutil.Process(app.process.pid)
    while server.cpu_percent(interval=3) > 5:
        pass


def serve_bare_chat(app: App, folder: Path) -> None:
    (folder / "bare.py").write_text(BARE_CHAT)
    app.serve([sys.executable, "-u", "-m", "streamlit", "run", folder / "bare.py", *BARE_OPTIONS])


def seconds_to_chat(app: App, serve) -> float:
    """From starting the server to a box that takes typing."""
    app.stop()
    started = time.perf_counter()
    serve()
    app.page.goto(app.url, wait_until="commit")
    app.page.wait_for_function("box => document.querySelector(box)", arg=BOX, polling=10)
    return time.perf_counter() - started


def milliseconds_to_text(app: App, question: str, text: str = ANSWER) -> float:
    app.box.fill(question)
    app.page.wait_for_timeout(700)  # for the page to come to rest
    app.page.evaluate(TIMER, text)
    app.page.keyboard.press("Enter")
    return app.page.evaluate("took")
