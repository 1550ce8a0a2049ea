"""The planner: a question as steps for the specialists, with the formula over them if it is a calculation."""

import re
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, model_validator

from sql_market_agent.agents.models import Models
from sql_market_agent.agents.research.asking import Schema, ask_for
from sql_market_agent.errors import InputError
from sql_market_agent.evidence.markup import listing
from sql_market_agent.evidence.units import NUMBER
from sql_market_agent.finance.amounts import AMOUNT, read_amount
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
REPORT = "report"  # a ready plan, which is asked for as a step so that every reply has one form
# Arguments that only a user's own words could settle.
NOT_OFFERED = {"amount", "benchmark", "chart", "first_reported", "list", "read_as"}
_NAME = re.compile(r"\b[A-Za-z]\w*\b(?!\()")

PROMPT = f"""You plan the lookups that answer an investor's question, as JSON. Never answer it yourself.
- Use the fewest steps, at most {MOST_STEPS}, and none if the tools can't help. No step can use another's result.
- For arithmetic, look up each value in its own step, and give a formula over the steps' names. Otherwise it is null.
- For a number that is not in the financial statements, use filing with a query, and describe it in "extract".

Question: how much did Acme spend on research for each patent that it held in FY2021?
{{"steps": [{{"name": "research", "tool": "financials", "args": {{"companies": ["Acme"], "metrics": ["R&D"], \
"period": "FY2021"}}}}, {{"name": "patents", "tool": "filing", "args": {{"source": "Acme", "period": "FY2021", \
"query": "patents held"}}, "extract": "number of patents held in FY2021"}}], "formula": {{"expression": \
"research / patents", "label": "Acme's R&D per patent, FY2021", "is_percent": false}}}}

Tools:
{REPORT}: Only if asked for a company memo, an earnings review or a peer comparison. \
plan memo, earnings or peers; companies[]
"""


def _only_describes(words: str) -> str:
    """Such words label a figure, so an amount in them would pass for evidence."""
    if any(read_amount(found).unit != NUMBER or found["scale"] for found in AMOUNT.finditer(words)):
        raise ValueError("describe the value, and give no amount")
    return words


Label = Annotated[str, Field(max_length=200), AfterValidator(_only_describes)]


class PlannedStep(BaseModel):
    name: str = Field(pattern=r"^[A-Za-z]\w{0,39}$")
    tool: str
    args: dict[str, Any]
    extract: Label | None = None

    @model_validator(mode="after")
    def _is_a_call(self) -> Self:
        if self.tool == REPORT:
            Report.model_validate(self.args)
        elif self.tool not in SPECIALISTS:
            raise ValueError(f"the tools are {', '.join(SPECIALISTS)}")
        else:
            try:
                SPECIALISTS[self.tool][1].validate(self.args)
            except InputError as error:
                raise ValueError(str(error)) from None
        if self.tool not in (filing.name, search.name):  # the others give figures, and no passages
            self.extract = None
        elif self.extract:
            self.args = {name: value for name, value in self.args.items() if name != "metrics"}
            self.args["query"] = self.args.get("query") or self.extract
        return self

    @classmethod
    def __get_pydantic_json_schema__(cls, *_: Any) -> Schema:
        """One form for each tool, so that a server which enforces it allows only that tool's arguments."""
        forms = {name: _arguments(tool) for name, (_, tool) in SPECIALISTS.items()}
        forms[REPORT] = Report.model_json_schema()
        return {"anyOf": [_step_form(name, arguments) for name, arguments in forms.items()]}


class Report(BaseModel):
    plan: Literal["memo", "earnings", "peers"]
    companies: list[str] = Field(min_length=1)


class Formula(BaseModel):
    expression: str = Field(max_length=400)
    label: Label
    is_percent: bool


class Plan(BaseModel):
    model_config = ConfigDict(json_schema_extra={"required": ["steps", "formula"]})

    steps: list[PlannedStep] = Field(max_length=MOST_STEPS)
    formula: Formula | None = None

    @model_validator(mode="after")
    def _is_whole(self) -> Self:
        names = [step.name for step in self.steps]
        if len(set(names)) < len(names):
            raise ValueError("give each step its own name")
        if sum(bool(step.extract) for step in self.steps) > MOST_EXTRACTED:
            raise ValueError(f"at most {MOST_EXTRACTED} steps may extract")
        if len(names) > 1 and any(step.tool == REPORT for step in self.steps):
            raise ValueError(f"{REPORT} must be the only step")
        if self.formula and (unknown := [one for one in _NAME.findall(self.formula.expression) if one not in names]):
            raise ValueError(f"the formula uses {listing(unknown)}, but the steps are named {', '.join(names)}")
        return self

    @property
    def report(self) -> Report | None:
        return next((Report.model_validate(step.args) for step in self.steps if step.tool == REPORT), None)


def make_plan(context: Context, models: Models, question: str) -> Plan:
    tools = "\n".join(_described(tool) for _, tool in SPECIALISTS.values())
    setting = [f"Today is {context.market.today}."]
    setting += [f"Asked earlier: {answer.question[:300]}" for answer in context.turn.earlier[-REMEMBERED:]]
    setting += [f"Attached: {upload.name}" for upload in context.thread.uploads()]
    return ask_for(context, models, "planner", PROMPT + tools, "\n".join([*setting, f"Question: {question}"]), Plan)


def _described(tool: Tool) -> str:
    """In words, which take half the tokens of its schema."""
    arguments = [
        f"{name}{'[]' if about.get('type') == 'array' else ''} {about.get('description', '')}".strip()
        for name, about in _arguments(tool)["properties"].items()
    ]
    return f"{tool.name}: {tool.description} {'; '.join(arguments)}"


def _arguments(tool: Tool) -> Schema:
    schema = tool.schema()
    offered = {name: about for name, about in schema["properties"].items() if name not in NOT_OFFERED}
    return schema | {"properties": offered, "additionalProperties": False}


def _step_form(tool: str, arguments: Schema) -> Schema:
    fields = {"name": {"type": "string", "pattern": "^[a-z][a-z0-9_]*$"}, "tool": {"const": tool}, "args": arguments}
    extract = {"extract": {"type": "string"}} if tool == filing.name else {}
    return {"type": "object", "properties": fields | extract, "required": [*fields], "additionalProperties": False}
