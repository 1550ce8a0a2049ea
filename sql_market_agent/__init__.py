"""An investment research assistant in which every number opens its source."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from sql_market_agent.assistant import Assistant, tool

__all__ = ["Assistant", "tool"]


def __getattr__(name: str) -> Any:
    """Import late, so that `market-agent --help` and the sandbox don't wait for pandas and SQLAlchemy."""
    if name not in __all__:
        raise AttributeError(name)
    from sql_market_agent import assistant

    return getattr(assistant, name)
