"""The peer comparison: multiples, growth, margins, returns and debt, side by side."""

from collections.abc import Sequence

from sql_market_agent.agents.research.paper import Paper, found
from sql_market_agent.agents.research.shares import share_record
from sql_market_agent.agents.research.team import Team, reading
from sql_market_agent.evidence import Figure, Result, Table, escape
from sql_market_agent.evidence.markup import listing
from sql_market_agent.evidence.prose import Prose
from sql_market_agent.market.statements import load_statements
from sql_market_agent.tools.valuation.peers import MEDIAN, compare_with_peers

MORE = """revenue revenue_cagr_3y gross_margin net_margin fcf_margin return_on_invested_capital net_debt_to_ebitda
dividend_yield""".split()
# The measures on which the companies are ranked: what the first place is called, and whether it is the highest.
RANKED = {
    "pe_ratio": ("Cheapest on earnings (P/E)", False),
    "ev_to_ebitda": ("Cheapest on EV/EBITDA", False),
    "price_to_book": ("Cheapest on book value", False),
    "revenue_growth": ("Fastest revenue growth", True),
    "operating_margin": ("Widest operating margin", True),
    "return_on_invested_capital": ("Highest return on invested capital", True),
    "return_on_equity": ("Highest return on equity", True),
    "net_debt_to_ebitda": ("Least net debt against EBITDA", False),
}


def peer_comparison(team: Team, company: str, named: Sequence[str]) -> Result:
    context = team.context
    loaded = team.do("fundamentals", "Load the statements", lambda: load_statements(context.market, company)).needed()
    measures = team.plan(
        "valuation", "Measure each company", lambda: compare_with_peers(context, loaded, named, MORE, ())
    )
    shares = team.plan("prices", "Returns and risk", lambda: share_record(context, symbols), reading("prices"))
    team.run(measures)
    compared = measures.needed()
    symbols = [column.name for column in compared.tables[0].columns[1:] if column.name != MEDIAN]
    team.run(shares)
    title = f"{symbols[0]} against {listing(symbols[1:])}" if symbols[1:] else f"{symbols[0]}, with no peers"
    paper = Paper(title, f"Peer comparison · as of {context.market.today}")
    notes = Result(text="", notes=tuple(map(escape, loaded.notes)))
    paper.section("Valuation and results", compared, _leaders(compared.tables[0]), notes)
    paper.section("Share price", found("prices", shares))
    return paper.result("Basis and limits")


def _leaders(table: Table) -> Result:
    say, points = Prose(), []

    def named(figure: Figure) -> str:
        return f"{escape(str(figure.company))} at {say(figure)}"

    for metric, (title, highest) in RANKED.items():
        figures = [figure for figure in table.figures() if figure.metric == metric]
        if len(figures) > 1:
            first, *rest = sorted(figures, key=lambda figure: figure.value, reverse=highest)
            points.append(f"**{title}:** {named(first)}, then {listing(map(named, rest))}.")
    say.bullets(points)
    return say.result()
