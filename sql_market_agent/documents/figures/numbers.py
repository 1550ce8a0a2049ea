"""A number as a table prints it: $ (1,234.5), 12.3 %, a dash for nothing."""

import re
from decimal import Decimal
from functools import lru_cache
from typing import NamedTuple

from sql_market_agent.documents.currencies import SIGN

RAISED = r"\[[\d,\ ]{1,6}\]"  # a footnote's number that was set above the line
FOOTNOTE = rf"(?:\((?:[a-z]|\d)\)|[*†‡]+|{RAISED})"

_NUMBER = re.compile(
    rf"""(?P<lead>[-−–+(\ ]*)(?P<sign>{SIGN})?(?P<minus>[-−–+(\ ]*)
    (?:(?P<digits>(?:\d{{1,3}}(?:(?:,\d{{3}}){{1,5}}|(?:\ \d{{3}}){{1,5}})|\d{{1,18}})(?:\.\d{{1,9}})?|\.\d{{1,9}})
      |[-−–—―]{{1,3}}|[Nn]il)
    [\ )]*(?P<suffix>%|x|¢|bps?|pts?)?[\ )]*{FOOTNOTE}*""",
    re.VERBOSE,
)


class Number(NamedTuple):
    value: Decimal  # as printed, before any scale
    text: str
    sign: str = ""  # of its currency
    suffix: str = ""
    is_dash: bool = False

    @property
    def places(self) -> int:
        return -int(self.value.as_tuple().exponent)

    @property
    def could_be_year(self) -> bool:
        return bool(re.fullmatch(rf"(?:19|20)\d\d ?{FOOTNOTE}*", self.text))


@lru_cache(maxsize=4096)
def read_number(text: str) -> Number | None:
    if len(text) > 40 or not (match := _NUMBER.fullmatch(text)):
        return None
    value = Decimal(re.sub("[, ]", "", match["digits"] or "0"))
    negative = re.search(r"[-−–(]", match["lead"] + match["minus"])
    return Number(-value if negative else value, text, match["sign"] or "", match["suffix"] or "", not match["digits"])
