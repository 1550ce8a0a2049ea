"""The ready plans, by name."""

from collections.abc import Sequence

from sql_market_agent.agents.research.comparison import peer_comparison
from sql_market_agent.agents.research.earnings import earnings_review
from sql_market_agent.agents.research.memo import company_memo
from sql_market_agent.agents.research.team import Team
from sql_market_agent.errors import InputError
from sql_market_agent.evidence import Result
from sql_market_agent.tools.valuation.peers import MOST_NAMED


def run_plan(team: Team, plan: str, companies: Sequence[str]) -> Result:
    """The first company is the subject, and any others are its peers."""
    if not companies:
        raise InputError(f"Name a company, as in /research {plan} AAPL.")
    company, *peers = companies
    if len(peers) > MOST_NAMED:
        raise InputError(f"Name at most {MOST_NAMED} peers.")
    if plan == "earnings":
        if peers:
            raise InputError("An earnings review is of one company. Ask for each in turn.")
        return team.sign(earnings_review(team, company))
    return team.sign((company_memo if plan == "memo" else peer_comparison)(team, company, peers))
