"""From a figure or a passage to its place in the document, highlighted."""

from dataclasses import dataclass

from sql_market_agent.documents.document import Row
from sql_market_agent.errors import NoDataError
from sql_market_agent.evidence import Fact, Passage
from sql_market_agent.market.market import Market
from sql_market_agent.store.threads import Thread


@dataclass(frozen=True)
class Excerpt:
    """Either `rows` or `png`. All of its text is the document's own, and must be escaped."""

    title: str
    url: str | None
    page: int
    caption: str = ""  # the lines above a table, which name it and give its scale
    rows: tuple[Row, ...] = ()  # a table's; or paragraphs or lines, each as a row of one cell
    marked_rows: tuple[int, ...] = ()
    marked_cell: int | None = None  # its place in the marked row's cells
    png: bytes | None = None  # a PDF's page, with the highlight drawn on it


def fact_excerpt(market: Market, thread: Thread, fact: Fact, value: float) -> Excerpt:
    """Where a filing prints a fact. It may fetch the filing, and raises `AssistantError` if it can't be shown."""
    raise NoDataError("That figure's place in the filing can't be shown.")


def passage_excerpt(market: Market, thread: Thread, passage: Passage) -> Excerpt:
    """The page that a passage was quoted from. It raises `AssistantError` if it can't be shown."""
    raise NoDataError("That passage's place in the filing can't be shown.")
