"""Formulas over the catalogue's metrics, as the catalogue, users and models write them."""

import ast
import re
from functools import cache, lru_cache

from sql_market_agent.errors import InputError
from sql_market_agent.evidence.markup import listing
from sql_market_agent.finance.arithmetic import FUNCTIONS, parse
from sql_market_agent.finance.catalogue import Metric, catalogue, find_metric
from sql_market_agent.finance.formula_units import metrics_in, unit_of
from sql_market_agent.finance.periods import in_digits

# Those that reach other periods, beside arithmetic's own. `days` is the length of the period, with a year as 365.
PERIOD_FUNCTIONS = {
    "avg": "avg(x) is the mean of the opening and closing balance, and avg(x, 3) the mean over three years",
    "prior": "prior(x) is x a year earlier, and prior(x, 2) two years earlier",
    "opening": "opening(x) is a balance at the start of the period",
    "change": "change(x) is x less x a year earlier; change(x, 2) goes back two years",
    "growth": "growth(x) is that change as a fraction of the earlier value",
    "qoq": "qoq(x) is the growth of x over the quarter before",
    "cagr": "cagr(x, 5) is the compound yearly growth over five years",
    "total": "total(x, 3) is the sum over three years",
    "annual": "annual(x) is x over the twelve months to the period's end",
    "positive": "positive(x) is x, and makes the result n/m if x is zero or less",
    "optional": "optional(x) leaves x out of a sum if it is not reported; optional(x, y) only if y is not above 0",
}
MOST_CHARACTERS = 400
MOST_YEARS = 30
MOST_VALUES = 500

_SPELLINGS = {"mean": "avg", "prev": "prior", "previous": "prior", "lag": "prior", "delta": "change", "ttm": "annual"}
_YEARS = r"(\d+)[ -]?(?:years?|yrs?|y)"
_YOY = r"(?:yoy |year over year )?"
_QOQ = r"(?:qoq|quarter over quarter|sequential)"
# Wordings that are a formula over whatever they name. The loosest binding comes first.
_WORDINGS = [
    (rf"{_YEARS} (?:average|avg|mean) (?:of )?(.+)", "avg({1}, {0})"),
    (rf"(?:average|avg|mean) (.+?) (?:over )?{_YEARS}", "avg({0}, {1})"),
    (rf"(.+) {_YEARS} (?:average|avg)", "avg({0}, {1})"),
    (rf"{_YEARS} (?:(.+) cagr|cagr (?:of |in )?(.+))", "cagr({1}, {0})"),
    (rf"(.+) (?:{_YEARS} cagr|cagr {_YEARS})", "cagr({0}, {1})"),
    (r"(.+) cagr|cagr (?:of |in )?(.+)", "cagr({0})"),
    (rf"{_QOQ} (?:growth (?:in|of) )?(.+?)(?: growth)?|(.+?) (?:growth {_QOQ}|{_QOQ}(?: growth)?)", "qoq({0})"),
    (rf"{_YOY}(?:(.+?) {_YOY}growth(?: rate| yoy)?|growth (?:in|of) (.+))", "growth({0})"),
    (r"(?:yoy|year over year|%|percent|percentage) change (?:in|of) (.+)", "growth({0})"),
    (r"(.+) yoy", "growth({0})"),
    (r"change (?:in|of) (.+)|(.+) change", "change({0})"),
    (r"(.+?) (?:as )?(?:an? )?(?:%|percent|percentage|share) of (.+)", "{0} / positive({1})"),
    (r"(.+?) (?:to|over|divided by) (.+?)(?: ratio)?", "{0} / positive({1})"),
    (r"(.+?)(?: %)? margin", "{0} / positive(revenue)"),
    (r"(.+) per share", "{0} / shares_diluted"),
    (r"(.+) (?:less|minus) (.+)", "({0} - {1})"),
    (r"(.+) plus (.+)", "({0} + {1})"),
    (r"(?:average|avg) (.+)", "avg({0})"),
    (
        r"(?:total(?! shareholder)|unadjusted|gaap|annual|quarterly|reported) (.+)|(.+) (?:expenses?|spend|spending|%)",
        "{0}",
    ),
]
_LABELS = {
    "growth": "{} growth",
    "qoq": "quarter-on-quarter {} growth",
    "change": "change in {}",
    "cagr": "{} CAGR",
    "avg": "average {}",
    "total": "total {}",
}
_OPERAND = re.compile(r"(?<![\w.])(?:\d+[ -]?y(?:ears?|rs?)? )?[^\W\d](?:[\w&'’% ]|(?<=\w)-(?=term|tax|based))*")


class UnknownMetricError(InputError):
    """Its message is only the words that name no metric, until `read_metric` has looked for near ones."""


def read_metric(words: str) -> Metric:
    """A metric by any of its names, or a formula: "capex / revenue", "Burn = -fcf", "3-year average of roe"."""
    try:
        return _read(words)
    except UnknownMetricError as unknown:
        raise InputError(
            f'"{str(unknown)[:60]}" is not a metric that I know. Try {_nearest(str(unknown))}, or a formula such as '
            "capex / revenue. Segment, operating and non-GAAP measures are in the filing."
        ) from None


def is_metric(words: str) -> bool:
    try:
        return bool(_read(words))
    except InputError:
        return False


def _nearest(words: str) -> str:
    from rapidfuzz import fuzz, process

    names = {word: metric.name for metric in catalogue().values() for word in (metric.label, *metric.aliases)}
    near = process.extract(words.replace("_", " "), list(names), scorer=fuzz.token_sort_ratio, processor=str.lower)
    return listing(list(dict.fromkeys(names[word] for word, _, _ in near))[:3], "or")


