"""Names for tables and columns that need no quoting in SQL or Python."""

import keyword
import re
import unicodedata
from collections.abc import Container
from itertools import count

LONGEST = 50  # Postgres cuts names at 63 bytes

_RESERVED = {
    *keyword.kwlist,
    *"""add all alter analyze any array asc between both by case cast check collate column commit constraint create
    cross current_date current_time current_user default delete desc distinct do drop end escape except exists false
    fetch foreign full grant group having index inner insert intersect into join leading left like limit natural null
    offset on only order outer primary references returning right select set some table then to transaction true union
    unique update user using values when where window""".split(),
}


def plain_name(words: str, otherwise: str, taken: Container[str] = ()) -> str:
    """ "Gain/Loss %" gives gain_loss_pct, and a name that is taken gets a number."""
    spelt = re.sub(r"[\u0300-\u036f]", "", unicodedata.normalize("NFKD", words.replace("%", " pct ")))
    name = "_".join(re.findall(r"[^\W_]+", spelt.lower())).encode()[:LONGEST].decode(errors="ignore") or otherwise
    name = f"_{name}" if name[0].isdigit() else f"{name}_" if name in _RESERVED else name
    return next(free for number in count(1) if (free := name if number == 1 else f"{name}_{number}") not in taken)
