"""The latest-earnings review: the release against the year before, and against the guidance given for it."""

from datetime import timedelta

from sql_market_agent.agents.research.guidance import Outlook, against_guidance, new_guidance, read_outlook
from sql_market_agent.agents.research.paper import Paper, found, reason, unavailable
from sql_market_agent.agents.research.record import below_the_line, with_growth
from sql_market_agent.agents.research.releases import (
    REPORTED_WITHIN,
    Releases,
    Results,
    filed_results,
    last_releases,
    release_documents,
    released_results,
)
from sql_market_agent.agents.research.team import Job, Team, reading
from sql_market_agent.errors import NoDataError
from sql_market_agent.evidence import Cell, Result, escape
from sql_market_agent.evidence.markup import link, listing
from sql_market_agent.evidence.prose import Prose
from sql_market_agent.evidence.table import headed
from sql_market_agent.evidence.units import FRACTION
from sql_market_agent.finance.catalogue import catalogue
from sql_market_agent.finance.unlevered import reported
from sql_market_agent.market.filers import Filer, find_filer
from sql_market_agent.market.statements import load_statements
from sql_market_agent.sources.sec_filings import Filing
from sql_market_agent.tools.context import Context
from sql_market_agent.tools.prices.tool import BENCHMARK, prices
from sql_market_agent.tools.running import run_tool
from sql_market_agent.tools.valuation.dcf import LATE
from sql_market_agent.tools.valuation.tables import caption

LINES = """revenue net_interest_income credit_loss_provision gross_margin operating_income operating_margin net_income
eps_diluted operating_cash_flow free_cash_flow""".split()
SOONEST = timedelta(days=7)  # after a quarter's end
REACTION = timedelta(days=4)  # takes in the next trading day, even after a long weekend


def earnings_review(team: Team, company: str) -> Result:
    context, market, plan = team.context, team.context.market, team.plan
    filer = team.do("filings", "Find the company", lambda: find_filer(market, company), str).needed()
    listed = team.do("filings", "Find its last two releases", lambda: last_releases(market, filer), _dates)
    latest = plan("filings", "Open the latest", lambda: release_documents(market, listed.needed().latest))
    before = plan("filings", "Read the earlier guidance", lambda: _earlier(context, listed.needed()), _counted)
    filed = plan("fundamentals", "Load the statements", lambda: load_statements(market, f"CIK {filer.cik}").statements)
    moved = plan(
        "prices", "The shares since", lambda: _since(context, filer, listed.needed().latest), reading("prices")
    )
    released = plan("extractor", "Read the results", lambda: released_results(latest.needed()))
    ahead = plan(
        "extractor", "Read the new guidance", lambda: new_guidance(read_outlook(latest.needed()), before.value)
    )
    team.run(latest, before, filed, moved)
    team.run(released, ahead)

    try:
        results = released.value or filed_results(filed.needed())
    except NoDataError as error:
        raise NoDataError(
            f"No results of {filer} could be read. {reason(released)} {reason(filed) if filed.error else error}"
        ) from None
    release = listed.value.latest if listed.value else None
    is_current = bool(release and SOONEST <= release.filed - results.quarter.end <= REPORTED_WITHIN)

    def compare() -> Result:
        if release and not is_current:
            raise NoDataError("It needs the results in the latest release.")
        return against_guidance(before.needed(), results, latest.value or [])

    beaten = team.do("code", "Set the results against the guidance", compare)
    quarter = results.quarter
    paper = Paper(f"{filer}: {quarter.label} earnings review", f"As of {market.today} · quarter to {quarter.end}")
    warned = _warned(listed.value.preliminary) if listed.value else Result(text="")
    is_old = not release and market.today - quarter.end > LATE
    old = Result(text=f"**These results are old.** None could be had after {quarter.end}." if is_old else "")
    paper.section(
        "Results",
        warned,
        old,
        _origin(released, release, bool(latest.value), is_current, results),
        _year_on_year(results),
    )
    if latest.value:  # or else the reason is given once, above
        paper.section("Against guidance", found("a comparison", beaten))
        paper.section("Outlook", found("new guidance", ahead))
    if release:
        paper.section("The shares", found("their move", moved))
    return paper.result("Basis and limits")


