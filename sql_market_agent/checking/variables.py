"""Python's variables last through a thread, so a cell also rests on the numbers of earlier cells that it uses."""

import ast
import re
from collections.abc import Iterator, Mapping, Sequence
from decimal import Decimal

from sql_market_agent.checking.literals import python_literals
from sql_market_agent.evidence import Step
from sql_market_agent.evidence.units import NUMBER
from sql_market_agent.finance.amounts import Amount


def numbers_behind(code: str, earlier: Sequence[Step]) -> list[Amount]:
    """An unsupported result that the cell reads counts as a number that matches nothing, written as its handle."""
    void = [step.handle for step in earlier if step.result and "{{?|" in step.result.text]
    carried = {handle: [Amount(Decimal(0), NUMBER, handle)] for handle in void}
    for step in earlier:
        if step.tool == "python":
            _flow(cell_code(step.args), carried)
    return _flow(code, carried)


def _flow(code: str, carried: dict[str, list[Amount]]) -> list[Amount]:
    """The numbers that a cell rests on. `carried` has those behind each variable, and is brought up to date."""
    try:
        statements = ast.parse(code).body
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return []
    used: list[Amount] = []
    for statement in statements:
        names = [node for node in ast.walk(statement) if isinstance(node, ast.Name)]
        read = [name.id for name in names if isinstance(name.ctx, ast.Load) or isinstance(statement, ast.AugAssign)]
        earlier = [amount for name in read for amount in carried.get(re.sub(r"^(r\d+)_\d+$", r"\1", name), [])]
        amounts = list(dict.fromkeys([*earlier, *python_literals(statement, code)]))
        carried |= dict.fromkeys(_changed(statement), amounts)
        used += amounts
    return used


def _changed(statement: ast.stmt) -> Iterator[str]:
    """The variables that a statement sets, or may alter in place."""
    for node in ast.walk(statement):
        match node:
            case ast.Name(id=name, ctx=ast.Store()) | ast.FunctionDef(name=name) | ast.ClassDef(name=name):
                yield name
            case ast.Subscript(ctx=ast.Store()) | ast.Attribute(ctx=ast.Store()) | ast.Expr(value=ast.Call()):
                root = re.match(r"(\w+)[.\[]", ast.unparse(node))
                yield from [root[1]] if root and root[1] not in ("plt", "pd", "np") else []


def cell_code(args: Mapping[str, object]) -> str:
    return re.sub(r"(?s)^\s*```\w*\n(.*)\n\s*```\s*$", r"\1", str(args.get("code", "")))
