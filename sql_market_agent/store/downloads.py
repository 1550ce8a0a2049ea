"""Files as they were downloaded: the SEC's for everyone, and one from any other site for the thread that asked."""

import hashlib
import zlib

import sqlalchemy as sa

from sql_market_agent.store.database import Database, metadata, upsert

downloads = sa.Table(
    "downloads",
    metadata,
    sa.Column("key", sa.Text, primary_key=True),
    sa.Column("url", sa.Text, nullable=False),
    sa.Column("thread", sa.Text, sa.ForeignKey("threads.id", ondelete="CASCADE"), index=True),
    sa.Column("digest", sa.Text, nullable=False, index=True),
    sa.Column("content", sa.LargeBinary, nullable=False),  # compressed
)

_CONTENT = sa.select(downloads.c.content).where(downloads.c.key == sa.bindparam("url"))


def save_download(database: Database, url: str, content: bytes, thread: str | None = None) -> None:
    """A thread keeps every version of a page, since its answers cite them."""
    digest = hashlib.sha256(content).hexdigest()
    key = f"{thread} {digest}" if thread else url
    row = {"key": key, "url": url, "thread": thread, "digest": digest, "content": zlib.compress(content, 1)}
    with database.write() as connection:
        upsert(connection, downloads, [row])


def load_download(database: Database, url: str) -> bytes | None:
    """The file at an address of the SEC's."""
    with database.read() as connection:
        content = connection.scalar(_CONTENT, {"url": url})
    return None if content is None else zlib.decompress(content)


def find_download(database: Database, digest: str, thread: str) -> tuple[str, bytes] | None:
    """The address and content of the file with that SHA-256, if the thread may see it."""
    visible = sa.or_(downloads.c.thread.is_(None), downloads.c.thread == thread)
    query = sa.select(downloads.c.url, downloads.c.content).where(downloads.c.digest == digest, visible)
    with database.read() as connection:
        row = connection.execute(query.limit(1)).first()
    return (row.url, zlib.decompress(row.content)) if row else None
