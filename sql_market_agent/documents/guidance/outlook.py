"""The guidance in a release, as figures that open the words they were read from."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

from sql_market_agent.documents.citing import passage
from sql_market_agent.documents.currencies import document_currency
from sql_market_agent.documents.document import Document
from sql_market_agent.documents.guidance.ranges import plain
from sql_market_agent.documents.guidance.stated import Said, period_after, said_in
from sql_market_agent.documents.guidance.tables import said_in_table
from sql_market_agent.documents.guidance.words import (
    HEADING,
    PERIOD,
    Basis,
    Measure,
    When,
    bases_in,
    is_of_a_part,
    only_joins,
    periods_in,
    sentences,
)
from sql_market_agent.documents.layout import Paragraph, paragraphs
from sql_market_agent.evidence import Figure, Passage, Quote
from sql_market_agent.evidence.units import FRACTION
from sql_market_agent.finance.amounts import Amount
from sql_market_agent.finance.arithmetic import derive

OUTLOOK = re.compile(r"(?i)\b(?:outlook|guidance|expectations|targets)\b")
FORWARD = re.compile(
    r"(?i)\b(?:expect|anticipat|forecast|projects\b|projected|guidance|outlook|sees\b"
    r"|estimates\b|we estimate|targeting|planning for)"
)
# A sentence that looks back at guidance gives none, from that word on.
_LOOKING_BACK = re.compile(
    r"(?i)\b(?:previous|prior\b|compared|versus|exceed|above|below|ahead of|beat|was\b|were\b|had\b"
    r"|withdr|suspend|no longer)"
)
_OPENING_COMPARISON = re.compile(r"(?i)^compared (?:with|to) [^,$%]+, ")
_AMOUNTS = re.compile(r"[$€£%]|\d percent")
_SEQUENTIAL = re.compile(r"(?i)sequential|(?:prior|previous|last|preceding) quarter")
_HAS_HAPPENED = re.compile(r"(?i)\b(?:increased|decreased|grew|rose|fell|declined)\b")


@dataclass(frozen=True)
class Guidance:
    measure: Measure
    basis: Basis | None
    when: When
    low: Figure
    high: Figure  # the same, for a single number
    middle: Figure
    passage: Passage


@dataclass(frozen=True)
class _Setting:
    """What the headings and lead-ins above a paragraph have said."""

    is_outlook: bool = False
    when: When | None = None
    basis: Basis | None = None


def read_guidance(document: Document) -> list[Guidance]:
    """Once each. Two that differ for one measure and period are both kept."""
    found: dict[object, Guidance] = {}
    setting, above = _Setting(), list[str]()
    for paragraph in paragraphs(document.body):
        setting = _after(setting, paragraph)
        reader = _in_table(document, paragraph, setting, above) if paragraph.is_table else _in_prose(paragraph, setting)
        for said, when, words in reader:
            if when and when.kind != "other":
                is_revenue = said.measure.name.startswith("revenue")  # one revenue often stands under both bases
                based = said if is_revenue or said.basis else replace(said, basis=setting.basis)
                one = _guidance(document, based, when, passage(document, words, paragraph.page, None))
                key = (one.measure, is_revenue or one.basis, when.kind, when.quarter, one.low.value, one.high.value)
                found.setdefault(key, one)
        above = [] if paragraph.is_table else [*above[-2:], paragraph.text]
    return list(found.values())


def _after(setting: _Setting, paragraph: Paragraph) -> _Setting:
    text = plain(paragraph.text)
    if paragraph.is_table or (_AMOUNTS.search(text) and not text.endswith(":")):
        return setting
    named, bases = periods_in(text), bases_in(text)
    when = named[0] if len(named) == 1 else None
    if paragraph.is_heading and not text.endswith((":", ".")):
        # A headline that "raises guidance" stands over results, and a segment's name over that segment.
        is_outlook = only_joins(text, HEADING) and bool(setting.is_outlook or OUTLOOK.search(text))
        return _Setting(True, when, bases[0] if len(bases) == 1 else None) if is_outlook else _Setting()
    if text.endswith(":") and is_of_a_part(text):
        return _Setting()
    if not (setting.is_outlook or (text.endswith(":") and FORWARD.search(text))):
        return setting
    is_stated = len(bases) == 1 and re.search(r"(?i)on an? [\w -]+ basis", text)
    return _Setting(True, when or (None if named else setting.when), bases[0] if is_stated else setting.basis)


def _in_prose(paragraph: Paragraph, setting: _Setting) -> Iterator[tuple[Said, When | None, str]]:
    when = setting.when
    for sentence in sentences(paragraph.text):
        whole = plain(sentence)
        text = _LOOKING_BACK.split(_OPENING_COMPARISON.sub("", whole))[0]
        if not (FORWARD.search(text) or (setting.is_outlook and not _HAS_HAPPENED.search(text))):
            continue
        for said in said_in(text):
            if not (setting.is_outlook or FORWARD.search(text[: said.range.start])):
                continue
            if said.measure.name == "revenue_growth" and _SEQUENTIAL.search(whole):
                continue
            before = [found[0] for found in PERIOD.finditer(text[: said.range.start])]
            when = next(iter(periods_in(period_after(text[said.range.end :]) or "".join(before[-1:]))), when)
            yield said, when, sentence
        if is_of_a_part(text):  # the sentences after it may go on about that part
            return
        when = next(reversed(periods_in(text)), when) if not _AMOUNTS.search(text) else when


def _in_table(
    document: Document, paragraph: Paragraph, setting: _Setting, above: list[str]
) -> Iterator[tuple[Said, When | None, str]]:
    rows = document.blocks[paragraph.block].rows
    is_headed = OUTLOOK.search(" ".join(cell.text for row in rows[:3] for cell in row))
    if setting.is_outlook or is_headed:
        for said, named, words in said_in_table(rows, above, document_currency(document) or "USD"):
            if setting.is_outlook or OUTLOOK.search(words):
                yield said, named[0] if len(named) == 1 else None if named else setting.when, words


def _guidance(document: Document, said: Said, when: When, source: Passage) -> Guidance:
    company, found = document.company or document.title, said.range
    name = f"{company} guidance of {document.filed} for {said.basis or ''} {said.measure.label}, {when}"

    def fields(part: str) -> dict[str, Any]:
        return {"label": " ".join(f"{name}, {part}".split()), "company": document.company, "unit": found.low.unit}

    def quoted(amount: Amount, part: str) -> Figure:
        return Figure(value=float(amount.value), source=Quote(passage=source), **fields(part) | {"unit": amount.unit})

    if found.high:
        low, high = quoted(found.low, "low"), quoted(found.high, "high")
        middle = derive("(low + high) / 2", {"low": low, "high": high}, **fields("midpoint"))
    elif found.margin:
        middle = quoted(found.low, "midpoint")
        parts = {"middle": middle, "margin": quoted(found.margin, "either way")}
        step = "abs(middle) * margin" if found.margin.unit == FRACTION != found.low.unit else "margin"
        low, high = (
            derive(f"middle {sign} {step}", parts, **fields(end)) for sign, end in (("-", "low"), ("+", "high"))
        )
    else:
        low = high = middle = quoted(found.low, "as one number")
    return Guidance(said.measure, said.basis, when, low, high, middle, source)
