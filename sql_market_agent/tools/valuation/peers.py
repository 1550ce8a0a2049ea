"""A company's multiples, growth and margins beside those of its peers."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date, timedelta

from sql_market_agent.errors import AssistantError, NoDataError, ServiceError
from sql_market_agent.evidence import Cell, Figure, Plot, Result, Series, Table, escape
from sql_market_agent.evidence.markup import listing
from sql_market_agent.evidence.prose import Prose
from sql_market_agent.evidence.table import headed
from sql_market_agent.evidence.units import MULTIPLE, is_money
from sql_market_agent.finance.arithmetic import derive
from sql_market_agent.finance.catalogue import catalogue
from sql_market_agent.finance.fiscal_phrases import Periods
from sql_market_agent.finance.unlevered import cash_doubt
from sql_market_agent.market.directory import Company
from sql_market_agent.market.market import Market
from sql_market_agent.market.peers import PeerGroup, peer_groups
from sql_market_agent.market.quotes import Quotes
from sql_market_agent.market.statements import Loaded, load_statements
from sql_market_agent.tools.context import Context
from sql_market_agent.tools.financials.request import Request, find
from sql_market_agent.tools.valuation.dcf import financial_kind
from sql_market_agent.tools.valuation.tables import caption

MOST_NAMED = 10
FAR_APART = timedelta(days=140)  # more than a quarter and its reporting
FEWEST_FOR_A_MEDIAN = 2
MEDIAN = "Peer median"
MULTIPLES = (
    "market_cap",
    "pe_ratio",
    "ev_to_ebitda",
    "ev_to_revenue",
    "fcf_yield",
    "revenue_growth",
    "operating_margin",
)
FOR_FINANCIALS = ("market_cap", "pe_ratio", "price_to_book", "dividend_yield", "revenue_growth", "return_on_equity")
STATED = ("pe_ratio", "ev_to_ebitda", "price_to_book", "revenue_growth", "operating_margin", "return_on_equity")


@dataclass(frozen=True)
class Measured:
    company: str
    figures: dict[str, Figure]  # by metric, all for one period
    end: date
    missing: list[str]
    failed: bool  # a service that it needed
    is_from_yahoo: bool
    is_short_of_cash: bool  # its enterprise value may leave out some securities


@dataclass(frozen=True)
class Peers:
    found: list[Measured]
    rule: str  # a sentence, unless they were named
    absent: dict[str, AssistantError]


def compare_with_peers(
    context: Context, loaded: Loaded, named: Sequence[str], more: Sequence[str] = (), stated: Sequence[str] = STATED
) -> Result:
    """`more` are metrics to show beside the usual ones, and `stated` those that the text gives."""
    market, statements = context.market, loaded.statements
    names = list(dict.fromkeys([*(FOR_FINANCIALS if financial_kind(market, statements) else MULTIPLES), *more]))
    own = _measure(market, loaded, names)
    peers = _peers(market, own.company, named, names)
    everyone = [own, *peers.found]
    medians = {name: median for name in names if (median := _median(name, own.company, peers.found))}
    say = Prose()
    say.add(escape(peers.rule), _standing(say, own, medians, peers.found, stated))
    return say.result(
        reading=f"{Company(own.company, statements.name)} · peers · latest twelve months",
        notes=tuple(map(escape, _gaps(everyone, peers, bool(named)))),
        tables=(_table(everyone, medians, names),),
        charts=_chart(everyone),
        partial=any(each.failed for each in everyone)
        or any(isinstance(e, ServiceError) for e in peers.absent.values()),
    )


def _peers(market: Market, company: str, named: Sequence[str], names: Sequence[str]) -> Peers:
    """With none named, they are those of the closest group in which enough have data."""

    def measure(words: str) -> Measured:
        return _measure(market, load_statements(market, words), names)

    best = Peers([], "" if named else "No peers with data were found: name some after the company.", {})
    absent: dict[str, AssistantError] = {}
    for tried, group in enumerate([PeerGroup("", tuple(named))] if named else peer_groups(market, company)):
        outcomes = dict(market.each("Loading peers", measure, group.symbols))
        absent |= {words: error for words, error in outcomes.items() if isinstance(error, AssistantError)}
        found = {peer.company: peer for peer in outcomes.values() if isinstance(peer, Measured)}
        found.pop(company, None)
        if len(found) > len(best.found):
            caution = " Too few closer ones have data, so the comparison is loose." if tried else ""
            best = Peers(list(found.values()), group.rule and f"The peers are drawn from {group.rule}.{caution}", {})
        if len(best.found) >= FEWEST_FOR_A_MEDIAN:
            break
    return replace(best, absent=absent)


def _measure(market: Market, loaded: Loaded, names: Sequence[str]) -> Measured:
    statements = loaded.statements
    statements.quote = Quotes(market, statements, current=True)
    metrics = tuple(catalogue()[name] for name in names)
    for periods in (Periods("ttm"), Periods("year")):
        findings = find(statements, Request(metrics, (), (), periods))
        if findings.values:
            figures = {metric.name: statements.as_figure(values[-1]) for metric, values in findings.values.items()}
            missing = [name for name in names if name not in figures]
            end = findings.periods[-1].end
            is_short = "ev_to_revenue" in figures and bool(cash_doubt(statements, findings.periods[-1]))
            return Measured(statements.company, figures, end, missing, findings.partial, not loaded.cik, is_short)
    raise (ServiceError if findings.partial else NoDataError)(
        f"{statements.company} has no recent twelve months of results to take multiples from."
    )


def _median(name: str, company: str, peers: Sequence[Measured]) -> Figure | None:
    """Amounts have none, since they measure only size and may be in several currencies."""
    figures = sorted((peer.figures[name] for peer in peers if name in peer.figures), key=lambda figure: figure.value)
    if len(figures) < FEWEST_FOR_A_MEDIAN or is_money(figures[0].unit):
        return None
    middle = figures[(len(figures) - 1) // 2 : len(figures) // 2 + 1]
    parts = dict(zip(("middle", "next"), middle, strict=False))
    label = f"Median {catalogue()[name].label} of {len(figures)} peers of {company}"
    return derive(f"average({', '.join(parts)})", parts, label=label, unit=middle[0].unit, metric=f"peer_{name}")


def _standing(
    say: Prose, own: Measured, medians: dict[str, Figure], peers: Sequence[Measured], stated: Sequence[str]
) -> str:
    others = medians or (peers[0].figures if peers else {})
    whose = " for the peer median" if medians or not peers else f" for {escape(peers[0].company)}"
    clauses = []
    for name in (name for name in stated if name in own.figures):
        clauses.append(f"{catalogue()[name].label} is {say(own.figures[name])}")
        if name in others:
            clauses[-1] += f" against {say(others[name])}{whose}"
            whose = ""
    return f"{escape(own.company)}'s {listing(clauses)}." if clauses else ""


def _gaps(everyone: Sequence[Measured], peers: Peers, named: bool) -> list[str]:
    gaps = [str(error) for error in peers.absent.values()] if named else []
    if peers.absent and not named:
        gaps.append(f"Left out of the peers, since their results could not be had: {listing(peers.absent)}.")
    lacking = [
        f"{each.company} ({listing(catalogue()[name].label for name in each.missing)})"
        for each in everyone
        if each.missing
    ]
    if lacking:
        gaps.append(f"Not reported, not priced or not meaningful: {'; '.join(lacking)}. /financials gives the reason.")
    ends = sorted(everyone, key=lambda each: each.end)
    if ends[-1].end - ends[0].end > FAR_APART:
        gaps.append(f"The results of {ends[0].company} end on {ends[0].end}, long before those of {ends[-1].company}.")
    if yahoos := [each.company for each in everyone[1:] if each.is_from_yahoo]:
        gaps.append(f"The statements of {listing(yahoos)} are Yahoo's, on its own definitions.")
    if short := [each.company for each in everyone if each.is_short_of_cash]:
        gaps.append(f"Enterprise value may be too high for {listing(short)}, since not all securities could be read.")
    return [" ".join(gaps)] if gaps else []


def _table(everyone: Sequence[Measured], medians: dict[str, Figure], names: Sequence[str]) -> Table:
    columns = [(each.company, each.figures, str(each.end)) for each in everyone]
    if medians:
        columns.insert(1, (MEDIAN, medians, ""))
    rows: list[tuple[Cell, ...]] = [(caption(name), *(held.get(name) for _, held, _ in columns)) for name in names]
    rows = [*(row for row in rows if any(row[1:])), ("Twelve months to", *(period for _, _, period in columns))]
    return headed("Beside its peers" if everyone[1:] else "Multiples", ["Measure", *(c[0] for c in columns)], rows)


def _chart(everyone: Sequence[Measured]) -> tuple[Plot, ...]:
    bars = {each.company: each.figures["pe_ratio"].value for each in everyone if "pe_ratio" in each.figures}
    series = Series(name="P/E", x=tuple(bars), y=tuple(bars.values()))
    return (
        (Plot(kind="bar", title="P/E on the latest twelve months", unit=MULTIPLE, series=(series,)),)
        if len(bars) > 2
        else ()
    )
