"""Our formulas and units as a spreadsheet writes them."""

import ast
from collections.abc import Mapping

from sql_market_agent.evidence.units import CURRENCY_SIGNS, DAYS, FRACTION, MULTIPLE, POINTS, is_money
from sql_market_agent.finance.arithmetic import parse

_OPERATORS = {ast.Add: ("+", 1), ast.Sub: ("-", 1), ast.Mult: ("*", 2), ast.Div: ("/", 2), ast.Pow: ("^", 3)}
_ATOM = 4
_FORMATS = {FRACTION: "0.00%", MULTIPLE: '0.00"x"', DAYS: '0.0" days"', POINTS: "#,##0.00"}


def spreadsheet_formula(expression: str, cells: Mapping[str, str]) -> str:
    """`cells` has the address of each name."""
    return "=" + _written(parse(expression), cells)[0]


def number_format(value: float, unit: str | None) -> str:
    """The cell holds whole units, and shows large amounts of money in millions."""
    if unit and is_money(unit):
        digits = '#,##0,,"M"' if abs(value) >= 1e9 else '#,##0.0,,"M"' if abs(value) >= 1e6 else "#,##0.00##"
        digits = "#,##0.00" if 0.1 <= abs(value) < 1e6 else digits
        sign = CURRENCY_SIGNS.get(unit, f"{unit} " if unit.isalpha() else "")
        return f'"{sign}"{digits};-"{sign}"{digits}'
    if abs(value) >= 1e4 and unit not in _FORMATS:
        return "#,##0" if value == round(value) else "#,##0.00"
    return _FORMATS.get(unit or "", "0.00##" if abs(value) > 0.01 and value != round(value) else "General")


def _written(node: ast.expr, cells: Mapping[str, str]) -> tuple[str, int]:
    """The text, and how tightly it binds.

    A spreadsheet reads -2^2 as 4 and 2^3^2 as 64, so a sign or a power inside a power always gets brackets.
    """

    def operand(child: ast.expr, tightest_bracketed: int) -> str:
        text, binding = _written(child, cells)
        return f"({text})" if binding <= tightest_bracketed else text

    match node:
        case ast.BinOp(left=left, op=op, right=right):
            sign, binding = _OPERATORS[type(op)]
            return operand(left, binding if sign == "^" else binding - 1) + sign + operand(right, binding), binding
        case ast.UnaryOp(op=op, operand=inner):
            return ("-" if isinstance(op, ast.USub) else "") + operand(inner, _ATOM - 1), 1
        case ast.Call(func=ast.Name(id=name), args=args):
            values = [_written(arg, cells)[0] for arg in args] + ["0"] * (name == "round" and len(args) == 1)
            return f"{name.upper()}({','.join(values)})", _ATOM
        case ast.Name(id=name):
            return cells[name], _ATOM
    return ast.unparse(node).upper(), _ATOM
