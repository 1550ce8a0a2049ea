"""One line item's reported values: which tag stands for it, which version is the latest, and which can be combined."""

import math
from collections import defaultdict, deque
from collections.abc import Iterable, Iterator, Sequence
from datetime import date
from itertools import groupby, pairwise
from statistics import median
from typing import NamedTuple

from sql_market_agent.finance.catalogue import Metric
from sql_market_agent.finance.fiscal import DAY, FiscalCalendar, Span
from sql_market_agent.finance.reported import Reported
from sql_market_agent.finance.splits import Split, later_splits

ROUNDING = 0.001  # two versions this close are the same value
RECLASSIFIED = 0.02  # with no common basis, versions this close can still be combined
MOST_TERMS = 4
NEARBY_DAYS = 400
LONGEST_QUARTER = 120  # days


class Version(NamedTuple):
    filed: date
    span: Span  # a balance has its day twice
    value: float  # with the catalogue's sign, and after any later splits
    rank: int  # of its tag
    sign: int
    split: float  # the product of later splits
    reported: Reported


Terms = list[tuple[int, Version]]  # each with +1 or -1


class LineItem:
    def __init__(
        self, metric: Metric, tagged: Iterable[tuple[int, int, Reported]], calendar: FiscalCalendar, splits: list[Split]
    ) -> None:
        """`tagged` has the rank and sign of each value's tag."""
        self.metric = metric
        self._unlike: set[tuple[int, int, date]] = set()  # two tags with different values for a period ending then
        self._beaten: set[tuple[int, date, date]] = set()  # a tag that lost, in a report, for a period ending then
        found = sorted(_versions(metric, tagged, calendar, splits), key=lambda version: version[:2])
        self.versions: dict[Span, list[Version]] = defaultdict(list)  # oldest first
        best = [self._best(list(same)) for _, same in groupby(found, key=lambda version: version[:2])]
        # A quarter may have only a narrower tag, which the year to date shows to be so. It is better derived.
        best = [one for one in best if metric.kind != "flow" or (one.rank, one.filed, one.span[1]) not in self._beaten]
        for version in _well_scaled(best):
            earlier = self.versions[version.span]
            if not earlier or self._replaces(version, earlier[-1]):
                earlier.append(version)
        self.versions = dict(self.versions)
        if metric.kind == "flow" and metric.unit == "per_share":
            self.versions = _without_rates(self.versions)
        self._restatements: dict[float, list[date]] = {}

    def version(self, span: Span, until: date, first: bool = False) -> Version | None:
        """The latest value filed by `until`, or the first."""
        versions = self.versions.get(span, [])
        return next((found for found in (versions if first else reversed(versions)) if found.filed <= until), None)

    def overlaps(self, span: Span, until: date) -> bool:
        return any(
            opening < span[1] and closing > span[0] and versions[0].filed <= until
            for (opening, closing), versions in self.versions.items()
        )

    def restatements(self, tolerance: float = ROUNDING) -> list[date]:
        """The days on which a report began a new basis. Bringing an older period onto that basis begins no other."""
        if tolerance not in self._restatements:
            changes = sorted(
                (new.filed, old.filed)
                for versions in self.versions.values()
                for old, new in pairwise(versions)
                if self.differ(old, new, tolerance)
            )
            days: list[date] = []
            for filed, replaced in changes:
                if not days or replaced >= days[-1]:
                    days.append(filed)
            self._restatements[tolerance] = days
        return self._restatements[tolerance]

    def differ(self, one: Version, other: Version, tolerance: float = ROUNDING) -> bool:
        cents = 0.0051 * (1 / one.split + 1 / other.split) if self.metric.unit == "per_share" else 0
        return abs(one.value - other.value) > tolerance * max(abs(one.value), abs(other.value)) + cents

    def terms(self, span: Span, until: date, tolerance: float, first: bool = False) -> Terms | None:
        """The fewest values, all on one basis, that add up to a period: a year less nine months, say."""
        starts = [date.min, *(day for day in self.restatements(tolerance) if day <= until)]
        bases = list(zip(starts, [*(day - DAY for day in starts[1:]), until], strict=True))
        near = [other for other in self.versions if abs((other[1] - span[1]).days) < 2 * NEARBY_DAYS]
        for since, last_day in bases if first else reversed(bases):
            latest = (self.version(other, last_day) for other in near)
            if terms := self._path(span, [version for version in latest if version and version.filed >= since]):
                return terms
        return None

    def _path(self, span: Span, versions: Sequence[Version]) -> Terms | None:
        """Each value is a step from its opening to its closing, or backwards. Breadth first, the newest step first."""
        steps = defaultdict(list)
        for version in sorted(versions, key=lambda version: version.filed, reverse=True):
            opening, closing = version.span
            steps[opening].append((closing, 1, version))
            steps[closing].append((opening, -1, version))
        queue: deque[tuple[date, Terms]] = deque([(span[0], [])])
        seen = {span[0]}
        while queue:
            day, terms = queue.popleft()
            if day == span[1]:
                return sorted(terms, key=lambda term: -term[0])
            for reached, sign, version in steps[day] if len(terms) < MOST_TERMS else ():
                if reached not in seen and not any(self._are_unlike(version, other) for _, other in terms):
                    seen.add(reached)
                    queue.append((reached, [*terms, (sign, version)]))
        return None

    def _best(self, rivals: list[Version]) -> Version:
        """Of one report's values for one period, that of the best tag."""
        if len(rivals) == 1:
            return rivals[0]
        least = max(abs(version.value) for version in rivals) / 2 if self.metric.is_total else 0
        best = min(rivals, key=lambda version: (abs(version.value) < least, version.rank))
        others = [rival for rival in rivals if self.differ(best, rival)]
        self._unlike |= {(best.rank, rival.rank, best.span[1]) for rival in others}
        self._beaten |= {(rival.rank, best.filed, best.span[1]) for rival in others if rival.rank > best.rank}
        return best

    def _replaces(self, new: Version, old: Version) -> bool:
        """Not if the later report has only a narrower tag, or forgot to adjust the value for a split."""
        is_narrower = old.rank < new.rank and self._are_unlike(old, new)
        return not is_narrower and (new.split == old.split or new.reported.value != old.reported.value)

    def _are_unlike(self, one: Version, other: Version) -> bool:
        return one.rank != other.rank and any(
            {best, rival} == {one.rank, other.rank} and abs((day - other.span[1]).days) < NEARBY_DAYS
            for best, rival, day in self._unlike
        )


