"""The app in Chromium. Any test can take the `app` fixture."""

import re
import shutil
import socket
import subprocess
import sys
from functools import partial
from pathlib import Path
from urllib.parse import urlsplit

import httpx2
import pytest
from playwright.sync_api import expect, sync_playwright

from tests.world import TODAY

PATIENCE_MS = 90_000  # only a failure waits this long
MODEL_PATIENCE_MS = 900_000  # the model may have to be downloaded
CHART = "[data-testid=stVegaLiteChart] :is(svg.marks, canvas)"
REPLAY = Path(__file__).parents[2] / "shared" / "tools" / "replay.py"

fetch = partial(httpx2.request, timeout=PATIENCE_MS / 1000)  # the default is too short for a server that is starting


class App:
    """The app in a process of its own, with the test's environment, and one tab on it."""

    def __init__(self, browser, log: Path):
        # West of Greenwich, where a date read as local time would slip by a day.
        self.context = browser.new_context(viewport={"width": 1440, "height": 900}, timezone_id="America/New_York")
        self.context.set_default_timeout(PATIENCE_MS)
        expect.set_options(timeout=PATIENCE_MS)
        self.page = self.context.new_page()
        self.requested = []
        self.context.on("request", lambda request: self.requested.append(request.url))
        self.log, self.process, self.url = log, None, None

    def serve(self, command):
        self.stop()
        with self.log.open("a") as log:
            self.process = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=log, text=True)
        ready = next(filter(None, (re.search(r"(?:is at|URL:) (\S+)", line) for line in self.process.stdout)), None)
        assert ready, self.log.read_text()
        self.url = ready[1]

    def launch(self, as_of=TODAY, sample=False):
        options = [*([f"--as-of={as_of}"] if as_of else []), *(["--sample"] if sample else [])]
        with socket.create_server(("127.0.0.1", 0)) as free:
            port = free.getsockname()[1]
        self.serve([Path(sys.executable).with_name("market-agent"), f"--port={port}", *options])

    def start(self, **options):
        """Start the app, or start it again, and open its first screen."""
        self.launch(**options)
        self.open()
        return self.page

    def open(self, path=""):
        self.page.goto(self.url + path)
        self.wait_for_page()

    def reload(self):
        self.page.reload()
        self.wait_for_page()

    def wait_for_page(self):
        expect(self.page.locator(".st-key-box, .st-key-desk")).to_be_visible()
        self.settle()

    def stop(self):
        if self.process:
            self.process.kill()
            self.process.communicate()
            self.process = None

    @property
    def box(self):
        return self.page.get_by_test_id("stChatInputTextArea")

    @property
    def newest(self):
        """The newest question with its answer."""
        return self.page.locator(".st-key-turns > :last-child")

    @property
    def dialog(self):
        return self.page.get_by_role("dialog")

    def button(self, name):
        return self.page.get_by_role("button", name=name)

    def settle(self):
        """Streamlit keeps a page's old elements until a redraw ends, and a locator could catch one."""
        expect(self.page.get_by_test_id("stApp")).to_have_attribute("data-test-script-state", "notRunning")

    def click(self, target):
        """A button's name, or a locator. A click during a redraw would cut that redraw short."""
        self.settle()
        (self.button(target) if isinstance(target, str) else target).click()

    def dialog_closed(self):
        """Until then the page behind it is inert, and what is typed there is lost."""
        expect(self.dialog).to_have_count(0)
        self.settle()

    def close_dialog(self):
        self.settle()
        self.page.keyboard.press("Escape")
        self.dialog_closed()

    def attach(self, path):
        """To an empty box, which can be sent once the file has arrived."""
        self.page.locator(".st-key-box input[type=file]").set_input_files(path)
        expect(self.page.get_by_test_id("stChatInputSubmitButton")).to_be_enabled()

    def send(self, question):
        self.dialog_closed()
        self.box.fill(question)
        self.box.press("Enter")
        expect(self.newest.locator(".question", has_text=question)).to_have_count(1)

    def ask(self, question, timeout=PATIENCE_MS):
        self.send(question)
        expect(self.newest.locator("[class*=st-key-text-] .evidence").first).not_to_be_empty(timeout=timeout)
        self.settle()
        return self.newest

    def outside_requests(self):
        return [url for url in self.requested if url.startswith("http") and urlsplit(url)[1] != urlsplit(self.url)[1]]


@pytest.fixture(scope="module")
def chromium():
    """Playwright holds an event loop while it runs, so it ends with the module."""
    program = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    if not program:
        pytest.skip("Chromium is not installed")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture
def replay(monkeypatch):
    """Recorded replies of the real services in place of the made-up world, where they lie beside the checkout."""
    with subprocess.Popen([sys.executable, "-u", REPLAY, "--port", "0"], stdout=subprocess.PIPE, text=True) as server:
        monkeypatch.setenv("MARKET_AGENT_MIRROR", server.stdout.readline().strip())
        yield
        server.kill()


@pytest.fixture
def app(chromium, tmp_path, monkeypatch, request):
    """Set the environment, then call `app.start()`."""
    if not request.node.get_closest_marker("model"):
        monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))  # so that no stored model is loaded
    app = App(chromium, tmp_path / "app.log")
    yield app
    app.context.close()
    app.stop()
    assert "Traceback" not in app.log.read_text()
