"""A segment, a product or a region in a request for `financials`. The SEC's company facts have none, so it is read
from the filing. Taken for another company, it would leave the whole company's figure as the answer.
"""

import re
from collections.abc import Sequence

from sql_market_agent.errors import AssistantError, InputError, NoDataError
from sql_market_agent.evidence import Result
from sql_market_agent.finance.catalogue import catalogue, find_metric
from sql_market_agent.finance.formulas import is_metric
from sql_market_agent.market.directory import WELL_KNOWN, Company, aliases, directory, name_key
from sql_market_agent.market.filers import Filer, find_filer, identify
from sql_market_agent.market.market import Market
from sql_market_agent.market.statements import load_statements
from sql_market_agent.tools.context import Context
from sql_market_agent.tools.slash import LARGE
from sql_market_agent.tools.strays import QUALIFIERS

OF_PARTS = frozenset(
    "revenue revenue_growth cost_of_revenue gross_profit gross_margin operating_income operating_margin pretax_income "
    "net_income net_interest_income depreciation_and_amortization capex total_assets".split()
)
# What companies call their parts, and what is also a ticker or the start of some company's name.
PART_WORDS = frozenset(
    "us usa uk eu emea apac latam america americas north south europe european asia pacific china japan india canada "
    "mexico brazil germany korea taiwan international domestic foreign global ai cloud data digital gaming games auto "
    "automotive energy power consumer commercial enterprise industrial health healthcare medical pharmacy retail "
    "wholesale online media entertainment financial insurance banking aerospace software hardware product products "
    "service services subscription wireless network networking client home parks search ads app".split()
)
MEASURE_WORDS = QUALIFIERS - PART_WORDS


def part_names(market: Market, typed: str, names: Sequence[str]) -> list[str]:
    """Those of a command's names, from the first to the last, that are not clearly companies."""
    doubted = [at for at, name in enumerate(names) if names[1:] and not _is_company(market, typed, name, names[:at])]
    if doubted and (after := names[doubted[-1] + 1 :]) and f"{names[doubted[-1]]} {after[0].capitalize()}" in typed:
        doubted.append(doubted[-1] + 1)  # "Sam's Club"
    return list(names[doubted[0] : doubted[-1] + 1]) if doubted else []


def part_and_metric(words: str) -> tuple[str, str] | None:
    """The two halves of "Data Center revenue"."""
    said = words.split()
    if is_metric(words) or (said and said[0] != "by" and MEASURE_WORDS & {word.lower() for word in said}):
        return None
    splits = ((" ".join(said[:size]), find_metric(" ".join(said[size:]))) for size in range(1, len(said)))
    return next(((part, metric.name) for part, metric in splits if metric and metric.name in OF_PARTS), None)


def part_figures(context: Context, company: str, part: str, metrics: list[str], period: str | None) -> Result:
    from sql_market_agent.tools.filing.tool import filing

    try:
        filer = find_filer(context.market, company)
        result = filing.function(context, f"CIK {filer.cik}", period=period, metrics=metrics, segment=part)
    except (InputError, NoDataError) as error:
        command = " ".join(filter(None, [company, period, part, catalogue()[metrics[0]].label]))
        advice = f'To search the text, try /filing {command}. If "{part}" is a company, give its ticker.'
        raise type(error)(f"{str(error).split(' Search it with')[0]} {advice}") from None
    note = "A segment, a product or a region is read from one filing, as that filing reports it."
    return result.model_copy(update={"notes": (*result.notes, note)})


def _is_company(market: Market, typed: str, name: str, before: Sequence[str]) -> bool:
    if f'"{name}"' in typed or re.fullmatch(r"\w+[-.][A-Z]{1,2}", name):
        return True
    if not (found := _identified(market, name)):
        return False
    known = directory(market).by_symbol
    listed = known.get(found.symbol or "")
    is_well_known = bool(listed and listed.rank <= WELL_KNOWN)
    is_ticker = found.symbol == name.upper().lstrip("$")
    is_apart = bool(re.search(rf"(?:,|\b(?:and|vs\.?|versus|against)) *{re.escape(name)}", typed))
    if set(name.lower().split()) <= PART_WORDS:
        return bool(listed) and is_ticker and name.isupper() and (is_well_known or is_apart or not before)
    if is_apart or not before:
        return is_apart or _exists(market, found)
    if is_ticker:  # in "Apple Mac revenue", only one would be written as a ticker
        is_alike = name.isupper() or (typed.islower() and before[0].upper() in known)
        return (is_alike or bool(listed and listed.rank <= LARGE)) and _exists(market, found)
    is_own_name = name_key(found.name) == name_key(name)
    if any(_identified(market, other) == found for other in before):  # "META Instagram revenue"
        return is_own_name
    if not found.symbol:  # "MSFT LinkedIn revenue"
        return not before[0].isupper()
    return is_well_known or is_own_name or name.lower() in aliases() or (" " in name and not listed)


def _identified(market: Market, name: str) -> Filer | Company | None:
    try:
        return identify(market, name)
    except AssistantError:
        return None


def _exists(market: Market, found: Filer | Company) -> bool:
    """Any short word passes for a ticker until its data is asked for: AWS."""
    try:
        return isinstance(found, Filer) or found.name != found.symbol or bool(load_statements(market, found.name))
    except AssistantError:
        return False
