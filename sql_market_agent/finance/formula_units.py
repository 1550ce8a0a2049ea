"""The unit of a formula over metrics: money over shares is per share, and money over revenue is a fraction."""

import ast
import re

from sql_market_agent.errors import InputError
from sql_market_agent.finance.catalogue import catalogue


def metrics_in(tree: ast.expr) -> list[str]:
    return [node.id for node in ast.walk(tree) if isinstance(node, ast.Name) and node.id in catalogue()]


def unit_of(node: ast.expr) -> str:
    match node:
        case ast.Name(id=name):
            return catalogue()[name].unit if name in catalogue() else "days"
        case ast.Call(func=ast.Name(id="growth" | "qoq" | "cagr")):
            return "fraction"
        case ast.Call(func=ast.Name(id=name), args=[first, *_]) if name not in ("sqrt", "ln", "exp"):
            return unit_of(first)
        case ast.UnaryOp(operand=operand):
            return unit_of(operand)
        case ast.BinOp(left=left, op=ast.Add() | ast.Sub(), right=right):
            units = {unit_of(left), unit_of(right)} - {"number"}
            if len(units) > 1 and units & {"money", "per_share", "shares"}:
                raise InputError(f'"{ast.unparse(node)[:80]}" adds values in different units. Check the formula.')
            return min(units, default="number")
        case ast.BinOp(left=left, op=ast.Mult(), right=right):
            return _product(left, right)
        case ast.BinOp(left=left, op=ast.Div(), right=right):
            return _quotient(left, right)
    return "number"


def _product(left: ast.expr, right: ast.expr) -> str:
    units = {unit_of(left), unit_of(right)}
    if units == {"per_share", "shares"}:
        return "money"
    if units == {"days", "money"}:  # on its way to being divided by money
        return "number"
    plain = units - {"number", "fraction", "multiple"} or units & {"fraction"}
    return plain.pop() if len(plain) == 1 else "number"


def _quotient(left: ast.expr, right: ast.expr) -> str:
    above, below = unit_of(left), unit_of(right)
    if re.match(r"(days|36[05]) \*|.* \* (days|36[05])$", ast.unparse(left)):
        return "days"
    if below in ("number", "fraction", "multiple"):
        return above
    # A flow as a part of revenue reads as a percentage.
    if above == below and set(metrics_in(right)) == {"revenue"}:
        return "fraction"
    return {("money", "shares"): "per_share", ("money", "per_share"): "shares"}.get((above, below), "number")
