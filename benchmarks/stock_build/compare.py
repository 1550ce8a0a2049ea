"""Both builds on the same data and the same model latency. The model is scripted: this measures cost, not accuracy."""

import argparse
import json
import multiprocessing
import re
import resource
import statistics
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import psycopg
import sqlalchemy as sa
from huggingface_hub import hf_hub_download
from tokenizers import Tokenizer

from benchmarks.stock_build import baseline, market
from sql_market_agent import Assistant
from sql_market_agent.agents.models import EMBEDDED
from sql_market_agent.settings import Settings
from tests.postgres import Postgres, find_programs
from tests.scripted import ScriptedModel, call
from tests.world import TODAY, World

REQUEST_SECONDS = 0.1
MODEL_SECONDS = 1
RUNS = 5
QUERIES = {
    "best returns of a year": "SELECT symbol, total_return FROM yearly WHERE year = 2024 ORDER BY 2 DESC LIMIT {}",
    "worst days ever": "SELECT symbol, daily_return FROM prices ORDER BY daily_return LIMIT {}",
    "highest average volume of a year": (
        "SELECT symbol, avg_volume FROM yearly WHERE year = 2024 ORDER BY 2 DESC LIMIT {}"
    ),
}


def row(work, usual, ours, unit):
    cells = (f"{value:,.0f} {unit}" if value >= 100 else f"{value:.3g} {unit}" for value in (usual, ours))
    print(f"| {work} | {' | '.join(cells)} | {usual / ours:.1f}x |", flush=True)


def timed(work, *arguments):
    started = time.perf_counter()
    outcome = work(*arguments)
    return time.perf_counter() - started, outcome


def our_assistant(url, mirror, **settings):
    return Assistant(settings=Settings(database_url=url, mirror=mirror, contact=None, **settings))


def our_load(url, mirror, symbols):
    answer = our_assistant(url, mirror).call("sync", companies=symbols)
    assert len(answer.tables[0].rows) == len(symbols), answer.text


def _measured(load, url, mirror, symbols):
    import yfinance

    yfinance.set_tz_cache_location(
        Path(sa.make_url(url).database).with_suffix("") if "sqlite" in url else tempfile.mkdtemp()
    )
    yfinance.cache.get_tz_cache().initialise()  # or the threads race to create it
    return timed(load, url, mirror, symbols)[0], resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


def load_both(urls, mirror, symbols):
    """Each build's seconds and peak megabytes, in a new process with its imports done."""
    measured = []
    for load, url in zip((baseline.load, our_load), urls, strict=True):
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
            measured.append(process.submit(_measured, load, url, mirror, symbols).result())
    return zip(*measured, strict=True)


def loading(urls, mirror, control):
    control(market.YESTERDAY, REQUEST_SECONDS)
    seconds, megabytes = load_both(urls, mirror, market.symbols(100))
    row("load 100 symbols × 25 years", *seconds, "s")
    row("peak memory of that", *megabytes, "MB")
    control(TODAY, REQUEST_SECONDS)
    row("the next day's refresh", *next(load_both(urls, mirror, market.symbols(100))), "s")


def median_ms(run):
    """The median time of `run(n)`, and what its first run gave."""
    runs = [timed(run, n) for n in range(RUNS)]
    return statistics.median(seconds for seconds, _ in runs) * 1000, runs[0][1]


def analyse(url):
    """Postgres does this itself within a minute of a load. SQLite must be told to."""
    with sa.create_engine(url, isolation_level="AUTOCOMMIT").connect() as connection:
        connection.exec_driver_sql("ANALYZE" if url.startswith("sqlite") else "VACUUM ANALYZE")