def _read(words: str) -> Metric:
    words = " ".join(words.split())
    if len(words) > MOST_CHARACTERS:
        raise InputError(f"A formula can have {MOST_CHARACTERS} characters at most. Split it into steps.")
    if metric := find_metric(words):
        return metric
    label, _, written = (part.strip() for part in words.rpartition("="))
    plain = in_digits(written.lower().translate(str.maketrans("×÷−–[]", "*/--()")))
    formula = _worded(plain) or _OPERAND.sub(_operand, re.sub(r"(\d)%", r"\1e-2", plain))
    tree = parse(formula)
    _check(tree)
    if isinstance(tree, ast.Name) and tree.id in catalogue():
        return catalogue()[tree.id]
    if not metrics_in(tree):
        raise InputError(f'"{words[:60]}" names no metric. Try revenue, or a formula such as capex / revenue.')
    if _values_read(tree) > MOST_VALUES:
        raise InputError(f"That formula reads over {MOST_VALUES} values. Split it into steps.")
    name = ast.unparse(tree)
    if not label and name in _by_formula():
        return _by_formula()[name]
    kind = "market" if any(catalogue()[part].kind == "market" for part in metrics_in(tree)) else "ratio"
    label = label or _label(tree) or written.replace("_", " ")
    return Metric(name, label, kind, _unit(tree, words), formulas=(name,))  # type: ignore[arg-type]


def _unit(tree: ast.expr, words: str) -> str:
    """A plain ratio is a percentage if its words say so, unless the formula has already made it one."""
    unit = unit_of(tree)
    if unit == "number" and re.search(r"margin|%|percent|share of|yield|\brate\b|return", words.lower()):
        unit = "fraction"
    return "number" if unit == "fraction" and re.search(r"\* 100\b|\b100 \*", ast.unparse(tree)) else unit


@cache
def _by_formula() -> dict[str, Metric]:
    ratios = (metric for metric in catalogue().values() if len(metric.formulas) == 1 and not metric.statement)
    return {metric.formulas[0]: metric for metric in ratios}


def _label(node: ast.expr) -> str | None:
    """In words, for functions of one metric: cagr(sga, 3) is "3-year SG&A expense CAGR"."""
    match node:
        case ast.Name(id=name) if name in catalogue():
            return catalogue()[name].label
        case ast.Call(func=ast.Name(id=name), args=[inner, *_]) if name in _LABELS and (words := _label(inner)):
            years = years_in(node)
            return (f"{years}-year " if years else "") + _LABELS[name].format(words)
    return None


@lru_cache(maxsize=1024)
def parse_formula(formula: str) -> ast.expr:
    return parse(formula)


def years_in(call: ast.Call) -> int | None:
    """The number of years that a call such as cagr(revenue, 5) gives."""
    match call.args:
        case [_]:
            return None
        case [_, ast.Constant(value=int() as years)] if 1 <= years <= MOST_YEARS:
            return years
    raise InputError(f"{ast.unparse(call.func)[:30]}() takes a metric, and then 1 to {MOST_YEARS} years if any.")


@lru_cache(maxsize=4096)
def _worded(words: str) -> str | None:
    """The formula that a metric's name or an everyday wording stands for."""
    words = " ".join(words.replace("_", " ").split())
    if re.search(r"[()+*^,]|(?<!\w)-|-\s", words):
        return None
    if metric := find_metric(words):
        return metric.name
    for pattern, template in _WORDINGS:
        if match := re.fullmatch(pattern, re.sub(r"(?<=[a-z])-(?=[a-z])", " ", words)):
            parts = [part if part.isdigit() else _worded(part) for part in match.groups() if part]
            if all(parts) and sum(str(part).isdigit() for part in parts) == (_YEARS in pattern):
                return f"({template.format(*parts)})"
    return None


def _operand(match: re.Match[str]) -> str:
    words = match[0].strip()
    if match.string[match.end() :].startswith("("):
        name = _SPELLINGS.get(words, words)
        if name not in PERIOD_FUNCTIONS and name not in FUNCTIONS:
            raise InputError(
                f"There is no function {words[:30]}(). Use {', '.join(PERIOD_FUNCTIONS)}, abs, min or max."
            )
        return name
    if formula := "days" if words == "days" else _worded(words):
        return formula
    raise UnknownMetricError(words)


def _check(node: ast.expr) -> None:
    """Refuse anything but arithmetic and our functions. average(x) and average(x, 3) become avg."""
    match node:
        case ast.Name() | ast.Constant(value=int() | float()):
            parts = []
        case ast.UnaryOp(op=ast.UAdd() | ast.USub(), operand=operand):
            parts = [operand]
        case ast.BinOp(left=left, op=ast.Add() | ast.Sub() | ast.Mult() | ast.Div() | ast.Pow(), right=right):
            parts = [left, right]
        case ast.Call(func=ast.Name(id=name) as function, args=[_, *rest] as parts, keywords=[]):
            if name in ("average", "sum") and all(isinstance(arg, ast.Constant) for arg in rest):
                function.id = {"average": "avg", "sum": "total"}[name]
            if function.id not in (*FUNCTIONS, "optional"):
                years_in(node)
        case _:
            raise InputError(
                f'"{ast.unparse(node)[:60]}" is not a formula. Give one metric, or arithmetic over metrics.'
            )
    for part in parts:
        _check(part)


def _values_read(node: ast.AST) -> int:
    inner = sum(map(_values_read, ast.iter_child_nodes(node))) or isinstance(node, ast.Name)
    match node:
        case ast.Call(func=ast.Name(id="avg" | "total" | "change" | "growth" | "qoq" | "cagr"), args=args):
            last = args[-1] if args else None
            return inner * (last.value if isinstance(last, ast.Constant) and isinstance(last.value, int) else 2)
    return inner
