"""Working out one metric for one period: from its tags, from other periods, or by its formulas."""

from __future__ import annotations

import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date
from typing import TYPE_CHECKING

from sql_market_agent.errors import InputError, NoDataError
from sql_market_agent.evidence import Fact
from sql_market_agent.evidence.markup import listing
from sql_market_agent.finance.arithmetic import evaluate
from sql_market_agent.finance.catalogue import Metric, catalogue
from sql_market_agent.finance.expansion import Expansion
from sql_market_agent.finance.fiscal import FiscalPeriod
from sql_market_agent.finance.formulas import parse_formula
from sql_market_agent.finance.line_item import RECLASSIFIED, ROUNDING, LineItem, Terms, Version
from sql_market_agent.finance.securities import PRINTED, SECURITIES, TOTAL, CurrentAssets
from sql_market_agent.finance.value import NotMeaningfulError, NotReportedError, Value

if TYPE_CHECKING:
    from sql_market_agent.finance.statements import Statements

SAME_AMOUNT = 0.005  # a line may hold a trifle beside the amount that it repeats
MOST = 0.7
MATERIAL = 0.03
DERIVED = "Not in the statements, so derived: "


@dataclass(frozen=True)
class Evaluation:
    statements: Statements
    until: date  # only what was filed by then is read
    within: frozenset[tuple[str, date]] = frozenset()  # being worked out: two items can each be derived from the other

    def value(self, metric: Metric, period: FiscalPeriod) -> Value:
        if metric.name in (SECURITIES, TOTAL) and not self.statements.is_bank:
            return self._with_securities(metric, period)
        return self._usual(metric, period)

    def _usual(self, metric: Metric, period: FiscalPeriod) -> Value:
        if not metric.for_banks and self.statements.is_bank:
            raise NotMeaningfulError(
                f"{metric.label} is not meaningful for a bank, whose borrowing and lending are its operations"
            )
        if metric.kind == "market" and not metric.formulas:
            return self._quoted(metric, period)
        failures: list[NoDataError] = []
        if metric.statement and (self.statements.is_bank or not metric.only_banks):
            try:
                found = self._line(self.statements.item(metric), period)
            except NoDataError as failure:
                found, failures = None, [failure]
            if found and not self._is_repeat(found) and (found := self._whole(found)):
                return found
        for formula in () if (metric.name, period.end) in self.within else metric.formulas:
            try:
                return self._formula(metric, formula, period)
            except NoDataError as failure:
                # Where a line has tags of its own, it is that line which is missing.
                if not metric.tags():
                    failures.append(failure)
                elif not isinstance(failure, NotReportedError):
                    lacking = f"{metric.label} is not reported for {period.label}, and can't be derived: {failure}"
                    failures.append(type(failure)(lacking))
        raise failures[0] if failures else self._not_reported(metric, period)

    def _not_reported(self, metric: Metric, period: FiscalPeriod) -> NotReportedError:
        reason = f"{metric.label} is not reported for {period.label}"
        if metric.kind == "average" and self.statements.symbol and not self.statements.item(metric).versions:
            reason += " as one value. A company with several share classes gives it for each, in the filing"
        return NotReportedError(reason)

    def _is_repeat(self, value: Value) -> bool:
        for formula in value.metric.repeats:
            with suppress(NoDataError):
                other = self._formula(value.metric, formula, value.period).number
                if abs(value.number - other) < SAME_AMOUNT * other:
                    return True
        return False

    def _whole(self, found: Value) -> Value | None:
        """Many a line called D&A leaves out acquired intangibles, which have the next line. The year's notes tell."""
        if found.metric.name != "depreciation_and_amortization":
            return found
        item = self.statements.item(found.metric)
        years = [year for year in self.statements.calendar.years if self._tagged(found.metric.name, year)]
        year = next((year for year in reversed(years) if year.start <= found.period.end), found.period)
        if not self._tagged("amortization", year) and self._may_amortize(year):
            told = (other for other in years if self._tagged("amortization", other))
            nearest = min(told, key=lambda other: abs(other.end - found.period.end), default=year)
            # A line that was restated may have held amortization until then.
            versions = item.versions.get(nearest.span, [])
            year = year if any(item.differ(versions[0], later) for later in versions) else nearest
        line, amortization = self._tagged(found.metric.name, year), self._tagged("amortization", year)
        depreciation = self._tagged("depreciation", year) or self._tagged("nonproduction_depreciation", year)
        tags = [part.origin.reported.tag for part in found.lineage() if isinstance(part.origin, Version)]
        if any(":Other" in tag for tag in tags) and not 0 < depreciation <= line:
            return None  # it is what is left beside depreciation
        is_short = line < amortization or depreciation <= line < depreciation + amortization / 2
        if not (is_short and amortization > line * MATERIAL > 0):
            return found
        if not (added := self._if_reported("amortization", found.period)):
            raise NoDataError(
                f"D&A is not reported in full for {found.period.label}: the company's line leaves out amortization of "
                "intangibles, which has no standard tag then. The filing's cash flow statement has both"
            )
        inputs = {"line": found, "amortization": added}
        note = "The line for D&A leaves out amortization of intangibles, which is added."
        return _computed(found.metric, found.period, "line + amortization", inputs, note)

    def _may_amortize(self, year: FiscalPeriod) -> bool:
        """Whether its intangibles are large beside its D&A. A first report has no balance sheet for its oldest year."""
        later = (other for other in self.statements.calendar.years if other.end > year.end)
        dated = next((each for each in [year, *later] if self._if_reported("total_assets", each)), year)
        held = self._if_reported("finite_intangibles", dated) or self._if_reported("intangibles", dated)
        return bool(held and held.number > self._tagged("depreciation_and_amortization", year))

    def _with_securities(self, metric: Metric, period: FiscalPeriod) -> Value:
        assets = CurrentAssets(period, self.statements.calendar, self._if_reported, self._under_tag)
        if metric.name == SECURITIES and assets.further:
            usual = self._if_reported(SECURITIES, period)
            return _added(metric, period, [*filter(None, [usual]), *assets.further])
        found = self._usual(metric, period)
        if metric.name == TOTAL and isinstance(found.origin, Version):
            return _added(metric, period, [found, *assets.further])
        return replace(found, note=assets.doubt) if metric.name == TOTAL and assets.doubt else found

    def _if_reported(self, name: str, period: FiscalPeriod) -> Value | None:
        with suppress(NoDataError):
            metric = catalogue()[name]
            return self._line(self.statements.item(metric), period) if name == TOTAL else self._usual(metric, period)
        return None

    def _under_tag(self, tag: str, period: FiscalPeriod) -> Value | None:
        if tag not in self.statements.by_tag:
            return None
        return self._line(self.statements.tag_item(catalogue()[PRINTED], tag), period)

    def _tagged(self, name: str, period: FiscalPeriod) -> float:
        version = self.statements.item(catalogue()[name]).version(
            period.span, self.until, self.statements.first_reported
        )
        return version.value if version else 0

    def _quoted(self, metric: Metric, period: FiscalPeriod) -> Value:
        figure = self.statements.quote(metric.name, period)
        if self.within and figure.unit != self.statements.currency:
            raise NoDataError(
                f"the shares trade in {figure.unit} and the statements are in {self.statements.currency}, "
                "so it would need an exchange rate"
            )
        note = f"The {metric.label} is {figure.source.provider}'s." if isinstance(figure.source, Fact) else ""
        return Value(metric, period, figure.value, figure, note=note)

    def _formula(self, metric: Metric, formula: str, period: FiscalPeriod) -> Value:
        inner = replace(self, within=self.within | {(metric.name, period.end)})
        expansion = Expansion(lambda name, at: inner.value(catalogue()[name], at), self.statements.calendar, period)
        expression = expansion.expand(parse_formula(formula))
        note = metric.caution
        if metric.tags() and metric.in_statement and len(expansion.inputs) > 1:
            note = f"{DERIVED}{metric.label} = {_in_words(expression, expansion.inputs)}."
        elif expansion.left_out and not (metric.statement and metric.in_statement):
            note = f"{note} Not reported, and so left out of {metric.label}: {listing(expansion.left_out)}.".strip()
        value = _computed(metric, period, expression, expansion.inputs, note)
        if metric.most_of:
            whole = inner.value(catalogue()[metric.most_of], period).number
            if not MOST * whole < value.number <= whole:
                raise self._not_reported(metric, period)
        return value

    def _line(self, item: LineItem, period: FiscalPeriod) -> Value | None:
        metric, first = item.metric, self.statements.first_reported
        span = (period.end, period.end) if metric.kind == "balance" else period.span
        if version := item.version(span, self.until, first):
            return Value(metric, period, version.value, version)
        if metric.kind == "balance" or not item.overlaps(span, self.until):
            return None
        if metric.kind == "average" and period.kind != "ttm":
            raise NoDataError(
                f"{metric.label} is not reported for {period.label}, and can't be had by subtracting other periods, "
                "since each has its own share count. The earnings release gives it"
            )
        if terms := item.terms(span, self.until, ROUNDING, first):
            latest = [(version, item.version(version.span, self.until, first) or version) for _, version in terms]
            is_superseded = any(item.differ(used, newest) for used, newest in latest)
            return self._sum(metric, period, terms, earlier_basis(metric, period) if is_superseded else "")
        if terms := item.terms(span, self.until, RECLASSIFIED, first):
            return self._sum(metric, period, terms, f"{metric.label} was slightly revised between the reports used.")
        if item.terms(span, self.until, float("inf")):
            raise NoDataError(
                f"{metric.label} for {period.label} can't be derived without mixing restated and unrestated periods"
            )
        raise NoDataError(f"{metric.label} is not reported for {period.label}, only for other spans of that year")

    def _sum(self, metric: Metric, period: FiscalPeriod, terms: Terms, note: str) -> Value:
        inputs, parts = {}, []
        # Weighted shares over twelve months are the mean of the parts, by their days.
        weighted = metric.kind == "average" and metric.unit == "shares"
        for sign, version in terms:
            part = self.statements.calendar.between(*version.span)
            name = f"{metric.name}_{part.slug}"
            inputs[name] = Value(metric, part, version.value, version)
            parts.append(f"{'+' if sign > 0 else '-'} {name}" + (f" * {part.days}" if weighted else ""))
        expression = " ".join(parts).removeprefix("+ ")
        return _computed(metric, period, f"({expression}) / {period.days}" if weighted else expression, inputs, note)


def earlier_basis(metric: Metric, period: FiscalPeriod) -> str:
    return f"{metric.label} for {period.label} is from before a restatement, which covered only some of its inputs."


def _added(metric: Metric, period: FiscalPeriod, lines: list[Value]) -> Value:
    if len(lines) == 1:
        return replace(lines[0], metric=metric)
    inputs = {f"line_{number}": line for number, line in enumerate(lines, 1)}
    note = "The securities among current assets are on several lines, which are added."
    return _computed(metric, period, " + ".join(inputs), inputs, note)


def _in_words(expression: str, inputs: Mapping[str, Value]) -> str:
    return re.sub(r"[a-z]\w*+(?!\()", lambda name: inputs[name[0]].metric.label, expression).replace(" - ", " − ")


def _computed(metric: Metric, period: FiscalPeriod, expression: str, inputs: Mapping[str, Value], note: str) -> Value:
    try:
        number = evaluate(expression, {name: value.number for name, value in inputs.items()})
    except InputError as error:
        raise NotMeaningfulError(f"it is n/m (not meaningful). {str(error).split('. ')[0]}") from None
    return Value(metric, period, float(number), expression, inputs, note)
