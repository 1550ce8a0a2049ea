"""Exact decimal arithmetic over named values. Expressions are parsed and walked, never run as code."""

import ast
import decimal
import operator
import threading
from collections.abc import Callable, Mapping
from decimal import Decimal
from functools import lru_cache
from typing import Any

from sql_market_agent.errors import InputError
from sql_market_agent.evidence import Figure, Formula

MOST_CHARACTERS = 2000

_parsing = threading.RLock()  # Python 3.11's ast.parse can raise SystemError when two threads are in it
_PRECISION = decimal.Context(prec=40, Emax=100, Emin=-100)
_OPERATORS: dict[type[ast.operator], Callable[[Decimal, Decimal], Decimal]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.Pow: operator.pow,
}
# Each has a spreadsheet function of the same name and meaning.
FUNCTIONS: dict[str, Callable[..., Decimal]] = {
    "abs": abs,
    "sqrt": Decimal.sqrt,
    "ln": Decimal.ln,
    "exp": Decimal.exp,
    "min": lambda *values: min(values),
    "max": lambda *values: max(values),
    "sum": lambda first, *rest: sum(rest, first),
    "average": lambda first, *rest: sum(rest, first) / (len(rest) + 1),
    "floor": lambda value: value.to_integral_value(decimal.ROUND_FLOOR),
    "round": lambda value, places=0: value.quantize(Decimal(1).scaleb(-int(places)), decimal.ROUND_HALF_UP),
}


def parse(expression: str) -> ast.expr:
    """The tree of an expression in + - * / ^, names, numbers and calls."""
    if len(expression) > MOST_CHARACTERS:
        raise InputError(f"The expression is longer than {MOST_CHARACTERS:,} characters. Split it into steps.")
    try:
        with _parsing:
            return ast.parse(" ".join(expression.replace("^", "**").split()), mode="eval").body
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        raise InputError("That is not an arithmetic expression. Use numbers, + - * / ^ and brackets.") from None


_parsed = lru_cache(maxsize=256)(parse)  # for reading only: other callers change their trees


def evaluate(expression: str, values: Mapping[str, float | Decimal]) -> Decimal:
    """A float counts as the decimal that it prints as, so 0.1 + 0.2 is 0.3."""
    exact = {name: Decimal(str(value)) for name, value in values.items()}
    try:
        with decimal.localcontext(_PRECISION):
            result = +_value(_parsed(expression), exact)
    except ZeroDivisionError:
        raise InputError("That divides by zero. Check the denominator.") from None
    except (decimal.Overflow, RecursionError):
        raise InputError("That is too large to calculate. Check the exponents.") from None
    except decimal.InvalidOperation:
        result = Decimal("NaN")
    if not result.is_finite():
        raise InputError("That has no real value. Check for 0 / 0, or a root or logarithm of a number below zero.")
    return result


def derive(expression: str, inputs: Mapping[str, Figure], **fields: Any) -> Figure:
    """The figure that `expression` gives over `inputs`, with that formula as its source."""
    value = evaluate(expression, {name: figure.value for name, figure in inputs.items()})
    return Figure(value=float(value), source=Formula(expression=expression, inputs=dict(inputs)), **fields)


def _value(node: ast.expr, values: Mapping[str, Decimal]) -> Decimal:
    match node:
        case ast.Constant(value=int() | float() as number) if not isinstance(number, bool):
            return Decimal(repr(number))
        case ast.Name(id=name) if name in values:
            return values[name]
        case ast.UnaryOp(op=ast.USub(), operand=operand):
            return -_value(operand, values)
        case ast.UnaryOp(op=ast.UAdd(), operand=operand):
            return _value(operand, values)
        case ast.BinOp(left=left, op=op, right=right) if type(op) in _OPERATORS:
            return _OPERATORS[type(op)](_value(left, values), _value(right, values))
        case ast.Call(func=ast.Name(id=name), args=[_, *_] as args, keywords=[]) if name in FUNCTIONS:
            try:
                return FUNCTIONS[name](*(_value(arg, values) for arg in args))
            except TypeError:
                raise InputError(f"{name}() was given the wrong number of values.") from None
    raise InputError(
        f'"{ast.unparse(node)[:60]}" is not arithmetic. Use numbers, + - * / ^, brackets and {", ".join(FUNCTIONS)}.'
    )
