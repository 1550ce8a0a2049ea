"""Backups. One is itself a SQLite database, so an old one is brought up to date by the same migrations."""

import os
import shutil
import sqlite3
import tempfile
from contextlib import closing
from pathlib import Path

import sqlalchemy as sa

from sql_market_agent.errors import InputError
from sql_market_agent.store.database import Database, all_tables, insert_many

BATCH = 5000
_NOT_COPIED = ("paces", "results", "secrets", "vectors")


def back_up(database: Database, path: Path) -> dict[str, int]:
    """Write everything to a new file, as it stood at one moment. Returns the number of rows in each table."""
    if path.exists():
        raise InputError(f"{path} already exists. Choose a new name, so that no backup is overwritten.")
    try:
        with tempfile.TemporaryDirectory(dir=path.parent) as folder:
            draft = Path(folder) / "backup.db"
            with closing(Database(f"sqlite:///{draft}")) as target, target.write() as connection:
                counts = _copy(database, connection)
            with closing(sqlite3.connect(draft)) as finished:  # one file, which opens from a read-only folder too
                finished.execute("PRAGMA journal_mode = DELETE")
            draft.chmod(0o600)
            with draft.open("r+b") as written:
                os.fsync(written)
            draft.rename(path)
    except OSError as error:
        raise InputError(f"Can't write {path}: {error.strerror}. Choose another folder.") from None
    return counts


def restore(database: Database, path: Path, replace: bool = False) -> dict[str, int]:
    """Make the database what the backup holds: all of it, or on any failure none."""
    with tempfile.TemporaryDirectory() as folder:
        copy = shutil.copyfile(path, Path(folder) / "backup.db")  # migrating must leave the backup as it is
        _check(copy, path.name)
        with closing(Database(f"sqlite:///{copy}")) as source, database.write() as connection:
            tables = _tables()
            owned = [table for table in tables if "owner" in table.c]
            if not replace and any(connection.execute(table.select().limit(1)).first() for table in owned):
                raise InputError(
                    "This database already holds threads or settings. Back it up first, then restore with --replace."
                )
            connection.execute(sa.text("DELETE FROM results"))
            for table in reversed(tables):
                connection.execute(table.delete())
            return _copy(source, connection)


def _check(copy: Path, name: str) -> None:
    try:
        with closing(sqlite3.connect(copy)) as connection:
            is_ours = connection.execute("SELECT count(*) FROM alembic_version, threads").fetchone()
            is_whole = is_ours and connection.execute("PRAGMA integrity_check").fetchone() == ("ok",)
    except sqlite3.DatabaseError:
        is_whole = False
    if not is_whole:
        raise InputError(f"{name} is not a whole backup made by market-agent backup. Nothing was changed.")


def _tables() -> list[sa.Table]:
    return [table for table in all_tables() if table.name not in _NOT_COPIED]


def _copy(source: Database, target: sa.Connection) -> dict[str, int]:
    counts = {}
    with source.read() as reading:
        reading.exec_driver_sql("BEGIN" if source.is_sqlite else "BEGIN ISOLATION LEVEL REPEATABLE READ")
        for table in _tables():
            columns = [sa.cast(column, sa.Text) if isinstance(column.type, sa.Date) else column for column in table.c]
            has_files = any(isinstance(column.type, sa.LargeBinary) or column.name == "body" for column in table.c)
            found = reading.execute(sa.select(*columns), execution_options={"yield_per": 5 if has_files else BATCH})
            counts[table.name] = 0
            for rows in found.partitions():
                insert_many(target, table, rows)
                counts[table.name] += len(rows)
            if (serial := table.autoincrement_column) is not None and target.dialect.name != "sqlite":
                sequence = sa.func.pg_get_serial_sequence(table.name, serial.name)
                target.execute(sa.select(sa.func.setval(sequence, sa.func.coalesce(sa.func.max(serial), 1))))
    return counts
