"""Finding what a question mentions, by asking the tools' own readers about each run of its words."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import date

from sql_market_agent.agents.small.reading.names import Names
from sql_market_agent.agents.small.reading.question import Part, spelt
from sql_market_agent.agents.small.reading.slips import corrected
from sql_market_agent.agents.small.reading.vocabulary import (
    is_ordinary,
    phrase_key,
    reworded,
    vocabulary,
)
from sql_market_agent.errors import InputError
from sql_market_agent.finance.amounts import AMOUNT
from sql_market_agent.finance.catalogue import find_metric, find_statement
from sql_market_agent.finance.fiscal_phrases import parse_periods
from sql_market_agent.finance.periods import NUMBER_WORDS, finance_period
from sql_market_agent.market.indicators import known_series
from sql_market_agent.tools.prices.metrics import find_metrics

MOST_TOKENS = 400
LONGEST_PHRASE = 12

_TOKEN = r"https?://\S*[^\s.,;:!?)\]'\"]|['’](?:s|t)\b|\w+(?:[.,]\d+\w*)*|\S"
_EDGE = r"in|for|of|the|on|at|as|during|over|reported|and|a"
# The tools' readers pass over such words and signs, and would take them into a phrase that they are no part of.
_LOOSE_ENDS = re.compile(
    rf"^(?:{_EDGE}) (?!market$|dow$|day |year )|^close (?!of )|^year (?:on|at|in) "
    rf"|\s(?:{_EDGE}|full|fiscal|annual|quarterly)$|[?!;:()]|\. ",
    re.IGNORECASE,
)


class Scanner:
    def __init__(self, today: date, names: Names, uploads: Sequence[str]) -> None:
        self.today, self.names, self.uploads = today, names, {name.lower(): name for name in uploads}

    def read(self, text: str, has_subject: bool = False) -> list[Part]:
        """The parts of the text, in the usual words and with its slips put right."""
        if len(re.findall(_TOKEN, text)) > MOST_TOKENS:
            raise InputError("That question is too long for the embedded model. Ask for one thing, in a few sentences.")
        text = " ".join(text.split())
        parts = self._scan(reworded(text.lower() if text.isupper() and len(text.split()) > 3 else text, "any"))
        usual = corrected(parts, self.names)
        if usual != spelt(parts):
            usual = reworded(usual, "any")
        if has_subject or any("company" in part.means for part in parts):
            usual = reworded(usual, "of_a_company")
        return parts if usual == spelt(parts) else self._scan(usual)

    def _scan(self, text: str) -> list[Part]:
        """Longer phrases are taken first, so "free cash flow" is never read as "cash"."""
        tokens = list(re.finditer(_TOKEN, text))
        found: dict[int, Part] = {}
        free = set(range(len(tokens)))
        for first, last in _spans(len(tokens)):
            start = tokens[first].start()
            is_a_rates_sign = text[start] == "%" and text[start - 1 : start].isdigit() and first < last
            if free.issuperset(range(first, last + 1)) and not is_a_rates_sign:
                phrase = text[start : tokens[last].end()]
                if (means := self._meanings(phrase, first == last)) or first == last:
                    found[first] = Part(phrase, means, " " if text[start - 1 : start] == " " else "")
                    free -= set(range(first, last + 1))
        return [part for _, part in sorted(found.items())]

    def _meanings(self, phrase: str, is_word: bool) -> dict[str, str]:
        if is_word and re.match("https?://", phrase):
            return {"url": phrase}
        if phrase.lower() in self.uploads:
            return {"file": self.uploads[phrase.lower()]}
        if not re.fullmatch(r"(?:[^\W_]|[$€£¥^%])(?:.*[\w%])?", phrase):
            return {}
        means = {} if re.search(r"[?!;:(),]|\. ", phrase) else dict(vocabulary().phrases.get(phrase_key(phrase), {}))
        if "form" in means or "filler" in means or _LOOSE_ENDS.search(phrase):
            return means
        if phrase.lower() not in vocabulary().mistaken:
            means = dict(self._readings(phrase)) | means
        # In capitals, a ticker beats a word that is spelt the same: MA, LOW, 3M.
        may_be_company = not means or (phrase.isupper() and "metric" not in means and " " not in phrase)
        if may_be_company and (company := self.names.company(phrase)):
            return {"company": company} | ({"partial": company} if self.names.is_partial(phrase) else {})
        if is_ordinary(phrase) and phrase != "US":
            return means
        if (
            not means
            and not re.search(" of [A-Z]", phrase)
            and phrase.lower() not in vocabulary().mistaken
            and known_series(phrase)
        ):
            return {"series": phrase}
        return {"unknown": phrase} if is_word and not means and re.search(r"\w", phrase) else means

    def _readings(self, phrase: str) -> Iterator[tuple[str, str]]:
        if metric := find_metric(phrase):
            yield "metric", metric.name
        elif find_statement(phrase):
            yield "statement", phrase
        if find_metrics(phrase) and "," not in phrase:
            yield "measure", phrase.lower()
        if AMOUNT.fullmatch(phrase):
            yield "number", phrase
        elif NUMBER_WORDS.get(phrase.lower(), 0) > 1:
            yield "number", str(NUMBER_WORDS[phrase.lower()])
        if self._is_period(phrase):
            yield "period", phrase

    def _is_period(self, phrase: str) -> bool:
        """ "2022 and 2023" is left as two."""
        if re.search(r"(?i)\b(?:vs|versus)\b|&|\d{4},|^(?!between.*\d{4}).* and |^(?:may|march) ?$", phrase):
            return phrase in ("March", "march", "May")
        if re.fullmatch(r"(?i)(?:last )?(?:mon|tues|wednes|thurs|fri)day", phrase):
            return True
        with suppress(InputError):
            return bool(finance_period(phrase, self.today) or parse_periods(phrase, self.today))
        return bool(re.fullmatch(r"\d+([-/.])\d+\1\d+", phrase))  # the tool will say what is wrong with it


def _spans(count: int) -> Iterator[tuple[int, int]]:
    for size in range(min(LONGEST_PHRASE, count), 0, -1):
        for first in range(count - size + 1):
            yield first, first + size - 1
