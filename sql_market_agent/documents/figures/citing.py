from typing import Any

from sql_market_agent.documents.document import Document
from sql_market_agent.evidence import Fact


def cite(document: Document, form: str | None = None, **place: Any) -> Fact:
    """The source of a value in the document: `place` is its page, row, column and so on."""
    return Fact(
        provider=document.provider,
        url=document.url,
        form=document.form or form,
        accession=document.accession,
        filed=document.filed,
        document=document.digest,
        **place,
    )
