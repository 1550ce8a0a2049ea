"""Embeddings of the SEC's documents, kept since they take most of a search's time. Any row here can be dropped."""

import hashlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import sqlalchemy as sa

from sql_market_agent.store.database import Database, metadata, upsert

vectors = sa.Table(
    "vectors",
    metadata,
    sa.Column("key", sa.Text, primary_key=True),
    sa.Column("content", sa.LargeBinary, nullable=False),
)

_NAMED = vectors.select().where(vectors.c.key.in_(sa.bindparam("keys")))


@dataclass(frozen=True)
class StoredVectors:
    database: Database

    def __call__(self, method: str, texts: Sequence[str], make: Callable[[str], bytes]) -> list[bytes]:
        """Each text's vector by that method. Those that are not stored yet are made, and stored."""
        keys = [hashlib.sha256(ascii((method, text)).encode()).hexdigest() for text in texts]
        with self.database.read() as connection:
            known = {row.key: row.content for row in connection.execute(_NAMED, {"keys": keys})}
        if new := {key: make(text) for key, text in zip(keys, texts, strict=True) if key not in known}:
            with self.database.write() as connection:  # in order, or two searches could deadlock
                upsert(connection, vectors, [{"key": key, "content": new[key]} for key in sorted(new)])
        return [new[key] if key in new else known[key] for key in keys]
