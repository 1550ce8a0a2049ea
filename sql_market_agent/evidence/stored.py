"""An answer or a result as it is stored: a line of JSON for each distinct figure, inputs first, then one for the rest.

Formulas share most of their inputs, so wherever a figure would stand there is only the number of its line.
"""

import json
from typing import Any, TypeVar

from pydantic_core import to_jsonable_python

from sql_market_agent.evidence.figure import Figure
from sql_market_agent.evidence.record import Record

Stored = TypeVar("Stored", bound=Record)

_LINE = "$figure"


def to_stored(record: Record) -> str:
    lines: dict[str, int] = {}
    numbers: dict[int, int] = {}  # by identity, so that a shared figure is written out only once

    def encode(value: object) -> object:
        if not isinstance(value, Record):
            return to_jsonable_python(value, bytes_mode="base64")
        if not isinstance(value, Figure):
            return _fields(value)
        if id(value) not in numbers:
            line = encoder.encode(_fields(value))
            numbers[id(value)] = lines.setdefault(line, len(lines))
        return {_LINE: numbers[id(value)]}

    encoder = json.JSONEncoder(default=encode, separators=(",", ":"), check_circular=False)
    last = encoder.encode(record)
    return "\n".join([*lines, last])


def from_stored(kind: type[Stored], text: str) -> Stored:
    """A figure may also stand in full in place of its number, as the first release wrote them."""
    figures: list[Figure] = []

    def decode(fields: dict[str, Any]) -> object:
        number = fields.get(_LINE)
        return figures[number] if isinstance(number, int) and 0 <= number < len(figures) else fields

    decoder = json.JSONDecoder(object_hook=decode)
    *lines, last = text.split("\n")
    for line in lines:
        figures.append(Figure.model_validate(decoder.decode(line)))
    return kind.model_validate(decoder.decode(last))


def _fields(record: Record) -> dict[str, Any]:
    return {name: value for name, value in vars(record).items() if value is not None}
