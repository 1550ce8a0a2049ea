"""A result that rests on a number of the model's own is as unsupported as that number.

Each of its calls passes through `vetted` before anyone sees it, so no stored figure ever has such a number beneath it.
"""

import ast
import re
from collections.abc import Mapping
from dataclasses import replace
from decimal import Decimal

from sql_market_agent.checking.labels import MONTH
from sql_market_agent.checking.literals import (
    CONSTANTS,
    NUMERAL,
    PER_YEAR,
    annualising,
    is_constant,
    numbers_in,
    parents_in,
    sql_literals,
)
from sql_market_agent.checking.retyped import retyped
from sql_market_agent.checking.support import Support
from sql_market_agent.checking.variables import cell_code, numbers_behind
from sql_market_agent.evidence import Cell, Code, Figure, Formula, Result, Source, Stated, Table, escape
from sql_market_agent.evidence.markup import MARK, listing, unsupported
from sql_market_agent.evidence.provenance import describe
from sql_market_agent.evidence.units import NUMBER, format_value
from sql_market_agent.finance.amounts import AMOUNT, Amount, read_amount
from sql_market_agent.finance.arithmetic import parse

MOST_NAMED = 5
UNVERIFIED = " (unverified)"
_YEAR_LONG = re.compile(r"(?:FY)?\d{4}|TTM.*")
_CONSTANT = Stated(by="assumption", words="a constant of the formula")


def vetted(result: Result, tool: str, args: Mapping[str, object], support: Support) -> Result:
    """A model's call's result, with its numbers linked to their sources, and with what rests on any other marked."""
    vetting = _Vetting(support, numbers_in(args) - CONSTANTS)
    if tool == "python":  # what it prints or draws has no figure to carry its source
        vetting.source(Code(language="python", code=cell_code(args), by="model"))
    elif not any(_is_models(source) or vetting.inlined(source) for source in result.sources()):
        return result
    return vetting.result(result)


