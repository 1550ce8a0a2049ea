import re
from collections.abc import Callable
from typing import Annotated, Any

from sql_market_agent.errors import AssistantError, InputError, NoDataError, ServiceError
from sql_market_agent.evidence import Result, escape
from sql_market_agent.market.share_classes import with_traded_class
from sql_market_agent.market.statements import load_statements
from sql_market_agent.tools.context import Context
from sql_market_agent.tools.definition import Names, define
from sql_market_agent.tools.slash import company_names
from sql_market_agent.tools.valuation.assumptions import read_rates
from sql_market_agent.tools.valuation.dcf import YEARS, discounted_cash_flow
from sql_market_agent.tools.valuation.peers import MOST_NAMED, compare_with_peers

MOST_YEARS = 15


def _read_words(context: Context, words: str) -> dict[str, Any]:
    """The first company is the one to value, and any others are its peers."""
    if stray := re.search(r"\S*[=%]\S*", words):
        names = ", ".join(list(valuation.arguments.model_fields)[1:])
        raise InputError(f'"{stray[0][:40]}" is not an assumption. Write name=value, with any of {names}.')
    companies = company_names(context.market, words.replace(",", " , ").split())
    return {"company": companies[0]} | ({"peers": companies[1:]} if companies[1:] else {}) if companies else {}


@define(
    "/valuation AAPL",
    "/valuation AAPL growth=8% discount_rate=9%",
    "/valuation NKE margin=12% years=10 peers=HD,WMT",
    read_words=_read_words,
)
def valuation(
    context: Context,
    company: str,
    growth: Annotated[str | None, "of revenue, a year: 8%"] = None,
    margin: Annotated[str | None, "unlevered cash flow / revenue"] = None,
    discount_rate: str | None = None,
    terminal_growth: str | None = None,
    years: Annotated[int, "of that growth"] = YEARS,
    peers: Names | None = None,
) -> Result:
    """Fair value by DCF, the growth that the price implies, and peer multiples. Pass only the user's assumptions."""
    if not 1 <= years <= MOST_YEARS:
        raise InputError(f"Give years from 1 to {MOST_YEARS}.")
    if len(peers or ()) > MOST_NAMED:
        raise InputError(f"Name at most {MOST_NAMED} peers.")
    given = read_rates(
        context, growth=growth, margin=margin, discount_rate=discount_rate, terminal_growth=terminal_growth
    )
    loaded = with_traded_class(context.market, load_statements(context.market, company))
    parts: list[Result] = []
    failures: list[AssistantError] = []
    makers: list[Callable[[], Result]] = [
        lambda: discounted_cash_flow(context, loaded, given, years).result,
        lambda: compare_with_peers(context, loaded, peers or ()),
    ]
    for make in makers:
        try:
            parts.append(make())
        except (NoDataError, ServiceError) as failure:
            failures.append(failure)
            parts.append(Result(text=escape(str(failure)), partial=isinstance(failure, ServiceError)))
    if len(failures) == len(parts):
        raise type(failures[0])(" ".join([*map(str, failures), *loaded.notes[:1]]))
    dcf, multiples = parts
    return Result(
        text=f"{dcf.text}\n\n{multiples.text}",
        reading=dcf.reading or multiples.reading,
        notes=tuple(dict.fromkeys([*dcf.notes, *multiples.notes])),
        figures=(*dcf.figures, *multiples.figures),
        tables=(*dcf.tables, *multiples.tables),
        charts=(*dcf.charts, *multiples.charts),
        partial=dcf.partial or multiples.partial,
    )
