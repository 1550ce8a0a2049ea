"""The period that a reader gives a number when its sentence names none."""

from collections.abc import Callable, Iterable
from datetime import date

from sql_market_agent.checking.fitting import period_fits
from sql_market_agent.checking.held import Held, last_day, period_kind, series_of
from sql_market_agent.checking.mention import Subject
from sql_market_agent.checking.reading import sentences
from sql_market_agent.checking.statement import Statement
from sql_market_agent.checking.subjects import Sentence
from sql_market_agent.checking.support import Support
from sql_market_agent.checking.told import Told, figures_in
from sql_market_agent.evidence import Code

SAME_PERIOD_DAYS = 100  # between the ends of two companies' years

Later = Callable[[Statement], Iterable[Held]]  # the figures that a sentence goes on to, after a number


class PeriodInHand:
    def __init__(self, support: Support, told: Told, later: Later) -> None:
        self._support, self._told, self._later = support, told, later
        last_line = "".join(support.user_words[-1:]).strip().rpartition("\n")[2]
        question = [text for _, text in sentences(last_line)][-1:]
        self._asked = Sentence("".join(question), [], support.vocabulary).topic()

    def fits(self, statement: Statement, held: Held) -> bool:
        said, cues, figure = statement.subject, statement.cues, held.figure
        is_a_year = {len(name) for name in said.get("time", ())} == {4}
        if "TTM" in (figure.period or ""):
            if is_a_year and cues.is_trailing is False:
                return False
        elif cues.is_trailing:
            return False
        is_dated = statement.when or statement.either or "time" in said or len(said.get("quarter", ())) == 1
        # A query picks its rows by any rule, so the newest is no likelier than another.
        is_open = not cues.same_period or not last_day(figure) or isinstance(figure.source, Code)
        return bool(is_dated) or is_open or self._is_implied(statement, held)

    def _is_implied(self, statement: Statement, held: Held) -> bool:
        cues, series = statement.cues, series_of(held.figure)
        for read in self._told.in_sentence(statement):
            if [base.figure for base in read.figures] == [held.figure]:  # it may be given again, in other digits
                is_again = _precision(read.statement) != _precision(statement) or read.statement.cues.is_compared
                return bool(statement.claim.hedge) or (is_again and not cues.is_compared)
        values = [figure.value for figure in self._support.series.get(series, [])]
        if not values or (cues.is_extreme and held.figure.value in (min(values), max(values))):
            return True
        if cues.is_compared:
            bases = self._told.bases(statement, held)
            return not bases or any(self._compares(statement, base, held) for base in bases)
        if self._is_in_a_run(statement, held) or self._is_in_hand(statement, held):
            return True
        return self._is_newest(held) and not self._is_held_back(statement, held)

    def _is_in_a_run(self, statement: Statement, held: Held) -> bool:
        """A run of periods may start anywhere, and goes on by one at a time."""
        series, reads = series_of(held.figure), self._told.in_sentence(statement) or self._told.previous(statement)
        before = figures_in(r for r in reads if r.statement.cues.same_period or "time" in r.statement.subject)
        steps = (1, -1) if statement.cues.is_listed else (1,)
        goes_on = any(series_of(base.figure) == series and self._steps(base, held) in steps for base in before)
        return goes_on or any(series_of(other.figure) == series for other in self._later(statement))

    def _compares(self, statement: Statement, base: Held, held: Held) -> bool:
        """Another company or metric in the same period, or the same one in the period or the year before."""
        if series_of(base.figure)[:2] != series_of(held.figure)[:2]:
            return self.same_period(base, held)
        if period_kind(base.figure) != period_kind(held.figure):
            return True
        is_first = held.figure.end == self._support.series[series_of(held.figure)][0].end
        is_year_before = abs(_days(held, base) - 365) < 10
        is_before = self._steps(held, base) == 1 or is_year_before or (is_first and statement.cues.is_long_run)
        earlier = figures_in(self._told.previous(statement))
        is_told = self._is_named(statement, held) or any(one.figure.period == held.figure.period for one in earlier)
        return is_before or is_told or self._is_newest(held)

    def _is_in_hand(self, statement: Statement, held: Held) -> bool:
        if self._is_named(statement, held):
            return True
        if _has_period(statement.scene.since):
            return False
        main = self._told.main
        if main and not main.figures:
            return True
        if main and any(last_day(base.figure) for base in main.figures):
            is_same = any(last_day(base.figure) and self.same_period(base, held) for base in main.figures)
            return is_same or _is_of(main.statement.subject, held)
        if "time" in self._asked:
            return _is_of(self._asked, held)
        return last_day(held.figure) == self._support.last_fetched.get(series_of(held.figure))

    def _is_named(self, statement: Statement, held: Held) -> bool:
        scene = statement.scene
        return any(_is_of(names, held) for names in (scene.since, scene.heading, scene.sentence))

    def _is_held_back(self, statement: Statement, held: Held) -> bool:
        """Whether the text is telling of one earlier period, so that the newest isn't meant."""
        scene, main = statement.scene, self._told.main
        if not statement.cues.is_past:
            return False
        if "time" in scene.since or "time" in scene.heading:
            return True
        if not main:
            return "time" in self._asked
        if main.statement.scene.paragraph != scene.paragraph or main.statement.cues.is_extreme:
            return False
        moves_on = any(series_of(base.figure) == series_of(held.figure) for base in main.figures)
        return not moves_on and all(period_kind(base.figure) == period_kind(held.figure) for base in main.figures)

    def same_period(self, first: Held, second: Held) -> bool:
        """Two companies' years may have the same name, or end near each other, or each be the newest."""
        if not (last_day(first.figure) and last_day(second.figure)):
            return True
        is_namesake = first.figure.period == second.figure.period
        if first.figure.company == second.figure.company and period_kind(first.figure) == period_kind(second.figure):
            return is_namesake
        is_near = abs(_days(first, second)) < SAME_PERIOD_DAYS
        return is_near or (self._is_newest(second) if self._is_newest(first) else is_namesake)

    def _is_newest(self, held: Held) -> bool:
        return last_day(held.figure) == self._support.newest(held.figure)

    def _steps(self, first: Held, second: Held) -> int:
        """How many of the thread's periods the second is after the first, in one series."""
        ends = {last_day(figure) or date.min for figure in self._support.series.get(series_of(first.figure), ())}
        start, end = last_day(first.figure) or date.min, last_day(second.figure) or date.min
        return sum(start < day <= end for day in ends) - sum(end <= day < start for day in ends)


def _precision(statement: Statement) -> float | None:
    return statement.claim.amount.slack if statement.claim.amount else None


def _has_period(names: Subject) -> bool:
    return "time" in names or "quarter" in names


def _is_of(names: Subject, held: Held) -> bool:
    any_quarter: Subject = {"quarter": held.about.get("quarter", frozenset())}
    return _has_period(names) and period_fits(any_quarter | names, held)


def _days(first: Held, second: Held) -> int:
    return ((last_day(second.figure) or date.min) - (last_day(first.figure) or date.min)).days
