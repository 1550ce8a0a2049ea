"""The company memo: business, financials, share price, valuation, peers, risks, news, and the two cases."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from sql_market_agent.agents.research import business, cases, news, risks
from sql_market_agent.agents.research.business import Mix
from sql_market_agent.agents.research.cases import Facts
from sql_market_agent.agents.research.paper import Paper, found, showing, unavailable
from sql_market_agent.agents.research.record import current_period, financial_record
from sql_market_agent.agents.research.shares import share_record, usual_pe
from sql_market_agent.agents.research.summary import summary
from sql_market_agent.agents.research.team import Job, Team, reading
from sql_market_agent.documents.terms import sentences
from sql_market_agent.evidence import Result, escape
from sql_market_agent.evidence.markup import link
from sql_market_agent.finance.statements import Statements
from sql_market_agent.market.directory import Company
from sql_market_agent.market.quotes import Quotes
from sql_market_agent.market.statements import Loaded, load_statements
from sql_market_agent.tools.context import Context
from sql_market_agent.tools.filing.source import Opened, open_source
from sql_market_agent.tools.macro.tool import macro
from sql_market_agent.tools.overview import overview
from sql_market_agent.tools.valuation.dcf import YEARS, Valued, discounted_cash_flow, financial_kind, is_landlord
from sql_market_agent.tools.valuation.peers import compare_with_peers
from sql_market_agent.tools.valuation.tables import ASSUMPTIONS, GROWTH_SENSITIVITY

LANDLORD = (
    "A REIT's net income is after depreciation of its property and includes gains on sales, so its P/E says little. "
    "Funds from operations are not a tagged figure: search for them with /filing."
)
METHOD = (
    "This memo was assembled by rule from filings and prices, with no model. The two cases are the points that the "
    "figures bear out; they weigh no product, competitor or management, and are not a recommendation."
)


@dataclass(frozen=True)
class Work:
    record: Job[Result]
    facts: Job[Facts]
    shares: Job[Result]
    bond: Job[Result]
    valued: Job[Valued]
    peers: Job[Result]
    profile: Job[Result]
    report: Job[Opened]
    announced: Job[Result]
    articles: Job[Result]
    # These read the annual report, so they wait for it.
    described: Job[Result]
    products: Job[Mix]
    segments: Job[Mix]
    risks: Job[Result]
    changes: Job[Result]

    @property
    def mixes(self) -> list[Mix]:
        """Once each, since a company's segments may be its products."""
        mixes = [job.value for job in (self.products, self.segments) if job.value]
        return list({tuple(part.revenue.value for part in mix.parts): mix for mix in mixes}.values())

    @property
    def missing(self) -> list[str]:
        jobs: dict[str, Job[Any]] = {
            "the annual report": self.report,
            **({"last year's risk factors": self.changes} if self.report.value else {}),
            "prices": self.shares,
            "press coverage": self.articles,
        }
        return [name for name, job in jobs.items() if job.error]


def company_memo(team: Team, company: str, peers: Sequence[str]) -> Result:
    market = team.context.market
    loaded = team.do("fundamentals", "Load the statements", lambda: load_statements(market, company)).needed()
    statements = loaded.statements
    statements.quote = Quotes(market, statements, current=True)
    work = _planned(team, loaded, peers)
    jobs = list(vars(work).values())
    team.run(*jobs[: jobs.index(work.described)])
    team.run(*jobs[jobs.index(work.described) :])

    facts = (work.facts.value or {}) | cases.mix_facts(work.mixes) | cases.valuation_facts(work.valued.value)
    facts |= {"bond_yield": work.bond.value.figures[0]} if work.bond.value and statements.currency == "USD" else {}
    bull, bear = (cases.make_case(side, facts, work.valued.value) for side in ("bull", "bear"))
    name = str(Company(statements.company, statements.name))
    paper = Paper(f"{name}: company memo", f"As of {market.today} · results to {current_period(statements).end}")
    caution = escape(LANDLORD) if is_landlord(market, statements) else ""
    paper.section("Summary", summary(market, loaded, facts, work.valued.value, (bull, bear), work.missing))
    paper.section("Business", *_business(work))
    paper.section("Financials", found("the financial record", work.record), Result(text=caution))
    paper.section("Share price", found("its prices", work.shares))
    paper.section("Valuation", _valuation(work.valued))
    paper.section("Peers", found("multiples", work.peers).model_copy(update={"charts": ()}))
    paper.section("Risks", found("its risk factors", work.risks))
    if work.report.value:
        paper.section("What changed", found("last year's risk factors", work.changes), level=3)
    paper.section("News", found("its announcements", work.announced), found("press coverage", work.articles))
    paper.section("Bull case", bull.result)
    paper.section("Bear case", bear.result, Result(text="", notes=(*map(escape, loaded.notes), METHOD)))
    return paper.result("Basis and limits")


