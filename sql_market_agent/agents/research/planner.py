"""The planner: a question as steps for the specialists, and a last one for the arithmetic over them."""

from datetime import date
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BaseModel, Field, model_validator

from sql_market_agent.agents.models import Models
from sql_market_agent.agents.research.asking import Schema, ask_for
from sql_market_agent.errors import InputError
from sql_market_agent.evidence.units import NUMBER
from sql_market_agent.finance.amounts import AMOUNT, read_amount
from sql_market_agent.tools.context import Context
from sql_market_agent.tools.definition import Tool
from sql_market_agent.tools.filing.tool import filing
from sql_market_agent.tools.financials.request import read_request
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
# Arguments that only a user's own words could settle.
NOT_OFFERED = {"amount", "benchmark", "chart", "file", "first_reported", "list", "read_as"}

PROMPT = f"""You plan the steps that answer an investor's question, as JSON. Never answer it yourself.
- Use the fewest steps, at most {MOST_STEPS}, and none if the tools can't help. Give periods in the question's words.
- If it asks for arithmetic, look up each value in its own step, and end with one calculate step.
- For a number that is not in the financial statements, use filing with a query, and describe it in "extract".

Question: how much did Acme spend on research for each patent that it held in FY2021?
{{"steps": [{{"name": "research", "tool": "financials", "args": {{"companies": ["Acme"], "metrics": ["R&D"], \
"period": "FY2021"}}}}, {{"name": "patents", "tool": "filing", "args": {{"source": "Acme", "query": "patents held", \
"period": "FY2021"}}, "extract": "number of patents held in FY2021"}}, {{"name": "result", "tool": "calculate", \
"args": {{"expression": "research / patents", "label": "Acme's R&D per patent, FY2021", "is_percent": false}}}}]}}
Question: why did Bolt's stock fall last year?
{{"steps": [{{"name": "stock", "tool": "prices", "args": {{"companies": ["Bolt"], "period": "last year"}}}}, \
{{"name": "news", "tool": "search", "args": {{"query": "why Bolt stock fell"}}}}]}}

Tools:
calculate: + - * / ^ over the other steps' names.
report: Only if asked for a company memo, an earnings review or a peer comparison. plan; companies[]
"""


def _only_describes(words: str) -> str:
    """Such words label a figure, so an amount in them would pass for evidence."""
    if any(read_amount(found).unit != NUMBER or found["scale"] for found in AMOUNT.finditer(words)):
        raise ValueError("describe the value, and give no amount")
    return words


Label = Annotated[str, Field(max_length=200), AfterValidator(_only_describes)]


class Formula(BaseModel):
    expression: str = Field(max_length=400)
    label: Label
    is_percent: bool


class Report(BaseModel):
    plan: Literal["memo", "earnings", "peers"]
    companies: list[str] = Field(min_length=1)


# These are steps too, since a small model keeps to one form and mixes up several.
OWN_STEPS: dict[str, type[BaseModel]] = {"calculate": Formula, "report": Report}


class PlannedStep(BaseModel):
    name: str = Field(pattern=r"^[A-Za-z]\w{0,39}$")
    tool: str
    args: dict[str, Any]
    extract: Label | None = None

    @model_validator(mode="after")
    def _is_a_call(self) -> Self:
        if self.tool in OWN_STEPS:
            OWN_STEPS[self.tool].model_validate(self.args)
        elif self.tool not in SPECIALISTS:
            raise ValueError(f"the tools are {', '.join([*SPECIALISTS, *OWN_STEPS])}")
        else:
            try:
                asked = SPECIALISTS[self.tool][1].validate(self.args)
                if self.tool == financials.name and not _outside_statements(self.args):
                    read_request(asked["metrics"], None, date.today())  # its error names the nearest metrics
            except InputError as error:
                raise ValueError(str(error)) from None
        return self

    @classmethod
    def __get_pydantic_json_schema__(cls, *_: Any) -> Schema:
        """One form for each tool, so that a server which enforces it allows only that tool's arguments."""
        forms = {name: _arguments(tool) for name, (_, tool) in SPECIALISTS.items()}
        forms |= {name: shape.model_json_schema() for name, shape in OWN_STEPS.items()}
        return {"anyOf": [_step_form(name, arguments) for name, arguments in forms.items()]}


