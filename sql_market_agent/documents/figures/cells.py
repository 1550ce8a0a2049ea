"""What each cell of any table measures. A cell that can't be told is given no value."""

import re
from typing import NamedTuple

from sql_market_agent.documents.figures.grid import Grid, Row
from sql_market_agent.documents.figures.numbers import Number
from sql_market_agent.documents.figures.scales import Scales, named_currency, read_scales
from sql_market_agent.evidence.units import FRACTION, MULTIPLE, NUMBER, SHARES

SHORT = 25  # characters: such a caption needs its section to be understood

PER_SHARE = re.compile(r"(?i)\bper[- ](?:\w+[- ]){0,4}(?:share|unit|ads)|\beps\b")
SHARE_COUNT = re.compile(r"(?i)\bshares\b|weighted[- ]average|average (?:common|number)")

_PER_UNIT = re.compile(r"(?i)\bper\b|\beps\b|\bprices?\b|\barpu\b|\badr\b|revpar|average (?:daily|monthly|ticket|sell)")
_PERCENT = re.compile(r"(?i)(?<!\d)(?<!\d )%|percent")
_NOT_MONEY = re.compile(
    r"(?i)number of|\b(?:employees|headcount|stores|members(?:hips)?|subscribers|users|customers|units|days|years|"
    r"ratios?|rates?|shares|volumes?|count|square f|branches|barrels|tons|tonnes|connections|accounts$)\b"
)
_SUFFIXES = {"%": (FRACTION, 0.01), "x": (MULTIPLE, 1), "bp": (FRACTION, 0.0001), "pt": (FRACTION, 0.01)}


class Measured(NamedTuple):
    unit: str
    scale: float

    def value(self, number: Number) -> float:
        return float(f"{float(number.value) * self.scale:.15g}")


def measure_cells(grid: Grid, currency: str | None) -> list[list[Measured | None]]:
    """A $ or a % is printed at the top of a column, and holds for the cells below until another is."""
    heading = [*grid.above[-5:], *grid.columns]
    scales = read_scales(grid.above[-5:])
    currency = named_currency(" ".join(line for line in heading if re.search(r"(?i)thousand|illion", line))) or currency
    marks = [""] * len(grid.columns)
    measured = []
    for row in grid.rows:
        scales = _within(scales, row.section) if row.opens_section else scales
        marks = [
            (cell.suffix or cell.sign if cell else "") or ("" if row.opens_section and mark == "%" else mark)
            for cell, mark in zip(row.cells, marks, strict=True)
        ]
        cells = zip(row.cells, grid.columns, marks, strict=True)
        measured.append([cell and _measure(cell, row, words, mark, scales, currency) for cell, words, mark in cells])
    return measured


def _within(scales: Scales, section: str) -> Scales:
    return own if (own := read_scales([section])).money else scales


def _measure(cell: Number, row: Row, column: str, mark: str, scales: Scales, currency: str | None) -> Measured | None:
    if cell.suffix or (not cell.sign and _is_percentage(row, column, mark)):
        found = _SUFFIXES.get(cell.suffix.removesuffix("s") or "%")
        return Measured(*found) if found else None
    own_scale = read_scales([column, row.caption]).money
    words = f"{row.caption} {column} {row.section if len(row.caption) < SHORT else ''}"
    is_signed = bool(mark) and mark[0] not in "%xbp¢"
    money = (named_currency(mark) or currency) if is_signed or scales.of_money else None
    is_per_unit = _PER_UNIT.search(words if cell.places else f"{row.caption} {column}")
    if is_per_unit and not own_scale and not SHARE_COUNT.search(f"{row.caption} {row.section}"):
        return Measured(money or NUMBER, 1)
    if cell.sign or not (_NOT_MONEY.search(words) or _is_excepted(row, scales)):
        return _amount(cell, row, own_scale or scales.money, money, is_sure=bool(own_scale))
    return _count(row, SHARES if re.search(r"(?i)\bshares\b", words) else NUMBER, own_scale, scales, bool(money))


def _count(row: Row, unit: str, own_scale: int | None, scales: Scales, among_money: bool) -> Measured | None:
    """Headings often forget to except counts, so one among amounts of money needs a heading that is careful."""
    if own_scale or not scales.money:
        return Measured(unit, own_scale or 1)
    if unit == SHARES:
        return Measured(unit, scales.shares) if scales.shares and scales.shares > 1 else None
    if _is_excepted(row, scales):
        return Measured(unit, 1)
    is_careful = _excepted_words(scales) or not (among_money or scales.exceptions)
    return (
        Measured(unit, scales.money)
        if is_careful and not scales.of_money and "noted" not in scales.exceptions
        else None
    )


def _amount(cell: Number, row: Row, scale: int | None, money: str | None, is_sure: bool) -> Measured | None:
    if scale and cell.places >= 2 and not is_sure:  # cents, in a table of millions
        return Measured(money, 1) if money and PER_SHARE.search(f"{row.section} {row.caption}") else None
    if money and not scale and not cell.places:  # its scale may be stated out of sight
        return None
    return Measured(money or NUMBER, scale or 1)


def _is_percentage(row: Row, column: str, mark: str) -> bool:
    if any(cell and cell.sign for cell in row.cells):
        return bool(_PERCENT.search(column)) or (mark == "%" and not re.search(r"\d{4}", column))
    return bool(_PERCENT.search(f"{column} {row.caption}")) or mark == "%"


def _is_excepted(row: Row, scales: Scales) -> bool:
    return any(word[:5] in row.caption.lower() for word in _excepted_words(scales))


def _excepted_words(scales: Scales) -> set[str]:
    words = re.findall(r"[a-z]{4,}", re.sub(r"(?:\w+ )?per[- ]\w+", "", scales.exceptions))
    return set(words) - {"data", "amounts", "share", "shares", "number", "which", "where", "otherwise", "information"}
