"""A number, with all that its sentence says of it."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from sql_market_agent.checking.claims import Claim
from sql_market_agent.checking.cues import Cues
from sql_market_agent.checking.mention import Subject, subject_of
from sql_market_agent.checking.movements import Movement, changes_beside_levels, movements
from sql_market_agent.checking.periods import QUARTERS, fixed
from sql_market_agent.checking.relative import Relative
from sql_market_agent.checking.subjects import Sentence


@dataclass(frozen=True)
class Scene:
    """What the text names around a number, without saying that the number is of it."""

    paragraph: int = 0  # where it starts
    heading: Subject = field(default_factory=dict)  # with those above it
    since: Subject = field(default_factory=dict)  # in the sentences since the last number
    opening: Subject = field(default_factory=dict)  # in the first sentence that names a company
    sentence: Subject = field(default_factory=dict)


@dataclass(frozen=True)
class Statement:
    claim: Claim  # its places are in the whole text
    subject: Subject
    sentence: int  # where its sentence or row starts
    times: frozenset[str]  # every fixed period that its sentence names
    scene: Scene
    cues: Cues
    when: frozenset[Relative] = frozenset()  # its period, if only words such as "last year" give it
    movement: Movement | None = None  # on the second of its two numbers
    either: Subject = field(default_factory=dict)  # a period that may be that of either end of the movement


def statements_in(sentence: Sentence, offset: int, setting: Subject, scene: Scene) -> Iterator[Statement]:
    """Those of one sentence or cell, which starts at `offset`. `setting` is what its heading, row or column names."""
    claims, mentions = sentence.claims, sentence.mentions
    times = fixed(setting.get("time", ())).union(*(fixed(one.names) for one in mentions if one.kind == "time"))
    placed = [replace(claim, start=claim.start + offset, end=claim.end + offset) for claim in claims]
    named = subject_of(mention for mention in mentions if mention.kind == "metric")
    named |= {"time": times} if times else {}
    scene, cues = replace(scene, sentence=sentence.topic() | named), sentence.cues()
    scenes = [scene, *[replace(scene, since={})] * len(claims)]
    said = {
        claim: _dated(Statement(placed[index], subject, offset, times, scenes[index], cues[index]))
        for index, (claim, subject) in enumerate(zip(claims, sentence.subjects(setting), strict=True))
    }
    for change in changes_beside_levels(sentence.bare, claims):
        if not (said[change].when or "time" in said[change].subject):
            said[change] = replace(said[change], when=frozenset({Relative("same")}))
    for movement in movements(sentence.bare, claims):
        if movement.old.start < movement.new.start:  # it may have started from any period
            said[movement.old] = replace(said[movement.old], cues=replace(said[movement.old].cues, same_period=False))
        second = max(movement.old, movement.new, key=lambda claim: claim.start)
        said[second] = _moved(said[movement.old], said[movement.new], movement.direction)
    yield from said.values()


def _dated(statement: Statement) -> Statement:
    """With its relative periods set apart. A fixed one overrules them: "last year (2024)"."""
    subject = dict(statement.subject)
    times = subject.pop("time", frozenset())
    if fixed(times):
        return replace(statement, subject=subject | {"time": fixed(times)})
    when = frozenset(filter(None, map(Relative.named, times)))
    if any(period.months % 12 for period in when):  # so it isn't the quarter that was named before
        subject["quarter"] = QUARTERS
    return replace(statement, subject=subject, when=when)


def _moved(old: Statement, new: Statement, direction: str | None) -> Statement:
    """The second of the two, with its movement. In "rose to B from A in 2024", the year may be that of either."""
    times = {old.subject.get("time"), new.subject.get("time")} - {None}
    movement = Movement(old.claim, new.claim, direction, is_dated=len(times) == 2)
    if old.claim.start < new.claim.start:
        return replace(new, movement=movement)
    period: Subject = {kind: names for kind, names in old.subject.items() if kind in ("time", "quarter")}
    if new.when or old.when or any(new.subject.get(kind, names) != names for kind, names in period.items()):
        return replace(old, movement=movement)
    rest = {kind: names for kind, names in old.subject.items() if kind not in period}
    return replace(old, subject=rest, movement=movement, either=period)
