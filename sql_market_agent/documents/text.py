"""Plain text as lines: transcripts, and filings from before the SEC took HTML."""

import re
from contextlib import suppress

from sql_market_agent.documents.document import Block, Body

PAGE_BREAK = re.compile(r"\f|<PAGE>[ \d]*")
_TABLE_MARKUP = re.compile(r"</?(?:TABLE|CAPTION|S|C|FN)>")


def decoded(content: bytes) -> str:
    with suppress(UnicodeDecodeError):
        return content.decode("utf-8-sig")
    from bs4 import UnicodeDammit  # slow to import

    return UnicodeDammit(content, user_encodings=["utf-8", "windows-1252"]).unicode_markup or ""


def read_text(text: str) -> Body:
    pages = enumerate(PAGE_BREAK.split(text), 1)
    return Body("text", tuple(line for number, page in pages for line in text_lines(page, number)))


def text_lines(text: str, page: int) -> list[Block]:
    """Lines keep their spaces, which are all that lines up a table's columns."""
    lines = _TABLE_MARKUP.sub(lambda tag: " " * len(tag[0]), text).expandtabs().splitlines()
    return [Block(line.rstrip(), page, is_line=True) for line in lines if line.strip()]
