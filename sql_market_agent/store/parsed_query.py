"""What a query reads, picks and gives, as far as that shows in its text."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import filterfalse

from sqlglot import exp

from sql_market_agent.evidence.units import NUMBER
from sql_market_agent.store.attached import Attached
from sql_market_agent.store.view import View

INEQUALITIES = (exp.NEQ, exp.GT, exp.GTE, exp.LT, exp.LTE)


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
        used = [name for name in attached.frame.columns if stars or is_natural or name in words]
        return used or [attached.frame.columns[0]]

    def names(self, column: str) -> bool:
        return column in self._named_columns

    def reads(self, column: str) -> bool:
        """Whether any of its views has that column."""
        return any(column in view.columns for view in self.views)

    def year(self) -> int | None:
        """The calendar year that it picks, if it picks one."""
        picks = [pick.expression for pick in self._picks_of("year") if isinstance(pick, exp.EQ)]
        years = {int(pick.to_py()) for pick in picks if pick.is_int and 1000 <= int(pick.to_py()) <= 9999}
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


def _values(picks: Iterable[exp.Expr]) -> list[str]:
    values = [value for pick in picks for value in pick.expressions or [pick.expression]]
    return [*dict.fromkeys(value.name for value in values if value and value.is_string)]


def _is_yardstick(pick: exp.Expr) -> bool:
    """Whether its rows are joined to others by date, as for a beta, or give a value that others are compared with."""
    clause = pick.find_ancestor(exp.Join, exp.Subquery)
    if isinstance(clause, exp.Join):
        return "date" in map(column_name, clause.find_all(exp.Column))
    return clause is not None and isinstance(clause.parent, (exp.EQ, *INEQUALITIES))


def _measured(output: exp.Expr) -> str | None:
    """The column whose unit an output keeps."""
    while isinstance(output, exp.Alias | exp.Avg | exp.Min | exp.Max | exp.Sum | exp.Median | exp.Round | exp.Paren):
        output = output.this
    return column_name(output)


def column_name(node: object) -> str | None:
    return node.name.lower() if isinstance(node, exp.Column) else None
