"""A formula's period functions written out as plain arithmetic: avg(equity) is average(equity_fy2023, equity)."""

import ast
from collections.abc import Callable
from dataclasses import replace
from datetime import timedelta

from sql_market_agent.errors import InputError, NoDataError
from sql_market_agent.finance.arithmetic import evaluate
from sql_market_agent.finance.catalogue import catalogue
from sql_market_agent.finance.fiscal import DAY, FiscalCalendar, FiscalPeriod
from sql_market_agent.finance.formulas import PERIOD_FUNCTIONS, years_in
from sql_market_agent.finance.value import NotMeaningfulError, NotReportedError, Value

_LEFT_OUT = ast.Constant(0)


class Expansion:
    def __init__(
        self, value: Callable[[str, FiscalPeriod], Value], calendar: FiscalCalendar, period: FiscalPeriod
    ) -> None:
        self._value, self._calendar, self._period = value, calendar, period
        self.inputs: dict[str, Value] = {}
        self.left_out: list[str] = []  # the labels of optional items that are not reported

    def expand(self, formula: ast.expr) -> str:
        """An expression over `inputs`."""
        tree = self._node(formula, self._period)
        self.inputs = self._inputs_of(tree)
        return ast.unparse(tree).replace("**", "^")

    def _inputs_of(self, tree: ast.expr) -> dict[str, Value]:
        used = {node.id for node in ast.walk(tree) if isinstance(node, ast.Name)}
        return {name: value for name, value in self.inputs.items() if name in used}

    def _node(self, node: ast.expr, period: FiscalPeriod) -> ast.expr:
        match node:
            case ast.Name(id="days"):
                return ast.Constant(365 if period.kind in ("year", "ttm") else period.days)
            case ast.Name(id=name) if name in catalogue():
                value = self._value(name, period)
                same = period.end == self._period.end if value.metric.kind == "balance" else period == self._period
                name = name if same else f"{name}_{period.slug}"
                self.inputs[name] = value
                return ast.Name(name)
            case ast.BinOp(left=left, op=op, right=right):
                return _joined(self._node(left, period), op, self._node(right, period))
            case ast.UnaryOp(op=sign, operand=operand):
                return ast.UnaryOp(sign, self._node(operand, period))
            case ast.Call(func=ast.Name(id=name), args=[_, *_], keywords=[]) if name in PERIOD_FUNCTIONS:
                return self._call(name, node, period)
            case ast.Call(func=function, args=args, keywords=[]):
                return ast.Call(function, [self._node(arg, period) for arg in args], [])
        return node

    def _call(self, name: str, call: ast.Call, period: FiscalPeriod) -> ast.expr:
        inner = call.args[0]
        if name == "optional":
            return self._optional(inner, call.args[1:], period)
        years = years_in(call)
        if name in ("avg", "total"):
            periods = self._years(period, years) if years else [self._opening(period), period]
            parts = [self._node(inner, each) for each in periods]
            return ast.Call(ast.Name("average" if name == "avg" else "sum"), parts, [])
        if name in ("change", "growth", "cagr"):
            if name == "cagr" and not years:
                raise InputError("A CAGR needs its span. Give a range of years, or write cagr(revenue, 5).")
            return self._comparison(name, inner, period, years or 1)
        if name == "qoq":
            return self._sequential(inner, period)
        if name == "positive":
            return self._positive(inner, period)
        if name == "prior":
            return self._node(inner, self._earlier(period, years or 1))
        return self._node(inner, self._opening(period) if name == "opening" else self._twelve_months(period))

    def _comparison(self, name: str, inner: ast.expr, period: FiscalPeriod, years: int) -> ast.expr:
        now = self._positive(inner, period) if name == "cagr" else self._node(inner, period)
        if name == "change":
            return ast.BinOp(now, ast.Sub(), self._node(inner, self._earlier(period, years)))
        ratio = ast.BinOp(now, ast.Div(), self._positive(inner, self._earlier(period, years)))
        if name == "cagr":
            ratio = ast.BinOp(ratio, ast.Pow(), ast.BinOp(ast.Constant(1), ast.Div(), ast.Constant(years)))
        return ast.BinOp(ratio, ast.Sub(), ast.Constant(1))

    def _sequential(self, inner: ast.expr, period: FiscalPeriod) -> ast.expr:
        if period.kind != "quarter":
            raise NoDataError("it compares quarters. Ask for a quarter, or for the last 4 quarters")
        quarter = next((one for one in self._calendar.quarters if one.end == period.span[0]), None)
        if not quarter:
            raise NoDataError(f"nothing is reported for the quarter before {period.label}")
        ratio = ast.BinOp(self._node(inner, period), ast.Div(), self._positive(inner, quarter))
        return ast.BinOp(ratio, ast.Sub(), ast.Constant(1))

    def _positive(self, inner: ast.expr, period: FiscalPeriod) -> ast.expr:
        tree = self._node(inner, period)
        if (number := self._number(tree)) > 0:
            return tree
        what = " with ".join(dict.fromkeys(value.metric.label for value in self._inputs_of(tree).values()))
        sign = "negative" if number else "zero"
        raise NotMeaningfulError(f"it is n/m (not meaningful), since {what} for {period.label} is {sign}")

    def _optional(self, inner: ast.expr, signs_of_it: list[ast.expr], period: FiscalPeriod) -> ast.expr:
        """Debt that isn't tagged can be left out, but not if the company pays interest."""
        try:
            return self._node(inner, period)
        except NoDataError as missing:
            if not (signs_of_it or isinstance(missing, NotReportedError)):
                raise
            aside = Expansion(self._value, self._calendar, period)
            if any(aside._number(aside._optional(sign, [], period)) > 0 for sign in signs_of_it):
                raise NoDataError(str(missing)) from None
            self.left_out += [catalogue()[inner.id].label] if isinstance(inner, ast.Name) else []
            return _LEFT_OUT

    def _number(self, tree: ast.expr) -> float:
        if isinstance(tree, ast.Name):
            return self.inputs[tree.id].number
        numbers = {name: value.number for name, value in self.inputs.items()}
        return float(evaluate(ast.unparse(tree), numbers))

    def _years(self, period: FiscalPeriod, count: int) -> list[FiscalPeriod]:
        return [*(self._earlier(period, years) for years in range(count - 1, 0, -1)), period]

    def _earlier(self, period: FiscalPeriod, years: int) -> FiscalPeriod:
        if earlier := self._calendar.earlier(period, years):
            return earlier
        raise NoDataError(f"nothing is reported for {years} year{'s' * (years > 1)} before {period.label}")

    def _opening(self, period: FiscalPeriod) -> FiscalPeriod:
        """The period of the same length that ends as this one starts."""
        if period.kind in ("year", "ttm"):
            return self._earlier(period, 1)
        end = period.start - DAY
        if opening := self._calendar.snap(end - timedelta(period.days)):
            return self._calendar.between(opening, end)
        return replace(period, start=period.start - timedelta(period.days), end=end, label=f"the period to {end}")

    def _twelve_months(self, period: FiscalPeriod) -> FiscalPeriod:
        if trailing := period if period.kind in ("year", "ttm") else self._calendar.trailing(period.end):
            return trailing
        raise NoDataError(f"the twelve months to {period.end} are not reported")


def _joined(left: ast.expr, operator: ast.operator, right: ast.expr) -> ast.expr:
    if right is _LEFT_OUT and isinstance(operator, ast.Add | ast.Sub):
        return left
    return right if left is _LEFT_OUT and isinstance(operator, ast.Add) else ast.BinOp(left, operator, right)
