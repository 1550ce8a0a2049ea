"""Results against the guidance that was given for them, and the guidance that now stands."""

from collections.abc import Sequence
from dataclasses import dataclass

from sql_market_agent.agents.research.releases import Results
from sql_market_agent.documents.agreement import Verdict, decide
from sql_market_agent.documents.document import Document
from sql_market_agent.documents.guidance.adjusted import adjusted_values, is_also_adjusted
from sql_market_agent.documents.guidance.outlook import Guidance, read_guidance
from sql_market_agent.errors import NoDataError
from sql_market_agent.evidence import Cell, Figure, Result, escape
from sql_market_agent.evidence.markup import capital, link, listing
from sql_market_agent.evidence.table import headed
from sql_market_agent.evidence.units import FRACTION
from sql_market_agent.evidence.writing import Writing
from sql_market_agent.finance.arithmetic import derive
from sql_market_agent.finance.fiscal import FiscalPeriod
from sql_market_agent.finance.unlevered import reported

SAME_SIZE = (0.5, 2)  # revenue against its guidance. Outside it, the two are of different periods or scales
PRINTED_TO = {"fraction": 0.0005, "per_share": 0.005, "money": 0.5}


@dataclass(frozen=True)
class Outlook:
    documents: Sequence[Document]
    guidance: Sequence[Guidance]

    @property
    def cited(self) -> str:
        return link(f"the release of {self.documents[0].filed}", self.documents[0].url or "")

    def basis(self, one: Guidance) -> str | None:
        """A bare measure is GAAP, unless the release also has an adjusted one that it could mean."""
        is_unclear = not one.basis and any(is_also_adjusted(document, one.measure) for document in self.documents)
        return one.basis or (None if is_unclear else "GAAP")

    def rivals(self, one: Guidance) -> list[Guidance]:
        """The others that it gives for the same thing."""
        return [other for other in self.guidance if other is not one and self.is_same(other, one, self.basis(one))]

    def is_same(self, own: Guidance, other: Guidance, basis: str | None) -> bool:
        years = {own.when.year, other.when.year} - {None}
        period = (own.when.kind, own.when.quarter) == (other.when.kind, other.when.quarter) and len(years) < 2
        return period and own.measure == other.measure and self.basis(own) == basis


def read_outlook(documents: Sequence[Document]) -> Outlook:
    """From the first document that has any, since a commentary repeats the release."""
    return Outlook(documents, next(filter(None, map(read_guidance, documents)), []))


def against_guidance(earlier: Outlook, results: Results, documents: Sequence[Document]) -> Result:
    say, points, rows = Writing(), [], list[tuple[Cell, ...]]()
    for one in earlier.guidance:
        if not (period := _reported_period(one, results)):
            continue
        basis = earlier.basis(one)
        name = f"{_named(one, basis)}, {period.label}"
        verdict = _actual(one, basis, period, results, documents)
        actual, guided = verdict.figure, _range(say, one)
        if earlier.rivals(one) or not basis:
            why = "it gives more than one range" if basis else "it doesn't say whether that is GAAP or adjusted"
            actual, outcome = None, f"guided to {guided}, but {why}, so no beat is given."
        elif not actual or not _is_comparable(one, actual):
            values = f" Its readings disagree: {listing(map(say, verdict.dissent))}." if verdict.dissent else ""
            actual, outcome = None, f"guided to {guided}, but no result to set against it could be read.{values}"
        else:
            outcome = f"{say(actual)}, {_standing(one, actual)} guidance of {guided}."
            outcome += f" The release also shows {listing(map(say, verdict.dissent))}." if verdict.dissent else ""
        points.append(f"**{escape(name)}:** {outcome}")
        rows.append((name, one.low, one.high, actual, *(_beat(one, actual) if actual else (None, None))))
    if not rows:
        raise NoDataError(
            f"No numeric guidance for {results.quarter.label} could be read in the release of "
            f"{earlier.documents[0].filed}. Some companies give none, or give it only on their call."
        )
    say.add(f"Against {earlier.cited}:")
    say.bullets(points)
    table = headed("Results against guidance", ["Measure", "Low", "High", "Actual", "Beat", "Beat, %"], rows)
    note = "The beat is against the midpoint, and is positive where a cost came in under it."
    return say.result(tables=(table,), notes=(note,))