def _dates(releases: Releases) -> str:
    return "Filed on " + listing(str(release.filed) for release in (releases.latest, releases.before) if release)


def _warned(preliminary: Filing | None) -> Result:
    if not preliminary:
        return Result(text="")
    named = link(f"an update of {preliminary.filed}", preliminary.index_url)
    return Result(text=f"**There is later news.** These figures leave out {named}, which has no full results.")


def _counted(outlook: Outlook) -> str:
    return f"{len(outlook.guidance)} in {outlook.documents[0].title}"


def _earlier(context: Context, releases: Releases) -> Outlook:
    if not releases.before:
        raise NoDataError("The SEC lists no release for the quarter before.")
    return read_outlook(release_documents(context.market, releases.before))


def _origin(
    released: Job[Results], release: Filing | None, is_open: bool, is_current: bool, results: Results
) -> Result:
    """Where the results are from. Those of an earlier quarter must not pass for the latest."""
    named = link(f"the release of {release.filed}", release.index_url) if release else ""
    if released.value:
        return Result(text=f"From {named}, which is unaudited.")
    why = unavailable(f"the release's own figures{'' if is_open else ' and guidance'}", released).text
    if release and not is_current:
        newer = f"**These are not the latest results.** They are those of {results.quarter.label}, from before {named}."
        return Result(text=f"{newer}\n\n{why}")
    return Result(text=f"{why} These are from its filed statements.")


def _year_on_year(results: Results) -> Result:
    statements, quarter, say = results.statements, results.quarter, Prose()
    rows: list[tuple[Cell, ...]] = []
    margins = []
    for name in LINES:
        if now := reported(statements, name, quarter):
            then = reported(statements, f"prior({name})", quarter)
            label = catalogue()[name].label
            formula = f"change in {label}" if now.unit == FRACTION else f"{label} growth"
            is_telling = then and (now.unit == FRACTION or then.value > 0 < now.value)
            change = reported(statements, formula, quarter) if is_telling else None
            rows.append((caption(name), now, then, change))
            if then and now.unit == FRACTION:
                margins.append(f"{label} went from {say(then)} to {say(now)}")
    if not rows:
        return Result(text=f"*No results for {quarter.label} could be read.*")
    unlike = below_the_line(say, statements, quarter)  # gives operating income itself
    names = ("revenue", *([] if unlike else ["operating_income"]), "net_income", "eps_diluted")
    if said := with_growth(say, statements, names, quarter):
        say.add(f"In {quarter.label}, {escape(statements.company)} had {said}.", unlike)
    say.add(f"From a year before, {listing(margins)}." if margins else None)
    table = headed("Against the year before", ["", quarter.label, "A year before", "Change"], rows)
    return say.result(
        tables=(table,),
        notes=("A margin's change or beat is in percentage points. Analysts' estimates are not available.",),
    )


def _since(context: Context, filer: Filer, release: Filing) -> Result:
    """From the close before the day of the release, since it may have come before the open or after the close."""
    today = context.market.today
    if not filer.symbol or release.filed >= today:
        raise NoDataError("There has been no full day of trading since the release.")
    period = f"{release.filed} to {min(release.filed + REACTION, today)}"
    moved = run_tool(
        context, prices, {"companies": [filer.symbol, BENCHMARK], "period": period, "metrics": ["total_return"]}
    )
    say = Prose()
    returns = [
        f"{escape(str(one.company))} returned {say(one)}" for one in moved.figures if one.metric == "total_return"
    ]
    say.add(f"From the last close before the day of the release to that of {moved.figures[0].end}, {listing(returns)}.")
    return say.result(reading=moved.reading)
