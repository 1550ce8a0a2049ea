"""A user's or a model's SQL, checked to be one plain SELECT, and what it reads."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from itertools import filterfalse

import sqlglot
from sqlglot import exp
from sqlglot.errors import SqlglotError
from sqlglot.optimizer.normalize_identifiers import normalize_identifiers
from sqlglot.optimizer.scope import traverse_scope

from sql_market_agent.errors import InputError
from sql_market_agent.evidence.markup import listing
from sql_market_agent.evidence.units import NUMBER
from sql_market_agent.store.attached import Attached
from sql_market_agent.store.database import Database
from sql_market_agent.store.view import View

MOST_CHARACTERS = 20_000

# sqlglot has a class for each standard function. Of the rest, these only compute; others can read files or run SQL.
PLAIN_FUNCTIONS = set(
    "age date date_part datetime every gcd julianday lcm make_date make_interval printf strftime time timediff total "
    "trunc unixepoch width_bucket".split()
)
_WRITES = (exp.DML, exp.DDL, exp.Command, exp.Into, exp.Lock, exp.NextValueFor)
_KEYS = ("symbol", "date", "year")
_OF_TWO = (exp.EQ, exp.NEQ, exp.GT, exp.GTE, exp.LT, exp.LTE)
_COMPARISONS = (*_OF_TWO, exp.Between, exp.In)


@dataclass(frozen=True)
class Query:
    """A statement that has passed the guard, with what it reads."""

    tree: exp.Query
    views: tuple[View, ...]
    attached: tuple[Attached, ...] = ()

    def columns_of(self, attached: Attached) -> list[str]:
        """Those that it may use. There is at least one, so that rows can be counted."""
        stars = [star for star in self.tree.find_all(exp.Star) if not isinstance(star.parent, exp.Count)]
        is_natural = any(join.method for join in self.tree.find_all(exp.Join))
        words = {name.name.lower() for name in self.tree.find_all(exp.Identifier)}
        return [name for name in attached.frame.columns if stars or is_natural or name in words] or [
            attached.frame.columns[0]
        ]

    def names(self, column: str) -> bool:
        return column in self._named_columns

    def reads(self, column: str) -> bool:
        """Whether any of its views has that column."""
        return any(column in view.columns for view in self.views)

    def year(self) -> int | None:
        """The calendar year that it picks, if it picks one."""
        picks = [pick.expression for pick in self._picks_of("year") if isinstance(pick, exp.EQ)]
        years = {int(pick.name) for pick in picks if pick.is_int and len(pick.name) == 4}
        return years.pop() if len(years) == 1 else None

    def units(self, columns: Sequence[str]) -> list[str | None]:
        """The unit of each output that is a view's column, or a plain aggregate of one. Others' can't be known."""
        known = {name: unit for view in self.views for name, unit in view.units.items()}
        for name, unit in (pair for table in self.attached for pair in table.units.items()):
            known[name] = unit if known.get(name, unit) == unit else NUMBER
        for alias in self.tree.find_all(exp.Alias):
            if alias.alias in known and _measured(alias) != alias.alias:
                del known[alias.alias]
        if not isinstance(self.tree, exp.Select) or self.tree.is_star:
            return [known.get(name) for name in columns]
        return [known.get(_measured(output) or "") for output in self.tree.selects]

    def symbols(self) -> list[str]:
        return self.picks("symbol") if self.views else []

    def subjects(self) -> list[str]:
        """The symbols that it is about. A lone one that all the others are set against is not among them."""
        picks = self._picks_of("symbol") if self.views else []
        has_yardstick = len(_values(filter(_is_yardstick, picks))) == 1
        return _values(filterfalse(_is_yardstick, picks) if has_yardstick else picks)

    def picks(self, column: str) -> list[str]:
        """The values of a column that it picks by name."""
        return _values(self._picks_of(column))

    def _picks_of(self, column: str) -> list[exp.Expr]:
        return [pick for pick in self._picks if column_name(pick.this) == column]

    @cached_property
    def _picks(self) -> list[exp.Expr]:
        return [pick for pick in self.tree.find_all(exp.EQ, exp.In) if not isinstance(pick.parent, exp.Not)]

    @cached_property
    def _named_columns(self) -> set[str]:
        return {column.name.lower() for column in self.tree.find_all(exp.Column)}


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


def _values(picks: Iterable[exp.Expr]) -> list[str]:
    values = [value for pick in picks for value in pick.expressions or [pick.expression]]
    return [*dict.fromkeys(value.name for value in values if value and value.is_string)]


def _is_yardstick(pick: exp.Expr) -> bool:
    """Whether its rows are joined to others by date, as for a beta, or give a value that others are compared with."""
    clause = pick.find_ancestor(exp.Join, exp.Subquery)
    if isinstance(clause, exp.Join):
        return "date" in map(column_name, clause.find_all(exp.Column))
    return clause is not None and isinstance(clause.parent, _OF_TWO)


def _measured(output: exp.Expr) -> str | None:
    """The column whose unit an output keeps."""
    while isinstance(output, exp.Alias | exp.Avg | exp.Min | exp.Max | exp.Sum | exp.Median | exp.Round | exp.Paren):
        output = output.this
    return column_name(output)


def column_name(node: object) -> str | None:
    return node.name.lower() if isinstance(node, exp.Column) else None
