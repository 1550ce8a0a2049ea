"""Guidance in an outlook table: a measure to a row, and a period or a basis to a column."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import groupby

from sql_market_agent.documents.document import Cell, Row
from sql_market_agent.documents.figures.scales import read_scales
from sql_market_agent.documents.guidance.ranges import Range, plain, ranges
from sql_market_agent.documents.guidance.stated import Said, fit
from sql_market_agent.documents.guidance.words import (
    HEADING,
    PERIOD,
    Mention,
    When,
    bases_in,
    mentions,
    only_joins,
    periods_in,
)
from sql_market_agent.evidence.units import FRACTION

_ENDS = re.compile(r"(?i)\b(?:low|high)(?:[ -]end)?\b|\b(?:from|to|minimum|maximum)\b")
_UNITS = re.compile(r"(?i)\([^()]*(?:illions|thousands|\$|%)[^()]*\)")


def said_in_table(rows: Sequence[Row], above: Sequence[str], currency: str) -> Iterator[tuple[Said, list[When], str]]:
    """Each with the periods that its column names, and its row as text."""
    headings: list[Row] = []
    section, in_body = "", False
    for row in rows:
        if len(row) == 1 and not PERIOD.search(row[0].text):
            section = plain(row[0].text)
        elif not _has_numbers(row):
            headings, in_body = [row] if in_body else [*headings, row], False
        else:
            in_body = True
            mention = _measure(row[0], section)
            for heading, cells in groupby(row[1:], partial(_heading, headings)):
                lines = [*above, *(cell.text for held in (*rows[:3], *headings, row[:1]) for cell in held)]
                found = _range(list(cells), read_scales(lines).money, mention, currency) if mention else None
                if mention and found and only_joins(_UNITS.sub("", heading), HEADING):
                    bases = mention.bases or bases_in(row[0].text) or bases_in(heading) or bases_in(section)
                    said = Said(mention.measure, bases[0] if len(bases) == 1 else None, found)
                    yield said, periods_in(heading), f"{heading}: {' '.join(cell.text for cell in row)}".lstrip(": ")


def _has_numbers(row: Row) -> bool:
    return any(
        re.search(r"\d", re.sub(r"\w+\.? \d+, 20\d\d|\(\d\)$", "", PERIOD.sub("", plain(c.text)))) for c in row[1:]
    )


def _measure(caption: Cell, section: str) -> Mention | None:
    """Under a section that is no basis, such as a segment's name, a row is not the company's."""
    text = _UNITS.sub("", plain(caption.text))
    found = next(mentions(text), None)
    is_company_wide = only_joins(_UNITS.sub("", section), HEADING)
    return found if found and found.is_whole and only_joins(text[found.end :]) and is_company_wide else None


def _heading(headings: Sequence[Row], cell: Cell) -> str:
    """What stands over a cell, less the words that only tell a range's two ends apart."""
    over = [
        other.text
        for row in headings
        for other in row
        if (len(row) == 1 and other.column == 0) or -cell.span < cell.column - other.column < other.span
    ]
    return " ".join(_ENDS.sub("", plain(" ".join(over))).split())


def _range(cells: Sequence[Cell], scale: int | None, mention: Mention, currency: str) -> Range | None:
    """Two numbers side by side under one heading are a low and a high."""
    text = plain(" ".join(cell.text for cell in cells))
    text = re.sub(r"(?<=[\d%nBM]) +(?=−?[$€£]?\d)", " to ", text)
    is_money = mention.measure.kind != "fraction"
    text = re.sub(r"^(−?)(?=\d)", rf"\1{currency} ", text) if is_money else text
    found = list(ranges(text))
    if len(found) != 1 or not only_joins(text[: found[0].start]):
        return None
    one = found[0]
    if mention.measure.kind == "money" and scale and not re.search(r"(?i)\d ?(?:[mbk]|thousand)", text):
        amounts = {name: getattr(one, name) for name in ("low", "high", "margin")}
        scaled = {name: replace(a, value=a.value * scale) for name, a in amounts.items() if a and a.unit != FRACTION}
        one = replace(one, **scaled)
    return fit(mention, one)
