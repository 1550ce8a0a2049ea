"""The planner: a question as steps for the specialists, with the formula over them if it is a calculation."""

import json
from typing import Any, Literal, Self

from pydantic import BaseModel, Field, model_validator

from sql_market_agent.agents.models import Models
from sql_market_agent.agents.research.asking import ask_for
from sql_market_agent.errors import InputError
from sql_market_agent.tools.context import Context
from sql_market_agent.tools.definition import Tool
from sql_market_agent.tools.filing.tool import filing
from sql_market_agent.tools.financials.tool import financials
from sql_market_agent.tools.macro.tool import macro
from sql_market_agent.tools.overview import overview
from sql_market_agent.tools.prices.tool import prices
from sql_market_agent.tools.search import search
from sql_market_agent.tools.valuation.tool import valuation

MOST_STEPS = 12
MOST_EXTRACTED = 3
REMEMBERED = 3
# Each tool, with the specialist who uses it.
SPECIALISTS: dict[str, tuple[str, Tool]] = {
    tool.name: (role, tool)
    for role, tools in {
        "fundamentals": (financials, overview, valuation),
        "prices": (prices,),
        "filings": (filing,),
        "news": (search,),
        "macro": (macro,),
    }.items()
    for tool in tools
}

PROMPT = f"""You plan investment research. Reply with JSON only:
{{"steps": [{{"name": "capex", "purpose": "a few words", "tool": "…", "args": {{}}, "extract": null}}], \
"formula": null}}
- At most {MOST_STEPS} steps. They run at once, so none can use another's result.
- For a calculation, give each item a step that asks for one value, and a formula over the steps' names in + - * / ^. \
Never put a company's number in it.
- For a value that no statement or table row gives, use filing with a query, and describe the value and its period in \
"extract". At most {MOST_EXTRACTED} steps may.
- For a company memo, a review of the latest earnings or a peer comparison, reply instead \
{{"ready": "memo" or "earnings" or "peers", "companies": ["…"]}}.
- If these tools can't answer, reply {{"decline": "why"}}.
Tools:
"""


class PlannedStep(BaseModel):
    name: str = Field(pattern=r"^[A-Za-z]\w{0,39}$")
    purpose: str = ""
    tool: str
    args: dict[str, Any]
    extract: str | None = None

    @model_validator(mode="after")
    def _is_a_call(self) -> Self:
        if self.tool not in SPECIALISTS:
            raise ValueError(f"the tools are {', '.join(SPECIALISTS)}")
        try:
            SPECIALISTS[self.tool][1].validate(self.args)
        except InputError as error:
            raise ValueError(str(error)) from None
        return self


class Plan(BaseModel):
    steps: list[PlannedStep] = Field(default=[], max_length=MOST_STEPS)
    formula: str | None = None
    ready: Literal["memo", "earnings", "peers"] | None = None
    companies: list[str] = []
    decline: str | None = None

    @model_validator(mode="after")
    def _is_whole(self) -> Self:
        if not (self.steps or self.ready or self.decline):
            raise ValueError("give steps")
        if len({step.name for step in self.steps}) < len(self.steps):
            raise ValueError("give each step its own name")
        if sum(bool(step.extract) for step in self.steps) > MOST_EXTRACTED:
            raise ValueError(f"at most {MOST_EXTRACTED} steps may extract")
        return self


def make_plan(context: Context, models: Models, question: str) -> Plan:
    tools = [f"{name}: {tool.description} {json.dumps(tool.schema())}" for name, (_, tool) in SPECIALISTS.items()]
    setting = [f"Today is {context.market.today}."]
    setting += [f"Asked earlier: {answer.question[:300]}" for answer in context.turn.earlier[-REMEMBERED:]]
    setting += [f"Attached: {upload.name}" for upload in context.thread.uploads()]
    return ask_for(context, models, "planner", PROMPT + "\n".join(tools), "\n".join([question, "", *setting]), Plan)