def _planned(team: Team, loaded: Loaded, peers: Sequence[str]) -> Work:
    context, statements, symbol = team.context, loaded.statements, loaded.statements.company
    is_financial = bool(financial_kind(context.market, statements))
    source = f"CIK {loaded.cik}" if loaded.cik else symbol
    plan = team.plan
    return Work(
        plan("fundamentals", "Five years of results", lambda: financial_record(statements, is_financial)),
        plan("fundamentals", "Measures for the two cases", lambda: _facts(context, statements, is_financial)),
        plan("prices", "Returns and risk", lambda: share_record(context, [symbol]), reading("prices")),
        team.call("macro", "The 10-year yield", macro, series=["10y treasury"]),
        plan("valuation", "Discounted cash flow", lambda: discounted_cash_flow(context, loaded, {}, YEARS)),
        plan("valuation", "Peers", lambda: compare_with_peers(context, loaded, peers), reading("valuation")),
        team.call("fundamentals", "Profile", overview, company=symbol),
        report := plan(
            "filings", "Open the annual report", lambda: open_source(context, source, "annual", None), _named
        ),
        plan("news", "Announcements", lambda: news.announcements(context.market, loaded.cik)),
        plan("news", "Press coverage", lambda: news.articles(context, statements.name, symbol), reading("search")),
        plan("filings", "The business", lambda: business.description(report.needed())),
        plan("filings", "Revenue by product", lambda: business.revenue_mix(context, report.needed(), "product")),
        plan("filings", "Revenue by segment", lambda: business.revenue_mix(context, report.needed(), "segment")),
        plan("filings", "Risk factors", lambda: risks.main_risks(report.needed())),
        plan("filings", "What changed in the risks", lambda: risks.risk_changes(context, report.needed())),
    )


def _named(opened: Opened) -> str:
    return opened.reading


def _facts(context: Context, statements: Statements, is_financial: bool) -> Facts:
    facts = cases.statement_facts(statements, current_period(statements))
    if is_financial:  # an insurer's statements give these, though they mean nothing for it
        facts = {
            name: fact for name, fact in facts.items() if not name.startswith(("fcf", "roic", "net_cash", "lever"))
        }
    usual = usual_pe(context, statements.company) if "pe" in facts else None
    return facts | {"is_financial": is_financial} | ({"pe_usual": usual} if usual else {})


def _business(work: Work) -> list[Result]:
    """Yahoo's profile stands in for an annual report that can't be read."""
    described = work.described.value
    if not described and work.profile.value and work.profile.value.passages:
        profile = work.profile.value.passages[0]
        cited = link("Yahoo Finance's profile, as of today", profile.url or "")
        described = Result(text=f"> “{escape(business.opening(sentences(profile.text)))}” ({cited})")
    parts = [
        described or unavailable("a description from its annual report", work.described),
        business.mix_sentence(work.mixes),
    ]
    if work.mixes:
        return [*parts, *(mix.result for mix in work.mixes)]
    return [*parts, unavailable("revenue by segment", work.segments)] if described or work.report.value else parts


def _valuation(job: Job[Valued]) -> Result:
    if not job.value:
        return Result(text=escape(str(job.error)))
    result, company = showing(job.value.result, [ASSUMPTIONS, GROWTH_SENSITIVITY]), job.value.dcf.revenue.company
    advice = (
        "These defaults project the company's own past: a yardstick, not a forecast. To change them, use the Excel "
        f"export, or a command such as /valuation {company} growth=8%."
    )
    return result.model_copy(update={"text": f"{result.text}\n\n{escape(advice)}"})
