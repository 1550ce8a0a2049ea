"""A thread's evidence, and the search in it for what supports a number."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from operator import itemgetter

from sql_market_agent.checking import gathering
from sql_market_agent.checking.claims import Claim, scaled
from sql_market_agent.checking.cleaning import URL
from sql_market_agent.checking.fitting import sign_fits, subject_fault, unit_fits
from sql_market_agent.checking.held import POWERS, Held, hold, metric_words
from sql_market_agent.checking.vocabulary import Subject, Vocabulary, known_metrics, own_name
from sql_market_agent.evidence import Figure, Passage, Quote, Step
from sql_market_agent.evidence.provenance import address
from sql_market_agent.evidence.units import FRACTION, NUMBER, POINTS
from sql_market_agent.finance.arithmetic import derive

DISTINCTIVE_DIGITS = 3  # a number with fewer can match by chance
MOST_TRIED = 300  # of the numbers that round to one claim


class Support:
    def __init__(
        self, steps: Sequence[Step], user_words: Sequence[str], listed: Callable[[], Mapping[str, str]] = dict
    ) -> None:
        """`listed` gives well-known companies, from name in lower case to symbol, so that a wrong one is noticed."""
        self.steps, self.user_words, self._listed = steps, user_words, listed
        self.results = [step.result for step in steps if step.result]
        self._described: dict[int, Held] = {}

    @cached_property
    def figures(self) -> dict[str, Figure]:
        """By id, those of the newest result first."""
        return {id: figure for result in reversed(self.results) for id, figure in result.citable().items()}

    @cached_property
    def passages(self) -> list[Passage]:
        return [passage for result in self.results for passage in result.passages]

    @cached_property
    def links(self) -> set[str]:
        """The sources' own addresses and the user's. One that only stands in a page's text is no source."""
        sources = [figure.source for figure in self.figures.values()]
        sources += [table.source for result in self.results for table in result.tables if table.source]
        written = [
            url for result in self.results for url in re.findall(r"(?<!\\)\]\((\S+?)\)", result.text.split("```")[0])
        ]
        typed = [url for words in self.user_words for url in URL.findall(words)]
        urls = [*map(address, sources), *(passage.url for passage in self.passages), *written, *typed]
        return {url for url in urls if url and re.match(r"https?://[^/]", url)}

    @cached_property
    def vocabulary(self) -> Vocabulary:
        named = {(figure.company_name, figure.company) for figure in self.figures.values()}
        companies = {name or symbol: symbol for name, symbol in named if symbol}
        tables = [table for result in self.results for table in result.tables]
        companies |= {symbol: symbol for table in tables for symbol in gathering.symbols_in(table)}
        return Vocabulary(companies, self._metric_words, self._listed() if companies or self.passages else {})

    def find(self, claim: Claim, said: Subject) -> Figure | str:
        """The figure that a typed number states, or in a few words why there is none."""
        fault = "no result has this number"
        for held, power in self._near(claim):
            is_vague = held.figure.source.kind in ("quote", "formula") and not held.figure.metric
            if not self._is_telling(claim, said, held, power):
                continue
            # A passage or a bare sum can't overrule a figure that says this number is something else.
            if is_vague and fault.startswith("it is") and _digits(claim) >= DISTINCTIVE_DIGITS:
                continue
            if not (wrong := self._fault(claim, said, held)):
                return _in_whole_units(held.figure, power, claim)
            fault = fault if is_vague or fault.startswith("it is") else wrong
        if claim.amount and claim.amount.unit == POINTS:
            as_fraction = scaled(replace(claim, amount=replace(claim.amount, unit=NUMBER)), -2, FRACTION)
            return self.find(replace(as_fraction, is_change=True), said)
        return fault

    def misuse(self, claim: Claim, said: Subject, figure: Figure) -> str | None:
        """Why a figure that is cited by its id is not what the text says, if it isn't."""
        return self._fault(claim, said, hold(figure, self.vocabulary))

    def sized(self, low: float, high: float) -> Iterator[Held]:
        """The numbers whose size is in a range: figures first, then tables, passages and the user's words."""
        first, last = (
            bisect_left(self._index, low, key=itemgetter(0)),
            bisect_right(self._index, high, key=itemgetter(0)),
        )
        for _, order, describe in sorted(self._index[first:last], key=itemgetter(1))[:MOST_TRIED]:
            if order not in self._described:
                self._described[order] = describe(self.vocabulary)
            yield self._described[order]

    @cached_property
    def _index(self) -> list[tuple[float, int, Callable[[Vocabulary], Held]]]:
        entries = [*map(gathering.in_figure, self.figures.values())]
        entries += (e for step in reversed(self.steps) if step.result for e in gathering.in_step(step, step.result))
        entries += (entry for words in reversed(self.user_words) for entry in gathering.in_users_words(words))
        return sorted(((size, order, describe) for order, (size, describe) in enumerate(entries)), key=itemgetter(0))

    @cached_property
    def _metric_words(self) -> set[str]:
        tables = [table for result in self.results for table in result.tables if table.source and table.rows]
        columns = {
            column.name
            for table in tables
            for column, cell in zip(table.columns, table.rows[0], strict=True)
            if isinstance(cell, int | float)
        }
        return columns | {words for figure in self.figures.values() for words in metric_words(figure)}

    @cached_property
    def _taken(self) -> frozenset[str]:
        return frozenset(name for words in self._metric_words for name in (own_name(words), *known_metrics(words)))

    def _near(self, claim: Claim) -> Iterator[tuple[Held, int]]:
        low, high = claim.reach()
        for power in POWERS:
            near = self.sized(low / 10.0**power, high / 10.0**power)
            yield from ((held, power) for held in near if unit_fits(claim, held, power))

    def _fault(self, claim: Claim, said: Subject, held: Held) -> str | None:
        wrong = "sign" if not sign_fits(claim, held) else subject_fault(claim, said, held, self._taken)
        return wrong and f"it is {held.figure.label} ({held.figure}): the {wrong} doesn't fit"

    def _is_telling(self, claim: Claim, said: Subject, held: Held, power: int) -> bool:
        """Whether a match is more than chance: "6 segments" is not an EPS of 6.13."""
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
    assert claim.amount
    if not power:
        return figure
    expression = f"printed * {10**power}" if power > 0 else f"printed / {10**-power}"
    unit = figure.unit if claim.amount.unit == NUMBER else claim.amount.unit
    whole = derive(
        expression, {"printed": figure}, **figure.model_dump(exclude={"id", "value", "source"}) | {"unit": unit}
    )
    return whole.model_copy(update={"source": figure.source}) if isinstance(figure.source, Quote) else whole
