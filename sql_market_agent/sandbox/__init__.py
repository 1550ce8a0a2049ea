"""Python behind an operating-system boundary. `inside/` runs in the confined processes, and the rest in ours."""

from sql_market_agent.sandbox.children import run_cell
from sql_market_agent.sandbox.selftest import Status, start, status, warm

__all__ = ["Status", "run_cell", "start", "status", "warm"]
