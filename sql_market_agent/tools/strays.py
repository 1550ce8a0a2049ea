"""Words left over in a slash command. Taken for companies, they would leave an answer to some other question:
"AAPL iPhone revenue" would get the whole company's.
"""

import re
from collections.abc import Collection, Sequence
from difflib import get_close_matches

from sql_market_agent.errors import InputError, NoDataError
from sql_market_agent.evidence.markup import listing
from sql_market_agent.market.companies import resolve
from sql_market_agent.market.directory import WELL_KNOWN, aliases, directory, name_key
from sql_market_agent.market.market import Market
from sql_market_agent.tools.slash import LARGE

# Words of a question that change nothing in it.
CHATTER = re.compile(
    r"(?!.*[A-Z]{2})(?i:what(?:['’]s)?|was|were|is|are|how|much|did|does|do|has|done|show|me|give|get|compare|chart|plot"
    r"|stocks?|please|its|their)"
)
# Words that change what is asked for, and measures that only a filing or an analyst gives. Some are also tickers.
QUALIFIERS = frozenset(
    "adjusted adj organic core comparable forward fwd next expected estimate estimates consensus guidance non ex "
    "excluding by per off from year years month quarter week day daily weekly ratio rate key real segment segments "
    "region geography product international domestic ffo affo noi nim cet1 arr aum gmv dau mau arpu peg rsi macd alpha "
    "sharpe sortino split splits pe eps cap".split()
)


def refuse_strays(market: Market, typed: str, names: Sequence[str], terms: Collection[str], advice: str) -> None:
    """`terms` are the words of the command's own metrics. A lone name is left to fail as a company."""
    if len(names) < 2:
        return
    has_capitals = any(name.isupper() for name in names)
    unquoted = [name for name in names if f'"{name}"' not in typed]
    if strays := [name for name in unquoted if _is_stray(market, name, terms, typed.startswith(name), has_capitals)]:
        quoted = listing((f'"{name[:40]}"' for name in strays[:3]), "or")
        step = _next_step(strays[0], terms, advice) if len(strays) == 1 else advice
        raise InputError(f"I can't read {quoted} as a company, a metric or a period. {step}")


def _next_step(name: str, terms: Collection[str], advice: str) -> str:
    if name.lower() in QUALIFIERS:
        return advice
    if name.lower() not in terms and (near := get_close_matches(name.lower(), terms, 1, 0.85)):
        return f"Did you mean {near[0]}?"
    return f"If it is a ticker, write {name.upper()}. {advice}" if re.fullmatch("[a-z]{1,4}", name) else advice


def _is_stray(market: Market, name: str, terms: Collection[str], is_first: bool, has_capitals: bool) -> bool:
    if name.isupper() and name.lower() not in QUALIFIERS:
        return False
    known = directory(market)
    listed = known.by_symbol.get(name.upper())
    if name.isupper():
        return not (listed and (is_first or listed.rank <= WELL_KNOWN))
    named = known.named(name_key(name))
    if name.lower() in aliases() or any(is_exact and company.rank <= WELL_KNOWN for company, is_exact in named):
        return False
    if is_first and (listed or named):
        return False
    words = re.findall(r"[a-z0-9]+", name.lower())
    if name.isdigit() or (words and all(word in terms or word in QUALIFIERS for word in words)):
        return True
    if not name[0].islower():
        return False
    try:
        company = resolve(market, name)
    except (InputError, NoDataError):
        return True
    # Beside tickers in capitals, a word in lower case is seldom a little-known ticker, or the start of such a name.
    is_whole_name = company.name != company.symbol and name_key(company.name) == name_key(name)
    return has_capitals and not is_whole_name and company.rank > (LARGE if listed else WELL_KNOWN)
