"""The top of a memo: the results, what the price assumes, each side's points, and what the memo lacks."""

from collections.abc import Sequence

from sql_market_agent.agents.research.cases import Case, Facts
from sql_market_agent.agents.research.record import below_the_line, current_period, during, with_growth
from sql_market_agent.evidence import Figure, Result
from sql_market_agent.evidence.markup import link, listing
from sql_market_agent.evidence.prose import Prose
from sql_market_agent.market.market import Market
from sql_market_agent.market.statements import Loaded, newer_release
from sql_market_agent.tools.valuation.dcf import LATE, Valued

MOST_POINTS = 3


def summary(
    market: Market,
    loaded: Loaded,
    facts: Facts,
    valued: Valued | None,
    cases: tuple[Case, Case],
    missing: Sequence[str],
) -> Result:
    """`cases` are the bull's and the bear's."""
    say, statements = Prose(), loaded.statements
    period = current_period(statements)
    results = with_growth(say, statements, ("revenue", "net_income"), period)
    points = {
        "Results.": results and f"In {during(period)} it had {results}. {below_the_line(say, statements, period)}",
        "Price.": _multiples(say, facts),
        "Value.": _value(say, valued, *cases) if valued else "",
        "For.": _in_brief(cases[0]),
        "Against.": _in_brief(cases[1]),
    }
    if release := newer_release(market, loaded):
        newer = link(f"an earnings release filed on {release.filed}", release.index_url)
        points["Newer results exist."] = f"The figures here don't include {newer}."
    elif market.today - period.end > LATE:
        points["These results are old."] = f"No later statements could be had than those to {period.end}."
    lacking = {"a full year's results": period.kind == "quarter", "price multiples": not points["Price."]}
    missing = [*(what for what, is_lacking in lacking.items() if is_lacking), *missing]
    points["Not available:"] = f"{listing(missing)}." if missing else ""
    say.bullets([f"**{lead}** {words.strip()}" for lead, words in points.items() if words])
    return say.result()


def _in_brief(case: Case) -> str:
    return "".join(f"{lead}. " for lead in case.leads[:MOST_POINTS])


def _multiples(say: Prose, facts: Facts) -> str:
    last = (
        {"price_to_book": "a price to book"} if facts.get("is_financial") else {"fcf_yield": "a free cash flow yield"}
    )
    named = {"cap": "a market cap", "pe": "a P/E"} | last
    stated = [f"{words} of {say(fact)}" for name, words in named.items() if isinstance(fact := facts.get(name), Figure)]
    return f"It has {listing(stated)}." if stated else ""


def _value(say: Prose, valued: Valued, bull: Case, bear: Case) -> str:
    dcf = valued.dcf
    if dcf.value.value <= 0:
        return ""
    said = f"With revenue {say.change(dcf.growth)} a year, a DCF gives {say(dcf.value)}"
    said += " a share" if valued.price else " for the equity"
    if bull.value and bear.value:
        said += f" ({say(bear.value)} in the bear case and {say(bull.value)} in the bull)"
    if not valued.price:
        return f"{said}."
    if not valued.implied:
        return f"{said}, against a close of {say(valued.price)}."
    implied = f"growth of {say(valued.implied)} a year for {dcf.years} years"
    return f"{said}. The close of {say(valued.price)} implies {implied}."
