"""The search in a thread's evidence for the figure that each number in a text states."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

from sql_market_agent.checking.claims import Claim, scaled
from sql_market_agent.checking.fitting import sign_fits, subject_fault, unit_fits
from sql_market_agent.checking.focus import Focus
from sql_market_agent.checking.held import POWERS, Held
from sql_market_agent.checking.statement import Statement
from sql_market_agent.checking.support import DISTINCTIVE_DIGITS, Support
from sql_market_agent.checking.timing import Timing
from sql_market_agent.checking.told import Read, Told
from sql_market_agent.evidence import Figure, Quote
from sql_market_agent.evidence.units import FRACTION, NUMBER, POINTS
from sql_market_agent.finance.arithmetic import derive

NO_SUCH_NUMBER = "no result has this number"
MOST_KEPT = 8  # of the figures that one number can be


class Matching:
    def __init__(self, statements: Sequence[Statement], support: Support) -> None:
        self._support = support
        self._timing = Timing(statements, support, self._candidates)
        self._told = Told()
        self._focus = Focus(support, self._told, self._later)
        self._following = dict(pairwise(statement.claim.start for statement in statements))
        self._statements = {statement.claim.start: statement for statement in statements}
        self._fitting: dict[int, list[Held]] = {}

    def find(self, statement: Statement) -> Figure | str:
        """The figure that a number states, or in a few words why there is none. Ask in the text's order."""
        found, fault = self._search(statement)
        claim = statement.claim
        if not found and claim.amount and claim.amount.unit == POINTS:
            as_fraction = scaled(replace(claim, amount=replace(claim.amount, unit=NUMBER)), -2, FRACTION)
            return self.find(replace(statement, claim=replace(as_fraction, is_change=True)))
        # Of several that round alike, one that the text is speaking of comes first.
        found = [one for one in found if not self._focus.fault(statement, one[0])] or found
        self._told.add(Read(statement, [held for held, _ in found]))
        return _in_whole_units(found[0][0].figure, found[0][1], claim) if found else fault or NO_SUCH_NUMBER

    def _search(self, statement: Statement) -> tuple[list[tuple[Held, int]], str | None]:
        claim, found, fault = statement.claim, list[tuple[Held, int]](), None
        for held, power in self._near(statement):
            is_vague = not claim.cited and held.figure.source.kind in ("quote", "formula") and not held.figure.metric
            # A passage or a bare sum can't overrule a figure that says what this number is.
            if is_vague and (found or (fault and _digits(claim) >= DISTINCTIVE_DIGITS)):
                continue
            wrong = self._fault(statement, held) or self._timing.fault(statement, held)
            if wrong := f"the {wrong} doesn't fit" if wrong else self._rival(statement, held):
                fault = fault or (None if is_vague else f"it is {held.figure.label} ({held.figure}): {wrong}")
            else:
                found.append((held, power))
            if len(found) == MOST_KEPT:
                break
        return found, fault

    def _rival(self, statement: Statement, held: Held) -> str | None:
        """Says so if the text leads a reader to another figure of the thread."""
        if not (kind := self._focus.fault(statement, held)):
            return None
        for other in self._support.figures.values():
            if _differs_only_in(kind, held.figure, other):
                rival = self._support.held(other.id)
                unfit = subject_fault(statement.claim, statement.subject, rival, self._support.metrics)
                if not unfit and self._focus.fault(statement, rival) in {None, "period"} - {kind}:
                    return f"it reads as {other.label}, so name the {kind}"
        return None

    def _later(self, statement: Statement) -> list[Held]:
        """What the next number of the sentence can be, unless it is only compared with this one."""
        following = self._statements.get(self._following.get(statement.claim.start, -1))
        goes_on = following and following.sentence == statement.sentence and not following.cues.is_compared
        return self._candidates(following) if following and goes_on else []

    def _candidates(self, statement: Statement) -> list[Held]:
        if (place := statement.claim.start) not in self._fitting:
            self._fitting[place] = [held for held, _ in self._near(statement) if not self._fault(statement, held)]
        return self._fitting[place]

    def _near(self, statement: Statement) -> Iterator[tuple[Held, int]]:
        """The numbers of the right size and unit, each with the power of ten that takes it to the claim."""
        claim = statement.claim
        if claim.cited:
            yield self._support.held(claim.cited), 0
            return
        low, high = claim.reach()
        for power in POWERS:
            for held in self._support.sized(low / 10.0**power, high / 10.0**power):
                if unit_fits(claim, held, power) and _is_telling(statement, held, power):
                    yield held, power

    def _fault(self, statement: Statement, held: Held) -> str | None:
        if not sign_fits(statement.claim, held):
            return "sign"
        return subject_fault(statement.claim, statement.subject, held, self._support.metrics)


def _differs_only_in(kind: str, figure: Figure, other: Figure) -> bool:
    """Their periods may always differ."""
    same_metric = (other.metric or "").removeprefix("peer_") == (figure.metric or "").removeprefix("peer_")
    same_company = other.company == figure.company or kind in ("company", "segment")
    return other.unit == figure.unit and same_company and (same_metric or (kind == "metric" and bool(other.metric)))


def _is_telling(statement: Statement, held: Held, power: int) -> bool:
    """Whether a match is more than chance: "6 segments" is not an EPS of 6.13."""
    claim, said = statement.claim, statement.subject
    assert claim.amount
    if held.is_hidden and not any(said.get(kind, set()) & _specific(held, kind) for kind in ("company", "time")):
        return False
    if claim.amount.unit == NUMBER and held.figure.unit == FRACTION and _digits(claim) < 2:
        return False
    if claim.amount.unit != NUMBER or claim.amount.value.as_tuple().exponent:
        return True
    is_named = said.get("metric", frozenset()) & held.about.get("metric", frozenset())
    is_unitless = held.figure.unit == NUMBER and _digits(claim) >= DISTINCTIVE_DIGITS
    is_exact = abs(held.figure.value) * 10**power == claim.amount.value
    return bool(is_named) or is_unitless or is_exact or bool(claim.hedge and _digits(claim) >= DISTINCTIVE_DIGITS)


def _specific(held: Held, kind: str) -> set[str]:
    """The names that pick out a row: its date, not its year; and its company only if it has no date."""
    times = held.about.get("time", frozenset())
    finest = {time for time in times if len(time) == max(map(len, times))}
    return finest if kind == "time" else set() if times else set(held.about.get("company", ()))


def _digits(claim: Claim) -> int:
    assert claim.amount
    return len(claim.amount.value.as_tuple().digits)


def _in_whole_units(figure: Figure, power: int, claim: Claim) -> Figure:
    """A number that was in millions or in percent, as the figure that the text states."""
    if not (power and claim.amount):
        return figure
    expression = f"printed * {10**power}" if power > 0 else f"printed / {10**-power}"
    unit = figure.unit if claim.amount.unit == NUMBER else claim.amount.unit
    names = figure.model_dump(exclude={"id", "value", "source", "unit"})
    whole = derive(expression, {"printed": figure}, unit=unit, **names)
    return whole.model_copy(update={"source": figure.source}) if isinstance(figure.source, Quote) else whole
