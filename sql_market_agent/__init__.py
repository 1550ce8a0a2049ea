"""An investment research assistant in which every number opens its source."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from sql_market_agent.assistant import Assistant
    from sql_market_agent.tools.custom import tool

__all__ = ["Assistant", "tool"]

_MODULES = {"Assistant": "assistant", "tool": "tools.custom"}


def __getattr__(name: str) -> Any:
    """Import late, so that `market-agent --help` and the sandbox don't wait for pandas and SQLAlchemy."""
    if name not in __all__:
        raise AttributeError(name)
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)
