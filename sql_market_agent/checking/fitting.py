"""Whether a figure is the number that a statement says it is: by value, sign, unit, company, metric and period."""

import re

from sql_market_agent.checking.claims import Claim
from sql_market_agent.checking.held import Held
from sql_market_agent.checking.mention import Subject
from sql_market_agent.checking.metric_words import PRICE_METRICS, is_known
from sql_market_agent.checking.periods import WHOLE_YEAR
from sql_market_agent.evidence import Code, Figure, Formula
from sql_market_agent.evidence.units import COEFFICIENTS, COUNT, FRACTION, MULTIPLE, NUMBER, is_money
from sql_market_agent.finance.catalogue import catalogue

_CHANGE = re.compile(r"growth|cagr|_return$|increase|net_cash_flow|drawdown")


def unit_fits(claim: Claim, held: Held, power: int) -> bool:
    """Whether the held number, times ten to `power`, can be in the claim's unit."""
    assert claim.amount
    said, figure = claim.amount.unit, held.figure
    if figure.unit != NUMBER:
        scaled = power > 0 and power in held.powers and figure.unit not in (FRACTION, MULTIPLE, COUNT)
        return (power == 0 or (scaled and not figure.metric)) and said in (figure.unit, NUMBER)
    if power not in held.powers or (is_money(said) and held.currencies and said not in held.currencies):
        return False
    if said == FRACTION:
        return power == -2 or (power == 0 and not figure.value.is_integer() and figure.metric not in PRICE_METRICS)
    return power >= 0 and (said in (NUMBER, MULTIPLE) or figure.metric not in COEFFICIENTS)


def sign_fits(claim: Claim, held: Held) -> bool:
    figure = held.figure
    if claim.sign == "either" or not figure.value:
        return True
    if claim.is_net_cash and figure.metric == "net_debt":
        return figure.value < 0
    if figure.value < 0:
        unsigned = held.is_loose or "drawdown" in figure.label
        return bool(claim.cited) or claim.sign in ("negative", "loss", "down") or (claim.sign == "plain" and unsigned)
    if claim.sign in ("loss", "down"):
        # A difference has whichever sign its order gave it.
        return "loss" in figure.label.lower() or not (figure.metric or held.rose or _is_growth(figure))
    return claim.sign != "negative"


def subject_fault(claim: Claim, said: Subject, held: Held, taken: frozenset[str]) -> str | None:
    """The kind of name that doesn't fit, if any. `taken` are the metrics of all of the thread's figures."""
    about = held.about
    if "company" in said and "company" in about and not _with_proxies(said["company"]) & about["company"]:
        return "company"
    if "part" in about and not (said["part"] & about["part"] if "part" in said else "company" not in said):
        return "company or segment"
    if not metric_fits(claim, said.get("metric"), held, taken):
        return "metric"
    return None if period_fits(said, held) else "period"


def period_fits(said: Subject, held: Held) -> bool:
    if "time" in said and "time" in held.about and not _time_fits(said["time"], held):
        return False
    whole_year = "time" in said and all(len(name) == 4 for name in said["time"]) and not held.is_loose
    quarters = said.get("quarter") or ({WHOLE_YEAR} if whole_year else None)
    return not (quarters and "quarter" in held.about) or bool(quarters & held.about["quarter"])


def metric_fits(claim: Claim, said: frozenset[str] | None, held: Held, taken: frozenset[str]) -> bool:
    figure, own, metric = held.figure, held.about.get("metric"), held.figure.metric or ""
    if claim.is_change and is_known(metric) and not _CHANGE.search(metric):
        return False  # "rose 19%" is no margin
    if said and is_money(figure.unit):  # "the model yields $130"
        said = frozenset(name for name in said if "yield" not in name)
    if not said or not own or said & own:
        return True
    if not is_known(metric) and any(a.endswith(f" {b}") or b.endswith(f" {a}") for a in said for b in own):
        return True  # an "unlevered cash flow margin" is a "cash flow margin"
    is_relative = claim.is_relative or figure.unit == MULTIPLE or not is_known(metric)
    if is_relative and said & (held.through | {name.removesuffix("_growth") for name in own}):
        return True
    # A query's column may be called anything, so only a clear clash counts against it.
    if isinstance(figure.source, Code):
        both_listed = said & catalogue().keys() and own & catalogue().keys() - {"price"}
        return claim.is_relative or not (said & taken or both_listed)
    return not (said & taken or any(map(is_known, own)))


def _is_growth(figure: Figure) -> bool:
    return isinstance(figure.source, Formula) and bool(re.search(r"/.*- 1$|/ abs\(", figure.source.expression))


def _time_fits(said: frozenset[str], held: Held) -> bool:
    """Twelve trailing months stay current after their end."""
    trailing = "TTM" in (held.figure.period or "") and any(
        name > str(held.figure.end) for name in said if len(name) > 4
    )
    return trailing or bool(said & held.about["time"])


def _with_proxies(companies: frozenset[str]) -> frozenset[str]:
    return companies | {"SPY"} if "^GSPC" in companies else companies
