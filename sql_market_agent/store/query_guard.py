"""A user's or a model's SQL, checked to be one plain SELECT."""

import re
from collections.abc import Sequence
from datetime import date

import sqlglot
from sqlglot import exp
from sqlglot.errors import SqlglotError
from sqlglot.optimizer.normalize_identifiers import normalize_identifiers
from sqlglot.optimizer.scope import traverse_scope

from sql_market_agent.errors import InputError
from sql_market_agent.evidence.markup import listing
from sql_market_agent.store.attached import Attached
from sql_market_agent.store.database import Database
from sql_market_agent.store.parsed_query import INEQUALITIES, Query, column_name
from sql_market_agent.store.view import View

MOST_CHARACTERS = 20_000

# sqlglot has a class for each standard function. Of the rest, these only compute; others can read files or run SQL.
PLAIN_FUNCTIONS = set(
    "age date date_part datetime every gcd julianday lcm make_date make_interval printf strftime time timediff total "
    "trunc unixepoch width_bucket".split()
)
_WRITES = (exp.DML, exp.DDL, exp.Command, exp.Into, exp.Lock, exp.NextValueFor)
_KEYS = ("symbol", "date", "year")
_COMPARISONS = (*INEQUALITIES, exp.EQ, exp.Between, exp.In)


def dialect(database: Database) -> str:
    return "sqlite" if database.is_sqlite else "postgres"


def guard(database: Database, sql: str, views: Sequence[View], attached: Sequence[Attached] = ()) -> Query:
    tree = _one_select(sql, dialect(database))
    if tree.find(*_WRITES):
        raise _read_only()
    for function in tree.find_all(exp.Anonymous, exp.AnonymousAggFunc):
        if function.name.lower() not in PLAIN_FUNCTIONS or isinstance(function.parent, exp.Dot):
            raise InputError(f"The function {function.name}() is not available. Use standard SQL functions.")
    if tree.find(exp.ObjectIdentifier, exp.Placeholder, exp.Parameter):
        raise InputError("Parameters and system types are not available. Write the values in the query.")
    by_name, own = {view.name: view for view in views}, {table.name: table for table in attached}
    tables = named_tables(tree)
    for table in tables:
        if table.name not in by_name | own or table.db:
            raise InputError(f"There is no table {exp.table_name(table)}. The tables are {listing([*by_name, *own])}.")
    names = dict.fromkeys(table.name for table in tables)
    used = tuple(own[name] for name in names if name in own)
    kinds = {name: kind for table in used for name, kind in table.types().items()}
    _check_dates(tree, {name for name, kind in ({"date": "DATE"} | kinds).items() if kind == "DATE"})
    return Query(tree, tuple(by_name[name] for name in names if name in by_name), used)


def _one_select(sql: str, dialect: str) -> exp.Query:
    if len(sql) > MOST_CHARACTERS:
        raise InputError(f"The query is over {MOST_CHARACTERS:,} characters. Split it into steps.")
    try:
        statements = [tree for tree in sqlglot.parse(sql, dialect) if tree and not isinstance(tree, exp.Semicolon)]
    except SqlglotError as error:
        cause = str(error).splitlines()[0].split(" for <class")[0].rstrip(".")
        raise InputError(f"That is not valid SQL: {cause[:200]}. Write one SELECT statement.") from None
    if statements and isinstance(statements[0], exp.Alias | exp.Column | exp.Binary | exp.Anonymous):
        raise InputError("That is not valid SQL: it opens with no known keyword. Write one SELECT statement.")
    if len(statements) != 1 or not isinstance(statements[0], exp.Query):
        raise _read_only()
    if not re.search(r"(?i)\bnulls\s+first\b", sql):
        _put_nulls_last(statements[0])
    return normalize_identifiers(statements[0], dialect=dialect)


def _put_nulls_last(tree: exp.Query) -> None:
    """Or what has no value would head a ranking: of the lowest on SQLite, and of the highest on Postgres."""
    for order in tree.find_all(exp.Ordered):
        if column_name(order.this) not in _KEYS:  # which are never null, and whose indexes would go unused
            order.set("nulls_first", False)


def _read_only() -> InputError:
    return InputError("The database is read-only here. Write one SELECT statement.")


def named_tables(tree: exp.Query) -> list[exp.Table]:
    """Every table named in the query, less its own WITH tables and table functions."""
    try:
        scopes = traverse_scope(tree) if tree.find(exp.With) else []
    except SqlglotError as error:
        raise InputError(f"That is not valid SQL: {error}.") from None
    own = {id(table) for scope in scopes for table in scope.tables if not table.db and table.name in scope.cte_sources}
    return [
        table for table in tree.find_all(exp.Table) if id(table) not in own and not isinstance(table.this, exp.Func)
    ]


def _check_dates(tree: exp.Query, columns: set[str]) -> None:
    """SQLite compares a date with 2024-01-01 (which is 2022), '2024' or '1/2/2024' and gives wrong rows, no error."""
    for comparison in tree.find_all(*_COMPARISONS):
        values = [*comparison.iter_expressions()][1:]
        if isinstance(comparison.this, exp.TimeToStr | exp.Substring) and any(value.is_number for value in values):
            raise InputError("A part of a date is text, which never equals a number. Put it in quotes: '2024'.")
        for value in values if column_name(comparison.this) in columns else ():
            is_number = all(isinstance(part, exp.Binary) or part.is_number for part in value.walk())
            if is_number or (value.is_string and not _is_iso_date(value.name)):
                raise InputError(f"{value.sql()} is not a date. Write a whole date in quotes, such as '2024-01-31'.")


def _is_iso_date(text: str) -> bool:
    try:
        return date.fromisoformat(text).isoformat() == text
    except ValueError:
        return False
