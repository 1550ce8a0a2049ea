"""The words that `filing` gives: a search, a section, or an outline."""

from collections.abc import Sequence

from sql_market_agent.documents.chunks import chunks
from sql_market_agent.documents.citing import passage
from sql_market_agent.documents.document import Document
from sql_market_agent.documents.embedding import no_shelf
from sql_market_agent.documents.figures.tables import MOST_TABLES, table_figures
from sql_market_agent.documents.search import LEADING, MOST_PASSAGES, search
from sql_market_agent.documents.sections import Section, find_section, is_report, sections
from sql_market_agent.documents.terms import shortened
from sql_market_agent.errors import InputError, NoDataError
from sql_market_agent.evidence import Column, Passage, Result, Table, escape
from sql_market_agent.evidence.markup import link, listing
from sql_market_agent.market.market import Market
from sql_market_agent.store.vectors import StoredVectors
from sql_market_agent.tools.filing.source import Opened

LONGEST_QUERY = 2000
LONGEST_OPENING = 600
SHORTEST_PROSE = 150
MOST_HEADINGS = 80


def section_in(opened: Opened, words: str) -> tuple[Document, Section]:
    """An Item may only point to an exhibit, so the longest wins."""
    found = [(one, section) for one in opened.documents if (section := find_section(one.body, words))]
    own = found[0][1].title if found else words
    found += [(one, section) for one in opened.documents[1:] if (section := find_section(one.body, own))]
    if found:
        return max(found, key=lambda pair: pair[1].size)
    held = [str(section) for section in sections(opened.main.body) if not section.is_pointer]
    choices = f"It has {listing(held)}." if held else "Search it with a query instead."
    raise NoDataError(f'{opened.main.title} has no section "{words[:60]}". {choices}')


def searched(market: Market, opened: Opened, query: str, section: str | None) -> Result:
    if len(query) > LONGEST_QUERY:
        raise InputError(f"A query can have {LONGEST_QUERY:,} characters at most. Ask one thing at a time.")
    holder, within = section_in(opened, section) if section else (None, None)
    documents = [holder] if holder else opened.documents
    # Only the SEC's, since nothing of an attached file may outlast its thread.
    shelf = StoredVectors(market.database) if all(document.accession for document in documents) else no_shelf
    findings = search(documents, query, within, market.report, shelf)
    by_word = "Searched by word only, since the model that searches by meaning could not be downloaded."
    if not findings.passages:
        where = f"{within} of {opened.main.title}" if within else opened.main.title
        how = "" if findings.by_meaning else f" {by_word}"
        raise NoDataError(f"Nothing in {where} matches that query. Try other words.{how}")
    first = findings.passages[0]
    return Result(
        text=_quoted(first, findings.quote) if findings.quote else f"See {_place(first)}, quoted below.",
        reading=" · ".join(filter(None, [opened.reading, str(within or ""), f'search for "{query[:80]}"'])),
        notes=() if findings.by_meaning else (by_word,),
        tables=_tables(documents, findings.passages),
        passages=findings.passages,
        partial=not findings.by_meaning,
    )


def section_opening(opened: Opened, words: str) -> Result:
    """How a section starts, with its headings, which for risk factors are the risks."""
    document, section = section_in(opened, words)
    passages = _opening(document, section)
    headed = [one for one in section.paragraphs[1:] if one.heading and not one.is_table][:MOST_HEADINGS]
    rows = tuple((one.heading, one.page) for one in headed)
    outline = Table(title=f"Headings in {section}", columns=(Column(name="Heading"), Column(name="Page")), rows=rows)
    prose = next((one for one in section.paragraphs if not one.is_heading and not one.is_table), section.paragraphs[0])
    return Result(
        text=_quoted(passage(document, prose.text, prose.page, str(section)), prose.text),
        reading=f"{opened.reading} · {section}",
        tables=((outline,) if rows else ()) + _tables([document], passages),
        passages=passages,
    )


def outline(opened: Opened) -> Result:
    """A report's Items, or how a shorter document starts. An 8-K's news is in its exhibit."""
    main = opened.main
    items = sections(main.body)
    document = opened.documents[1] if len(opened.documents) > 1 and not is_report(main.body) else main
    rows = tuple((str(item), item.paragraphs[0].page) for item in items)
    table = Table(title=f"Items of {main.title}", columns=(Column(name="Item"), Column(name="Page")), rows=rows)
    first = items[0] if items and document is main else None
    passages = _opening(document, first)
    text = f"Opened {link(main.title, main.url or '')}. Ask for a section, a figure, or anything that it says."
    if not is_report(main.body) and passages:
        text = _first_prose(passages)
    return Result(text=text, reading=opened.reading, tables=(table,) if rows else (), passages=passages)


def _first_prose(passages: Sequence[Passage]) -> str:
    lines = [(one, line) for one in passages for line in one.text.split("\n")]
    prose = [(one, line) for one, line in lines if len(line) > SHORTEST_PROSE and not line.startswith("Item")]
    return _quoted(*(prose or lines)[0])


def _opening(document: Document, section: Section | None) -> tuple[Passage, ...]:
    parts = chunks(document.body, section)[:MOST_PASSAGES]
    return tuple(passage(document, part.text, part.page, part.section) for part in parts)


def _tables(documents: Sequence[Document], passages: Sequence[Passage]) -> tuple[Table, ...]:
    own = ((one, [found for found in passages[:LEADING] if found.document == one.digest]) for one in documents)
    tables = (table for document, found in own for table in table_figures(document, found))
    return tuple(table for table in tables if table.figures())[:MOST_TABLES]


def _quoted(source: Passage, words: str) -> str:
    return f"From {_place(source)}:\n\n> “{escape(shortened(words, LONGEST_OPENING))}”"


def _place(source: Passage) -> str:
    where = ", ".join(filter(None, [source.section, f"page {source.page}"]))
    return f"{link(source.title, source.url or '')} ({escape(where)})"
