"""Every number in a thread's evidence: figures, plain table cells, tools' sentences, passages and the user's words.

A table may have many thousands, so each is given by its size, with a function that describes it if it is needed.
"""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import lru_cache, partial

from sql_market_agent.checking.claims import Claim, find_claims
from sql_market_agent.checking.held import Held, hold
from sql_market_agent.checking.literals import numbers_in
from sql_market_agent.checking.mention import Subject
from sql_market_agent.checking.periods import fixed
from sql_market_agent.checking.reading import header_scale, sentences
from sql_market_agent.checking.subjects import Sentence
from sql_market_agent.checking.vocabulary import Vocabulary
from sql_market_agent.evidence import Code, Figure, Passage, Quote, Result, Rows, Source, Stated, Step, Table
from sql_market_agent.evidence.markup import MARK
from sql_market_agent.evidence.units import COUNT, CURRENCY_SIGNS, FRACTION, NUMBER
from sql_market_agent.finance.amounts import SCALES, SPELLED_NUMBERS

SHOWN_ROWS = 40  # of a table, to a model
LARGEST = 10**30
ROWS_IN = "Rows in"

Entry = tuple[float, Callable[[Vocabulary], Held]]

_STATED_SCALE = re.compile(r"(?:\bin|\(|\$) ?(thousands|millions|billions)\b", re.I)
_FACTORS = {r"twice|doubl\w+": 2, r"tripl\w+": 3, r"half|halv\w+": 0.5}
_COMPANY_COLUMNS = ("symbol", "ticker")


def in_step(step: Step, result: Result) -> Iterator[Entry]:
    for table in result.tables:
        yield from _in_table(table)
    for passage in result.passages:
        yield from _in_text(f"{passage.title}\n{passage.text}", Quote(passage=passage), passage.title)
    if "{{?|" in result.text:
        return
    # A tool may repeat its arguments, which proves nothing.
    given = numbers_in(step.args)
    rows = [row for table in result.tables if not table.detail for row in table.rows[:SHOWN_ROWS]]
    worded_cells = [cell for row in rows for cell in row if isinstance(cell, str) and len(cell.split()) > 3]
    said = "\n".join([result.text, *result.notes, *worded_cells])
    said = MARK.sub("…", re.sub(r"\[.*\]\(\S+\)", "", said) if result.passages else said).replace("\\", "")
    source: Source = Quote(passage=Passage(text=said, title=f"the result of {step.tool}"))
    if step.tool == "python":
        source = Code(language="python", code=str(step.args.get("code")), by="model")
    yield from (entry for entry in _in_text(said, source, result.reading) if entry[0] not in given)


def in_figure(figure: Figure) -> Entry:
    return abs(figure.value), partial(hold, figure)


def in_users_words(words: str) -> Iterator[Entry]:
    """Durations and small numbers in words count here, since a formula may use them. Years don't."""
    source = Stated(by="user", words=words)

    def given(value: float, unit: str, written: str) -> Entry:
        figure = Figure(label=f"{written}, as you gave it", value=value, unit=unit, source=source)
        return abs(value), lambda _: Held(figure, {}, is_loose=True)

    for _, claim in _claims(words):
        if claim.amount:
            yield given(_signed(claim), claim.amount.unit, claim.amount.written)
    for found in re.finditer(r"(?<![\w.,$-])(\d{1,3}|[A-Za-z]+)(?=[ -][A-Za-z]|[?.]?$)", words):
        if count := int(found[1]) if found[1].isdigit() else SPELLED_NUMBERS.get(found[1].lower()):
            yield given(count, COUNT, found[1])
    for pattern, factor in _FACTORS.items():
        yield from (given(factor, NUMBER, word) for word in re.findall(rf"(?i)\b(?:{pattern})\b", words))


def symbols_in(table: Table) -> set[str]:
    columns = [index for index, column in enumerate(table.columns) if column.name.lower() in _COMPANY_COLUMNS]
    return {cell for row in table.rows for index in columns if isinstance(cell := row[index], str)}


def _in_table(table: Table) -> Iterator[Entry]:
    counted = Rows(provider=table.title, method="the number of rows", count=len(table.rows))
    size = Figure(label=f"{ROWS_IN} {table.title}", value=len(table.rows), unit=COUNT, source=counted)
    yield size.value, lambda _: Held(size, {})
    for place, row in enumerate(table.rows if table.source else ()):
        for column, cell in enumerate(row):
            if isinstance(cell, int | float):
                yield abs(cell), partial(_cell, table, place, column)


