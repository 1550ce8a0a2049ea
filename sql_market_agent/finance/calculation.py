"""A sum as a person types it, as a formula over named amounts with the unit of its result."""

import ast
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass

from sql_market_agent.errors import InputError
from sql_market_agent.evidence import Figure
from sql_market_agent.evidence.markup import listing
from sql_market_agent.evidence.units import FRACTION, MULTIPLE, NUMBER, is_money
from sql_market_agent.finance.amounts import AMOUNT, Amount, read_amount
from sql_market_agent.finance.arithmetic import FUNCTIONS, derive, parse

Term = tuple[ast.expr, str]  # with its unit


@dataclass(frozen=True)
class Named:
    parameters: str
    formula: str
    unit: str | None = None  # the first value's, unless given


NAMED = {
    "cagr": Named("start end years", "(end / start) ** (1 / years) - 1", FRACTION),
    "change": Named("old new", "(new - old) / abs(old)", FRACTION),
    "share": Named("part whole", "part / whole", FRACTION),
    "add_percent": Named("amount rate", "amount * (1 + rate)"),
    "discount": Named("amount rate", "amount * (1 - rate)"),
    "compound": Named("amount rate years", "amount * (1 + rate) ** years"),
    "present_value": Named("amount rate years", "amount / (1 + rate) ** years"),
    "split": Named("amount ways", "amount / ways"),
}
# They need no source.
CONSTANTS = {"quarters_a_year": "4", "months_a_year": "12", "weeks_a_year": "52", "days_a_year": "365"}
_SPELLINGS = {
    r"[{}]|^=|^(?:what(?: is|['’]s)|calculate) |=\s*$|\?$": "",
    r"[−–]|\bminus\b": "-",
    r"\bplus\b": "+",
    r"÷|\bdivided by\b": "/",
    r"[×·]|\b(?:times|multiplied by)\b|(?<=[\d\s)%])x(?=[\s(]*[\d($€£])": "*",
    r"\b(?:avg|mean)\b": "average",
    r"([$€£¥])-": r"-\1",
}


def read_calculation(
    typed: str, known: Mapping[str, Figure], state: Callable[[Amount], Figure]
) -> tuple[str, dict[str, Figure], str]:
    """The formula, its inputs and its unit. `known` holds the figures that it may name, and `state` makes the rest."""
    text = _plain(typed)
    inputs: dict[str, Figure] = {}

    def name(figure: Figure) -> str:
        inputs[key := f"n{len(inputs) + 1}"] = figure
        return key

    def read(match: re.Match[str]) -> str:
        if not match["digits"]:
            return name(known[match[0]]) if match[0] in known else CONSTANTS.get(match[0].lower(), match[0].lower())
        return "1" if match[0] == "1" else f" {name(state(read_amount(match)))} "

    text = re.sub(rf"{AMOUNT.pattern} | \b[A-Za-z]\w*", read, text, flags=re.VERBOSE)
    # "50 / 20% of 200" divides by the whole of what follows.
    text = re.sub(r"\bof\b", "*", re.sub(r"/\s*(n\d+\s+of\s+n\d+)\b(?!\s*(?:\^|\*\*))", r"/ (\1)", text))
    try:
        tree, unit = _expand(parse(text), inputs)
        return ast.unparse(tree).replace("**", "^"), inputs, unit
    except RecursionError:
        raise InputError("The expression is nested too deeply. Split it into steps.") from None


def _plain(typed: str) -> str:
    """With signs for words, and with each comma plainly between values or thousands."""
    text = typed.strip()
    for spelling, symbol in _SPELLINGS.items():
        text = re.sub(spelling, symbol, text, flags=re.IGNORECASE)
    if "(" not in text and (stray := re.search(r"(?<![\d,])\d+,\d{1,2}(?![\d,])", text)):
        raise InputError(
            f'"{stray[0]}" is not a number here. Write decimals with a point, and commas only for thousands.'
        )
    return re.sub(rf"\b({'|'.join([*NAMED, *FUNCTIONS])})\s*\(([^()]*)\)", _separate_values, text, flags=re.IGNORECASE)


def _separate_values(call: re.Match[str]) -> str:
    """Between a function's brackets, 120,310 may be one number or two."""
    function, values = call[1].lower(), call[2]
    if ", " in values or not re.search(r"\d,\d{3}(?!\d)", values) or function in ("abs", "sqrt", "ln", "exp"):
        return call[0]
    if function in NAMED and values.count(",") + 1 == len(NAMED[function].parameters.split()):
        return call[0].replace(",", ", ")
    raise InputError(f"The commas in {call[0][:60]} could separate values or thousands. Put a space between values.")


