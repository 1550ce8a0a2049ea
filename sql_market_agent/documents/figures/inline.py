"""The facts that a filing tags with inline XBRL."""

from __future__ import annotations

import re
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import date
from decimal import Decimal
from typing import TYPE_CHECKING, NamedTuple

from sql_market_agent.documents.html import text_of
from sql_market_agent.finance.amounts import AMOUNT, read_amount
from sql_market_agent.finance.periods import in_digits

if TYPE_CHECKING:
    from lxml.etree import _Element as Element

MOST_SCALE = 15
EXACT = 99  # decimals

_COVER = ("dei:DocumentType", "dei:DocumentFiscalYearFocus", "dei:EntityRegistrantName")
_SECURITY = ("dei:TradingSymbol", "dei:Security12bTitle")
_ZEROS = ("fixedzero", "zerodash", "numdash")
_COMMA_DECIMALS = ("numcommadecimal", "numdotcomma", "numspacecomma", "numcomma", "numcommadecimalapos")


class Context(NamedTuple):
    start: date | None
    end: date
    members: tuple[tuple[str, str], ...]  # each axis with its member. None of them means the whole company


class Tagged(NamedTuple):
    tag: str
    context: Context
    value: float
    unit: str  # "USD", "USD/shares", "shares", "pure"
    decimals: int  # how exact it is: -6 is to the million
    scale: int  # the power of ten by which the printed number was multiplied
    element: Element


@dataclass(frozen=True)
class Inline:
    facts: tuple[Tagged, ...] = ()
    form: str | None = None
    fiscal_year: int | None = None
    company_name: str | None = None
    period_end: date | None = None
    classes: dict[str, str] = field(default_factory=dict)  # the letter of each listed share class, by its ticker


def read_inline(tree: Element | None) -> Inline:
    """Nested and hidden facts are read like any other. One that is nil, or can't be made out, is left out."""
    if tree is None:
        return Inline()
    resources = [element for holder in tree.iter("ix:resources") for element in holder.iterdescendants()]
    contexts = {part.get("id"): _context(part) for part in resources if _name(part) == "context"}
    units = {part.get("id"): _unit(part) for part in resources if _name(part) == "unit"}
    facts = []
    cover: dict[str, tuple[str, date]] = {}
    securities: dict[Context, dict[str, str]] = {}
    for element in tree.iter("ix:nonfraction", "ix:nonnumeric"):
        tag, context = element.get("name", ""), contexts.get(element.get("contextref"))
        if context and tag in _COVER:
            cover.setdefault(tag, (text_of(element), context.end))
        elif context and tag in _SECURITY:
            securities.setdefault(context, {})[tag] = text_of(element)
        elif context and (unit := units.get(element.get("unitref"))) and (fact := _fact(element, context, unit)):
            facts.append(fact)
    (form, end), (year, _), (name, _) = (cover.get(tag, (None, None)) for tag in _COVER)
    fiscal_year = int(year) if year and re.fullmatch(r"\d{4}", year) else None
    classes = {
        re.sub(r"[./ ]", "-", security.get(_SECURITY[0], "")): letter[1].upper()
        for security in securities.values()
        if (letter := re.match(r"(?i)class\s([a-z])\s(?:common|ordinary)", security.get(_SECURITY[1], "")))
    }
    return Inline(tuple(facts), form, fiscal_year, name, end, classes)


def _fact(element: Element, context: Context, unit: str) -> Tagged | None:
    number = _number(text_of(element), element.get("format", "").rpartition(":")[2].replace("-", ""))
    scale, decimals = _integer(element.get("scale", "0")), _integer(element.get("decimals", ""))
    if number is None or scale is None or abs(scale) > MOST_SCALE or element.get("xsi:nil") == "true":
        return None
    value = float((-number if element.get("sign") == "-" else number).scaleb(scale))
    return Tagged(
        element.get("name", ""), context, value, unit, EXACT if decimals is None else decimals, scale, element
    )


def _number(text: str, written_as: str) -> Decimal | None:
    if written_as in _ZEROS:
        return Decimal(0)
    if written_as == "numwordsen":
        return _spelled(text.lower())
    if written_as in _COMMA_DECIMALS:
        text = text.replace(".", "").replace(",", ".")
    elif written_as.startswith("numunitdecimal"):  # "5 dollars 25 cents"
        whole, *cents = re.findall(r"\d[\d,.]*", text) or [""]
        text = whole.replace(".", "") + "".join(f".{part:0>2}" for part in cents)
    digits = re.sub(r"[,\s'’]", "", text)
    return Decimal(digits) if re.fullmatch(r"\d{1,24}\.?\d{0,18}|\.\d{1,18}", digits) else None


def _spelled(words: str) -> Decimal | None:
    if words in ("no", "none", "nil", "zero"):
        return Decimal(0)
    amount = AMOUNT.fullmatch(in_digits(words))
    return read_amount(amount).value if amount else None


def _integer(text: str) -> int | None:
    return int(text) if re.fullmatch(r"[-+]?[0-9]{1,3}", text) else None


def _context(element: Element) -> Context | None:
    days, members = {}, []
    for part in element.iterdescendants():
        if axis := part.get("dimension"):
            members.append((axis, text_of(part)))
        elif (name := _name(part)) in ("startdate", "enddate", "instant"):
            with suppress(ValueError):
                days[name] = date.fromisoformat((part.text or "").strip()[:10])
    start, end = days.get("startdate"), days.get("enddate") or days.get("instant")
    is_sound = end and all(1900 < day.year < 2200 for day in days.values()) and ("instant" in days or start)
    return Context(start, end, tuple(sorted(members))) if end and is_sound else None


def _unit(element: Element) -> str:
    return "/".join(text_of(part).rpartition(":")[2] for part in element.iter() if _name(part) == "measure")


def _name(element: Element) -> str:
    return str(element.tag).rpartition(":")[2]