def _cell(table: Table, place: int, index: int, vocabulary: Vocabulary) -> Held:
    """A plain cell as a figure, named by its column and by the words and years in its row."""
    assert table.source
    row, column = table.rows[place], table.columns[index]
    keys = [
        str(cell)
        for cell, other in zip(row, table.columns, strict=True)
        if isinstance(cell, str) or (isinstance(cell, int) and other is not column and "year" in other.name.lower())
    ]
    label = ", ".join([column.name.replace("_", " "), *keys[:3]]) if keys else f"{column.name}, {table.title}"
    named = vocabulary.subject(table.title) | vocabulary.subject(" ; ".join([column.name.replace("_", " "), *keys]))
    power, unit = header_scale(column.name)
    figure = Figure(
        label=label,
        value=row[index],
        unit=column.unit or NUMBER,
        source=table.source,
        company=min(named["company"]) if len(named.get("company", ())) == 1 else None,
        metric=column.name,
        period=" to ".join(sorted(fixed(named.get("time", ())))) or None,
    )
    held = hold(figure, vocabulary)
    about: Subject = {"metric": held.about["metric"] | named.get("metric", frozenset())}
    if "quarter" in named:
        about["quarter"] = named["quarter"]
    return replace(
        held,
        about=held.about | about,
        powers=held.powers | {power},
        currencies=held.currencies or frozenset({unit} - {NUMBER, FRACTION}),
        is_hidden=table.detail or place >= SHOWN_ROWS,
    )


def _in_text(text: str, source: Source, title: str) -> Iterator[Entry]:
    for sentence, claim in _claims(text):
        if claim.amount:
            yield float(claim.amount.value), partial(_worded, text, sentence, claim, source, title)


def _worded(text: str, sentence: str, claim: Claim, source: Source, title: str, vocabulary: Vocabulary) -> Held:
    """A number in a passage or in printed output. It is of what its sentence names, in a period that the text does."""
    assert claim.amount
    claims = find_claims(sentence)
    own = Sentence(sentence, claims, vocabulary).subjects({})[claims.index(claim)]
    around = vocabulary.subject(f"{title}\n{text}")
    about: Subject = {"company": around["company"]} if "company" in around else {}
    about |= {kind: own[kind] for kind in ("company", "metric") if kind in own}
    if times := fixed(own.get("time", ())) or fixed(around.get("time", ())):
        about["time"] = frozenset(time[:length] for time in times for length in (4, 7, 10))
    in_brackets = sentence[: claim.start].rstrip("$ ").endswith("(") and sentence[claim.end :].lstrip().startswith(")")
    value = -abs(_signed(claim)) if in_brackets and claim.amount.unit != FRACTION else _signed(claim)
    figure = Figure(
        label=f"{claim.amount.written}, in {title or 'the output'}", value=value, unit=claim.amount.unit, source=source
    )
    has_scale = re.search(r"[A-Za-z]", claim.amount.written.lstrip("$€£¥ABCDEFGHIJKLMNOPQRSTUVWXYZ"))
    stated = {SCALES[word.lower()] for word in _STATED_SCALE.findall(text)} if not has_scale else set()
    return Held(
        figure,
        about,
        powers=hold(figure, vocabulary).powers | stated,
        currencies=frozenset(code for code, sign in CURRENCY_SIGNS.items() if sign in text),
        is_loose=isinstance(source, Quote) or claim.sign != "negative",
        rose=claim.sign == "up",
    )


@lru_cache(512)
def _claims(text: str) -> list[tuple[str, Claim]]:
    found = (
        sentence
        for line in text.splitlines()
        if re.search(r"\d|illion|percent", line)
        for _, sentence in sentences(line)
    )
    return [(sentence, claim) for sentence in found for claim in find_claims(sentence) if _is_real(claim)]


def _is_real(claim: Claim) -> bool:
    return bool(claim.amount and claim.amount.value < LARGEST)


def _signed(claim: Claim) -> float:
    assert claim.amount
    return float(-claim.amount.value if claim.sign in ("negative", "down", "loss") else claim.amount.value)
