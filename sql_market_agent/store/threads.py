"""Conversations: their answers and attached files. Each belongs to an owner."""

import hashlib
import threading
import time
import uuid
from collections.abc import Sequence
from dataclasses import dataclass

import sqlalchemy as sa
from cachetools import LRUCache

from sql_market_agent.errors import InputError
from sql_market_agent.evidence import Answer
from sql_market_agent.evidence.stored import from_stored, to_stored
from sql_market_agent.store.database import Database, metadata, upsert

LOCAL = "local"  # the owner of everything where nobody signs in
MOST_KEPT_CHARACTERS = 6_000_000  # of answers in memory

threads = sa.Table(
    "threads",
    metadata,
    sa.Column("id", sa.Text, primary_key=True),
    sa.Column("owner", sa.Text, nullable=False, index=True),
    sa.Column("title", sa.Text),  # null for a program's tool calls, which the app doesn't list
    sa.Column("updated", sa.Double, nullable=False),
    sa.Column("words", sa.Text, nullable=False, server_default=""),  # all that was said in it, for searching
    sa.Column("handles", sa.Integer, nullable=False, server_default="0"),  # the last number given to a step
)
answers = sa.Table(
    "answers",
    metadata,
    sa.Column("id", sa.Integer, primary_key=True),
    sa.Column("thread", sa.Text, sa.ForeignKey("threads.id", ondelete="CASCADE"), nullable=False, index=True),
    sa.Column("body", sa.Text, nullable=False),
)
uploads = sa.Table(
    "uploads",
    metadata,
    sa.Column("thread", sa.Text, sa.ForeignKey("threads.id", ondelete="CASCADE"), primary_key=True),
    sa.Column("name", sa.Text, primary_key=True),
    sa.Column("digest", sa.Text, nullable=False),
    sa.Column("added", sa.Double, nullable=False),
    sa.Column("content", sa.LargeBinary, nullable=False),
    sa.Column("read_as", sa.Text, nullable=False, server_default=""),
)

# Built once, since every question runs them and building one takes longer than running it.
_THREAD = sa.bindparam("thread_id", type_=sa.Text)
_LAST = sa.bindparam("last", type_=sa.Integer)
_ANSWERS = sa.select(answers.c.body).where(answers.c.thread == _THREAD)
_NEWEST_ANSWERS = _ANSWERS.order_by(answers.c.id.desc()).limit(_LAST)
_UPLOADS = sa.select(*uploads.c["name", "digest", "read_as"]).filter_by(thread=_THREAD).order_by(uploads.c.added)
_NEW_THREAD, _NEW_ANSWER = threads.insert(), answers.insert().inline()
_OWNED = sa.select(threads.c.id).where(threads.c.id == _THREAD, threads.c.owner == sa.bindparam("owner"))
_CHANGE = threads.update().where(threads.c.id == _THREAD)
_ADD_WORDS = _CHANGE.values(words=threads.c.words + sa.bindparam("said"))
_FOLLOWING = sa.case((threads.c.handles > _LAST, threads.c.handles), else_=_LAST) + 1
_NEXT_HANDLE = _CHANGE.values(handles=_FOLLOWING).returning(threads.c.handles)

# Each question reads its thread's answers again. They are kept by their stored text, so none can be out of date.
_recent: LRUCache[str, tuple[str, Answer]] = LRUCache(MOST_KEPT_CHARACTERS, lambda kept: len(kept[0]))
_remembering = threading.Lock()


@dataclass(frozen=True)
class Heading:
    id: str
    title: str
    updated: float


@dataclass(frozen=True)
class Upload:
    name: str
    digest: str  # the SHA-256 of its content
    read_as: str = ""  # the user's answers to questions about it


