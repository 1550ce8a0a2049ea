"""Every tool by name. A tool's module is imported when it is first used, to keep a slash command quick."""

from collections.abc import Iterator, Mapping, Sequence
from difflib import get_close_matches
from importlib import import_module

from sql_market_agent.agents.models import Models
from sql_market_agent.errors import InputError
from sql_market_agent.tools.definition import Tool

# Each is the Tool of the same name in tools/NAME.py, or for a larger one in tools/NAME/tool.py.
PLAIN = [
    "prices",
    "financials",
    "filing",
    "overview",
    "estimates",
    "insiders",
    "portfolio",
    "table",
    "search",
    "calculator",
    "date",
    "python",
    "valuation",
    "macro",
    "trends",
    "sync",
]
# Each is made by `NAME_tool(models)` in agents/NAME_tool.py.
WITH_MODELS = [
    "sql",
    "research",
]


class Toolbox(Mapping[str, Tool]):
    def __init__(self, models: Models, own: Sequence[Tool] = ()) -> None:
        self._models = models
        self._loaded = {tool.name: tool for tool in own}
        self._names = list(dict.fromkeys([*PLAIN, *WITH_MODELS, *self._loaded]))

    def __getitem__(self, name: str) -> Tool:
        if name not in self._loaded:
            if name in PLAIN:
                module = import_module(f"sql_market_agent.tools.{name}")
                is_package = hasattr(module, "__path__")
                self._loaded[name] = getattr(import_module(f"{module.__name__}.tool") if is_package else module, name)
            elif name in WITH_MODELS:
                module = import_module(f"sql_market_agent.agents.{name}_tool")
                self._loaded[name] = getattr(module, f"{name}_tool")(self._models)
        return self._loaded[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._names)

    def __len__(self) -> int:
        return len(self._names)

    def find(self, name: str) -> Tool:
        if name not in self._names:
            near = "".join(f" Did you mean /{close}?" for close in get_close_matches(name[:40], self._names, 1, 0.75))
            raise InputError(f'There is no tool "{name[:40]}".{near} The tools are /{", /".join(self._names)}.')
        return self[name]
