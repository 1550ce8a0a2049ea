import gzip
import json
import os
import sqlite3
import tempfile
from contextlib import closing
from importlib.metadata import version
from pathlib import Path

from sql_market_agent import Assistant
from sql_market_agent.settings import Settings
from sql_market_agent.store.database import close_databases
from sql_market_agent.store.preferences import save_preferences
from sql_market_agent.store.screens import save_screen
from sql_market_agent.store.watchlists import save_watchlist
from sql_market_agent.tools.desk.screen import Criteria, Filter
from tests.dockets import serve_estimates
from tests.everything import serve_everything
from tests.released.contents import contents
from tests.scripted import ScriptedModel
from tests.test_agent import RETURN, cite
from tests.world import TODAY, World

HOLDINGS = ("holdings.csv", b"Symbol,Quantity\nACME,10\nBOLT,4\n")
THREADS = {
    ("/prices ACME BOLT 2024", "/calculator r1 * 2", "/python kept = 42; pd.Series([3, 1, 2]).plot()"): [],
    ("/financials ACME fcf last 3 years", "/filing ACME risk factors", "/overview ACME", "/estimates ACME"): [],
    ("/macro 10-year treasury 2024", "/trends scooters", "/search acme", "/date last quarter"): [],
    ("/portfolio", "/sql SELECT sum(quantity) FROM holdings", "/sql SELECT symbol, close FROM yearly"): [HOLDINGS],
    ("How did Acme do in 2024?", "/research memo ACME"): [],
}


def use(assistant, model):
    model.play(RETURN, lambda request: f"{cite(request)} It has 9,321 shops.")
    for questions, files in THREADS.items():
        thread = None
        for question in questions:
            assistant.as_of = None if question.startswith(("/estimates", "/trends")) else TODAY
            answer = assistant.ask(question, [] if thread else files, thread)
            assert not answer.error, (question, answer.error)
            thread = answer.thread
    assistant.ask("/prices", thread=thread)  # an error is a kind of answer too
    database, owner = assistant.market().database, assistant.owner
    save_watchlist(database, owner, "Robots", ["ACME", "BOLT"])
    save_screen(
        database, owner, "Calm", Criteria(filters=[Filter(measure="volatility", number="9%")]).model_dump_json()
    )
    save_preferences(database, owner, {"contact": "Tests tests@example.com"})


def main():
    world, name = World(), Path(__file__).parent / version("sql-market-agent")
    serve_everything(world)
    serve_estimates(world)
    for stock in world.stocks.values():  # to keep the file small
        stock.closes = stock.closes["2023-12-01":]
    model = ScriptedModel(world)
    for variable in [
        variable for variable in os.environ if variable.startswith(("MARKET_AGENT_", "OPENAI_", "TAVILY_"))
    ]:
        del os.environ[variable]
    with tempfile.TemporaryDirectory() as home:
        settings = Settings(
            _env_file=None, home=home, mirror=world.url, contact="Tests tests@example.com", openai_base_url=model.url
        )
        assistant = Assistant(model="openai:scripted", settings=settings)
        use(assistant, model)
        Path(f"{name}.json.gz").write_bytes(gzip.compress(json.dumps(contents(assistant)).encode(), mtime=0))
        close_databases()
        with closing(sqlite3.connect(file := Path(home) / "market.db")) as connection:
            connection.executescript("DELETE FROM results; VACUUM")
        Path(f"{name}.db.gz").write_bytes(gzip.compress(file.read_bytes(), mtime=0))


main()
