"""The numbers typed into a formula or a program that flow into its output, as against those that only select."""

import ast
import re
from collections.abc import Iterator, Mapping
from decimal import Decimal

from sql_market_agent.checking.claims import find_claims
from sql_market_agent.evidence.units import NUMBER
from sql_market_agent.finance.amounts import AMOUNT, Amount, read_amount

CONSTANTS = frozenset({0, 1, 100, 252, 360, 365, 365.25, 1e3, 1e4, 1e6, 1e9, 1e12})
# These annualise, so each is a constant only where something is by that period.
PER_YEAR = {
    4: re.compile(r"(?i:quarter|dividend)|\bQ[1-4]\b|[\"']Q[ES]?[\"']"),
    12: re.compile(r"(?i:(?<!12 )(?<!twelve )month)|%m\b|[\"']B?M[ES]?[\"']"),
    52: re.compile(r"(?i:(?<!52.)week)|%W\b|[\"']W(?:-[A-Z]{3})?[\"']"),
}
MOST_TERMS = 60  # a whole number up to this, as a divisor or in an exponent, counts terms or periods
YEARS = range(1900, 2101)
NUMERAL = re.compile(r"(?<![\w.])\d+(?:_\d+)*\.?\d*(?:e[-+]?\d+)?", re.I)

# The arguments of these say which rows, how to round or how to draw.
_SELECTING_CALLS = frozenset(
    """head tail nlargest nsmallest rolling ewm expanding shift diff pct_change resample sample quantile between isin
    query loc iloc nth groupby sort_values drop rename filter startswith endswith contains cut qcut describe range
    arange linspace seed default_rng date datetime timedelta Timestamp Timedelta DateOffset date_range to_datetime
    strftime set_option figure subplots subplot add_subplot legend grid margins xlim ylim set_xlim set_ylim xticks
    yticks set_xticks set_yticks tick_params axhline axvline title suptitle set_title xlabel ylabel set_xlabel
    set_ylabel set_size_inches subplots_adjust tight_layout PercentFormatter reshape ljust rjust""".split()
)
_SELECTING_AFTER_THE_FIRST = frozenset("round around percentile nanpercentile polyfit format enumerate hist".split())
_SELECTING_KEYWORDS = frozenset(
    """window periods min_periods span n q k axis ddof decimals bins deg days weeks months years freq figsize dpi alpha
    lw linewidth ls width s ms markersize size fontsize labelsize rotation rot color c cmap zorder pad ncol ncols nrows
    label title xlabel ylabel xlim ylim fmt autopct startangle xytext float_format columns keep level""".split()
)


def numbers_in(args: Mapping[str, object]) -> set[float]:
    """Every number in a tool's arguments."""
    return {float(read_amount(found).value) for found in AMOUNT.finditer(" ".join(map(str, args.values())))}


def annualising(words: str) -> frozenset[float]:
    """The factors for the periods that a question, a program or a figure's name speaks of."""
    return frozenset(factor for factor, period in PER_YEAR.items() if period.search(words))


def is_constant(value: float, node: ast.AST, parents: dict[ast.AST, ast.AST]) -> bool:
    """Whether a number at this place in a formula needs no source."""
    child, parent = node, parents.get(node)
    is_base = isinstance(parent, ast.BinOp) and isinstance(parent.op, ast.Pow) and ast.unparse(parent.right) == "0.5"
    if value in PER_YEAR and (is_base or (parent and _called(parent) == "sqrt")):
        return True
    if value in CONSTANTS or not float(value).is_integer():
        is_root = value == 0.5 and isinstance(parent, ast.BinOp) and isinstance(parent.op, ast.Pow)
        return value in CONSTANTS or is_root
    if isinstance(parent, ast.Call) and getattr(parent.func, "id", "") == "round" and node is not parent.args[0]:
        return True
    while isinstance(parent, ast.BinOp | ast.UnaryOp):
        if isinstance(parent, ast.BinOp) and child is parent.right and isinstance(parent.op, ast.Pow | ast.Div):
            return (value <= MOST_TERMS and (child is node or isinstance(parent.op, ast.Pow))) or (
                value in YEARS and child is not node
            )
        child, parent = parent, parents.get(parent)
    return False


