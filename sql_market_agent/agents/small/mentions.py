"""Finding what a question mentions, by asking the tools' own readers about each run of its words."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import date
from itertools import groupby

from sql_market_agent.agents.small.names import Names
from sql_market_agent.agents.small.question import Call, Part, Question, spelt
from sql_market_agent.agents.small.vocabulary import is_known, phrase_key, respelt, vocabulary
from sql_market_agent.errors import InputError
from sql_market_agent.finance.amounts import AMOUNT
from sql_market_agent.finance.catalogue import find_metric, find_statement
from sql_market_agent.finance.fiscal_phrases import parse_periods
from sql_market_agent.finance.periods import finance_period
from sql_market_agent.tools.context import Context
from sql_market_agent.tools.price_metrics import find_metrics

MOST_TOKENS = 400
LONGEST_PHRASE = 12
SHEETS = (".csv", ".tsv", ".xlsx", ".xls", ".ods")

_TOKEN = r"https?://\S*[^\s.,;:!?)\]'\"]|['’]s\b|\w+(?:[.,]\d+\w*)*|\S"
_EDGE = r"in|for|of|the|on|at|as|during|over|reported|and|a"
_LOOSE_ENDS = re.compile(
    rf"^(?:{_EDGE}|['’]s)\b(?! market$| dow$| day| year| time|\W*$| a (?:%|perc|share))|\s(?:{_EDGE}|full|fiscal)$|[?!;:()]|\. ",
    re.I,
)


def read_question(context: Context, text: str) -> Question:
    uploads = [upload.name for upload in context.thread.uploads()]
    scanner = _Scanner(context.market.today, Names(context.market), uploads)
    parts = scanner.scan(text.lower() if text.isupper() and len(text.split()) > 3 else text)
    if (corrected := scanner.corrected(parts)) != spelt(parts):
        parts = scanner.scan(corrected)
    question = Question(text, _joined_unknowns(parts), context.market.today)

    answered = [answer for answer in context.turn.earlier if answer.results]
    steps = [step for step in answered[-1].steps if step.result] if answered else []
    fresh = [name for name in uploads if not any(name in answer.files for answer in context.turn.earlier)]
    # A file from an earlier turn is meant unless the question turns to a company.
    files = question.values("file") or fresh or (uploads if not question.having("company") else [])
    documents = question.values("url") or [name for name in files if not name.lower().endswith(SHEETS)]
    return replace(
        question,
        earlier=tuple(Call(step.tool, step.args) for step in steps),
        earlier_period=next((figure.period for figure in answered[-1].figures), None) if answered else None,
        document=documents[-1] if documents else None,
        sheet=next((name for name in reversed(files) if name.lower().endswith(SHEETS)), None),
    )


class _Scanner:
    def __init__(self, today: date, names: Names, uploads: Sequence[str]) -> None:
        self.today, self.names, self.uploads = today, names, {name.lower(): name for name in uploads}

    def scan(self, text: str) -> list[Part]:
        """Longer phrases are taken first, so "free cash flow" is never read as "cash"."""
        text = " ".join(text.split())
        tokens = list(re.finditer(_TOKEN, text))
        if len(tokens) > MOST_TOKENS:
            raise InputError("That question is too long for the embedded model. Ask for one thing, in a few sentences.")
        found: dict[int, Part] = {}
        free = set(range(len(tokens)))
        for first, last in _spans(len(tokens)):
            if free.issuperset(range(first, last + 1)):
                start = tokens[first].start()
                phrase = text[start : tokens[last].end()]
                if (means := self._meanings(phrase, first == last)) or first == last:
                    found[first] = Part(phrase, means, " " if text[start - 1 : start] == " " else "")
                    free -= set(range(first, last + 1))
        return [part for _, part in sorted(found.items())]

    def corrected(self, parts: Sequence[Part]) -> str:
        def correct(part: Part) -> Part:
            if "unknown" not in part.means or is_known(part.text) or not part.text.isalpha() or part.text.isupper():
                return part
            return replace(part, text=respelt(part.text) or self.names.misspelt(part.text) or part.text)

        return spelt(map(correct, parts))

    def _meanings(self, phrase: str, is_word: bool) -> dict[str, str]:
        if is_word and re.match("https?://", phrase):
            return {"url": phrase}
        if phrase.lower() in self.uploads:
            return {"file": self.uploads[phrase.lower()]}
        if not re.fullmatch(r"[\w$€£¥^%](?:.*[\w%])?", phrase):
            return {}
        means = {} if re.search(r"[?!;:(),]|\. ", phrase) else dict(vocabulary().phrases.get(phrase_key(phrase), {}))
        if "form" in means or "filler" in means or _LOOSE_ENDS.search(phrase):
            return means
        if phrase.lower() not in vocabulary().mistaken:
            means = dict(self._readings(phrase)) | means
        # In capitals, a ticker beats a word that is spelt the same: MA, LOW, 3M.
        may_be_company = not means or (phrase.isupper() and "metric" not in means and " " not in phrase)
        if may_be_company and (company := self.names.company(phrase)):
            return {"company": company}
        if is_word and not means and re.search(r"\w", phrase) and phrase.lower() not in vocabulary().ordinary:
            return {"unknown": phrase}
        return means

    def _readings(self, phrase: str) -> Iterator[tuple[str, str]]:
        if metric := find_metric(phrase):
            yield "metric", metric.name
        elif find_statement(phrase):
            yield "statement", phrase
        if find_metrics(phrase) and "," not in phrase:
            yield "measure", phrase.lower()
        if AMOUNT.fullmatch(phrase):
            yield "number", phrase
        if self._is_period(phrase):
            yield "period", phrase

    def _is_period(self, phrase: str) -> bool:
        """ "2022 and 2023" is left as two."""
        if re.search(r"(?i)\b(?:vs|versus)\b|&|\d{4},|^(?!between).* and |^(?:may|march) ?$", phrase):
            return phrase in ("March", "march", "May")
        with suppress(InputError):
            return bool(finance_period(phrase, self.today) or parse_periods(phrase, self.today))
        return bool(re.fullmatch(r"\d+([-/.])\d+\1\d+", phrase))  # the tool will say what is wrong with it


def _spans(count: int) -> Iterator[tuple[int, int]]:
    for size in range(min(LONGEST_PHRASE, count), 0, -1):
        for first in range(count - size + 1):
            yield first, first + size - 1


def _joined_unknowns(parts: Sequence[Part]) -> tuple[Part, ...]:
    """Unknown words in a row are one name, such as "data center"."""
    joined: list[Part] = []
    for is_unknown, group in groupby(parts, lambda part: "unknown" in part.means):
        run = list(group)
        joined += [Part(spelt(run), {"unknown": spelt(run)}, run[0].space)] if is_unknown else run
    return tuple(joined)
