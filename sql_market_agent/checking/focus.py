"""What a sentence leaves unnamed, a reader takes from the text before it: its company, metric, segment and period."""

from collections.abc import Iterable

from sql_market_agent.checking.fitting import metric_fits
from sql_market_agent.checking.held import Held
from sql_market_agent.checking.mention import PORTFOLIO, Kind
from sql_market_agent.checking.period_in_hand import Later, PeriodInHand
from sql_market_agent.checking.statement import Statement
from sql_market_agent.checking.support import Support
from sql_market_agent.checking.told import Read, Told, figures_in
from sql_market_agent.checking.vocabulary import PEERS
from sql_market_agent.finance.catalogue import catalogue


class Focus:
    def __init__(self, support: Support, told: Told, later: Later) -> None:
        self._support, self._told = support, told
        self._period = PeriodInHand(support, told, later)

    def fault(self, statement: Statement, held: Held) -> str | None:
        """The kind of name that a reader would take to be another."""
        said, cues = statement.subject, statement.cues
        if not held.figure.metric:
            return None
        if not self._part_fits(statement, held):
            return "segment"
        is_named = "company" in said or "part" in held.about or PEERS in said.get("part", ())
        if cues.same_company and not is_named and not self._company_fits(statement, held):
            return "company"
        if cues.same_metric and "metric" not in said and not self._metric_fits(statement, held):
            return "metric"
        return None if self._period.fits(statement, held) else "period"

    def _part_fits(self, statement: Statement, held: Held) -> bool:
        """A segment's figure needs the text to be on that segment. The first number after its name is no total."""
        said, scene = statement.subject, statement.scene
        if "part" in held.about:
            before = self._told.previous(statement) + self._told.in_sentence(statement)
            named = [said, scene.since, scene.heading, scene.sentence, *(read.statement.scene.since for read in before)]
            spoken = _names("part", before).union(*(names.get("part", ()) for names in named))
            return not statement.cues.same_company or bool(spoken & held.about["part"])
        if not statement.cues.same_metric or said.get("part") == self._support.vocabulary.segments:
            return True
        given = _names("part", self._told.in_sentence(statement)) | ({PEERS} if "company" in said else set())
        return said.get("part", frozenset()) <= given

    def _company_fits(self, statement: Statement, held: Held) -> bool:
        if not (own := _companies(held)):
            return True
        if statement.cues.is_compared and (bases := self._told.bases(statement, held)):
            return any(_companies(base) & own or self._period.same_period(base, held) for base in bases)
        spoken = self._spoken_of("company", statement)
        if spoken and (not self._told.main or self._told.main.statement.scene.paragraph != statement.scene.paragraph):
            spoken |= statement.scene.opening.get("company", frozenset())
        return not spoken or bool(own & spoken)

    def _metric_fits(self, statement: Statement, held: Held) -> bool:
        if statement.cues.is_extreme and held.figure.metric not in catalogue():
            return True  # a price's high is a metric of its own
        return metric_fits(statement.claim, self._spoken_of("metric", statement), held, self._support.metrics)

    def _spoken_of(self, kind: Kind, statement: Statement) -> frozenset[str]:
        """The companies or the metrics that a reader has in mind; none, if a marked number leaves that unknown."""
        scene, before = statement.scene, self._told.in_sentence(statement)
        if not before or statement.cues.is_listed:  # "those were $5B and $9B"
            before = self._told.previous(statement) + before
        if any(not read.figures for read in before) and kind not in scene.since:
            return frozenset()
        if kind == "company" and not statement.cues.is_listed:
            before = [read for read in before if not read.statement.cues.is_compared]
        told = [read.statement.scene.sentence.get(kind, ()) for read in before if kind == "company"]
        spoken = scene.since.get(kind) or _names(kind, before).union(*told)
        return spoken.union(scene.heading.get(kind, ()), scene.sentence.get(kind, ()))


def _companies(held: Held) -> frozenset[str]:
    return held.about.get("company", frozenset({PORTFOLIO} if held.figure.label.startswith(PORTFOLIO) else ()))


def _names(kind: Kind, reads: Iterable[Read]) -> frozenset[str]:
    figures = figures_in(reads)
    return frozenset().union(*(_companies(h) if kind == "company" else h.about.get(kind, ()) for h in figures))
