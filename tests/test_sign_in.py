"""Several people in the app, in Chromium, signed in at a provider on loopback."""

import subprocess
import sys
from pathlib import Path

import pytest
from playwright.sync_api import expect

from sql_market_agent import Assistant
from sql_market_agent.store.preferences import save_preferences
from sql_market_agent.store.watchlists import save_watchlist
from tests.browser import App, fetch
from tests.oidc import SECRET, Provider
from tests.postgres import free_port

pytestmark = pytest.mark.browser

PROGRAM = Path(sys.executable).with_name("market-agent")


class Team:
    """An app behind sign-in. Each visitor has a browser of their own."""

    def __init__(self, app, chromium, world, monkeypatch):
        self.app, self.chromium, self.provider, self.port = app, chromium, Provider(world), free_port()
        self.url, self.visitors = f"http://127.0.0.1:{self.port}", []
        for name, value in self.provider.settings(self.url).items():
            monkeypatch.setenv(name, value)

    def serve(self):
        self.app.serve([PROGRAM, f"--port={self.port}"])

    def visit(self, name):
        visitor = App(self.chromium, self.app.log)
        self.visitors.append(visitor)
        visitor.page.goto(self.url)
        visitor.click("Sign in")
        visitor.page.get_by_role("link", name=name).click()
        expect(visitor.button("Sign out")).to_be_visible()
        visitor.settle()
        return visitor

    def assistant(self, subject):
        return Assistant(owner=f"{self.provider.issuer} {subject}")


@pytest.fixture
def team(app, chromium, world, monkeypatch):
    team = Team(app, chromium, world, monkeypatch)
    yield team
    for visitor in team.visitors:
        visitor.context.close()


@pytest.mark.parametrize("database", ["postgres"], indirect=True)
def test_each_person_sees_only_their_own_and_stays_signed_in_on_another_process(database, team, world):
    hers = team.assistant(1)
    save_watchlist(hers.market().database, hers.owner, "Takeover targets", ["ACME"])
    team.serve()
    ana = team.visit("Ana")
    ana.click("Settings")
    ana.dialog.get_by_label("Tavily key").fill("key-of-ana")
    ana.click("Save")
    expect(ana.dialog).to_have_count(0)
    ana.ask("/search acme merger")
    (thread,) = hers.threads()  # a change of settings kept the owner

    for name in ("Ben", "Successor"):  # the second has been given her email address
        other = team.visit(name)
        other.page.goto(f"{team.url}/?thread={thread.id}")
        other.ask("/search bolt recall")
        expect(other.page.locator("body")).not_to_contain_text("merger")
        other.page.goto(f"{team.url}/watchlists")
        expect(other.page.get_by_text("Make a list")).to_be_visible()
    keyed = {asked.body for asked in world.asked("tavily") if "key-of-ana" in str(asked.headers)}
    assert [b"merger" in body for body in keyed] == [True]
    assert len(hers.thread(thread.id).answers()) == 1

    team.serve()
    ana.page.goto(f"{team.url}/watchlists")
    expect(ana.page.get_by_role("combobox", name="List")).to_be_visible()
    ana.page.goto(f"{team.url}/?thread={thread.id}")
    expect(ana.newest).to_contain_text("acme merger")
    ana.click("Sign out")
    expect(ana.button("Sign in")).to_be_visible()
    ana.page.goto(f"{team.url}/?thread={thread.id}")
    expect(ana.button("Sign in")).to_be_visible()
    expect(ana.page.locator("body")).not_to_contain_text("merger")
    assert not any(secret in team.app.log.read_text() for secret in (SECRET, "key-of-ana"))


def test_only_listed_people_get_in_and_only_the_operator_chooses_the_server(team, world, model, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "key-of-operator")
    monkeypatch.delenv("MARKET_AGENT_MODEL")
    hers = team.assistant(1)
    earlier = {"model": "openai:old", "openai_base_url": f"{world.url}/elsewhere"}
    save_preferences(hers.market().database, hers.owner, earlier)
    team.serve()
    for name in ("Outsider", "Unverified"):
        stranger = team.visit(name)
        expect(stranger.page.get_by_text("may not use this app")).to_be_visible()
        expect(stranger.box).to_have_count(0)

    model.play("Hello from the team's server.")
    ana = team.visit("Ana")
    expect(ana.ask("Hello?")).to_contain_text("Hello from the team's server.")
    ana.click("Settings")
    ana.click(ana.dialog.get_by_text("OpenAI key").first)
    expect(ana.dialog.get_by_label("Model name")).to_be_visible()
    ana.click("Save")
    expect(ana.dialog).to_contain_text("Give your OpenAI key")  # the operator's is for the team's server
    ana.click(ana.dialog.get_by_text("Local server"))
    expect(ana.dialog).to_contain_text("set up for your team")
    expect(ana.dialog.get_by_label("Server address")).to_have_count(0)
    ana.click("Save")
    expect(ana.dialog).to_have_count(0)
    ana.ask("Still there?")
    assert [asked.url for asked in world.requests if "key-of-operator" in str(asked)] == [
        "model/v1/chat/completions"
    ] * 2
    assert not world.asked("elsewhere")


def test_files_go_in_and_out_for_members_only_and_no_server_can_be_named(team, tmp_path):
    team.serve()
    ana = team.visit("Ana")
    (tmp_path / "mine.csv").write_text("Name,Paid\nA,7000\nB,351")
    with ana.page.expect_response("**/upload_file/**") as upload:
        ana.attach(tmp_path / "mine.csv")
    expect(ana.ask("/sql SELECT sum(paid) FROM mine")).to_contain_text("7,351")
    ana.click("Export")
    with ana.page.expect_download() as download:
        ana.click("Markdown")
    assert "7,351" in download.value.path().read_text()
    refusals = [fetch("GET", download.value.url), fetch("PUT", upload.value.url)]
    assert [refusal.text for refusal in refusals] == ["Sign in first."] * 2

    ana.close_dialog()
    ana.click("Settings")
    expect(ana.dialog.get_by_role("radio")).to_have_text(["Embedded", "OpenAI key"])


def test_behind_a_proxy_it_answers_to_its_own_name(team, monkeypatch):
    monkeypatch.setenv("MARKET_AGENT_URL", "https://research.example")
    team.serve()
    hosts = ("research.example", "rebound.example")
    assert [fetch("GET", team.url, headers={"Host": host}).status_code for host in hosts] == [200, 400]


@pytest.mark.parametrize(
    ("name", "value", "cause"),
    [
        ("LISTEN", "0.0.0.0", "Without sign-in, the app serves only this machine"),
        ("OIDC_ISSUER", "https://id.example", "Set MARKET_AGENT_URL, MARKET_AGENT_OIDC_CLIENT_ID,"),
        ("URL", "research.example", "MARKET_AGENT_URL is not valid"),
    ],
)
def test_an_unsafe_or_partial_setup_does_not_start(name, value, cause, monkeypatch):
    monkeypatch.setenv(f"MARKET_AGENT_{name}", value)
    refused = subprocess.run([PROGRAM], capture_output=True, text=True, timeout=120)
    assert (refused.returncode, refused.stderr.count("\n")) == (1, 1)
    assert cause in refused.stderr
