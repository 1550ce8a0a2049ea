"""Where numbers came from, in words: a source in a line, an answer with footnotes, and its summary."""

import re
from collections.abc import Callable, Mapping
from datetime import date

from sql_market_agent.evidence.answer import Answer
from sql_market_agent.evidence.figure import (
    Code,
    Fact,
    Figure,
    Formula,
    Passage,
    Quote,
    Rows,
    Source,
    Stated,
    with_inputs,
)
from sql_market_agent.evidence.markup import MARK, UNSUPPORTED, escape, link

_TERM = re.compile(r"(?P<number>\d+\.?\d*(?:[eE][-+]?\d+)?)|(?P<name>[^\W\d]\w*)|\*\*|[-*/]")
_SIGNS = {"-": "−", "*": "×", "/": "÷", "**": "^"}
_GIVERS = {"user": "Given by you", "model": "Given by the model", "assumption": "An assumption"}
_LANGUAGES = {"sql": "SQL", "python": "Python"}
_WRITERS = {"user": "you", "model": "the model"}
MOST_QUOTED = 200
MOST_WORKED = 500  # characters of a formula in a footnote


def describe(source: Source) -> str:
    """A source as one line of plain text."""
    match source:
        case Fact():
            place = (source.page and f"page {source.page}", source.row and f'row "{source.row}"')
            filed = f"filed {source.filed}" if source.filed else None
            report = " ".join(filter(None, (source.provider, source.form, filed)))
            accession = source.accession and f"accession {source.accession}"
            return _joined(report, source.tag, span(source.start, source.end), *place, accession)
        case Rows():
            rows = f"{counted(source.count, 'row')} from {source.provider}"
            days = span(source.start, source.end)
            return _joined(source.method, rows, days not in source.method and days)
        case Formula():
            return spell(source, lambda name, _: name.replace("_", " "))
        case Code():
            return f"{_LANGUAGES[source.language]} written by {_WRITERS[source.by]}: {_shortened(source.code)}"
        case Quote():
            return f'Quoted from {cite(source.passage)}: "{_shortened(source.passage.text)}"'
        case Stated():
            return f"{_GIVERS[source.by]}: {_shortened(source.words)}"


def address(source: Source) -> str | None:
    """The web page of a source, if it has one."""
    if isinstance(source, Quote):
        return source.passage.url
    return source.url if isinstance(source, Fact | Rows) else None


def cite(passage: Passage) -> str:
    """ "Acme 10-K, Risk Factors, page 12, 2024-02-01"."""
    parts = (passage.title, passage.section, passage.page and f"page {passage.page}", passage.published)
    return ", ".join(str(part) for part in parts if part)


def spell(formula: Formula, term: Callable[[str, Figure], str]) -> str:
    """A formula with printed signs, and with `term(name, figure)` for each of its inputs."""

    def replace(token: re.Match[str]) -> str:
        if token["name"] in formula.inputs:
            return term(token["name"], formula.inputs[token["name"]])
        return _SIGNS.get(token[0], token[0])

    return _TERM.sub(replace, formula.expression)


def operand(figure: Figure) -> str:
    """A value as it stands in a formula: a negative one in brackets, so that no two signs meet."""
    return f"({figure})" if figure.value < 0 else str(figure)


def span(start: date | None, end: date | None) -> str:
    return " to ".join(dict.fromkeys(str(day) for day in (start, end) if day))


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def footnoted_figures(answer: Answer) -> list[Figure]:
    """The figures that get footnotes, from number 1: those in the text, then the inputs of their formulas."""
    stated = answer.stated
    return list({figure.id: figure for figure in [*stated, *with_inputs(stated)]}.values())


def footnote_numbers(answer: Answer) -> dict[str, int]:
    return {figure.id: number for number, figure in enumerate(footnoted_figures(answer), 1)}


def footnote(figure: Figure, numbers: Mapping[str, int]) -> str:
    """One line of Markdown for a figure and its source. A formula points to its inputs' footnotes, if they have any."""

    def note(part: Figure) -> str:
        return f" [{numbers[part.id]}]" if part.id in numbers else ""

    source = figure.source
    named = f"{escape(figure.label)}: {escape(str(figure))}"
    if isinstance(source, Formula):
        if len(worked := spell(source, lambda _, part: operand(part) + note(part))) <= MOST_WORKED:
            return f"{named} = {escape(worked)}"
        inputs = ", ".join(f"{name.replace('_', ' ')} {part}{note(part)}" for name, part in source.inputs.items())
        return f"{named} · a long formula over {escape(inputs)}"
    if isinstance(source, Code) and source.inputs:
        named += " · using " + escape(", ".join(f"{part}{note(part)}" for part in source.inputs))
    url, line = address(source), describe(source)
    if isinstance(source, Rows) and _words(source.method) <= _words(f"the {figure.label} on"):
        line = line.removeprefix(f"{source.method} · ")  # the label has just said it
    return f"{named} · {escape(line)}" + (f" · {link('source', url)}" if url else "")


def footnotes(answer: Answer) -> str:
    """An answer's footnotes, as a numbered Markdown list."""
    numbers = footnote_numbers(answer)
    return "\n".join(f"{numbers[figure.id]}. {footnote(figure, numbers)}" for figure in footnoted_figures(answer))


def numbered_text(answer: Answer, known: Mapping[str, int] | None = None) -> str:
    """An answer's text as Markdown, with its footnote's number after each figure. `known` numbers a larger whole."""
    numbers = known or footnote_numbers(answer)

    def number(mark: re.Match[str]) -> str:
        return mark[0] if mark["id"] == UNSUPPORTED else rf"{mark[0]} \[{numbers[mark['id']]}\]"

    return answer.model_copy(update={"marked": MARK.sub(number, answer.marked)}).text


def with_footnotes(answer: Answer) -> str:
    """The text, then its footnotes, as Markdown."""
    notes = footnotes(answer)
    return numbered_text(answer) + (f"\n\n**Sources**\n\n{notes}" if notes else "")


def summary(answer: Answer) -> str:
    """ "12 figures, all traced · data to 2025-10-31 · 2 model calls · 3.1 s"."""
    stated, unverified = answer.stated, len(answer.unverified)
    checked = f"{unverified} unverified" if unverified else "all traced" if len(stated) > 1 else "traced"
    figures = f"{counted(len(stated) + unverified, 'figure')}, {checked}" if stated or unverified else None
    read = [part for part in with_inputs(stated) if isinstance(part.source, Fact | Rows)]
    newest = max(filter(None, (getattr(part.source, "end", None) or part.end for part in read)), default=None)
    calls = counted(answer.usage.model_calls, "model call") if answer.usage.model_calls else "no model"
    return _joined(figures, newest and f"data to {newest}", calls, f"{answer.seconds:.1f} s")


def _joined(*parts: object) -> str:
    return " · ".join(str(part) for part in parts if part)


def _words(text: str) -> set[str]:
    return set(text.replace(",", "").split())


def _shortened(text: str) -> str:
    line = " ".join(text.split())
    return line if len(line) <= MOST_QUOTED else line[: MOST_QUOTED - 1] + "…"
