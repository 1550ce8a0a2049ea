"""A place in a document as a source: a fact for a value, a passage for words, and a link to either."""

from typing import Any
from urllib.parse import quote

from sql_market_agent.documents.document import Document
from sql_market_agent.evidence import Fact, Passage


def cite(document: Document, **place: Any) -> Fact:
    """The source of a value in the document: `place` is its page, row, column and so on."""
    return Fact(
        provider=document.provider,
        url=document.url,
        accession=document.accession,
        filed=document.filed,
        document=document.digest,
        **{"form": document.form, **place},
    )


def passage(document: Document, text: str, page: int, section: str | None) -> Passage:
    return Passage(
        text=text,
        title=document.title,
        section=section,
        page=page,
        url=link_to(document, text, page),
        published=document.filed,
        document=document.digest,
    )


def link_to(document: Document, text: str, page: int) -> str | None:
    """An address that a browser opens at the page of a PDF, or at the words of a web page."""
    if not document.url:
        return None
    if document.kind == "pdf":
        return f"{document.url}#page={page}"
    opening = " ".join(max(text.split("\n")[:4], key=len).partition("[")[0].split()[:8])  # [1] is our own mark
    return f"{document.url}#:~:text={quote(opening, safe='').replace('-', '%2D')}"