def new_guidance(latest: Outlook, earlier: Outlook | None) -> Result:
    if not latest.guidance:
        raise NoDataError(f"No numeric guidance could be read in the release of {latest.documents[0].filed}.")
    say, rows, moves = Writing(), list[tuple[Cell, ...]](), []
    for one in latest.guidance:
        basis = latest.basis(one)
        name = f"{_named(one, basis)}, {one.when}"
        before = [other for other in earlier.guidance if earlier.is_same(other, one, basis)] if earlier else []
        # Without its year, the last release's "full year" may be the one that has just ended.
        is_revision = len(before) == 1 and one.when.kind == "year" and one.when.year and before[0].when.year
        rows.append((name, one.low, one.high, before[0].middle if is_revision else None))
        if is_revision and not latest.rivals(one):
            change = one.middle.value - before[0].middle.value
            verb = "raised to" if change > 0 else "lowered to" if change < 0 else "has the same midpoint, at"
            moves.append(f"**{escape(name)}:** {verb} {_range(say, one)}, from {_range(say, before[0])}.")
    say.add(f"As given in {latest.cited}. Guidance in words alone, or for a segment, is not shown.")
    say.bullets(moves)
    width = 4 if any(row[3] for row in rows) else 3
    heads = ["Measure", "Low", "High", "Earlier midpoint"][:width]
    return say.result(tables=(headed("New guidance", heads, [row[:width] for row in rows]),))


def _reported_period(one: Guidance, results: Results) -> FiscalPeriod | None:
    quarter = results.quarter
    if one.when.kind == "quarter":
        return quarter if one.when.quarter in (None, quarter.quarter) else None
    year = results.statements.calendar.to_date(quarter.end)
    return year if year and year.kind == "year" and one.when.year in (None, year.year) else None


def _actual(
    one: Guidance, basis: str | None, period: FiscalPeriod, results: Results, documents: Sequence[Document]
) -> Verdict:
    if basis == "adjusted":
        return decide([found for document in documents for found in adjusted_values(document, one.measure, period)])
    return Verdict(reported(results.statements, one.measure.name, period), 1, ())


def _is_comparable(one: Guidance, actual: Figure) -> bool:
    is_revenue = one.measure.name == "revenue"
    return actual.unit == one.low.unit and (
        not is_revenue or SAME_SIZE[0] < actual.value / one.middle.value < SAME_SIZE[1]
    )


def _standing(one: Guidance, actual: Figure) -> str:
    slack = PRINTED_TO[one.measure.kind]
    if actual.value > one.high.value + slack:
        return "above"
    return "below" if actual.value < one.low.value - slack else "in line with" if one.low == one.high else "within"


def _beat(one: Guidance, actual: Figure) -> tuple[Figure, Figure | None]:
    parts = {"actual": actual, "midpoint": one.middle}
    gap = "midpoint - actual" if one.measure.is_cost else "actual - midpoint"
    beat = derive(gap, parts, label=f"{actual.label}, beat", unit=actual.unit, company=actual.company, metric="beat")
    if actual.unit == FRACTION or not one.middle.value:
        return beat, None
    return beat, derive(f"({gap}) / abs(midpoint)", parts, label=f"{actual.label}, beat in percent", unit=FRACTION)


def _range(say: Writing, one: Guidance) -> str:
    return say(one.low) if one.low == one.high else f"{say(one.low)} to {say(one.high)}"


def _named(one: Guidance, basis: str | None) -> str:
    label = one.measure.label
    return f"{capital(label)} ({basis or 'basis not stated'})"
