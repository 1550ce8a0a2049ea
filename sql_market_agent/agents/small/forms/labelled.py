"""A sum whose every number is called by a line item's name, which the catalogue's formulas can work out."""

import ast

from sql_market_agent.agents.small.reading.question import Part, Question
from sql_market_agent.finance.catalogue import catalogue
from sql_market_agent.finance.formulas import parse_formula

LINKS = ("is", "are", "was", "were", "of", "at", "in", "=", ":")
UNCHANGING = ("positive", "annual", "avg", "optional")  # of a value that is simply given


def labelled_sum(question: Question) -> str | None:
    """ "Equity 80B, net income 12B. ROE?" as the calculator's expression, if it takes every number."""
    labels = {number: _label(question, number) for number in question.amounts}
    given = {label.means["metric"]: number.text.replace(",", "") for number, label in labels.items() if label}
    wanted = {part.means["metric"] for part in question.named("metric")} - given.keys()
    if len(wanted) != 1 or len(given) != len(labels) or len(given) < 2 or question.having("cue"):
        return None
    name, used = wanted.pop(), set[str]()
    written = _metric(name, given, used)
    if not written or used != given.keys():
        return None
    return f"share({written}, 1)" if catalogue()[name].unit == "fraction" else written


def _label(question: Question, number: Part) -> Part | None:
    for side in (-1, 1):
        near = question.beside(number, side)
        near = question.beside(number, 2 * side) if near.word in LINKS else near
        if "metric" in near.means:
            return near
    return None


def _metric(name: str, given: dict[str, str], used: set[str], within: tuple[str, ...] = ()) -> str | None:
    if name in given:
        used.add(name)
        return given[name]
    for formula in catalogue()[name].formulas if name in catalogue() and name not in within else ():
        taken: set[str] = set()
        if (written := _node(parse_formula(formula), given, taken, (*within, name))) and taken:
            used |= taken
            return written
    return None


def _node(node: ast.expr, given: dict[str, str], used: set[str], within: tuple[str, ...]) -> str | None:
    """An optional term that isn't given is empty."""
    match node:
        case ast.Constant(value):
            return str(value)
        case ast.Name(name):
            return _metric(name, given, used, within)
        case ast.Call(ast.Name(function), [value, *_]) if function in UNCHANGING:
            return _node(value, given, used, within) or ("" if function == "optional" else None)
        case ast.BinOp(left, operator, right):
            first, second = (_node(side, given, used, within) for side in (left, right))
            sign = {ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.Div: "/"}[type(operator)]
            if first and second == "":
                return first
            return f"({first} {sign} {second})" if first and second else None
    return None
