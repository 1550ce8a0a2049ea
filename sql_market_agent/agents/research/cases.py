"""A bull case and a bear case, from those points in cases.toml that the company's figures bear out."""

import re
import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import cache
from importlib.resources import files
from typing import Any, Literal

from sql_market_agent.agents.research.business import Mix
from sql_market_agent.evidence import Figure, Result, escape
from sql_market_agent.evidence.prose import Prose
from sql_market_agent.evidence.units import FRACTION
from sql_market_agent.finance.arithmetic import derive, evaluate
from sql_market_agent.finance.fiscal import FiscalPeriod
from sql_market_agent.finance.statements import Statements
from sql_market_agent.finance.unlevered import reported
from sql_market_agent.tools.valuation.assumptions import assumed
from sql_market_agent.tools.valuation.dcf import Valued
from sql_market_agent.tools.valuation.tables import step_in

Side = Literal["bull", "bear"]
Facts = dict[str, Figure | str | bool]

MOST_POINTS = 5
MATERIAL_SHARE = 0.1
MARGIN_REACH = 0.2
_FIELD = re.compile(r"\{(\w+)(:change)?\}")


@dataclass(frozen=True)
class Case:
    leads: tuple[str, ...]  # Markdown
    value: Figure | None  # of the DCF on this side's assumptions
    result: Result


@cache
def _rules() -> dict[str, Any]:
    return tomllib.loads((files(__package__) / "cases.toml").read_text("utf-8"))


def statement_facts(statements: Statements, period: FiscalPeriod) -> Facts:
    """The points speak of twelve months, so a lone quarter bears none out."""
    if period.kind == "quarter":
        return {}
    found = {name: reported(statements, formula, period) for name, formula in _rules()["measures"].items()}
    for quarter in statements.calendar.quarters[-1:]:
        found["quarter_growth"] = reported(statements, "revenue_growth", quarter) if quarter.end == period.end else None
    return {name: figure for name, figure in found.items() if figure}


def mix_facts(mixes: Sequence[Mix]) -> Facts:
    """Concentration is judged on the first split, and growth on any."""
    if not mixes:
        return {}
    growing = [part for mix in mixes for part in mix.parts if part.growth and part.share.value >= MATERIAL_SHARE]
    growing.sort(key=lambda part: part.growth.value if part.growth else 0)
    picked = {"largest": mixes[0].parts[0]} | ({"weakest": growing[0], "fastest": growing[-1]} if growing else {})
    facts: Facts = {}
    for name, part in picked.items():
        facts |= {name: part.name, f"{name}_period": str(part.revenue.period), f"{name}_share": part.share}
        if part.growth:
            facts[f"{name}_growth"] = part.growth
    return facts


def valuation_facts(valued: Valued | None) -> Facts:
    if not valued:
        return {}
    priced = valued.price and valued.dcf.value.value > 0
    found = {"value": valued.dcf.value, "price": valued.price, "implied_growth": valued.implied} if priced else {}
    return {name: figure for name, figure in (found | {"discount_rate": valued.dcf.rate}).items() if figure}


def make_case(side: Side, facts: Facts, valued: Valued | None) -> Case:
    say = Prose()
    held: dict[str, Mapping[str, Any]] = {}
    for rule in _rules()[side]:
        if _holds(rule, facts):
            held.setdefault(rule["topic"], rule)

    def fill(template: str) -> str:
        return _FIELD.sub(lambda field: _shown(say, facts[field[1]], bool(field[2])), template)

    points = {fill(rule["lead"]): fill(rule["text"]) for rule in list(held.values())[:MOST_POINTS]}
    say.bullets([f"**{lead}.** {text}" for lead, text in points.items()])
    if not points:
        say.add(f"None of the usual points for a {side} case is borne out by the figures that are available.")
    value = _scenario(say, side, valued) if valued else None
    return Case(tuple(points), value, say.result())


def _holds(rule: Mapping[str, Any], facts: Facts) -> bool:
    tested = re.findall(r"[a-z_]+", " ".join(rule["when"]))
    shown = [field[1] for field in _FIELD.finditer(rule["lead"] + rule["text"])]
    if not facts.keys() >= {*tested, *shown}:
        return False
    values = {
        name: Decimal(repr(fact.value) if isinstance(fact, Figure) else fact)
        for name, fact in facts.items()
        if not isinstance(fact, str)
    }
    sides = (test.split(">") for test in rule["when"])
    return all(evaluate(left.strip(), values) > evaluate(right.strip(), values) for left, right in sides)


def _shown(say: Prose, fact: Figure | str | bool, as_change: bool) -> str:
    return (say.change if as_change else say)(fact) if isinstance(fact, Figure) else escape(str(fact))


def _scenario(say: Prose, side: Side, valued: Valued) -> Figure | None:
    """Adds the DCF with growth a step either way, and the best or the worst margin of those that it shows."""
    dcf, company, is_bull = valued.dcf, str(valued.dcf.revenue.company), side == "bull"
    pick, limit, sign = ("max", "min", "+") if is_bull else ("min", "max", "-")
    history = {f"period_{number}": flow.margin for number, flow in enumerate(valued.flows, 1)}
    reach = assumed(company, "reach of a case's margin", MARGIN_REACH, "so that one odd year can't set a case")
    margin = derive(
        f"{limit}({pick}({', '.join(history)}), base * (1 {sign} reach))",
        history | {"base": dcf.margin, "reach": reach},
        label=f"{company} {side} case cash flow margin",
        unit=FRACTION,
    )
    parts = {"base": dcf.growth, "step": step_in(company, "revenue growth")}
    growth = derive(f"base {sign} step", parts, label=f"{company} {side} case growth", unit=FRACTION)
    value = dcf.value_if(growth=growth, margin=margin)
    if not value or value.value <= 0:
        return None
    worth = f"{say(value)} for the equity"
    if valued.price:
        worth = f"{say(value)} a share, {'above' if value.value > valued.price.value else 'below'} the close"
        worth += f" of {say(valued.price)}"
    say.add(
        f"Assuming growth of {say(growth)} and a cash flow margin of {say(margin)}, towards its recent "
        f"{'best' if is_bull else 'worst'}, the DCF gives {worth}."
    )
    return value
