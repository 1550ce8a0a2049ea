"""Which rows of a statement add up to which. It is how we know that they were read rightly, and their signs."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain

from sql_market_agent.documents.figures.grid import Row

MOST_MIXED_PARTS = 9  # every mix of signs is tried for up to so many rows
MOST_PARTS = 60
MOST_ROUNDING = 3  # in the last printed digit
TELLING = 100  # smaller numbers can add up by chance

_TOTAL = re.compile(r"(?i)^$|^total|\b(?:net cash|cash (?:provided|used|from|generated)).*activities")
_SUBTOTAL = re.compile(
    r"(?i)^$|total|^gross|\bnet (?:\(|cash|income|earnings|loss|profit|sales|revenue|interest|increase|decrease|change)"
    r"|^(?:operating )?\(?(?:income|earnings|profit|loss)(?! tax)|\b(?:income|earnings|profit|loss)\)? before"
    r"|cash .*(?:activities|operations)\W*$|in cash"
)

Values = tuple[int, ...]
Attempt = tuple[bool, tuple[int, ...], Values]  # whether it is a plain one, the signs, and the sum in each column


@dataclass(frozen=True)
class Sum:
    total: int  # rows are known by their place in the statement
    parts: dict[int, int]  # each with its sign
    holds: tuple[bool, ...]  # in each column


@dataclass(frozen=True)
class Totals:
    sums: tuple[Sum, ...]

    @property
    def found(self) -> list[Sum]:
        return [one for one in self.sums if any(one.holds)]

    def in_doubt(self, row: int, column: int) -> bool:
        """It is in a sum that fails, and in none that holds."""
        verdicts = [one.holds[column] for one in self.sums if row == one.total or row in one.parts]
        return bool(verdicts) and not any(verdicts)

    def path(self, row: int) -> dict[int, int]:
        """Each total that the row goes into, nearest first, with the sign that it has there."""
        path, sign = {}, 1
        for one in self.found:
            if row in one.parts:
                row, sign = one.total, sign * one.parts[row]
                path[row] = sign
        return path


def find_totals(rows: dict[int, Row]) -> Totals:
    """Each row is tried as the sum of the rows just above it, and then stands for them."""
    places = max((cell.places for row in rows.values() for cell in row.cells if cell), default=0)
    values = {at: tuple(int(c.value.scaleb(places)) if c else 0 for c in row.cells) for at, row in rows.items()}
    sums: list[Sum] = []
    standing: list[int] = []
    for at, row in rows.items():
        failed = {part for one in sums if not any(one.holds) for part in one.parts}
        choices = [standing, *([[part for part in standing if part not in failed]] if failed else [])]
        found = next(filter(None, (_sum(at, row, above[-MOST_PARTS:], values) for above in choices)), None)
        if found:
            sums.append(found)
            standing = [part for part in standing if part < min(found.parts)]
        elif _TOTAL.search(row.caption) and len(parts := _section(standing, rows, sums)) > 1 and any(values[at]):
            sums.append(Sum(at, dict.fromkeys(parts, 1), (False,) * len(row.cells)))
        standing.append(at)
    return Totals(tuple(sums))


def _section(standing: list[int], rows: dict[int, Row], sums: list[Sum]) -> list[int]:
    """The rows since the last total or section title."""
    parts: list[int] = []
    for at in reversed(standing):
        if any(one.total == at for one in sums) or _TOTAL.search(rows[at].caption):
            break
        parts.append(at)
        if rows[at].opens_section:
            break
    return parts


def _sum(at: int, row: Row, above: list[int], values: dict[int, Values]) -> Sum | None:
    """A row whose caption names no total must match exactly, and be too large to match by chance."""
    total, parts = values[at], [values[part] for part in above]
    named, is_net = bool(_SUBTOTAL.search(row.caption)), bool(re.search(r"(?i)\bnet\b", row.caption))
    size = max(map(abs, total))
    if not size or not (named or size >= TELLING or (is_net and len(total) > 1)):
        return None
    attempts = chain(_plain_sums(parts, named or is_net), _mixed_sums(parts) if named else ())
    matches = []
    for is_plain, signs, reached in attempts:
        misses = [abs(one - other) for one, other in zip(reached, total, strict=True)]
        if min(misses) > MOST_ROUNDING or (len(signs) == 1 and (any(misses) or not _TOTAL.search(row.caption))):
            continue
        rounding = (MOST_ROUNDING if is_plain else 1) if named or size >= TELLING**2 else 0
        holds = _within_rounding(misses, parts[-len(signs) :], rounding)
        telling = sum(not miss and abs(value) >= TELLING for miss, value in zip(misses, total, strict=True))
        if all(holds) or (named and telling >= (1 if is_plain else 2)):
            found = Sum(at, dict(zip(above[-len(signs) :], signs, strict=True)), holds)
            matches.append(((sum(holds), is_plain or not any(misses), misses.count(0)), found))
            if not any(misses):
                break
    return _with_empty_rows(max(matches, key=lambda match: match[0])[1], above, values) if matches else None


def _within_rounding(misses: list[int], parts: list[Values], most: int) -> tuple[bool, ...]:
    """In each column. Each part may be off by a half, but a sum of small numbers must be exact."""
    largest = [max(map(abs, column)) for column in zip(*parts, strict=True)]
    return tuple(
        miss <= min(most, (len(parts) + 1) // 2, size // 20) for miss, size in zip(misses, largest, strict=True)
    )


def _plain_sums(above: Sequence[Values], differences: bool) -> Iterator[Attempt]:
    """The last rows, fewest first: all added, or the first less the others."""
    rest = (0,) * len(above[0]) if above else ()
    for count, first in enumerate(reversed(above)):
        yield True, (1,) * (count + 1), _added(rest, first, 1)
        if differences:
            yield True, (1, *(-1,) * count), _added(first, rest, -1)
        rest = _added(rest, first, 1)


def _mixed_sums(above: Sequence[Values]) -> Iterator[Attempt]:
    sums: dict[tuple[int, ...], Values] = {(): (0,) * len(above[0])} if above else {}
    for first in reversed(above[-MOST_MIXED_PARTS:]):
        sums = {(sign, *signs): _added(held, first, sign) for sign in (1, -1) for signs, held in sums.items()}
        yield from ((False, signs, reached) for signs, reached in sums.items())


def _added(one: Values, other: Values, sign: int) -> Values:
    return tuple([a + sign * b for a, b in zip(one, other, strict=True)])


def _with_empty_rows(found: Sum, above: list[int], values: dict[int, Values]) -> Sum:
    """A row of dashes at the top of a section is a part of its total too."""
    parts = found.parts
    for at in reversed(above[: -len(parts)]):
        if any(values[at]):
            break
        parts = {at: 1} | parts
    return Sum(found.total, parts, found.holds)
