"""Time each tool on stored data through Python, MCP, the command line and the app: python -m benchmarks.interfaces

It asks the services that the environment points to, once. Stored results are dropped before each timing.
"""

import asyncio
import os
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path
from statistics import median

from mcp import Client, StdioServerParameters

from benchmarks.in_browser import (
    ECHO,
    milliseconds_to_text,
    open_app,
    seconds_to_chat,
    serve_bare_chat,
    wait_until_warm,
)
from sql_market_agent import Assistant
from sql_market_agent.store.results import results
from sql_market_agent.store.vectors import vectors

AS_OF = "2025-10-31"
COMMAND = str(Path(sys.executable).with_name("market-agent"))
MANY = "ABBV ADBE AMD AVGO BA BAC CAT COP COST CRM CSCO CVX DIS DUK GS IBM INTC MCD MRK NFLX"
CASES = {
    "a date": "/date last trading day",
    "a calculation": "/calculator cagr($4.2B, $9.7B, 7)",
    "one company's year of prices": "/prices COST 2023",
    "three metrics of 20 companies over six years": f"/prices {MANY} return volatility drawdown all",
    "SQL over all prices": "/sql SELECT symbol, max(daily_return) FROM prices GROUP BY symbol ORDER BY 2 DESC LIMIT 5",
    "one value from statements": "/financials NKE revenue FY2023",
    "four companies' income statements for five years": "/financials NKE WMT HD LLY income statement last 5 years",
    "a figure from a 10-K": "/filing NVDA FY2025 free cash flow",
    "a search of a 10-K": "/filing NVDA FY2025 who are the main competitors",
    "a ten-year economic series": "/macro 2-year treasury since 2015",
    "a plot in Python": "/python pd.Series(range(1000)).cumsum().plot()",
    "a portfolio of three": "/portfolio COST 50% CAT 30% MRK 20%",
    "a valuation with two peers": "/valuation NKE peers=HD,WMT",
}
COMMANDS = list(CASES.values())
ROUNDS = 3


def forget_results(assistant):
    with assistant.database.write() as connection:
        connection.execute(results.delete())


def first_search(assistant, work):
    """As the first search of a filing, which must embed its words and the candidate passages."""
    with assistant.database.write() as connection:
        connection.execute(vectors.delete())
    return timed_once(assistant, work)


def timed_once(assistant, work):
    forget_results(assistant)
    started = time.perf_counter()
    work()
    return (time.perf_counter() - started) * 1000


def timed(assistant, work):
    return median(timed_once(assistant, work) for _ in range(ROUNDS))


def over_mcp(assistant, steps):
    async def run():
        loop = asyncio.get_running_loop()
        server = StdioServerParameters(command=COMMAND, args=["mcp", "--as-of", AS_OF], env=dict(os.environ))
        async with Client(server) as client:

            def call(step):
                reply = asyncio.run_coroutine_threadsafe(client.call_tool(step.tool, step.args), loop).result()
                assert not reply.is_error, reply

            return [await asyncio.to_thread(timed, assistant, lambda step=step: call(step)) for step in steps]

    return asyncio.run(run())


def in_the_app(assistant, folder):
    """Seconds to a usable chat, ours and a bare one; then milliseconds to a bare echo, and to each case's text."""
    with open_app(folder) as app:

        def echo():
            app.page.reload()
            return milliseconds_to_text(app, "Hello", ECHO)

        def ask(case):
            forget_results(assistant)
            app.button("New chat").click()
            app.button("Compare returns").wait_for()
            return milliseconds_to_text(app, case)

        bare_launch = median(seconds_to_chat(app, lambda: serve_bare_chat(app, folder)) for _ in range(ROUNDS))
        bare_echo = median(echo() for _ in range(ROUNDS))
        launch = median(seconds_to_chat(app, lambda: app.launch(as_of=AS_OF)) for _ in range(ROUNDS))
        wait_until_warm(app)
        return launch, bare_launch, bare_echo, [median(ask(case) for _ in range(ROUNDS)) for case in COMMANDS]


def main():
    with tempfile.TemporaryDirectory() as home:
        os.environ["MARKET_AGENT_HOME"] = home
        assistant = Assistant(as_of=AS_OF)
        answers = [assistant.ask(case) for case in COMMANDS]
        assert not [answer.error for answer in answers if answer.error]
        python = [timed(assistant, lambda case=case: assistant.ask(case)) for case in COMMANDS]
        mcp = over_mcp(assistant, [answer.steps[0] for answer in answers])
        ask = [COMMAND, "ask", "--as-of", AS_OF]
        run = partial(subprocess.run, check=True, capture_output=True)
        cli = [timed(assistant, partial(run, [*ask, case])) for case in COMMANDS]
        search = partial(run, [*ask, CASES["a search of a 10-K"]])
        unembedded = median(first_search(assistant, search) for _ in range(ROUNDS))
        launch, bare_launch, bare_echo, app = in_the_app(assistant, Path(home))
    print("| milliseconds | Python | MCP | app | command line |\n|---|---|---|---|---|")
    for case, *times in zip(CASES, python, mcp, app, cli, strict=True):
        print(f"| {case} |", *(f"{one:,.0f} |" for one in times))
    print(f"The first search of a filing takes {unembedded:,.0f} ms from the command line.")
    print(f"The chat is usable {launch:.2f} s after launch.")
    print(f"A one-line Streamlit chat is usable after {bare_launch:.2f} s, and echoes in {bare_echo:.0f} ms.")


if __name__ == "__main__":
    main()