def querying(name, urls, mirror):
    """Each query against the usual build as it is built, and against its bare SQL after ANALYZE."""
    for url in urls if name == "Postgres" else ():
        analyse(url)
    assistant, usual_tool = our_assistant(urls[1], mirror), baseline.query_tool(urls[0])
    as_built = {work: median_ms(lambda _, sql=sql: usual_tool.invoke(sql)) for work, sql in baseline.QUERIES.items()}
    analyse(urls[0])
    with sa.create_engine(urls[0]).connect() as connection:
        for work, query in QUERIES.items():
            tuned, rows = median_ms(lambda _, work=work: connection.exec_driver_sql(baseline.QUERIES[work]).all())
            # A different limit each time, or the stored result would be given again.
            ours, answer = median_ms(lambda n, query=query: assistant.call("sql", query=query.format(10 + n)))
            usual, printed = as_built[work]
            assert values(rows) == values(answer.tables[0].rows)
            assert printed.count("SYN") == len(rows), printed
            row(f"{work}, {name}", usual, ours, "ms")
            row("the same, hand-tuned", tuned, ours, "ms")


def values(rows):
    return [round(float(value), 8) for _, value in rows]


def asking(urls, mirror):
    """Each script is the shortest that its agent's own prompt allows."""
    model = ScriptedModel(World())
    tokenizer = Tokenizer.from_file(hf_hub_download(EMBEDDED.removeprefix("local:"), "tokenizer.json")).compile()
    usual = baseline.assistant(urls[0], model.url)
    ours = our_assistant(urls[1], mirror, model="openai:scripted", openai_base_url=model.url)

    def run(ask, question, *script):
        model.play(
            *(lambda request, reply=reply: time.sleep(MODEL_SECONDS) or _reply(reply, request) for reply in script)
        )
        seconds, _ = timed(ask, question)
        assert len(model.requests) == len(script)
        prompts = [
            json.dumps([asked["messages"], asked.get("tools")], separators=(",", ":")) for asked in model.requests
        ]
        return len(prompts), seconds, sum(len(encoded.ids) for encoded in tokenizer.encode_batch(prompts))

    best = "best returns of a year"
    price = baseline.QUERIES[best].replace("WHERE date", "WHERE symbol = 'SYN0001' AND date")
    priced = [call("prices", companies=["SYN0001"], period="2024", metrics=["total_return"])]
    ranked = [call("sql", question="Which stocks did best in 2024?"), call("run_query", sql=QUERIES[best].format(10))]
    run(ours.ask, "Hello", "Hello.")  # loads LangChain, which the baseline has done by now
    for work, question, query, calls in (
        ("a price question", "How did SYN0001 do in 2024?", price, priced),
        ("a database question", "Which stocks did best in 2024?", baseline.QUERIES[best], ranked),
    ):
        steps = [
            *(call("database", question=question), call("sql_db_list_tables", tool_input="")),
            *(call("sql_db_schema", table_names="prices"), call("sql_db_query_checker", query=query), query),
            *(call("sql_db_query", query=query), "It returned 12%.", "It returned 12%."),
        ]
        measured = (
            run(lambda text: usual.invoke({"input": text}), question, *steps),
            run(ours.ask, question, *calls, None),
        )
        for unit, pair in zip(("model calls", "s", "prompt tokens"), zip(*measured, strict=True), strict=True):
            row(work, *pair, unit)


def _reply(reply, request):
    return reply or "It returned " + re.search(r"\{\{\w+\}\}", request["messages"][-1]["content"])[0] + "."


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--symbols", type=int, default=500, help="for the queries; 0 leaves them out")
    count = parser.parse_args().symbols
    print("| work | usual build | ours | ratio |\n|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder, market.yahoo() as (mirror, control):
        urls = [f"sqlite:///{folder}/{name}.db" for name in ("usual", "ours")]
        loading(urls, mirror, control)
        asking(urls, mirror)
        control(TODAY, 0)
        if count:
            load_both(urls, mirror, market.symbols(count))
            querying("SQLite", urls, mirror)
        if count and (programs := find_programs()):
            postgres = Postgres(programs)
            try:
                with psycopg.connect(postgres.url, autocommit=True) as connection:
                    connection.execute("CREATE DATABASE usual")
                address = postgres.url.replace("postgresql", "postgresql+psycopg")
                urls = [f"{address}/usual", f"{address}/postgres"]
                load_both(urls, mirror, market.symbols(count))
                querying("Postgres", urls, mirror)
            finally:
                postgres.close()


if __name__ == "__main__":
    main()
