"""The usual build: AgentExecutor over six tools, langchain-community's SQL agent, and yf.download into to_sql."""

import warnings
from datetime import date

import sqlalchemy as sa
import yfinance
from curl_cffi import requests
from langchain_classic.agents import AgentExecutor, create_tool_calling_agent
from langchain_core.prompts import ChatPromptTemplate
from langchain_core.tools import tool
from langchain_openai import ChatOpenAI

with warnings.catch_warnings(action="ignore"):  # it announces that it is no longer maintained
    from langchain_community.agent_toolkits import create_sql_agent
    from langchain_community.tools import QuerySQLDatabaseTool
    from langchain_community.utilities import SQLDatabase

QUERIES = {
    "best returns of a year": """
        WITH ends AS (
            SELECT symbol, max(CASE WHEN date < '2024-01-01' THEN date END) AS before, max(date) AS last
            FROM prices WHERE date >= '2023-12-01' AND date < '2025-01-01' GROUP BY symbol)
        SELECT e.symbol, b.adj_close / a.adj_close - 1 AS total_return FROM ends e
        JOIN prices a ON a.symbol = e.symbol AND a.date = e.before
        JOIN prices b ON b.symbol = e.symbol AND b.date = e.last ORDER BY total_return DESC LIMIT 10""",
    "worst days ever": """
        SELECT symbol, change FROM (
            SELECT symbol, adj_close / lag(adj_close) OVER (PARTITION BY symbol ORDER BY date) - 1 AS change
            FROM prices) moves WHERE change IS NOT NULL ORDER BY change LIMIT 10""",
    "highest average volume of a year": """
        SELECT symbol, avg(volume) AS volume FROM prices WHERE date >= '2024-01-01' AND date < '2025-01-01'
        GROUP BY symbol ORDER BY 2 DESC LIMIT 10""",
}


def load(url, mirror, symbols):
    """Its refresh is this again."""

    class Mirrored(requests.Session):
        def request(self, method, url, *args, **kwargs):
            return super().request(method, f"{mirror}/{url.removeprefix('https://')}", *args, **kwargs)

    wide = yfinance.download(symbols, period="max", auto_adjust=False, progress=False, session=Mirrored())
    assert wide["Close"].notna().any().all()
    rows = wide.stack(level=1).dropna(subset="Close").rename_axis(["date", "symbol"]).reset_index()
    rows.columns = [name.lower().replace(" ", "_") for name in rows.columns]
    with sa.create_engine(url).begin() as connection:
        rows.to_sql("prices", connection, if_exists="replace", index=False)
        connection.exec_driver_sql("CREATE INDEX prices_by_symbol ON prices (symbol, date)")


def query_tool(url):
    """What its SQL agent runs a query with."""
    return QuerySQLDatabaseTool(db=SQLDatabase.from_uri(url))


def assistant(url, model_url):
    model = ChatOpenAI(model="scripted", base_url=model_url, api_key="none", use_responses_api=False)
    database_agent = create_sql_agent(model, db=SQLDatabase.from_uri(url), agent_type="tool-calling")

    @tool
    def database(question: str) -> str:
        """Answer a question about historical stock prices from the SQL database."""
        return database_agent.invoke({"input": question})["output"]

    @tool
    def today() -> str:
        """Get today's date."""
        return date.today().isoformat()

    # The timed questions don't reach these four, so only what the model is told of them matters.
    uncalled = [
        {"name": name, "description": description, "parameters": _one_string(argument)}
        for name, argument, description in [
            ("overview", "symbol", "Get a company's profile, sector, valuation and key statistics."),
            ("search", "query", "Search the web for current news and events."),
            ("calculator", "expression", "Evaluate an arithmetic expression."),
            ("python", "code", "Run Python with pandas and matplotlib, and return what it prints."),
        ]
    ]
    system = "You are an investment research assistant. Use the tools to answer, and never make up a number."
    prompt = ChatPromptTemplate([("system", system), ("human", "{input}"), ("placeholder", "{agent_scratchpad}")])
    agent = create_tool_calling_agent(model, [database, today, *uncalled], prompt)
    return AgentExecutor(agent=agent, tools=[database, today])


def _one_string(argument):
    return {"type": "object", "properties": {argument: {"type": "string"}}, "required": [argument]}