def _expand(node: ast.expr, inputs: Mapping[str, Figure]) -> Term:
    """The tree with named functions and added percentages spelt out, and its unit."""
    match node:
        case ast.Name(id=name) if name in inputs:
            return node, inputs[name].unit
        case ast.UnaryOp(op=op, operand=operand):
            inner, unit = _expand(operand, inputs)
            return ast.UnaryOp(op, inner), unit
        case ast.BinOp(left=left, op=op, right=right):
            return _combine(_expand(left, inputs), op, _expand(right, inputs), inputs)
        case ast.Call(func=ast.Name(id=name), args=[_, *_] as args, keywords=[]):
            if name not in NAMED and name not in FUNCTIONS:
                raise InputError(
                    f"That is not arithmetic that I know. The functions are {listing([*NAMED, *FUNCTIONS])}."
                )
            values, units = zip(*(_expand(arg, inputs) for arg in args), strict=True)
            _one_currency(*units)
            if name in NAMED:
                return _apply(name, values, units, inputs), NAMED[name].unit or units[0]
            return ast.Call(node.func, list(values), []), NUMBER if name in ("ln", "exp") else units[0]
    return node, NUMBER


def _apply(name: str, values: tuple[ast.expr, ...], units: tuple[str, ...], inputs: Mapping[str, Figure]) -> ast.expr:
    parameters = NAMED[name].parameters.split()
    if len(values) != len(parameters):
        raise InputError(f"Write it as {name}({', '.join(parameters)}).")
    given = dict(zip(parameters, values, strict=True))
    if "rate" in given and units[1] != FRACTION and abs(_size(given["rate"], inputs)) >= 1:
        raise InputError(f"Write the rate in {name}() with a percent sign, such as 18%.")
    if name == "cagr" and _size(given["start"], inputs) < 0:
        raise InputError("A CAGR from a value below zero is not meaningful. Try change(old, new).")
    return parse(re.sub(rf"\b(?:{'|'.join(given)})\b", lambda m: f"({ast.unparse(given[m[0]])})", NAMED[name].formula))


def _combine(first: Term, op: ast.operator, second: Term, inputs: Mapping[str, Figure]) -> Term:
    (left, left_unit), (right, right_unit) = first, second
    _one_currency(left_unit, right_unit)
    plain, units = ast.BinOp(left, op, right), {left_unit, right_unit} - {NUMBER}
    if isinstance(op, ast.Add | ast.Sub):
        if _adds_a_percentage(first, second, inputs):
            return ast.BinOp(left, ast.Mult(), ast.BinOp(ast.Constant(1), op, right)), left_unit
        # 5% + 100 is no percentage.
        if left_unit == FRACTION != right_unit and abs(_size(right, inputs)) >= 2:
            return plain, right_unit
        return plain, units.pop() if len(units) == 1 else NUMBER
    if isinstance(op, ast.Mult):
        units = units if left_unit == right_unit == FRACTION else units - {FRACTION, MULTIPLE}
        return plain, next(filter(is_money, units), None) or (units.pop() if len(units) == 1 else NUMBER)
    return plain, left_unit if isinstance(op, ast.Div) and left_unit != right_unit else NUMBER


def _adds_a_percentage(first: Term, second: Term, inputs: Mapping[str, Figure]) -> bool:
    """As on a desk calculator, 2300 + 18% is 18% more. In 1 + 18% and 0.05 + 3% it is a term like any other."""
    (left, left_unit), (right, right_unit) = first, second
    is_typed = isinstance(right, ast.Name) and right.id in inputs and inputs[right.id].source.kind == "stated"
    return is_typed and right_unit == FRACTION != left_unit and (left_unit != NUMBER or abs(_size(left, inputs)) >= 2)


def _size(node: ast.expr, inputs: Mapping[str, Figure]) -> float:
    return derive(ast.unparse(node), inputs, label="").value


def _one_currency(*units: str) -> None:
    if len(currencies := sorted({unit for unit in units if is_money(unit)})) > 1:
        raise InputError(f"That mixes {' and '.join(currencies)}. Convert one first, by multiplying it by a rate.")
