"""A number, and where it came from."""

from __future__ import annotations

import base64
import hashlib
from collections.abc import Collection, Iterable, Iterator
from datetime import date
from functools import lru_cache
from typing import Annotated, Literal

from pydantic import Field, computed_field

from sql_market_agent.evidence.record import Record
from sql_market_agent.evidence.units import COEFFICIENTS, NUMBER, format_value


class Passage(Record):
    """Words quoted from a filing or a web page."""

    text: str
    title: str
    section: str | None = None
    page: int | None = None
    url: str | None = None
    published: date | None = None
    document: str | None = None  # the SHA-256 of the stored document that holds it


class Fact(Record):
    """A value as a provider or a document reports it."""

    kind: Literal["fact"] = "fact"
    provider: str  # "SEC", "Yahoo Finance", or an attached file's name
    tag: str | None = None  # the XBRL concept, or the provider's name for the field
    start: date | None = None
    end: date | None = None
    url: str | None = None
    form: str | None = None
    accession: str | None = None
    filed: date | None = None
    document: str | None = None  # as in Passage
    page: int | None = None
    row: str | None = None
    column: str | None = None
    scale: float | None = None  # what the printed cell was multiplied by


class Rows(Record):
    """A value read from, or computed over, stored rows."""

    kind: Literal["rows"] = "rows"
    provider: str
    method: str  # in words: "sample deviation of daily total returns × √252"
    start: date | None = None
    end: date | None = None
    count: int
    columns: tuple[str, ...] = ()
    rows: tuple[tuple[str | float | None, ...], ...] = ()  # those that decide the value; `query` gives them all
    query: str | None = None
    url: str | None = None


class Formula(Record):
    """Arithmetic over other figures: `expression` uses the names in `inputs`. Build one with `arithmetic.derive`."""

    kind: Literal["formula"] = "formula"
    expression: str
    inputs: dict[str, Figure]


class Code(Record):
    """The output of a query or a program that a user or a model wrote."""

    kind: Literal["code"] = "code"
    language: Literal["sql", "python"]
    code: str
    by: Literal["user", "model"]
    inputs: tuple[Figure, ...] = ()  # the figures that a model typed into it as numbers


class Quote(Record):
    """A number that stands in a passage."""

    kind: Literal["quote"] = "quote"
    passage: Passage


class Stated(Record):
    """A number that someone gave, or a default of ours. One that a model gave supports nothing until it is checked."""

    kind: Literal["stated"] = "stated"
    by: Literal["user", "model", "assumption"]
    words: str


Source = Annotated[Fact | Rows | Formula | Code | Quote | Stated, Field(discriminator="kind")]


class Figure(Record):
    label: str  # names it in full: "AAPL free cash flow, FY2023"
    value: float
    unit: str = NUMBER
    source: Source
    company: str | None = None  # the symbol, or the name if there is none
    company_name: str | None = None
    metric: str | None = None
    period: str | None = None
    end: date | None = None  # the day the value is for, or the last day it covers

    @computed_field  # type: ignore[prop-decorator]
    @property
    def id(self) -> str:
        """The same for the same figure in any thread, so a stored result can be cited again."""
        return _id_of(f"{self.label}|{self.value!r}|{self.unit}|{self.source.kind}")

    @property
    def mark(self) -> str:
        """What to write in a result's text to state this figure."""
        return "{{" + self.id + "}}"

    def __str__(self) -> str:
        if self.metric in COEFFICIENTS:
            return f"{self.value:z.2f}"
        return format_value(self.value, self.unit)

    def inputs(self) -> Collection[Figure]:
        """The figures that it is directly computed from."""
        source = self.source
        if source.kind == "formula":
            return source.inputs.values()
        return source.inputs if source.kind == "code" else ()

    def lineage(self) -> Iterator[Figure]:
        """This figure, then every figure it is computed from."""
        return with_inputs([self])


def with_inputs(figures: Iterable[Figure]) -> Iterator[Figure]:
    """Each figure, followed by all that it is computed from. One that many formulas share comes once."""
    waiting, seen = [*figures][::-1], dict[int, Figure]()
    while waiting:
        figure = waiting.pop()
        if id(figure) not in seen:
            seen[id(figure)] = figure
            yield figure
            waiting += [*figure.inputs()][::-1]


@lru_cache(16_384)  # not kept on the figure, where `model_copy` would carry it to a changed one
def _id_of(content: str) -> str:
    return "f" + base64.b32encode(hashlib.sha256(content.encode()).digest()[:5])[:6].decode().lower()
