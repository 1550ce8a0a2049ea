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
    MONTHS,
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
_UNITS = re.compile(r"(?i)\([^()]*(?:illions|thousands|\$|%)[^()]*\)|^[^()]*\bin (?:[mb]illions|thousands)[^()]*$")
_ISSUED = re.compile(rf"(?i)(?<!ending )(?<!ended )\b(?P<month>{MONTHS}) (?:\d+, )?(?P<year>20\d\d)")


def said_in_table(rows: Sequence[Row], above: Sequence[str], currency: str) -> Iterator[tuple[Said, list[When], str]]:
    """Each with the periods that its column names, and its row as text."""
    headings: list[Row] = []
    section, in_body = "", False
    for row in rows:
        if len(row) == 1 and not PERIOD.search(row[0].text):
            section = _UNITS.sub("", plain(row[0].text))
        elif not _has_numbers(row):
            headings, in_body = [row] if in_body else [*headings, row], False
        else:
            in_body = True
            corner = _heading(headings, row[0])
            if mention := _measure(row[0], f"{section} {corner}"):
                lines = [*above, *(cell.text for held in (*rows[:3], *headings, row[:1]) for cell in held)]
                for heading, cells in _current_columns(headings, row):
                    bases = mention.bases or bases_in(row[0].text) or bases_in(heading) or bases_in(section)
                    words = f"{heading}: {' '.join(cell.text for cell in row)}".lstrip(": ")
                    for lead, found in _range(cells, read_scales(lines).money, mention, currency):
                        for said in fit(mention, bases[0] if len(bases) == 1 else None, lead, found):
                            yield said, periods_in(heading) or periods_in(corner), words


def _current_columns(headings: Sequence[Row], row: Row) -> Iterator[tuple[str, list[Cell]]]:
    """Those of the company's own guidance. Of several that are headed by when it was given, only the latest."""
    columns = [(heading, list(cells)) for heading, cells in groupby(row[1:], partial(_heading, headings))]
    issued = {heading: _issued(heading) for heading, _ in columns}
    days = set(filter(None, issued.values()))
    for heading, cells in columns:
        undated = _ISSUED.sub("", heading) if len(days) > 1 and issued[heading] == max(days) else heading
        if only_joins(undated, HEADING):
            yield undated.strip(), cells


def _issued(heading: str) -> tuple[int, int] | None:
    found = _ISSUED.search(heading)
    return (int(found["year"]), MONTHS.split("|").index(found["month"].lower())) if found else None


def _has_numbers(row: Row) -> bool:
    return any(
        re.search(r"\d", re.sub(r"\w+\.? \d+, 20\d\d|(?<=.)\(\d\)$", "", PERIOD.sub("", plain(c.text))))
        for c in row[1:]
    )


def _measure(caption: Cell, section: str) -> Mention | None:
    """Under a section that is no basis, such as a segment's name, a row is not the company's."""
    text = _UNITS.sub("", plain(caption.text))
    found = next(mentions(text), None)
    is_company_wide = only_joins(section, HEADING)
    return found if found and found.is_whole and only_joins(text[found.end :]) and is_company_wide else None


def _heading(headings: Sequence[Row], cell: Cell) -> str:
    """What stands over a cell, less the words that only tell a range's two ends apart."""
    over = [
        _UNITS.sub("", other.text)
        for row in headings
        for other in row
        if (len(row) == 1 and other.column == 0) or -cell.span < cell.column - other.column < other.span
    ]
    return " ".join(_ENDS.sub("", plain(" ".join(over))).split())


def _range(cells: Sequence[Cell], scale: int | None, mention: Mention, currency: str) -> Iterator[tuple[str, Range]]:
    """The one range in them, and the words before it. Two numbers side by side are a low and a high."""
    text = plain(" ".join(re.sub(r"^\((\d+)\)$", r"−\1", cell.text) for cell in cells))
    text = re.sub(r"(?<=[\d%nBM]) +(?=−?[$€£]?\d)", " to ", text.strip())
    if mention.measure.kind != "fraction" and "%" not in text:
        text = re.sub(r"^(−?)(?=\d)", rf"\1{currency}", text)
    found = list(ranges(text))
    if len(found) != 1 or not only_joins(lead := text[: found[0].start]):
        return
    one = found[0]
    if mention.measure.kind == "money" and scale and not re.search(r"(?i)\d ?(?:[mbk]|thousand)", text):
        amounts = {name: getattr(one, name) for name in ("low", "high", "margin")}
        scaled = {name: replace(a, value=a.value * scale) for name, a in amounts.items() if a and a.unit != FRACTION}
        one = replace(one, **scaled)
    if only_joins(re.sub(r"(?i)per (?:diluted )?share|yoy|y/y", "", text[one.end :])):
        yield lead, one
