"""The risks that an annual report gives most space to, and what changed in them."""

from sql_market_agent.agents.research.business import cited, opening
from sql_market_agent.documents.comparing import Change, Comparison, compare
from sql_market_agent.documents.document import Document
from sql_market_agent.documents.sections import Section
from sql_market_agent.documents.terms import stems
from sql_market_agent.errors import NoDataError
from sql_market_agent.evidence import Result, escape
from sql_market_agent.evidence.markup import link
from sql_market_agent.evidence.writing import Writing
from sql_market_agent.tools.context import Context
from sql_market_agent.tools.filing.changes import changes
from sql_market_agent.tools.filing.source import Opened, open_other
from sql_market_agent.tools.filing.text import section_in

MOST_RISKS = 5
MOST_CHANGES = 4
FEWEST_NEW_WORDS = 3


def main_risks(opened: Opened) -> Result:
    document, section = section_in(opened, "risk factors")
    comparison = compare(section, section)
    if not comparison.by_heading:
        raise NoDataError(f"The risk factors of {document.title} have no headings that could be listed.")
    points = sorted((change.point for change in comparison.changes), key=lambda point: -len(point.text))
    say = Writing()
    say.add(f"The risks that take the most space in the {link(document.title, document.url or '')}, in its own words:")
    say.bullets([f"{escape(opening([p.heading]))} ({cited(document, p.heading, p.page)})" for p in points[:MOST_RISKS]])
    return say.result()


def risk_changes(context: Context, opened: Opened) -> Result:
    later = section_in(opened, "risk factors")
    earlier = section_in(open_other(context, opened, "previous", None), "risk factors")
    counted, comparison, say = changes(later, earlier), compare(earlier[1], later[1]), Writing()
    added, dropped, reworded, unchanged = map(say, counted.figures)
    say.add(
        f"{'Risk factors' if comparison.by_heading else 'Paragraphs'}, against the report for {earlier[0].period_end}:",
        f"{added} added, {dropped} dropped, {reworded} reworded and {unchanged} unchanged.",
    )
    shown = [*comparison.of("added")[:3], *comparison.of("dropped")[:2]]
    quoted = _new_wording(comparison, earlier[1], MOST_CHANGES - len(shown[:3]))
    points = [_change(one, one.point.heading, earlier if one.kind == "dropped" else later) for one in shown]
    say.bullets([*points, *(_change(change, sentence, later) for sentence, change in quoted.items())])
    return say.result(tables=tuple(table.model_copy(update={"detail": True}) for table in counted.tables))


def _new_wording(comparison: Comparison, earlier: Section, most: int) -> dict[str, Change]:
    """Each sentence has the most words that neither last year's section nor one chosen before it used."""
    known = _words(" ".join(paragraph.text for paragraph in earlier.paragraphs))
    new = {sentence: change for change in comparison.of("reworded") for sentence in change.new_sentences}
    chosen: dict[str, Change] = {}
    while new and len(chosen) < most:
        sentence = max(new, key=lambda one: len(_words(opening([one])) - known))
        if len(_words(sentence) - known) < FEWEST_NEW_WORDS:
            break
        chosen[sentence] = new.pop(sentence)
        known |= _words(sentence)
    return chosen


def _change(change: Change, words: str, side: tuple[Document, Section]) -> str:
    page = next((one.page for one in side[1].paragraphs if words[:80] in one.text), change.point.page)
    kind = "New wording" if change.earlier else change.kind.capitalize()
    return f"**{kind}:** “{escape(opening([words]))}” ({cited(side[0], words, page)})"


def _words(text: str) -> set[str]:
    return set(stems(text))
