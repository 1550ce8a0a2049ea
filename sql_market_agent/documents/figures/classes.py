"""EPS and share counts that a filing tags only for each share class."""

import re

from sql_market_agent.documents.figures.inline import Inline, Tagged
from sql_market_agent.finance.catalogue import catalogue

SAME_INCOME = 0.03
MOST_MINORITIES = 0.1


def of_traded_class(inline: Inline, symbol: str | None) -> list[Tagged]:
    """The EPS of the class that trades as `symbol`, or of the only listed one.

    Its weighted shares come too where they earn the whole income, and so stand for every class.
    """
    listed = inline.classes
    letter = listed.get(symbol or "") or (next(iter(listed.values())) if len(listed) == 1 else None)
    whole = [fact for fact in inline.facts if not fact.context.members]
    if not letter or _tagged(whole, "eps_basic", "eps_diluted"):
        return []
    own = [fact for fact in inline.facts if _is_of_class(fact, letter)]
    income = {fact.context[:2]: fact.value for fact in _tagged(whole, "consolidated_net_income", "net_income")}
    # Where minorities earn much of it, they are often holders of a class with no EPS.
    for fact in _tagged(whole, "consolidated_net_income"):
        if abs(fact.value - income[fact.context[:2]]) > MOST_MINORITIES * abs(fact.value):
            income[fact.context[:2]] = 0
    found: list[Tagged] = []
    for kind in ("basic", "diluted"):
        eps = {fact.context[:2]: fact for fact in _tagged(own, f"eps_{kind}")}
        found += eps.values()
        for count in _tagged(own, f"shares_{kind}"):
            if (span := count.context[:2]) in eps and income.get(span):
                found += [count] if abs(count.value * eps[span].value / income[span] - 1) < SAME_INCOME else []
    return found


def _tagged(facts: list[Tagged], *names: str) -> list[Tagged]:
    tags = [tag for name in names for tag, _ in catalogue()[name].tags()]
    return [fact for tag in tags for fact in facts if fact.tag == tag]


def _is_of_class(fact: Tagged, letter: str) -> bool:
    match fact.context.members:
        case [(axis, member)] if "ClassOfStock" in axis and "Preferred" not in member:
            return bool(re.search(rf"Class{letter}(?![a-z\d])", member))
    return False
