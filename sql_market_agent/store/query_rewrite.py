"""The SQL that is run for a guarded query: its views spelt out as of a day, with a short cut where there is one."""

from dataclasses import replace
from datetime import date
from functools import lru_cache

import sqlglot
from sqlglot import exp

from sql_market_agent.store.attached import TEMPORARY_SCHEMAS
from sql_market_agent.store.database import Database
from sql_market_agent.store.parsed_query import Query, column_name
from sql_market_agent.store.prices import LARGE_MOVE, PRICES
from sql_market_agent.store.query_guard import dialect, named_tables
from sql_market_agent.store.view import View

_CLOCKS = (exp.CurrentDate, exp.CurrentTimestamp, exp.Localtimestamp)
_BARE_CLOCKS = ("date()", "datetime()", "julianday()", "unixepoch()")
_OVER_ROWS = (exp.AggFunc, exp.Anonymous, exp.Window, exp.Group, exp.Having, exp.Distinct)


def rewrite(database: Database, query: Query, as_of: date | None, schema: str) -> str:
    """Each view is spelt out over the tables in `schema`, and the clock stands at `as_of`."""
    tree = query.tree.copy()
    if as_of:
        _stop_clock(tree, as_of, database.is_sqlite)
    selects = {view.name: _definition(database, view, as_of, schema, date.today()) for view in query.views}
    for own in query.attached:
        selects[own.name] = f'SELECT * FROM {TEMPORARY_SCHEMAS[dialect(database)]}."{own.stored_name}"'
    for table in named_tables(tree):
        alias = table.args.get("alias") or exp.TableAlias(this=exp.to_identifier(table.name))
        as_written = exp.Var(this=selects[table.name])
        table.replace(exp.Subquery(this=as_written, alias=alias, joins=table.args.get("joins")))
    if database.is_sqlite:  # which takes a misspelt "column" for a string, but not a misspelt `column`
        for name in [name for name in tree.find_all(exp.Identifier) if name.quoted]:
            name.replace(exp.Identifier(this=f"`{name.name.replace('`', '``')}`", quoted=False))
    return tree.sql(dialect(database), comments=False, copy=False)


def among_large_moves(database: Database, query: Query) -> tuple[Query, int] | None:
    """A query for the best or worst few days, narrowed to the large moves, which are indexed; and its limit.

    Every day that this leaves out ranks after every day that it keeps. So if it fills the limit, its rows are the same.
    """
    tree = query.tree
    order, limit = tree.args.get("order"), tree.args.get("limit")
    if not (PRICES in query.views and order and isinstance(limit, exp.Limit) and limit.expression.is_int):
        return None
    if not isinstance(tree, exp.Select) or len([*tree.find_all(exp.Select)]) > 1 or tree.find(*_OVER_ROWS):
        return None
    first, ranked_by = order.expressions[0], _meant_by(tree, order.expressions[0].this)
    if column_name(ranked_by) != "daily_return" or first.args.get("nulls_first"):
        return None
    is_best = bool(first.args.get("desc"))
    narrowed = tree.where(ranked_by > LARGE_MOVE if is_best else ranked_by < -LARGE_MOVE)
    # No null is left, so they may go where the index has them.
    narrowed.args["order"].expressions[0].set("nulls_first", is_best != database.is_sqlite)
    return replace(query, tree=narrowed), int(limit.expression.to_py())


def _meant_by(select: exp.Select, key: exp.Expr) -> exp.Expr:
    """ORDER BY may give an output's position or its name."""
    if key.is_int and not select.is_star and 0 < int(key.to_py()) <= len(select.selects):
        return select.selects[int(key.to_py()) - 1].unalias()
    name = None if key.args.get("table") else column_name(key)
    return next((output.unalias() for output in select.selects if output.alias.lower() == name), key)


def _stop_clock(tree: exp.Query, day: date, is_sqlite: bool) -> None:
    text = exp.Literal.string(day.isoformat())
    for node in [*tree.walk()]:
        if isinstance(node, _CLOCKS):
            node.replace(text.copy() if is_sqlite else exp.cast(text.copy(), "date"))
        elif isinstance(node, exp.Literal) and node.is_string and node.name.lower() in ("now", "today"):
            node.replace(text.copy())
        elif isinstance(node, exp.Func) and not any(node.iter_expressions()) and node.sql().lower() in _BARE_CLOCKS:
            node.replace(exp.Anonymous(this=node.sql().removesuffix("()"), expressions=[text.copy()]))


@lru_cache(maxsize=64)
def _definition(database: Database, view: View, as_of: date | None, schema: str, today: date) -> str:
    """With the schema on each table, so that a WITH table of the same name can't stand in for it.

    A view may depend on the day, so `today` is part of what this is kept under.
    """
    compiled = view.select(as_of).compile(database.engine, compile_kwargs={"literal_binds": True})
    select = sqlglot.parse_one(str(compiled), dialect(database))
    assert isinstance(select, exp.Query)
    for table in named_tables(select):
        table.set("db", exp.to_identifier(schema, quoted=True))
    return select.sql(dialect(database))
