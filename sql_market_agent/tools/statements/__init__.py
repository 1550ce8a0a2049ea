"""Statements as an answer, for `financials` and `filing` alike: `report(companies, read_request(...))`."""

from sql_market_agent.tools.statements.report import report
from sql_market_agent.tools.statements.request import Request, read_request

__all__ = ["Request", "read_request", "report"]
