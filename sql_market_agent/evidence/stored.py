"""An answer or a result as it is stored: a line of JSON for each distinct figure, inputs first, then one for the rest.

Formulas share most of their inputs, so wherever a figure would stand there is only the number of its line.
"""

import json
from datetime import date
from functools import partial
from typing import Any, TypeVar

from pydantic_core import PydanticSerializationError, to_json, to_jsonable_python

from sql_market_agent.evidence.figure import Figure
from sql_market_agent.evidence.record import Record

Stored = TypeVar("Stored", bound=Record)

_LINE = "$figure"
_PLAIN = {str, int, float, bool, date, type(None)}


def to_stored(record: Record) -> str:
    lines: dict[str, int] = {}
    numbers: dict[int, int] = {}  # by identity, so that a shared figure is written out only once

    def encode(value: Any) -> object:
        kind = type(value)  # isinstance is slow on a model
        if kind in (tuple, list):
            return value if _PLAIN.issuperset(map(type, value)) else [*map(encode, value)]
        if kind is dict:
            return {key: encode(part) for key, part in value.items()}
        if kind is not Figure:
            return fields(value) if Record in kind.__mro__ else value
        if id(value) not in numbers:
            line = _as_json(fields(value))
            numbers[id(value)] = lines.setdefault(line, len(lines))
        return {_LINE: numbers[id(value)]}

    def fields(record: Record) -> dict[str, object]:
        given = vars(record).items()
        return {name: value if type(value) in _PLAIN else encode(value) for name, value in given if value is not None}

    last = _as_json(fields(record))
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


def _as_json(value: object) -> str:
    """pydantic writes numbers many times faster than `json`, but can't write half of a surrogate pair."""
    try:
        return to_json(value, bytes_mode="base64").decode()
    except PydanticSerializationError:
        return json.dumps(value, default=partial(to_jsonable_python, bytes_mode="base64"))