def _without_rates(versions: dict[Span, list[Version]]) -> dict[Span, list[Version]]:
    """Some companies tag the quarterly dividend as the year's too. One such period shows the habit."""
    quarters = {span: found[-1].value for span, found in versions.items() if (span[1] - span[0]).days < LONGEST_QUARTER}

    longer = {span: found[-1].value for span, found in versions.items() if span not in quarters}
    own = {span: [value for part, value in quarters.items() if span[0] <= part[0] < span[1]] for span in longer}
    if not any(value < 0.7 * sum(own[span]) for span, value in longer.items()):
        return versions
    rates = {span: quarters[min(quarters, key=lambda part: abs(part[1] - span[1]))] for span in longer}
    return {span: found for span, found in versions.items() if span in quarters or longer[span] > 1.5 * rates[span]}


def _well_scaled(versions: list[Version]) -> list[Version]:
    """Without the values of a report that tagged them in thousands or millions, as its repeat of a period shows."""
    last: dict[Span, Version] = {}
    slips = []
    for version in (version for version in versions if version.value):
        earlier, last[version.span] = last.get(version.span, version), version
        if earlier.value != version.value and _is_slip(earlier.value / version.value):
            slips.append((earlier, version))
    if not slips:
        return versions
    usual = median(abs(version.value) for version in versions if version.value)
    wrong = {max(pair, key=lambda version: _orders_apart(version.value, usual)).filed for pair in slips}
    return [one for one in versions if not (one.filed in wrong and one.value and _orders_apart(one.value, usual) > 1.5)]


def _is_slip(ratio: float) -> bool:
    return any(math.isclose(max(ratio, 1 / ratio), scale, rel_tol=0.005) for scale in (1e3, 1e6))


def _orders_apart(value: float, other: float) -> float:
    return abs(math.log10(abs(value / other)))


def _versions(
    metric: Metric, tagged: Iterable[tuple[int, int, Reported]], calendar: FiscalCalendar, splits: list[Split]
) -> Iterator[Version]:
    power = {"per_share": -1, "shares": 1}.get(metric.unit, 0)
    for rank, sign, reported in tagged:
        if (reported.start is None) != (metric.kind == "balance"):
            continue
        closing = calendar.snap(reported.end)
        opening = calendar.snap(reported.start - DAY) if reported.start else closing
        if opening and closing and (reported.start is None or opening < closing):
            filed = reported.source.filed or date.min
            split = later_splits(splits, filed) if power else 1
            yield Version(filed, (opening, closing), reported.value * sign * split**power, rank, sign, split, reported)
