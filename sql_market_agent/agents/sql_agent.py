"""The nested agent that turns a question into SQL. It is told the schema up front, so a good query takes one call."""

import re
from dataclasses import replace
from typing import Any

from langchain.agents import create_agent
from langchain.agents.middleware import AgentState, after_model, before_model
from langchain_core.messages import AIMessage, HumanMessage
from langchain_core.tools import tool

from sql_market_agent.agents.limits import Limits
from sql_market_agent.agents.models import Models
from sql_market_agent.errors import AssistantError, InputError
from sql_market_agent.evidence import Result
from sql_market_agent.store.companies import stored_companies
from sql_market_agent.store.views import describe_views
from sql_market_agent.tools.attached_data import describe
from sql_market_agent.tools.context import Context
from sql_market_agent.tools.query import query_result

MOST_ATTEMPTS = 3
MOST_SYMBOLS_LISTED = 80

PROMPT = """Answer with one read-only {dialect} query through run_query, and correct it if it fails. If these tables \
can't answer, say why in a sentence.

{schema}

Dates are written '2024-01-31'. Symbols are Yahoo's, such as BRK-B; one that you pick by name is loaded for you. \
A return is a total return unless the price alone is asked for, and a year is the calendar year. "Stocks" means \
kind = 'EQUITY'. Leave fractions as fractions, unrounded. Select symbol first, name each output, and give a ranking \
ORDER BY with NULLS LAST, and LIMIT. stddev(x) and corr(x, y) exist."""


def answer_from_database(context: Context, models: Models, question: str) -> Result:
    context, models = replace(context, by="model"), models.for_role("sql")
    if models.is_embedded:
        from sql_market_agent.agents.small.chat import screen_query

        result = query_result(context, screen_query(context, models, question))
        return result.model_copy(update={"reading": f"{question} · {result.reading}"})
    attempts: list[Result | AssistantError] = []

    @tool
    def run_query(sql: str) -> str:
        """Its rows go straight to the user."""
        try:
            attempts.append(query_result(context, sql))
        except AssistantError as error:
            attempts.append(error)
            return f"Error: {error}"
        return "Done."

    @before_model(can_jump_to=["end"])
    def finish(state: AgentState[Any], runtime: Any) -> dict[str, Any] | None:
        """Only the model's own mistakes are worth another call."""
        repairable = all(isinstance(attempt, InputError) for attempt in attempts)
        return None if repairable and len(attempts) < MOST_ATTEMPTS else {"jump_to": "end"}

    @after_model
    def accept_written_sql(state: AgentState[Any], runtime: Any) -> dict[str, Any] | None:
        """Smaller models write the query in their reply instead of calling the tool."""
        reply = state["messages"][-1]
        written = re.search(r"```(?:sql)?(.+?)```|^\s*(SELECT\b.+|WITH\b.+)", reply.text, re.DOTALL)
        if not written or not isinstance(reply, AIMessage) or reply.tool_calls:
            return None
        call = {"name": run_query.name, "args": {"sql": written[1] or written[2]}, "id": f"written_{len(attempts)}"}
        return {"messages": [AIMessage("", tool_calls=[call], id=reply.id)]}

    dialect = "SQLite" if context.market.database.is_sqlite else "PostgreSQL"
    agent = create_agent(
        models.chat,
        [run_query],
        system_prompt=PROMPT.format(dialect=dialect, schema=describe_views()),
        middleware=[Limits(context), finish, accept_written_sql],
    )
    reply = agent.invoke({"messages": [HumanMessage(f"{question}\n\n({_setting(context)})")]})["messages"][-1]
    if results := [attempt for attempt in attempts if isinstance(attempt, Result)]:
        return results[0].model_copy(update={"reading": f"{question} · {results[0].reading}"})
    if isinstance(reply, AIMessage):
        raise InputError(f"The database can't answer that. {reply.text[:300]}".strip())
    raise next(attempt for attempt in reversed(attempts) if isinstance(attempt, AssistantError))


def _setting(context: Context) -> str:
    symbols = list(stored_companies(context.market.database))
    stored = " ".join(symbols) if len(symbols) <= MOST_SYMBOLS_LISTED else f"{len(symbols)} symbols"
    return f"Today is {context.market.today}. Stored: {stored or 'nothing yet'}.{describe(context.thread)}"
