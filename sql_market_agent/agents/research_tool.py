from typing import Annotated, Any, Literal

from sql_market_agent.agents.models import Models
from sql_market_agent.errors import InputError
from sql_market_agent.evidence import Result
from sql_market_agent.tools.context import Context
from sql_market_agent.tools.definition import Names, Tool, define
from sql_market_agent.tools.slash import company_names

Plan = Literal["memo", "earnings", "peers"]

PLANS = {"memo": "memo", "earnings": "earnings", "peers": "peers", "peer": "peers"}
MOST_CHARACTERS = 4000
NEEDS_A_MODEL = (
    "Planning research on a question of your own takes a larger model than the embedded one: set one in Settings, or "
    "with MARKET_AGENT_PLANNER_MODEL. These need no model: /research memo AAPL, /research earnings AAPL and "
    "/research peers WMT HD. Or ask for one fact at a time."
)


def _read_words(context: Context, words: str) -> dict[str, Any]:
    """A plan's name and its companies, or one word for a memo. Anything else is a question."""
    first, *rest = words.replace(",", " , ").split() or [""]
    if (plan := PLANS.get(first.lower())) and "?" not in words and len(words) < 200:
        companies = company_names(context.market, [word for word in rest if word not in ("review", "comparison")])
        if plan == "peers" or len(companies) <= 1 or all(name.isupper() for name in companies):
            return {"plan": plan, "companies": companies}
    if not rest:
        return {"plan": "memo", "companies": [first]} if first else {}
    return {"question": words}


def research_tool(models: Models) -> Tool:
    @define(
        "/research memo AAPL",
        "/research earnings NVDA",
        "/research peers WMT HD",
        "/research why have Nike's margins fallen, and is it likely to last?",
        reuse="never",
        read_words=_read_words,
    )
    def research(
        context: Context,
        question: Annotated[str | None, "in full, if no plan fits"] = None,
        plan: Annotated[Plan | None, "company memo, latest earnings against guidance, or peer comparison"] = None,
        companies: Annotated[Names | None, "the plan's company, then any peers"] = None,
    ) -> Result:
        """A written report that takes many steps. It is the whole answer, so call it alone."""
        from sql_market_agent.agents.research.plans import run_plan
        from sql_market_agent.agents.research.team import Team

        if plan or (companies and not question):
            return run_plan(Team(context), plan or "memo", companies or [])
        if not question or not question.strip():
            raise InputError(f"Give a plan and a company, or a question. {research.usage}")
        if len(question) > MOST_CHARACTERS:
            raise InputError(f"The question is over {MOST_CHARACTERS:,} characters. Ask one thing at a time.")
        if models.for_role("planner").is_embedded:
            raise InputError(NEEDS_A_MODEL)
        from sql_market_agent.agents.research.inquiry import inquire

        return inquire(Team(context), models, question)

    return research
