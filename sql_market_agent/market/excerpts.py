"""From a figure or a passage to its place in the document, highlighted."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from sql_market_agent.documents.citing import link_to
from sql_market_agent.documents.document import Cell, Document, Row
from sql_market_agent.documents.places import Place, caption_of, place_of_fact, places_of_text
from sql_market_agent.errors import NoDataError
from sql_market_agent.evidence import Fact, Passage
from sql_market_agent.market.documents import exhibits, open_cited, open_filing
from sql_market_agent.market.filings import filing_numbered
from sql_market_agent.market.market import Market
from sql_market_agent.sources.sec_filings import filing_at
from sql_market_agent.store.threads import Thread

AROUND = 2  # paragraphs or rows shown on each side of those marked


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
    main = open_cited(market, thread, fact.document) if fact.document else _filing_of(market, fact)
    place, document = place_of_fact(main, fact, value), main
    for exhibit in [] if place or fact.document else exhibits(market, main):
        if place := place_of_fact(exhibit, fact, value):
            document = exhibit
            break
    if not place:
        raise NoDataError(f"That figure's row can't be made out in {main.title}. Open the filing to see it.")
    if not place.block.rows:
        return _of_places(document, [place])
    page, caption = place.block.page, caption_of(document, place.block)
    url = link_to(document, place.block.rows[place.row][0].text, page)
    return Excerpt(document.title, url, page, caption, place.block.rows, (place.row,), place.cell)


def passage_excerpt(market: Market, thread: Thread, passage: Passage) -> Excerpt:
    """The page that a passage was quoted from. It raises `AssistantError` if it can't be shown."""
    if passage.document and passage.page:
        document = open_cited(market, thread, passage.document)
        if places := places_of_text(document, passage.text, passage.page):
            return replace(_of_places(document, places), title=passage.title)
    raise NoDataError(f"That passage's place in {passage.title} can't be shown.")


def _filing_of(market: Market, fact: Fact) -> Document:
    place = filing_at(fact.url or "")
    if not (place and (filing := filing_numbered(market, *place))):
        raise NoDataError("That figure is not from a filing that the SEC lists, so its row can't be shown.")
    return open_filing(market, filing)


def _of_places(document: Document, places: Sequence[Place]) -> Excerpt:
    page = document.pages[places[0].block.page - 1]
    url = link_to(document, places[0].text, page.number)
    if document.kind == "pdf":
        from sql_market_agent.documents.pdf import highlighted_page

        lines = {at for at, block in enumerate(page.blocks) if any(place.block is block for place in places)}
        return Excerpt(document.title, url, page.number, png=highlighted_page(document.content, page.number, lines))
    every = [Place(block, row) for block in page.blocks for row in range(len(block.rows) or 1)]
    wanted = {(id(place.block), place.row) for place in places}
    marked = [at for at, place in enumerate(every) if (id(place.block), place.row) in wanted]
    first = max(marked[0] - AROUND, 0)
    shown = every[first : marked[-1] + AROUND + 1]
    width = max((row[-1].column + row[-1].span for place in shown for row in place.block.rows), default=1)
    rows = tuple(place.block.rows[place.row] if place.block.rows else (Cell(place.text, 0, width),) for place in shown)
    return Excerpt(document.title, url, page.number, rows=rows, marked_rows=tuple(at - first for at in marked))
