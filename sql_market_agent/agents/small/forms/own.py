"""A form for any tool that has none written for it, such as a user's own, made from its arguments' schema."""

import json
import re
from collections.abc import Iterable, Iterator
from functools import partial
from typing import Any

from sql_market_agent.agents.small.choice import Complete
from sql_market_agent.agents.small.examples import Example, bank
from sql_market_agent.agents.small.forms.every import FORMS
from sql_market_agent.agents.small.forms.form import FILLED, Form, literal, one_of
from sql_market_agent.agents.small.reading.numbers import numbers
from sql_market_agent.agents.small.reading.question import Call, Question
from sql_market_agent.agents.small.reading.subjects import MANY, earlier_companies, has_subject, with_unlisted
from sql_market_agent.errors import InputError
from sql_market_agent.market.companies import as_symbol
from sql_market_agent.market.market import Market
from sql_market_agent.tools.definition import Tool

MOST_DESCRIPTION_CHARACTERS = 300
# Our own tools that have no form are offered only on one of their words.
NEEDS = {
    "estimates": r"analysts?|consensus|estimates?|targets?|ratings?|expect\w*|forecasts?|next|upcoming|when|street",
    "insiders": r"insiders?|executives?|directors?|officers?|management|ceo|cfo|founders?|form 4",
}
_OF_A_COMPANY = "compan|ticker|symbol|stock"


def own_form(tool: Tool, market: Market, complete: Complete) -> Form:
    needs_company = any(re.search(_OF_A_COMPANY, name) for name in tool.schema().get("required", []))

    def offer(question: Question) -> str | None:
        if tool.name in NEEDS and not question.has(NEEDS[tool.name]):
            return None
        is_of_no_company = question.says(MANY) or len(question.amounts) > 1
        return None if needs_company and is_of_no_company and not has_subject(question) else FILLED

    return Form(_word(tool), tool.name, offer, partial(_fill, tool, market, complete))


def own_examples(tools: Iterable[Tool]) -> list[Example]:
    """For a tool with no examples in the bank, its docstring's first line stands in for a question."""
    known = {example.form for example in bank()}
    return [Example(tool.description.splitlines()[0][:120], _word(tool)) for tool in tools if _word(tool) not in known]


def _word(tool: Tool) -> str:
    return f"{tool.name} tool" if any(form.word == tool.name for form in FORMS) else tool.name


def _fill(tool: Tool, market: Market, complete: Complete, question: Question, _: str) -> list[Call]:
    schema = tool.schema()
    required = schema.get("required", [])
    options = {name: [*_options(name, kind, question, market)] for name, kind in schema["properties"].items()}
    if lacking := [name for name in required if not options[name]]:
        raise InputError(f"What should {tool.name} use as {lacking[0].replace('_', ' ')}? Give it in the question.")
    fields = [
        literal(f'"{name}": ') + one_of(map(json.dumps, [*values, *[None] * (name not in required)]))
        for name, values in options.items()
        if values
    ]
    notes = "".join(
        f"\n{name}: {kind['description']}" for name, kind in schema["properties"].items() if "description" in kind
    )
    prompt = (
        f"{tool.name}({', '.join(options)}): {tool.description[:MOST_DESCRIPTION_CHARACTERS]}{notes}\n"
        f"Question: {question.text}\nThe arguments for {tool.name}, as JSON:\n"
    )
    only = {name: values[0] for name, values in options.items() if values}
    is_open = any(len(values) > 1 for values in options.values()) or len({*map(str, only.values())}) < len(only)
    written = json.loads(complete(prompt, 'root ::= "{" ' + ' ", " '.join(fields) + ' "}"')) if is_open else only
    args = {name: value for name, value in written.items() if value is not None}
    _check_numbers(tool, question, args)
    _check_companies(tool, question, args, market)
    return [Call(tool.name, args)]


def _options(name: str, kind: dict[str, Any], question: Question, market: Market) -> Iterator[Any]:
    if "enum" in kind:
        yield from kind["enum"]
    elif kind.get("type") == "boolean":
        yield from (True, False)
    elif kind.get("type") == "array":
        if items := [*_options(name, kind.get("items", {}), question, market)]:
            yield from [[item] for item in items] if "enum" in kind.get("items", {}) else [items]
    elif kind.get("type") in ("number", "integer"):
        in_percent = bool(re.search(r"percent|pct", f"{name} {kind.get('description', '')}"))
        values = (number.value * (100 if in_percent and number.sort == "rate" else 1) for number in numbers(question))
        for value in (round(value, 12) for value in values):
            if value == int(value) or kind["type"] == "number":
                yield int(value) if value == int(value) else value
    else:
        yield from _words(name, question, market)


def _words(name: str, question: Question, market: Market) -> list[str]:
    """Text for an argument, which its name says most about."""
    if re.search(_OF_A_COMPANY, name):
        about = with_unlisted(question).values("company") or earlier_companies(question)
        return [as_symbol(market, company) for company in about]
    if re.search(r"period|date|year", name):
        return question.values("period")
    if re.search(r"file|source", name):
        return list(filter(None, [question.sheet, question.document]))
    if re.search(r"question|query|text", name):
        return [question.text]
    quoted = re.findall(r'["“]([^"”]+)["”]', question.text)
    return quoted or [part.text for part in question.parts if part.means and "number" not in part.means]


def _check_numbers(tool: Tool, question: Question, args: dict[str, Any]) -> None:
    written = json.dumps(args)
    used = {float(number) for number in re.findall(r"-?\d+(?:\.\d+)?(?:e-?\d+)?", written)}
    for number in numbers(question):
        if number.text not in written and not used & {round(number.value * scale, 12) for scale in (1, 100, -1)}:
            raise InputError(
                f"I couldn't tell what {number.text} is for. Name each value, as {tool.name} does. {tool.usage}"
            )


def _check_companies(tool: Tool, question: Question, args: dict[str, Any], market: Market) -> None:
    written = json.dumps(args)
    for company in question.values("company"):
        if company not in written and json.dumps(as_symbol(market, company)) not in written:
            raise InputError(
                f"I couldn't tell where {company} belongs in a call of {tool.name}. Ask for one at a time."
            )