def parents_in(tree: ast.AST) -> dict[ast.AST, ast.AST]:
    return {child: node for node in ast.walk(tree) for child in ast.iter_child_nodes(node)}


def python_literals(statement: ast.stmt, code: str) -> Iterator[Amount]:
    parents = parents_in(statement)
    for node in ast.walk(statement):
        if not isinstance(node, ast.Constant) or _python_selects(node, parents):
            continue
        if isinstance(node.value, str):
            yield from _in_string(node.value)
        elif isinstance(node.value, int | float) and not is_constant(node.value, node, parents):
            written = ast.get_source_segment(code, node) or ""
            if not (node.value in YEARS and written.isdigit() and not _is_scaled(parents[node])):
                yield _literal(written if re.fullmatch(r"[\d_.eE+-]+", written) else repr(node.value))


def sql_literals(code: str) -> Iterator[Amount]:
    import sqlglot
    from sqlglot import exp

    selecting = (exp.Predicate, exp.Where, exp.Having, exp.Limit, exp.Offset, exp.Fetch, exp.Order, exp.Group)
    shaping = (exp.WindowSpec, exp.Interval, exp.DataType, exp.Ntile, exp.Substring, exp.Left, exp.Right)
    ranking = (exp.PercentileCont, exp.PercentileDisc)
    try:
        tree = sqlglot.parse_one(code)
    except sqlglot.errors.SqlglotError:
        yield from _in_string(code)
        return
    for node in tree.find_all(exp.Literal):
        if node.find_ancestor(*selecting, *shaping, *ranking) or node.arg_key in ("decimals", "offset", "quantile"):
            continue
        if node.is_string:
            yield from _in_string(node.name)
            continue
        value = float(node.name)
        counts = node.arg_key == "expression" and isinstance(node.parent, exp.Div | exp.Pow)
        is_year = node.name.isdigit() and int(node.name) in YEARS and not isinstance(node.parent, exp.Mul | exp.Div)
        is_root = value == 0.5 and isinstance(node.parent, exp.Pow)
        is_root |= value in PER_YEAR and isinstance(node.parent, exp.Sqrt)
        if not (value in CONSTANTS or is_year or is_root or (counts and value.is_integer() and value <= MOST_TERMS)):
            yield _literal(node.name)


def _python_selects(node: ast.AST, parents: dict[ast.AST, ast.AST]) -> bool:
    while parent := parents.get(node):
        match parent:
            case ast.Compare() | ast.Assert():
                return True
            case ast.Subscript(slice=part) | ast.FormattedValue(format_spec=part) if part is node:
                return True
            case ast.keyword(arg=name) if name in _SELECTING_KEYWORDS and _called(parents[parent]) not in (
                "dict",
                "assign",
            ):
                return True
            case ast.Call(func=function, args=args) if node is not function:
                after_first = isinstance(function, ast.Attribute) and _called(parent) == "round" and len(args) == 1
                after_first |= bool(args) and node is not args[0]
                if _called(parent) in _SELECTING_CALLS or (
                    _called(parent) in _SELECTING_AFTER_THE_FIRST and after_first
                ):
                    return True
        node = parent
    return False


def _called(call: ast.AST) -> str:
    function = getattr(call, "func", None)
    return str(getattr(function, "attr", getattr(function, "id", "")))


def _is_scaled(node: ast.AST) -> bool:
    return isinstance(node, ast.BinOp) and isinstance(node.op, ast.Mult | ast.Div)


def _in_string(text: str) -> Iterator[Amount]:
    """A string can be printed or cast. Its format fields, such as {:.2f}, are no numbers."""
    for claim in find_claims(re.sub(r"\{[^{}]*\}|%[-+\d.,]*[sdfeg]\b", " ", text)):
        if claim.amount and not (claim.amount.unit == NUMBER and float(claim.amount.value) in CONSTANTS):
            yield claim.amount


def _literal(written: str) -> Amount:
    return Amount(Decimal(written), NUMBER, written)
