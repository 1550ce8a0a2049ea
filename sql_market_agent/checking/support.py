"""A thread's evidence: every number, passage and address that a model's words may rest on."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from datetime import date
from functools import cached_property
from operator import itemgetter

from sql_market_agent.checking import gathering
from sql_market_agent.checking.cleaning import URL
from sql_market_agent.checking.held import Held, Series, hold, last_day, metric_words, series_of
from sql_market_agent.checking.vocabulary import Vocabulary, known_metrics, own_name
from sql_market_agent.evidence import Figure, Passage, Step
from sql_market_agent.evidence.provenance import address

DISTINCTIVE_DIGITS = 3  # a number with fewer can match by chance
MOST_TRIED = 300  # of the numbers that round to one claim


class Support:
    def __init__(
        self,
        steps: Sequence[Step],
        user_words: Sequence[str],
        today: date,
        listed: Callable[[], Mapping[str, str]] = dict,
    ) -> None:
        """`listed` gives well-known companies, from name in lower case to symbol, so that a wrong one is noticed."""
        self.steps, self.user_words, self.today, self._listed = steps, user_words, today, listed
        self.results = [step.result for step in steps if step.result]
        self._described: dict[int, Held] = {}
        self._held: dict[str, Held] = {}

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

    @cached_property
    def metrics(self) -> frozenset[str]:
        """The names of all that the thread's figures and columns measure."""
        return frozenset(name for words in self._metric_words for name in (own_name(words), *known_metrics(words)))

    @cached_property
    def series(self) -> dict[Series, list[Figure]]:
        """The figures that have a date, oldest first."""
        found: dict[Series, list[Figure]] = {}
        for figure in _by_date(self.figures.values()):
            found.setdefault(series_of(figure), []).append(figure)
        return found

    def newest(self, figure: Figure) -> date:
        """The last day that the thread has in a figure's series."""
        return max(last_day(one) or date.min for one in [figure, *self.series.get(series_of(figure), [])[-1:]])

    @cached_property
    def last_fetched(self) -> dict[Series, date]:
        """The last day of each series, in the last result to have it."""
        return {
            series_of(figure): last_day(figure) or date.min
            for result in self.results
            for figure in _by_date(result.citable().values())
        }

    def held(self, id: str) -> Held:
        if id not in self._held:
            self._held[id] = hold(self.figures[id], self.vocabulary)
        return self._held[id]

    def sized(self, low: float, high: float) -> Iterator[Held]:
        """The numbers whose size is in a range: figures first, then tables, passages and the user's words."""
        first = bisect_left(self._index, low, key=itemgetter(0))
        last = bisect_right(self._index, high, key=itemgetter(0))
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


def _by_date(figures: Iterable[Figure]) -> list[Figure]:
    return sorted(filter(last_day, figures), key=lambda figure: last_day(figure) or date.min)