class Plan(BaseModel):
    steps: list[PlannedStep] = Field(max_length=MOST_STEPS)

    @model_validator(mode="after")
    def _is_whole(self) -> Self:
        if len({step.name for step in self.steps}) < len(self.steps):
            raise ValueError("give each step its own name")
        if sum(bool(step.extract) for step in self.lookups) > MOST_EXTRACTED:
            raise ValueError(f"at most {MOST_EXTRACTED} steps may extract")
        if self.report and len(self.steps) > 1:
            raise ValueError("report must be the only step")
        return self

    @property
    def lookups(self) -> list[PlannedStep]:
        return [_routed(step) for step in self.steps if step.tool in SPECIALISTS]

    @property
    def formulas(self) -> dict[str, Formula]:
        return {step.name: Formula.model_validate(step.args) for step in self.steps if step.tool == "calculate"}

    @property
    def report(self) -> Report | None:
        return next((Report.model_validate(step.args) for step in self.steps if step.tool == "report"), None)


def make_plan(context: Context, models: Models, question: str) -> Plan:
    tools = "\n".join(_described(tool) for _, tool in SPECIALISTS.values())
    setting = [f"Today is {context.market.today}."]
    setting += [f"Asked earlier: {answer.question[:300]}" for answer in context.turn.earlier[-REMEMBERED:]]
    setting += [f"Attached: {upload.name}" for upload in context.thread.uploads()]
    return ask_for(context, models, "planner", PROMPT + tools, "\n".join([*setting, f"Question: {question}"]), Plan)


def _routed(step: PlannedStep) -> PlannedStep:
    """Extractors need passages. A value that no statement has, such as a headcount, is theirs to find."""
    args, extract = step.args, step.extract
    if step.tool == financials.name and (wanted := _outside_statements(args)):
        args = {"source": financials.validate(args)["companies"][0], "query": wanted, "period": args.get("period")}
        extract = _only_describes(", ".join(filter(None, (wanted, args["period"]))))
        return step.model_copy(update={"tool": filing.name, "args": args, "extract": extract})
    if extract and step.tool in (filing.name, search.name):
        args = {name: value for name, value in args.items() if name != "metrics"}
        return step.model_copy(update={"args": args | {"query": args.get("query") or extract}})
    return step.model_copy(update={"extract": None})


def _outside_statements(args: dict[str, Any]) -> str | None:
    asked = financials.validate(args)
    if len(asked["companies"]) == len(asked["metrics"] or ()) == 1:
        try:
            read_request(asked["metrics"], None, date.today())
        except InputError:
            return str(asked["metrics"][0]).replace("_", " ")
    return None


def _described(tool: Tool) -> str:
    """In words, which take half the tokens of its schema."""
    arguments = [
        f"{name}{'[]' if about.get('type') == 'array' else ''} {about.get('description', '')}".strip()
        for name, about in _arguments(tool)["properties"].items()
    ]
    return f"{tool.name}: {tool.description} {'; '.join(arguments)}"


def _arguments(tool: Tool) -> Schema:
    schema = tool.schema()
    # An enforced schema fixes the order of arguments, and a model that has passed the period's place can't go back.
    names = sorted(
        (name for name in schema["properties"] if name not in NOT_OFFERED), key=lambda name: name == "period"
    )
    return schema | {"properties": {name: schema["properties"][name] for name in names}, "additionalProperties": False}


def _step_form(tool: str, arguments: Schema) -> Schema:
    fields = {"name": {"type": "string", "pattern": "^[a-z][a-z0-9_]*$"}, "tool": {"const": tool}, "args": arguments}
    extract = {"extract": {"type": "string"}} if tool == filing.name else {}
    return {"type": "object", "properties": fields | extract, "required": [*fields], "additionalProperties": False}
