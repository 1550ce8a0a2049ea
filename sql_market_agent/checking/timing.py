"""Whether a figure's date is what the text says of it: "last year", "a quarter earlier", "fell from A to B"."""

import re
from collections.abc import Callable, Sequence
from datetime import date, timedelta

from sql_market_agent.checking.fitting import period_fits
from sql_market_agent.checking.held import Held, last_day, period_kind, series_of
from sql_market_agent.checking.relative import Relative
from sql_market_agent.checking.statement import Statement
from sql_market_agent.checking.support import Support

REPORTED_WITHIN = 4  # months after its end, by which a period's report is out

_COUNTED_BACK = ("ago", "earlier", "prior")
_COUNTED = (*_COUNTED_BACK, "last", "later", "next", "same")  # from another number's period


class Timing:
    """A number whose figure has no date passes, and so does one with nothing to be dated against."""

    def __init__(
        self, statements: Sequence[Statement], support: Support, candidates: Callable[[Statement], Sequence[Held]]
    ) -> None:
        """`candidates` gives the figures that a statement can be of, whatever their timing."""
        self._support, self._candidates = support, candidates
        self._sentences: dict[int, list[Statement]] = {}
        for statement in statements:
            self._sentences.setdefault(statement.sentence, []).append(statement)
        self._previous = dict(zip([*self._sentences][1:], self._sentences.values(), strict=False))

    def fault(self, statement: Statement, held: Held) -> str | None:
        """What doesn't fit, if anything."""
        end = last_day(held.figure)
        if end and statement.when and not any(self._fits(when, statement, held, end) for when in statement.when):
            return "period"
        if not (movement := statement.movement):
            return None
        is_old = movement.old.start == statement.claim.start
        other = (movement.new if is_old else movement.old).start
        others = [one for one in self._sentences[statement.sentence] if one.claim.start == other]
        faults = [
            _movement_fault(statement, *((held, partner) if is_old else (partner, held)))
            for one in others
            for partner in self._candidates(one)
        ]
        return faults[0] if faults and all(faults) else None

    def _fits(self, when: Relative, statement: Statement, held: Held, end: date) -> bool:
        today, period = self._support.today, held.figure.period or ""
        newest = self._support.newest(held.figure)
        is_last_reported = end == newest and _months(end, today) <= (when.months or 12) + REPORTED_WITHIN
        is_from_now = _is_back(when, end, [newest, today])
        bases = self._bases(when, statement, held) if when.way in _COUNTED else []
        match when.way:
            case "latest" | "now":
                return end == newest
            case "this":
                return _is_of_year(held, end, today.year) or (is_last_reported and "FY" in period)
            case "to date":  # a report's own year to date may be of any year
                return end.year == today.year or not re.fullmatch(r"(?:FY)?\d{4}", period)
            case "last":
                is_whole = not period.endswith("to date") and (when.months == 3 or not period.startswith("Q"))
                is_compared = _is_back(when, end, bases) and not self._opens(statement)
                return (is_last_reported and is_whole) or is_compared or _is_by_calendar(when, held, end, today)
            case "ago":
                return is_from_now or (_is_back(when, end, bases) if bases else _is_by_calendar(when, held, end, today))
            case "earlier" | "prior" if is_from_now and self._opens(statement):
                return True
        return not bases or _is_back(when, end, bases)

    def _bases(self, when: Relative, statement: Statement, held: Held) -> list[date]:
        """The ends of the like periods that it may be counted from; none, if the sentence names one with no number."""
        near = [one for one in self._sentences[statement.sentence] if one is not statement]
        if when.way in ("same", "ago"):  # only "the year before" can count back from a period that was counted back to
            near = [one for one in near if not any(other.way in _COUNTED_BACK for other in one.when)]
        if when.way != "same" and self._opens(statement):
            near = [one for one in near if one.when != statement.when] + self._previous.get(statement.sentence, [])
        kind = held.figure.company, period_kind(held.figure)
        anchors = [anchor for one in near for anchor in self._candidates(one)]
        like = [anchor for anchor in anchors if (anchor.figure.company, period_kind(anchor.figure)) == kind]
        if when.way == "same":
            levels = held.through | {(held.figure.metric or "").removesuffix("_growth")}
            like = [anchor for anchor in like if anchor.figure.metric in levels]
        dated = {time for anchor in [held, *like] for time in anchor.about.get("time", ())}
        return [end for anchor in like if (end := last_day(anchor.figure))] if statement.times <= dated else []

    def _opens(self, statement: Statement) -> bool:
        """Whether no number of another period comes before it in its sentence."""
        before = (one for one in self._sentences[statement.sentence] if one.claim.start < statement.claim.start)
        return all(one.when == statement.when for one in before)


def _movement_fault(statement: Statement, old: Held, new: Held) -> str | None:
    assert statement.movement
    if not (period_fits(statement.either, old) or period_fits(statement.either, new)):
        return "period"
    if series_of(old.figure)[:2] != series_of(new.figure)[:2] or old.figure.unit != new.figure.unit:
        return None
    first, last = last_day(old.figure), last_day(new.figure)
    if old.figure == new.figure or (first and last and first > last and not statement.movement.is_dated):
        return "order"
    start, end = old.figure.value, new.figure.value
    went = "up" if end > start else "down"
    is_plain = start > 0 and end > 0 and start != end  # a loss can grow by falling
    return "direction" if is_plain and statement.movement.direction not in (None, went) else None


def _is_back(when: Relative, end: date, bases: Sequence[date]) -> bool:
    return any(abs(_months(end, base) - when.months) <= 1 for base in bases)  # fiscal periods end on varying days


def _is_by_calendar(when: Relative, held: Held, end: date, today: date) -> bool:
    if when.months % 12 == 0:
        return _is_of_year(held, end, today.year - when.months // 12)
    next_quarter = today.replace(month=today.month - (today.month - 1) % 3, day=1) + timedelta(91)
    return _is_back(when, end, [next_quarter])


def _is_of_year(held: Held, end: date, year: int) -> bool:
    return end.year == year or str(year) in held.about.get("time", ())


def _months(start: date, end: date) -> int:
    return round((end - start).days / 30.44)