class _Vetting:
    def __init__(self, support: Support, arguments: set[float]) -> None:
        self.support, self.arguments = support, arguments
        self.unsupported: dict[str, None] = {}  # as the model wrote them
        self._programs: dict[str, Code | None] = {}
        self._figures: dict[str, Figure | None] = {}

    def result(self, result: Result) -> Result:
        old = result.citable()
        new = {
            id: self.figure(old[id])
            for mark in MARK.finditer(" ".join([result.text, *result.notes]))
            if (id := mark["id"]) in old
        }

        def mark(found: re.Match[str]) -> str:
            if found["id"] not in new:
                return found[0]
            if figure := new[found["id"]]:
                return found[0].replace(found["id"], figure.id)
            return unsupported(found["written"] or str(old[found["id"]]))

        text, *notes = (MARK.sub(mark, words) for words in (result.text, *result.notes))
        figures = tuple(filter(None, map(self.figure, result.figures)))
        tables, charts = tuple(map(self.table, result.tables)), result.charts
        if self.unsupported:
            named = listing(unsupported(escape(written)) for written in [*self.unsupported][:MOST_NAMED])
            text += f"\n\nThis rests on {named}, which came from the model and not from a source."
            charts = tuple(chart.model_copy(update={"title": chart.title + UNVERIFIED}) for chart in charts)
        parts = {"text": text, "notes": tuple(notes), "figures": figures, "tables": tables, "charts": charts}
        return result.model_copy(update=parts)

    def table(self, table: Table) -> Table:
        """A cell with no support becomes text, which nothing can cite or compute with."""
        source = table.source and self.source(table.source)
        is_void = table.source and not source

        def cell(value: Cell, unit: str | None) -> Cell:
            if isinstance(value, Figure):
                return self.figure(value) or f"{value}{UNVERIFIED}"
            if is_void and isinstance(value, int | float):
                return format_value(value, unit or NUMBER) + UNVERIFIED
            return value

        units = [column.unit for column in table.columns]
        rows = tuple(tuple(map(cell, row, units)) for row in table.rows)
        title = table.title.removesuffix(UNVERIFIED) + UNVERIFIED if is_void else table.title
        return table.model_copy(update={"rows": rows, "source": source or table.source, "title": title})

    def figure(self, figure: Figure) -> Figure | None:
        """The figure with a source throughout, or None if it has none."""
        if (id := figure.id) not in self._figures:
            self._figures[id] = self._figure(figure)
        return self._figures[id]

    def _figure(self, figure: Figure) -> Figure | None:
        if isinstance(figure.source, Stated) and figure.source.by == "model":
            amount = _as_written(figure, figure.source)
            if not (found := retyped(amount, self.support)):
                self.unsupported[amount.written] = None
            return found
        source = self.source(figure.source)
        return figure.model_copy(update={"source": source}) if source else None

    def source(self, source: Source) -> Source | None:
        if isinstance(source, Formula):
            return self._formula(source)
        if isinstance(source, Code) and source.by == "model" and not source.inputs:
            if source.code not in self._programs:
                self._programs[source.code] = self._program(source)
            return self._programs[source.code]
        return source

    def inlined(self, source: Source) -> dict[str, Figure]:
        """The model's numbers that a tool put straight into a formula, by how they are written there."""
        numerals = NUMERAL.findall(source.expression) if self.arguments and isinstance(source, Formula) else []
        return {
            written: Figure(label=written, value=float(written), source=Stated(by="model", words=written))
            for written in numerals
            if float(written) in self.arguments
        }

    def _formula(self, formula: Formula) -> Formula | None:
        if inlined := self.inlined(formula):
            names = {written: f"typed_{number}" for number, written in enumerate(inlined, 1)}
            expression = NUMERAL.sub(lambda numeral: names.get(numeral[0], numeral[0]), formula.expression)
            inputs = formula.inputs | {names[written]: figure for written, figure in inlined.items()}
            formula = Formula(expression=expression, inputs=inputs)
        annualises = any(_is_models(part.source) and part.value in PER_YEAR for part in formula.inputs.values())
        constants = _constants(formula, self._annualising(formula) if annualises else frozenset())
        sourced = {
            name: self._constant(part) if name in constants else self.figure(part)
            for name, part in formula.inputs.items()
        }
        return formula.model_copy(update={"inputs": sourced}) if all(sourced.values()) else None

    def _annualising(self, formula: Formula) -> frozenset[float]:
        """A quarter's revenue may be multiplied by 4, but not a year's, whatever the question says."""
        given = (self._retyped(part) or part for part in formula.inputs.values() if part.value not in PER_YEAR)
        shorter = [part for part in given if not _YEAR_LONG.fullmatch(part.period or "")]
        words = [*map(_period_words, shorter), *self.support.user_words[-1:]]
        return annualising(" ".join(words)) if shorter else frozenset()

    def _retyped(self, figure: Figure) -> Figure | None:
        """The real figure behind a number that the model typed."""
        source = figure.source
        return (
            retyped(_as_written(figure, source), self.support)
            if source.kind == "stated" and source.by == "model"
            else None
        )

    def _constant(self, figure: Figure) -> Figure:
        given = retyped(Amount(Decimal(repr(figure.value)), figure.unit, ""), self.support)
        is_users = given and given.source.kind == "stated" and given.value == figure.value
        return given if given and is_users else figure.model_copy(update={"source": _CONSTANT})

    def _program(self, code: Code) -> Code | None:
        literals = sql_literals(code.code) if code.language == "sql" else numbers_behind(code.code, self.support.steps)
        factors = annualising(" ".join([code.code, *self.support.user_words[-1:]]))
        found = {amount.written: retyped(amount, self.support) for amount in literals if amount.value not in factors}
        self.unsupported |= {written: None for written, figure in found.items() if not figure}
        return code.model_copy(update={"inputs": tuple(found.values())}) if all(found.values()) else None


def _constants(formula: Formula, factors: frozenset[float]) -> set[str]:
    """The names of the model's numbers that need no source."""
    given = {name: part for name, part in formula.inputs.items() if isinstance(part.source, Stated)}
    if not (typed := {name: part for name, part in given.items() if _is_models(part.source) and _is_bare(part)}):
        return set()
    tree = parse(formula.expression)
    parents = parents_in(tree)
    uses = [node for node in ast.walk(tree) if isinstance(node, ast.Name) and node.id in typed]
    others = {use.id for use in uses if not is_constant(typed[use.id].value, use, parents)}
    constants = typed.keys() - {name for name in others if typed[name].value not in factors}
    return set() if constants == formula.inputs.keys() else constants  # constants alone can spell out any number


def _period_words(figure: Figure) -> str:
    """All that may say how often a figure recurs: its name, and the words that it was read from."""
    is_month = re.fullmatch(rf"{MONTH} \d{{4}}|\d{{4}}-\d\d", figure.period or "")
    read_from = [describe(part.source) for part in figure.lineage() if part.source.kind in ("quote", "stated")]
    return " ".join([figure.label, "month" if is_month else "", *read_from])


def _is_models(source: Source) -> bool:
    return isinstance(source, Stated | Code) and source.by == "model"


def _is_bare(figure: Figure) -> bool:
    """ "12" may be a constant, but not "12%" or "$12"."""
    return figure.unit == NUMBER or (figure.value == 1 and figure.unit == "fraction")


def _as_written(figure: Figure, source: Stated) -> Amount:
    """With the precision that the model gave it."""
    value = Decimal(repr(figure.value))
    for found in AMOUNT.finditer(source.words):
        if (amount := read_amount(found)).value == abs(value):
            return replace(amount, value=amount.value.copy_sign(value), unit=figure.unit)
    return Amount(value, figure.unit, str(figure))
