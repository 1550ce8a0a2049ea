"""From a file's bytes to a Document."""

import gzip
import hashlib
import io
import re
import zlib
from collections.abc import Callable

from sql_market_agent.documents.document import Body, Document
from sql_market_agent.documents.html import read_html
from sql_market_agent.documents.text import decoded, read_text
from sql_market_agent.errors import InputError
from sql_market_agent.evidence.events import Progress

MOST_BYTES = 100 * 2**20
MOST_BLOCKS = 300_000

_HTML = re.compile(r"<(?:html|body|div|p|font|h[1-6]|tr)[\s>]", re.IGNORECASE)
_ARCHIVE = re.compile(rb"(?im)^content-type: multipart/related")


def read_document(content: bytes, name: str, report: Callable[[Progress], None] = lambda _: None) -> Document:
    """Read HTML, PDF or plain text, gzipped or not, whatever its name says."""
    digest = hashlib.sha256(content).hexdigest()
    if content.startswith(b"\x1f\x8b"):
        content = _unzipped(content, name)
    if len(content) > MOST_BYTES:
        raise InputError(f"{name} is over {MOST_BYTES // 2**20} MB. Attach the part that you need.")
    body = _body(content, name, report)
    if not body.blocks:
        raise InputError(f"{name} has no text to read. Check that it is the right file.")
    if len(body.blocks) > MOST_BLOCKS:
        raise InputError(f"{name} has over {MOST_BLOCKS:,} lines. Attach the part that you need.")
    return Document(digest, content, body, title=name, provider=name)


def _body(content: bytes, name: str, report: Callable[[Progress], None]) -> Body:
    if b"%PDF-" in content[:1024]:
        from sql_market_agent.documents.pdf import read_pdf

        return read_pdf(content, name, report)
    report(Progress(f"Reading {name}"))
    text = decoded(_saved_page(content) if _ARCHIVE.search(content, 0, 2000) else content)
    if "\0" in text or text.startswith("{\\rtf"):
        raise InputError(f"{name} is not HTML, PDF or plain text. Save it as one of those, and attach that.")
    return read_html(text, name) if _HTML.search(text, 0, 100_000) else read_text(text)


def _saved_page(content: bytes) -> bytes:
    """A browser's "single file" is an email, whose encoding breaks lines in the middle of numbers."""
    from email import message_from_bytes

    pages = (part for part in message_from_bytes(content).walk() if part.get_content_type() == "text/html")
    return next((page for part in pages if isinstance(page := part.get_payload(decode=True), bytes)), b"")


def _unzipped(content: bytes, name: str) -> bytes:
    try:
        return gzip.GzipFile(fileobj=io.BytesIO(content)).read(MOST_BYTES + 1)
    except (OSError, EOFError, zlib.error):
        raise InputError(f"{name} is damaged, and can't be unzipped. Download it again.") from None
