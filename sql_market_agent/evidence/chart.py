"""Charts as data. Each interface draws them."""

from typing import Annotated, Literal

from pydantic import Field

from sql_market_agent.evidence.record import Record


class Series(Record):
    name: str
    x: tuple[str, ...]  # ISO dates or category names
    y: tuple[float | None, ...]
    dots: bool = False  # marks points on a line chart, such as outliers, and isn't joined up


class Plot(Record):
    kind: Literal["line", "bar"]
    title: str
    unit: str
    series: tuple[Series, ...]


class Candles(Record):
    kind: Literal["candlestick"] = "candlestick"
    title: str
    unit: str
    x: tuple[str, ...]
    open: tuple[float, ...]
    high: tuple[float, ...]
    low: tuple[float, ...]
    close: tuple[float, ...]


class Picture(Record):
    """A chart that a program drew."""

    kind: Literal["picture"] = "picture"
    title: str
    png: bytes


Chart = Annotated[Plot | Candles | Picture, Field(discriminator="kind")]
