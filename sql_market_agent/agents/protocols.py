"""Tool calls in plain text, for a model that has none of its own: as JSON, or as Thought / Action / Observation."""

import json
import re
import uuid
from collections.abc import Sequence
from typing import Any, Literal

import json_repair
from langchain_core.messages import AIMessage, BaseMessage, HumanMessage, SystemMessage, ToolCall, ToolMessage
from rapidfuzz import process

Protocol = Literal["schema", "text"]
Function = dict[str, Any]  # a tool's name, description and parameters, as OpenAI takes them

INSTRUCTIONS = {
    "schema": """Reply with one JSON object: {"tool": NAME, "arguments": {...}} to call a tool, or {"answer": TEXT} \
once the observations hold what you need.""",
    "text": """Reply in this form, then wait for the Observation:
Thought: what you need next
Action: one tool's name
Action Input: its arguments, as a JSON object

Once the observations hold what you need:
Final Answer: your answer""",
}
OBSERVATION = "Observation:"

_LABEL = r"(?:^|\n)[\s*#]*{}[\s*]*:[ \t*]*"
_ACTION = re.compile(
    _LABEL.format("action") + r"[`\"'\[]*(?P<name>[\w-]+)[`\"'\]*]*(?P<rest>.*)", re.DOTALL | re.IGNORECASE
)


def prompt(messages: Sequence[BaseMessage], functions: Sequence[Function], protocol: Protocol) -> list[BaseMessage]:
    """The conversation with its tools, calls and results as text. Turns alternate, as strict templates require."""
    listed = [
        f"{one['name']}: {one.get('description', '')} Arguments: {json.dumps(_properties(one))}" for one in functions
    ]
    system = [message.text for message in messages if isinstance(message, SystemMessage)]
    turns: list[BaseMessage] = [
        SystemMessage("\n\n".join([*system, "\n".join(["Tools:", *listed]), INSTRUCTIONS[protocol]]))
    ]
    for message in messages:
        if isinstance(message, AIMessage):
            turn: BaseMessage = AIMessage(_written(message, protocol))
        elif isinstance(message, ToolMessage | HumanMessage):
            turn = HumanMessage(f"{OBSERVATION} {message.text}" if isinstance(message, ToolMessage) else message.text)
        else:
            continue
        turns.append(type(turn)(f"{turns.pop().text}\n\n{turn.text}") if type(turns[-1]) is type(turn) else turn)
    return turns


def step_schema(functions: Sequence[Function]) -> dict[str, Any]:
    def shape(**properties: Any) -> dict[str, Any]:
        return {"type": "object", "properties": properties, "required": [*properties], "additionalProperties": False}

    calls = [shape(tool={"const": one["name"]}, arguments=one["parameters"]) for one in functions]
    return {"anyOf": [*calls, shape(answer={"type": "string"})]}


def read_step(text: str, functions: Sequence[Function]) -> AIMessage:
    """A reply in either protocol, however loosely it keeps to it, as a call or an answer."""
    text = re.split(_LABEL.format("observation"), text, flags=re.IGNORECASE)[0]  # any result after that is made up
    if (action := _ACTION.search(text)) and action["name"].lower() not in ("none", "final"):
        given = re.split(_LABEL.format("(?:final answer|thought|action)"), action["rest"], flags=re.IGNORECASE)[0]
        return _call(action["name"], re.sub(r"(?is)^.*?action[ _]?input[\s*]*:\**", "", given), functions)
    if re.match(r"\s*(```\w*\s*)?\{\s*[\"']", text):
        step = json_repair.loads(text)
        step = step[0] if isinstance(step, list) and step else step
        if isinstance(step, dict) and (name := step.get("tool") or step.get("name")):
            return _call(str(name), step.get("arguments") or step.get("parameters") or {}, functions)
        if isinstance(step, dict) and "answer" in step:
            return AIMessage(str(step["answer"]))
    *thinking, answer = re.split(_LABEL.format("final answer"), text, flags=re.IGNORECASE)
    is_only_thought = not thinking and re.match(_LABEL.format("thought"), answer, flags=re.IGNORECASE)
    return AIMessage("" if is_only_thought else answer.strip())


def _call(name: str, given: object, functions: Sequence[Function]) -> AIMessage:
    """A name or an argument that is still wrong is passed on, and the agent's error tells the model how."""
    known = {one["name"]: one for one in functions}
    near = process.extractOne(name.lower(), list(known), score_cutoff=85)
    name = near[0] if near else name
    args = given if isinstance(given, dict) else _arguments(str(given), known.get(name))
    return AIMessage("", tool_calls=[ToolCall(name=name, args=args, id=f"call_{uuid.uuid4().hex[:12]}")])


def _arguments(given: str, function: Function | None) -> dict[str, Any]:
    given = re.sub(r"^```\w*|```$", "", given.strip()).strip()
    if bracketed := re.fullmatch(r"\((\s*(?:\w+\s*=|\{).*)\)", given, re.DOTALL):
        given = bracketed[1].strip()
    if re.match(r"\w+\s*=\s*[\"'\[\d]", given):
        given = "{" + re.sub(r"(^|,)\s*(\w+)\s*=", r'\1"\2":', given) + "}"
    if given.startswith("{") and isinstance(args := json_repair.loads(given), dict):
        return args
    first = next(iter(_properties(function)), None) if function else None
    return {first: given.strip("\"'")} if first and given else {}


def _properties(function: Function) -> dict[str, Any]:
    return dict(function["parameters"].get("properties", {}))


def _written(message: AIMessage, protocol: Protocol) -> str:
    if protocol == "schema":
        steps = [{"tool": call["name"], "arguments": call["args"]} for call in message.tool_calls]
        return "\n".join(map(json.dumps, steps or [{"answer": message.text}]))
    actions = [f"Action: {call['name']}\nAction Input: {json.dumps(call['args'])}" for call in message.tool_calls]
    return "\n".join(actions) or f"Final Answer: {message.text}"
