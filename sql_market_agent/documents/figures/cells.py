"""What each cell of any table measures. A cell that can't be told is given no value."""

import re
from functools import cached_property
from typing import NamedTuple

from sql_market_agent.documents.currencies import MINOR_UNITS, document_currency, named_currency
from sql_market_agent.documents.document import Document
from sql_market_agent.documents.figures.grid import Grid, Row
from sql_market_agent.documents.figures.numbers import Number
from sql_market_agent.documents.figures.scales import Scales, read_scales
from sql_market_agent.evidence.units import FRACTION, MULTIPLE, NUMBER, SHARES

SHORT = 25  # characters: such a caption needs its section to be understood
MOST_COUNTED = 5e10  # a larger count was scaled by mistake
MOST_MONEY = 1e14
FEWEST_SCALED_TABLES = 2

PER_SHARE = re.compile(r"(?i)\bper[- ](?:\w+[- ]){0,4}(?:share|unit|ads)|\beps\b")
SHARE_COUNT = re.compile(r"(?i)\bshares\b|weighted[- ]average|average (?:common|number)")

_PER_UNIT = re.compile(r"(?i)\bper\b|\beps\b|\bprices?\b|\barpu\b|\badr\b|revpar|average (?:monthly|ticket|sell)")
_PERCENT = re.compile(r"(?i)(?<!\d)(?<!\d )%|percent")
_COUNT = re.compile(
    r"(?i)\(in (?:years|days)|\b(?:number|qty|quantity|employees|headcount|stores|warehouses|members(?:hips)?"
    r"|subscribers|users|customers$|units|shares|awards|options|volumes?|count|square f\w+|branches|barrels|tons|tonnes"
    r"|connections|net (?:\w+ )?additions(?! to|/)|share equivalents|average common stock)\b"
)
# Among amounts of money, a row about shares is more often their cost than their number.
_SHARES_COUNTED = re.compile(r"(?i)average|number of|dilut|basic|equivalents|shares (?:used|outstanding)|^shares$")
_SHARES_COSTED = re.compile(r"(?i)\$|par value|cost|proceeds|pa(?:id|yment)|earnings allocated|class [a-c] \W")
_SMALL_COUNT = re.compile(r"(?i)number of|employees|headcount|stores|warehouses|branches|\(in (?:years|days)")
_NO_AMOUNT = re.compile(r"(?i)dilut|\b(?:ratio|rate|yield)s?\b(?! \w)|grant.date fair")
_SUFFIXES = {"%": (FRACTION, 0.01), "x": (MULTIPLE, 1), "bp": (FRACTION, 0.0001), "pt": (FRACTION, 0.01)}


class Measured(NamedTuple):
    unit: str
    scale: float

    def value(self, number: Number) -> float:
        return float(f"{float(number.value) * self.scale:.15g}")


class _Place(NamedTuple):
    row: Row
    column: str
    mark: str  # the last $ or % in the column, which holds for the cells below it until there is another
    scales: Scales
    currency: str | None

    @property
    def is_under_sign(self) -> bool:
        """Of a currency."""
        return bool(self.mark) and self.mark[0] not in "%xbp¢"

    @property
    def money(self) -> str | None:
        if self.is_under_sign:
            return named_currency(self.mark) or self.currency
        return self.currency if self.scales.of_money else None

    @property
    def words(self) -> str:
        return f"{self.column} {self.row.section if len(self.row.caption) < SHORT else ''} {self.row.caption}"


