"""A release's adjusted results, which no statement holds: from its tables' rows and from its sentences."""

import re
from collections.abc import Iterator
from typing import Any

from sql_market_agent.documents.agreement import Candidate
from sql_market_agent.documents.citing import passage
from sql_market_agent.documents.document import Document
from sql_market_agent.documents.figures.lookup import rows_named
from sql_market_agent.documents.guidance.outlook import FORWARD, OUTLOOK
from sql_market_agent.documents.guidance.ranges import plain
from sql_market_agent.documents.guidance.stated import said_in
from sql_market_agent.documents.guidance.words import Measure, When, mentions, periods_in, sentences
from sql_market_agent.documents.layout import paragraphs
from sql_market_agent.evidence import Figure, Quote
from sql_market_agent.evidence.units import FRACTION
from sql_market_agent.finance.amounts import Amount
from sql_market_agent.finance.fiscal import SLACK, FiscalPeriod

SHORT_HEADING = 60  # a longer one is a headline, which may speak of guidance above the results


def adjusted_values(document: Document, measure: Measure, period: FiscalPeriod) -> list[Candidate]:
    fields: dict[str, Any] = {
        "label": f"{document.company or document.title} adjusted {measure.label}, {period.label}",
        "company": document.company,
        "metric": f"adjusted {measure.label}",
        "period": period.label,
        "end": period.end,
    }
    cells = [
        cell
        for caption in measure.rows
        for prefix in ("non-GAAP", "adjusted")
        for cell in rows_named(document, f"{prefix} {caption}", "")
        if cell.dates.start and max(abs(cell.dates.start - period.start), abs(cell.dates.end - period.end)) <= SLACK
        if (cell.unit == FRACTION) == (measure.kind == "fraction")
    ]
    found = [
        Candidate(
            Figure(value=cell.value, unit=cell.unit, source=cell.source, **fields),
            (cell.source.scale or 1) / 2 if measure.kind == "money" else 0,
        )
        for cell in dict.fromkeys(cells)
    ]
    for amount, source in _in_prose(document, measure, period):
        found.append(
            Candidate(Figure(value=float(amount.value), unit=amount.unit, source=source, **fields), amount.slack)
        )
    return found


def is_also_adjusted(document: Document, measure: Measure) -> bool:
    """Whether the release speaks of an adjusted form of the measure, so that a bare mention could be either."""
    named = (found for page in document.pages for found in mentions(plain(page.text)))
    return any(found.measure == measure and "adjusted" in found.bases for found in named)


def _in_prose(document: Document, measure: Measure, period: FiscalPeriod) -> Iterator[tuple[Amount, Quote]]:
    """Only the top of a release speaks of the whole company, so the first for the period is taken."""
    around: list[When] = []
    for paragraph in paragraphs(document.body):
        if paragraph.is_heading and not re.search(r"[$€£%]", paragraph.text):
            if OUTLOOK.search(paragraph.text) and around and len(paragraph.text) < SHORT_HEADING:
                return
            around = periods_in(plain(paragraph.text)) or around
        for sentence in [] if paragraph.is_table else sentences(paragraph.text):
            text = plain(sentence)
            for said in [] if FORWARD.search(text) else said_in(text):
                named = periods_in(text[: said.range.start]) or _trailing(text[said.range.end :]) or around
                if (said.measure, said.basis) == (measure, "adjusted") and not said.range.high and _is(named, period):
                    yield said.range.low, Quote(passage=passage(document, sentence, paragraph.page, None))
                    return


def _trailing(text: str) -> list[When]:
    return periods_in(re.split(r"(?i)compared|versus|\bup\b|\bdown\b|from|\d[%.]", text)[0])


def _is(named: list[When], period: FiscalPeriod) -> bool:
    """Under "Fourth Quarter and Full Year Results", a sentence that names neither could be of either."""
    if len(named) != 1 or named[0].kind != period.kind or named[0].year not in (None, period.year):
        return False
    return period.kind == "year" or named[0].quarter == period.quarter
