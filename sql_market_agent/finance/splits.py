"""True share splits. Price histories also list spin-offs as splits, and those leave per-share values alone."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import date, timedelta
from itertools import pairwise
from statistics import median_low
from typing import NamedTuple

from sql_market_agent.finance.reported import Reported

_FORWARD = (*range(2, 101), *range(105, 1001, 5), 1.5, 2.5, 4 / 3, 1.25)
RATIOS = (*_FORWARD, *(1 / ratio for ratio in _FORWARD))
HALF_CENT = 0.005
# A report can show a declared split some weeks before the shares trade on it.
EARLY = timedelta(days=60)


class Split(NamedTuple):
    day: date  # reports filed from this day on are on the new basis
    ratio: float  # new shares for each old one


class _Change(NamedTuple):
    """EPS for one period fell by a factor between `low` and `high` from one report to a later one."""

    before: date
    low: float
    high: float
    shares: float | None  # the factor by which the share count rose


def later_splits(splits: Iterable[Split], filed: date) -> float:
    return math.prod(split.ratio for split in splits if split.day > filed)


def is_true_split(ratio: float) -> bool:
    """Companies split 4 for 1 or 3 for 2. A spin-off's factor is whatever the two prices made it: 1.281."""
    return any(math.isclose(ratio, known, rel_tol=5e-4) for known in RATIOS)


def splits_in_reports(
    basic: Sequence[Reported], diluted: Sequence[Reported], shares: Sequence[Reported], income: Sequence[Reported]
) -> list[Split]:
    """Splits show as a report that rescales earlier EPS while leaving the income as it was."""
    counts, incomes = ({report_key(fact): fact.value for fact in facts} for facts in (shares, income))
    changes = defaultdict(list)
    for (before, old), (after, new) in [*_revisions(basic), *_revisions(diluted)]:
        if old.value * new.value > 0 and abs((_factor(incomes, old, new) or 1) - 1) < 0.01:
            was, now = abs(old.value), abs(new.value)
            low, high = (was - HALF_CENT) / (now + HALF_CENT), (was + HALF_CENT) / (now - HALF_CENT)
            changes[after].append(_Change(before, low * 0.99, high * 1.01, _factor(counts, old, new)))
    splits: list[Split] = []
    for filed in sorted(changes):
        ratios = [_unexplained(change, later_splits(splits, change.before)) for change in changes[filed]]
        if (ratio := median_low(ratios)) != 1 and ratios.count(ratio) * 2 > len(ratios):
            splits.append(Split(filed, ratio))
    return splits


def with_traded_splits(splits: Sequence[Split], traded: Mapping[date, float], last_filed: date) -> list[Split]:
    """Add the true splits that no report has shown yet."""
    return [*splits] + [
        Split(day, ratio)
        for day, ratio in traded.items()
        if day > last_filed and is_true_split(ratio) and not any(is_same(split, day, ratio) for split in splits)
    ]


def is_same(split: Split, traded: date, ratio: float) -> bool:
    """Whether a split in the reports is the one that the shares began to trade on that day."""
    return math.isclose(split.ratio, ratio, rel_tol=0.01) and traded - EARLY <= split.day <= traded + timedelta(400)


def _revisions(eps: Sequence[Reported]) -> Iterator[tuple[tuple[date, Reported], ...]]:
    """Each value with the next report's for the same period, and their filing dates."""
    versions: dict[tuple[date | None, date], dict[date, Reported]] = defaultdict(dict)
    for fact in eps:
        if fact.source.filed and abs(fact.value) > 2 * HALF_CENT:
            versions[fact.start, fact.end].setdefault(fact.source.filed, fact)
    for by_day in versions.values():
        yield from pairwise(sorted(by_day.items()))


def report_key(fact: Reported) -> tuple[date | None, date, date | None]:
    return fact.start, fact.end, fact.source.filed


def _factor(
    values: Mapping[tuple[date | None, date, date | None], float], old: Reported, new: Reported
) -> float | None:
    was, now = values.get(report_key(old)), values.get(report_key(new))
    return now / was if was and now else None


def _unexplained(change: _Change, known: float) -> float:
    """The split that a change shows beyond those known, or 1."""
    low, high = change.low / known, change.high / known
    if low <= 1 <= high or change.low <= 1 <= change.high:
        return 1
    counted = change.shares / known if change.shares and low <= change.shares / known <= high else None
    guess = counted or math.sqrt(low * high)
    nearest = min(RATIOS, key=lambda ratio: abs(math.log(ratio / guess)))
    if counted:  # a stock dividend, such as 21 for 20, is a split too
        return nearest if abs(nearest / counted - 1) < 0.01 else round(counted, 2) if counted > 1.02 else 1
    # With a share count that stayed as it was, it is a correction.
    return nearest if low <= nearest <= high and not (change.shares and abs(change.shares / known - 1) < 0.01) else 1
