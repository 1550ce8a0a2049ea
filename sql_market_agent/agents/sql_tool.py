import re
from typing import Annotated, Any

from sql_market_agent.agents.models import Models
from sql_market_agent.errors import InputError
from sql_market_agent.evidence import Result
from sql_market_agent.tools.context import Context
from sql_market_agent.tools.definition import Tool, define

_STATEMENT = re.compile(
    r"[\s(]*(select\b|with\s+(recursive\s+)?\S+\s*(\(|as\b)|--|/\*|pragma\b|insert\s+into|update\s+\S+\s+set"
    r"|delete\s+from|(drop|create|alter|attach)\s+(table|view|index|database))",
    re.IGNORECASE,
)


def _read_words(_: Context, words: str) -> dict[str, Any]:
    words = re.sub(r"^```(?:sql)?|```$", "", words).strip()
    return {"query" if _STATEMENT.match(words) or _is_mistyped(words) else "question": words} if words else {}


def _is_mistyped(words: str) -> bool:
    """Whether its first word is one slip away from SELECT."""
    from rapidfuzz.distance import OSA

    first = re.split(r"[\s*(]", words.lstrip("( ").lower(), maxsplit=1)[0]
    return OSA.distance(first, "select") == 1


def sql_tool(models: Models) -> Tool:
    @define(
        "/sql SELECT symbol, total_return FROM yearly WHERE year = 2024 ORDER BY total_return DESC LIMIT 5",
        "/sql which stocks fell most in 2022?",
        read_words=_read_words,
    )
    def sql(
        context: Context,
        question: Annotated[str | None, "complete, in plain words"] = None,
        query: Annotated[str | None, "only SQL that the user wrote"] = None,
    ) -> Result:
        """Rank, screen or count over all stored companies, or anything else that needs the database."""
        if query:
            from sql_market_agent.tools.query import query_result

            return query_result(context, query)
        if not question:
            raise InputError(f"Give a question or a SELECT statement. {sql.usage}")
        from sql_market_agent.agents.sql_agent import answer_from_database

        return answer_from_database(context, models, question)

    return sql
