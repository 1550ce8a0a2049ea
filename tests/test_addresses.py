"""Which web addresses `filing` opens. Every request here goes to the tests' own server, and no name is looked up."""

import socket

import pytest

from sql_market_agent import Assistant
from sql_market_agent.sources.addresses import is_public, is_sec
from tests.edgar import Edgar, annual_report
from tests.scripted import call

REPORT = "https://ir.acme.example/report.htm"
PRIVATE = """127.0.0.1 127.1 2130706433 0x7f.1 0177.0.0.1 0.0.0.0 10.1.2.3 172.16.0.1 192.168.1.1 169.254.1.1 100.64.0.1
224.0.0.1 ::1 :: fe80::1 fd00::1 ::ffff:10.0.0.1 64:ff9b::a00:1 2002:a00:1:: localhost LOCALHOST. wiki a.internal"""


@pytest.fixture(autouse=True)
def names(monkeypatch, world):
    """A name has no number unless a test gives it one, so it is reached only through the mirror."""
    numbers, real = {"127.0.0.1": "127.0.0.1"}, socket.getaddrinfo

    def look_up(host, *arguments, **options):
        if host not in numbers:
            raise socket.gaierror
        return real(numbers[host], *arguments, **options)

    monkeypatch.setattr(socket, "getaddrinfo", look_up)
    world.serve("report.htm", annual_report())
    return numbers


@pytest.mark.parametrize("host", PRIVATE.split())
def test_private_addresses_are_known_in_any_spelling(host):
    assert not is_public(host)


def test_public_addresses_and_the_secs_are_known():
    assert all(map(is_public, ["93.184.216.34", "2606:2800:220:1::1", "ir.acme.example"]))
    assert is_sec("https://www.sec.gov/a")
    assert not any(map(is_sec, ["https://sec.gov.example/a", "https://notsec.gov/a", "https://www.sec.gov:8443/a"]))


def test_a_typed_address_is_opened_without_the_users_contact(assistant, world):
    assert "Opened" in assistant.ask(f"/filing {REPORT}").text
    assert "@" not in world.asked("report.htm")[0].headers["User-Agent"]


def test_a_private_address_is_refused_however_it_is_reached(assistant, world, names):
    private = f"{world.url}/report.htm"
    world.serve("moved", lambda _: (302, "", {"Location": private}))
    names["inside.example"] = "127.0.0.1"
    for address in (private, "https://ir.acme.example/moved", "https://inside.example/report.htm"):
        assert "private address" in assistant.call("filing", source=address).error
    for address in (
        "https://www.sec.gov/%2e%2e/report.htm",
        "file:///report.htm",
        "https://me:pw@acme.example/report.htm",
    ):
        assert "not a web address" in assistant.call("filing", source=address).error
    assert not world.asked("report.htm")


def test_redirects_are_followed_but_not_away_from_the_sec_or_for_ever(assistant, world):
    world.serve("moved", lambda _: (301, "", {"Location": REPORT}))
    world.serve("loop", lambda _: (302, "", {"Location": "/loop"}))
    assert assistant.call("filing", source="https://acme.example/moved").error is None
    assert "away from the SEC" in assistant.call("filing", source="https://www.sec.gov/moved").error
    assert "keeps redirecting" in assistant.call("filing", source="https://acme.example/loop").error


def test_an_oversized_download_is_refused_unread(assistant, world):
    world.serve("huge", lambda _: (200, "x", {"Content-Length": 200 * 2**20}))
    assert "over 100 MB" in assistant.call("filing", source="https://acme.example/huge").error


def test_a_model_opens_only_the_secs_addresses_and_those_that_the_user_typed(model, world, tmp_path):
    def step(question, source):
        model.play(call("filing", source=source), "Done.")
        return Assistant().ask(question).steps[0]

    (tmp_path / "notes.txt").write_text("Private words.")
    assert step(f"What is in ({REPORT})?", REPORT).result
    assert step("Open Acme's report", Edgar(world).file("10-K", "2023-12-31", annual_report())).result
    assert "user typed" in step("Open Acme's report", REPORT).error
    assert "user typed" in step(f"Read {REPORT}", f"{REPORT}?secret=1").error
    assert "No file is attached" in step("Read my notes", str(tmp_path / "notes.txt")).error
    assert len(world.asked("report.htm")) == 1
