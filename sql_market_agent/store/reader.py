"""The Postgres login that runs users' and models' SQL. It can read the market tables and nothing else."""

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any
from weakref import WeakKeyDictionary

import sqlalchemy as sa

from sql_market_agent.errors import ServiceError
from sql_market_agent.store.database import Database
from sql_market_agent.store.engines import postgres_engine
from sql_market_agent.store.secrets import shared_secret
from sql_market_agent.store.view import stored_tables
from sql_market_agent.store.views import VIEWS

_readers: WeakKeyDictionary[Database, sa.Engine] = WeakKeyDictionary()


@contextmanager
def as_reader(database: Database) -> Iterator[sa.Connection]:
    """Where the reader can't be had, the app's own login stands in, and the guard alone hides private tables."""
    with database.read(_reader(database) or database.engine) as connection:
        yield connection


def require_reader(database: Database) -> None:
    """Once this has passed, nothing stands in for the reader. SQLite hides private tables by itself."""
    if not database.is_sqlite and not _reader(database):
        raise ServiceError(
            "SQL has no Postgres login of its own, which would keep it from private tables. "
            "Give the database's user CREATEROLE, and allow password logins in pg_hba.conf."
        )


def _reader(database: Database) -> sa.Engine | None:
    if database not in _readers and (address := _make_login(database)):
        engine = postgres_engine(address)
        sa.event.listen(engine, "reset", _forget_session)
        sa.event.listen(database.engine, "engine_disposed", lambda _: engine.dispose())
        try:
            engine.connect().close()
        except sa.exc.OperationalError:  # as where only the system's users may log in
            return None
        _readers[database] = engine
    return _readers.get(database)


def _forget_session(driver: Any, *_: object) -> None:
    """So that nothing which one person's query leaves in a session can meet the next."""
    driver.rollback()
    driver.execute("DISCARD ALL", prepare=False)


def _make_login(database: Database) -> sa.URL | None:
    """Create the role, or bring its password and rights up to date. None if the app's user may not."""
    with database.read() as connection:
        user, name, schema, may_create = connection.exec_driver_sql(
            "SELECT rolname, current_database(), current_schema(), rolsuper OR rolcreaterole "
            "FROM pg_roles WHERE rolname = current_user"
        ).one()
    if not may_create:
        return None
    role = "market_reader_" + hashlib.sha256(f"{user} {name} {schema}".encode()).hexdigest()[:8]
    password = shared_secret(database, "reader")
    with database.write(alone=role) as connection:
        driver: Any = connection.connection.driver_connection
        hashed = driver.pgconn.encrypt_password(password.encode(), role.encode()).decode()  # statements may be logged
        quote = connection.dialect.identifier_preparer.quote
        verb = "ALTER" if connection.scalar(sa.select(sa.func.to_regrole(role))) else "CREATE"
        connection.exec_driver_sql(
            f"{verb} ROLE {role} LOGIN PASSWORD '{hashed}';"
            f"ALTER ROLE {role} SET search_path = {quote(schema)};"
            f"GRANT CONNECT, TEMPORARY ON DATABASE {quote(name)} TO {role};"
            f"GRANT USAGE ON SCHEMA {quote(schema)} TO {role};"
            f"GRANT SELECT ON {', '.join(stored_tables(VIEWS))} TO {role}"
        )
    address = database.engine.url.difference_update_query(["user", "password"])
    return address.set(username=role, password=password, database=name)
