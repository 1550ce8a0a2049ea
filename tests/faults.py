"""The ways a service can fail, and the checks that follow any fault."""

import re
import threading

import sqlalchemy as sa

from sql_market_agent.store.database import all_tables

BEGUN = b'{"result": [{"name": "Ac'
PAGE = "<html><head><title>SEC.gov | File Unavailable</title></head><body>Back soon, at 10.30.</body></html>"
SLOW = ("hang", "trickle")
BOOKKEEPING = ("answers", "fetches", "paces", "results", "secrets", "threads", "vectors")


class Outage:
    """While it is open, requests that match `pattern` get the fault."""

    def __init__(self, world, pattern, fault):
        self.reached, self.hung_up, self._over = threading.Event(), threading.Event(), threading.Event()
        self._reply = {
            "429": lambda: (429, "Too Many Requests"),
            "500": lambda: (500, "Internal Server Error"),
            "cut off": lambda: (200, BEGUN, {"Content-Length": 5000}),
            "half a body": lambda: BEGUN,
            "HTML": lambda: PAGE,
            "hang": lambda: self._over.wait(120) and (500, ""),
            "trickle": lambda: (200, self.trickle(b" ")),
        }.get(fault) or (lambda: fault(self))
        self._restore = world.serve(pattern, lambda _: self.reached.set() or self._reply())

    def trickle(self, piece):
        try:
            while not self._over.wait(0.05):
                yield piece
        finally:
            self.hung_up.set()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._restore()
        self._over.set()


def is_plain(message):
    """A cause and a next step, with none of a library's or a server's own words."""
    return bool(message) and len(message) < 260 and message.endswith(".") and not re.search(r"[<{\n]|Error", message)


def stored_data(assistant):
    with assistant.market().database.read() as connection:
        tables = [table for table in all_tables() if table.name not in BOOKKEEPING]
        return {table.name: sorted(map(repr, connection.execute(sa.select(table)))) for table in tables}


def age(assistant):
    """Make everything that is stored due for a refresh."""
    with assistant.market().database.write() as connection:
        connection.execute(sa.text("UPDATE fetches SET fetched = fetched - 1e7, failed = NULL"))
        connection.execute(sa.text("DELETE FROM results"))
