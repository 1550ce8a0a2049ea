"""A column of numbers as they are printed: $1,234.50, (12.30), 39.42M, 1.234,5 €, -0.7%."""

import re
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from sql_market_agent.documents.currencies import CURRENCIES
from sql_market_agent.finance.amounts import SCALES

LARGEST = 1e50  # no real amount comes near, and products of larger ones overflow

_DIGITS = r"[.,]?[0-9](?:[0-9.,'’ ]*[0-9])?(?:[eE][-+]?[0-9]{1,3})?"
_WITH_POINT = r"\d*(?:\.\d+)?(?:[eE][-+]?\d+)?|(?:[1-9]\d{0,2}(?:[,'’ ]\d{3})+|[1-9]\d?(?:,\d\d)+,\d{3})(?:\.\d+)?"
_WITH_COMMA = r"\d*(?:,\d+)?(?:[eE][-+]?\d+)?|[1-9]\d{0,2}(?:[.'’ ]\d{3})+(?:,\d+)?"
_SIGN = "|".join(map(re.escape, sorted(CURRENCIES, key=len, reverse=True)))
_AROUND = re.compile(
    rf"[-–+(]?(?P<before>{_SIGN})?[-–+(]?0\.?(?P<scale>%|(?i:[kmbt]|mm|mn|bn))?\)?(?P<after>{_SIGN})?[-)%]?"
)
_POINT_CURRENCIES = ["USD", "GBP"]  # $1,234 is never a dollar and a bit


class _Dress(NamedTuple):
    """What stands around a number's digits."""

    sign: float = np.nan  # NaN for what is no number
    exponent: str = ""
    currency: str | None = None
    percent: bool = False


@dataclass(frozen=True)
class Numbers:
    """Cells read under each decimal mark. A cell that is no number under a mark is NaN there."""

    with_point: "pd.Series[float]"
    with_comma: "pd.Series[float]"
    currencies: "pd.Series[str]"
    percent: bool  # they all are

    @property
    def readable(self) -> "pd.Series[bool]":
        return self.with_point.notna() | self.with_comma.notna()

    @property
    def ambiguous(self) -> "pd.Series[bool]":
        return (self.with_point - self.with_comma).abs() > 0

    @property
    def marks(self) -> set[str]:
        """The decimal marks that some cell proves."""
        point, comma = self.with_point.notna(), self.with_comma.notna()
        return {mark for mark, only in ((".", point & ~comma), (",", comma & ~point)) if only.any()}

    def values(self, mark: str) -> "pd.Series[float]":
        """With `mark` deciding the cells that could be read either way."""
        return self.with_comma.fillna(self.with_point) if mark == "," else self.with_point.fillna(self.with_comma)


def read_numbers(cells: "pd.Series[str]") -> Numbers:
    """Whole columns at a time, since a file may have millions of cells but only a few ways to dress them."""
    codes, outlines = pd.factorize(cells.str.replace(_DIGITS, "0", regex=True))
    dress = pd.DataFrame([*map(_dress, outlines)], columns=_Dress._fields).take(codes).set_axis(cells.index)
    digits = cells.str.replace(r"^[^0-9.,]+|[^0-9]+$", "", regex=True)
    is_number = dress["sign"].notna() & ~((dress["exponent"] != "") & digits.str.contains("[eE]"))

    def under(pattern: str, mark: str) -> "pd.Series[float]":
        fits = is_number & digits.str.fullmatch(f"(?:{pattern})")
        bare = digits[fits].str.replace(f"[^-+0-9eE{mark}]", "", regex=True).str.replace(",", ".")
        values = (bare + dress["exponent"][fits].astype("str")).astype("float64[pyarrow]").astype(float)
        return (values[values < LARGEST] * dress["sign"]).reindex(cells.index)

    with_point, with_comma = under(_WITH_POINT, "."), under(_WITH_COMMA, ",")
    with_comma = with_comma.mask(with_point.notna() & dress["currency"].isin(_POINT_CURRENCIES))
    percent = dress["percent"].any() and dress["percent"][is_number & (digits != "0")].all()
    return Numbers(with_point, with_comma, dress["currency"], bool(percent))


def _dress(outline: str) -> _Dress:
    """From a cell with its digits replaced by 0, such as "($0M)"."""
    match = _AROUND.fullmatch(outline.replace(" ", ""))
    if not match or outline.count("(") != outline.count(")"):
        return _Dress()
    percent = "%" in outline
    power = -2 if percent else SCALES.get((match["scale"] or "").lower())
    sign = -1 if re.search("[-–(]", outline) else 1
    return _Dress(sign, f"e{power}" if power else "", CURRENCIES.get(match["after"] or match["before"]), percent)
