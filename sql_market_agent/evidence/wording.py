"""An answer's text, with the figures behind its marks."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from sql_market_agent.evidence.answer import Step
from sql_market_agent.evidence.figure import Figure
from sql_market_agent.evidence.markup import MARK, escape


@dataclass(frozen=True)
class Wording:
    marked: str = ""
    cited: Mapping[str, Figure] = field(default_factory=dict)
    error: str | None = None  # set when nothing that was asked for can be given


def failure(message: str) -> Wording:
    return Wording(escape(message), error=message)


def worded(paragraphs: Iterable[str], figures: Mapping[str, Figure]) -> Wording:
    marked = "\n\n".join(dict.fromkeys(filter(None, paragraphs)))
    return Wording(marked, {mark["id"]: figures[mark["id"]] for mark in MARK.finditer(marked) if mark["id"] in figures})


def in_own_words(steps: Sequence[Step], *closing: str) -> Wording:
    """The tools' own sentences and notes, then what failed. It is the answer when no model words one."""
    results = [step.result for step in steps if step.result]
    errors = list(dict.fromkeys(step.error for step in steps if step.error))
    if not results:
        return failure(" ".join([*errors, *closing]))
    said = []
    for result in results:
        said += [result.text, *(note for note in result.notes if note not in result.text)]
    figures = {id: figure for result in results for id, figure in result.citable().items()}
    return worded([*said, *map(escape, [*errors, *closing])], figures)