@dataclass(frozen=True)
class Thread:
    """A thread that its owner has opened. Get one from `new_thread` or `open_thread`."""

    database: Database
    owner: str
    id: str

    def answers(self, last: int | None = None, known: Sequence[Answer] = ()) -> list[Answer]:
        """Oldest first: all of them, or the last few. `known` are the first few, which need not be read again."""
        with self.database.read() as connection:
            if last:
                bodies = connection.scalars(_NEWEST_ANSWERS, {"thread_id": self.id, "last": last}).all()[::-1]
            else:
                rest = _ANSWERS.order_by(answers.c.id).offset(len(known))
                bodies = connection.scalars(rest, {"thread_id": self.id}).all()
        return [*known, *map(_read_answer, bodies)]

    def number_after(self, last: int) -> int:
        """A number for a step's handle that no other answer here has, even one being made in another process."""
        with self.database.write_each() as connection:
            return connection.scalar(_NEXT_HANDLE, {"thread_id": self.id, "last": last}) or last + 1

    def add(self, answer: Answer) -> None:
        readings = (result.reading for result in answer.results)
        said = " ".join([answer.question, *answer.files, answer.text, *readings, ""]).replace("\0", "")
        body = to_stored(answer)
        with self.database.write() as connection:
            if connection.execute(_ADD_WORDS, {"thread_id": self.id, "said": said, "updated": time.time()}).rowcount:
                connection.execute(_NEW_ANSWER, {"thread": self.id, "body": body})
        _remember(body, answer)

    def attach(self, name: str, content: bytes) -> Upload:
        """Store a file. A different file with a name already taken gets a number, so neither is lost."""
        digest = hashlib.sha256(content).hexdigest()
        with self.database.write(alone=f"uploads of {self.id}") as connection:
            taken = {upload.name: upload.digest for upload in self.uploads()}
            names = (name if copy == 1 else f"{copy}-{name}" for copy in range(1, len(taken) + 2))
            free = next(candidate for candidate in names if taken.get(candidate, digest) == digest)
            row = {"thread": self.id, "name": free, "digest": digest, "added": time.time(), "content": content}
            upsert(connection, uploads, [row])
        return Upload(free, digest)

    def uploads(self) -> list[Upload]:
        """Oldest first."""
        with self.database.read() as connection:
            return [Upload(*row) for row in connection.execute(_UPLOADS, {"thread_id": self.id})]

    def save_reading(self, upload: Upload) -> None:
        change = uploads.update().where(uploads.c.thread == self.id, uploads.c.name == upload.name)
        with self.database.write() as connection:
            connection.execute(change.values(read_as=upload.read_as))

    def content(self, upload: Upload) -> bytes:
        query = sa.select(uploads.c.content).where(uploads.c.thread == self.id, uploads.c.name == upload.name)
        with self.database.read() as connection:
            return bytes(connection.execute(query).scalar_one())

    def rename(self, title: str) -> None:
        with self.database.write() as connection:
            connection.execute(_CHANGE, {"thread_id": self.id, "title": title})

    def delete(self) -> None:
        with self.database.write() as connection:
            connection.execute(threads.delete().where(threads.c.id == self.id))


def _read_answer(body: str) -> Answer:
    with _remembering:
        known = _recent.get(body)
    return known[1] if known else _remember(body, from_stored(Answer, body))


def _remember(body: str, answer: Answer) -> Answer:
    if len(body) <= _recent.maxsize:
        with _remembering:
            _recent[body] = body, answer
    return answer


def new_thread(database: Database, owner: str, title: str | None) -> Thread:
    thread = Thread(database, owner, uuid.uuid4().hex)
    with database.write_each() as connection:
        connection.execute(_NEW_THREAD, {"id": thread.id, "owner": owner, "title": title, "updated": time.time()})
    return thread


def desk_thread(database: Database, owner: str) -> Thread:
    """The one unlisted thread in which all of an owner's pages run their tools. It holds no answers."""
    thread = Thread(database, owner, f"desk of {owner}")
    with database.write_each() as connection:
        upsert(connection, threads, [{"id": thread.id, "owner": owner, "updated": time.time()}])
    return thread


def open_thread(database: Database, owner: str, id: str) -> Thread:
    with database.read() as connection:
        if not connection.scalar(_OWNED, {"thread_id": id, "owner": owner}):
            raise InputError("There is no such thread. Leave it out to start a new one.")
    return Thread(database, owner, id)


def list_threads(database: Database, owner: str) -> list[Heading]:
    """Newest first."""
    query = sa.select(threads.c.id, threads.c.title, threads.c.updated).order_by(threads.c.updated.desc())
    with database.read() as connection:
        rows = connection.execute(query.where(threads.c.owner == owner, threads.c.title.is_not(None)))
        return [Heading(*row) for row in rows]


def search_threads(database: Database, owner: str, words: str) -> set[str]:
    """The ids of those that have every word in their title, questions or answers."""
    query = sa.select(threads.c.id, threads.c.title + " " + threads.c.words)
    wanted = words.casefold().split()
    with database.read() as connection:  # matched here, since SQLite folds the case of ASCII only
        rows = connection.execute(query.where(threads.c.owner == owner, threads.c.title.is_not(None)))
        return {id for id, said in rows if all(map(said.casefold().__contains__, wanted))}
