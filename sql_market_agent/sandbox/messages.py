"""What crosses the boundary: one line of JSON each way. Confined code can forge a reply, so each is validated."""

import struct
from typing import Annotated, Self

from pydantic import Field, field_validator, model_validator

from sql_market_agent.evidence.record import Record
from sql_market_agent.evidence.table import Plain
from sql_market_agent.sandbox import limits

LONGEST_LINE = 500
LARGEST_EXACT = 2**53  # a float would round a larger whole number
PNG_START = b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR"

Line = Annotated[str, Field(max_length=LONGEST_LINE)]
Text = Annotated[str, Field(max_length=limits.MOST_TEXT)]


class Ready(Record):
    """A child's first message. No cell has run yet, so it can be believed."""

    pid: int
    problem: str | None = None  # why it could not confine itself


class Grid(Record):
    columns: tuple[str, ...]
    rows: tuple[tuple[Plain, ...], ...]


class Cell(Record):
    code: str
    inputs: dict[str, Grid | float] = Field(default_factory=dict)


class Drawing(Record):
    title: Line
    png: bytes

    @field_validator("png")
    @classmethod
    def _is_a_small_png(cls, png: bytes) -> bytes:
        size = png[len(PNG_START) :][:8]
        if not png.startswith(PNG_START) or len(size) < 8 or max(struct.unpack(">II", size)) > limits.MOST_PIXELS:
            raise ValueError("not a PNG of the allowed size")
        return png


class Failure(Record):
    message: Line
    line: Annotated[int, Field(ge=0, le=limits.MOST_CODE)] | None = None


class Reply(Record):
    printed: Text = ""
    value: Grid | float | Text | None = None  # of the last expression
    drawings: Annotated[tuple[Drawing, ...], Field(max_length=limits.MOST_PICTURES)] = ()
    cut: bool = False  # some output was over its limit
    failure: Failure | None = None

    @model_validator(mode="after")
    def _has_a_small_table(self) -> Self:
        if isinstance(grid := self.value, Grid):
            too_big = len(grid.rows) > limits.MOST_ROWS or len(grid.columns) > limits.MOST_COLUMNS
            if too_big or any(len(row) != len(grid.columns) for row in grid.rows):
                raise ValueError("not a table of the allowed size")
            if any(isinstance(cell, int) and abs(cell) > LARGEST_EXACT for row in grid.rows for cell in row):
                raise ValueError("a whole number that a chart or a spreadsheet can't hold")
        return self
