"""A model's answer, checked: each number becomes a mark that opens its source, or one that says it has none."""

import re
from dataclasses import dataclass

from sql_market_agent.checking.citations import UNKNOWN, printed, tidied
from sql_market_agent.checking.matching import Matching
from sql_market_agent.checking.quotations import misquotations
from sql_market_agent.checking.reading import PROGRAM, statements
from sql_market_agent.checking.support import Support
from sql_market_agent.evidence import Figure
from sql_market_agent.evidence.markup import UNSUPPORTED, unsupported, written_mark

MOST_CHARACTERS = 40_000
_CAN_ECHO = ("python", "sql")  # a model can have these print any words
CUT = "\n\n(The rest of the reply was too long to check, and is left out.)"


@dataclass(frozen=True)
class Checked:
    marked: str
    cited: dict[str, Figure]
    faults: tuple[str, ...]  # what stays marked and why, in words for the model


def check(text: str, support: Support) -> Checked:
    if len(text) > MOST_CHARACTERS:
        text = text[:MOST_CHARACTERS].rpartition(" ")[0] + CUT
    figures = support.figures
    text = tidied(text, figures, support.links)
    text = PROGRAM.sub(lambda program: printed(program[0], figures), text)
    faults = ["A cited id is in no result."] if UNKNOWN in text else []

    sources = [*(f"{passage.title} {passage.text}" for passage in support.passages), *support.user_words]
    sources += [step.result.text for step in support.steps if step.result and step.tool not in _CAN_ECHO]
    for start, end in reversed([*misquotations(text, sources, bool(support.passages))]):
        words = re.sub(r"\]\([^)\s]*\)|[\[\]{}|<]", " ", printed(text[start:end], figures))
        faults.append(f"{words}: no passage has these words")
        text = text[:start] + unsupported(words) + text[end:]

    cited: dict[str, Figure] = {}
    pieces, done = [], 0
    said = [statement for statement in statements(text, support.vocabulary) if statement.claim.cited != UNSUPPORTED]
    matching = Matching(said, support)
    for statement in said:
        claim, found = statement.claim, matching.find(statement)
        written = str(figures[claim.cited]) if claim.cited else text[claim.start : claim.end]
        if isinstance(found, str):
            faults.append(f"{written}: {found}")
            mark = unsupported(written)
        else:
            cited[found.id] = found
            mark = found.mark if claim.cited else written_mark(found.id, written)
        pieces += [text[done : claim.start], mark]
        done = claim.end
    marked = "".join([*pieces, text[done:]])
    return Checked(marked, cited, tuple(faults))