class Measurer:
    def __init__(self, document: Document) -> None:
        self._document = document

    @cached_property
    def _currency(self) -> str | None:
        return document_currency(self._document)

    @cached_property
    def _is_in_whole_units(self) -> bool:
        """In any other document, the scale of a table that states none may be stated out of sight."""
        scales = re.findall(r"thousands|millions|billions|000s|[$£€] ?(?:m|000|million)\b", self._document.text.lower())
        return len(scales) < FEWEST_SCALED_TABLES

    def cells(self, grid: Grid) -> list[list[Measured | None]]:
        above = grid.above[-5:]
        is_mixed = len({read_scales([line]).money for line in above[-3:]} - {None}) > 1
        scales = Scales() if is_mixed else read_scales(above)
        named = named_currency(" ".join(line for line in above if read_scales([line]).money))
        marks = [""] * len(grid.columns)
        measured = []
        for row in grid.rows:
            if row.opens_section:
                scales = own if (own := read_scales([row.section])).money else scales
                marks = ["" if mark == "%" else mark for mark in marks]
            marks = [(cell and (cell.suffix or cell.sign)) or mark for cell, mark in zip(row.cells, marks, strict=True)]
            places = [
                _Place(row, column, mark, scales, named_currency(column) or named or self._currency)
                for column, mark in zip(grid.columns, marks, strict=True)
            ]
            measured.append([cell and self._measure(cell, at) for cell, at in zip(row.cells, places, strict=True)])
        return measured

    def _measure(self, cell: Number, place: _Place) -> Measured | None:
        if cell.suffix:
            found = _SUFFIXES.get(cell.suffix.removesuffix("s"))
            return Measured(*found) if found else None
        if not cell.sign and _is_percentage(place):
            return Measured(FRACTION, 0.01) if abs(cell.value) <= 100 or _PERCENT.search(place.column) else None
        own = read_scales([place.column, place.row.caption])
        if own.money:
            is_count = not cell.sign and not own.of_money and _COUNT.search(place.words)
            return Measured(_count_unit(place) if is_count else place.money or NUMBER, own.money)
        if not cell.sign and (_COUNT.search(place.words) or _is_excepted(place)) and cell.places < 2:
            return _count(cell, place)
        if _PER_UNIT.search(place.words if cell.places else place.row.caption):
            # A whole number may be the total that an amount per share is worked out from.
            is_sure = cell.places > 1 or (not place.scales.money and cell.sign and abs(cell.value) < 1000)
            return Measured(place.money or NUMBER, 1) if is_sure and not MINOR_UNITS.search(place.words) else None
        return self._amount(cell, place)

    def _amount(self, cell: Number, place: _Place) -> Measured | None:
        scales = place.scales
        if not scales.money:
            return Measured(place.money or NUMBER, 1) if self._is_in_whole_units else None
        may_be_shares = scales.shares not in (1, scales.money) and SHARE_COUNT.search(place.row.section)
        if may_be_shares and not place.row.has_sign:
            return None
        if cell.places >= 2 or abs(cell.value) * scales.money >= MOST_MONEY:
            return None
        if _NO_AMOUNT.search(place.words) or _NO_AMOUNT.search(place.column):
            return None
        return Measured(place.money or NUMBER, scales.money)


def _count(cell: Number, place: _Place) -> Measured | None:
    """Headings often forget to except counts, so one among amounts of money needs a heading that is careful."""
    unit, scales = _count_unit(place), place.scales
    if not scales.money:
        scale = 1 if _SMALL_COUNT.search(place.words) and not place.money and unit != SHARES else None
    elif unit == SHARES:
        scale = scales.shares if scales.shares != 1 and _counts_shares(place) else None
    elif _is_excepted(place):
        scale = 1
    else:
        is_careful = _excepted_words(scales) or not (place.money or scales.exceptions)
        scale = scales.money if is_careful and not scales.of_money and "noted" not in scales.exceptions else None
    return Measured(unit, scale) if scale and abs(cell.value) * scale < MOST_COUNTED else None


def _counts_shares(place: _Place) -> bool:
    if re.search(r"(?i)\$|value|amount|capital", place.column) and "number of" not in place.column.lower():
        return False
    if not place.is_under_sign and (_COUNT.search(place.column) or not place.row.has_sign):
        return True
    return bool(_SHARES_COUNTED.search(place.words)) and not _SHARES_COSTED.search(place.row.caption)


def _count_unit(place: _Place) -> str:
    return (
        SHARES
        if re.search(r"(?i)\b(?:shares|options|awards|share equivalents|average common stock)\b", place.words)
        else NUMBER
    )


def _is_percentage(place: _Place) -> bool:
    if place.row.has_sign:
        return bool(_PERCENT.search(place.column)) or (place.mark == "%" and not re.search(r"\d{4}", place.column))
    return bool(_PERCENT.search(f"{place.column} {place.row.caption}")) or place.mark == "%"


def _is_excepted(place: _Place) -> bool:
    return any(word[:5] in place.row.caption.lower() for word in _excepted_words(place.scales))


def _excepted_words(scales: Scales) -> set[str]:
    words = re.findall(r"[a-z]{4,}", re.sub(r"(?:\w+ )?per[- ]\w+", "", scales.exceptions.partition(")")[0]))
    return set(words) & {"headcount", "employees", "stores", "ratios", "ratio", "days", "percentages", "units"}
