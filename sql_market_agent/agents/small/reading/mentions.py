"""Finding what a question mentions, by asking the tools' own readers about each run of its words."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import date

from sql_market_agent.agents.small.reading.attachments import with_files
from sql_market_agent.agents.small.reading.names import Names
from sql_market_agent.agents.small.reading.question import Call, Part, Question, spelt
from sql_market_agent.agents.small.reading.subjects import JOINTS, MANY, with_unlisted
from sql_market_agent.agents.small.reading.vocabulary import is_known, phrase_key, respelt, vocabulary
from sql_market_agent.documents.embedding import is_common_word
from sql_market_agent.errors import InputError
from sql_market_agent.finance.amounts import AMOUNT
from sql_market_agent.finance.catalogue import find_metric, find_statement
from sql_market_agent.finance.fiscal_phrases import parse_periods
from sql_market_agent.finance.periods import NUMBER_WORDS, finance_period
from sql_market_agent.market.indicators import known_series
from sql_market_agent.tools.context import Context
from sql_market_agent.tools.prices.metrics import find_metrics

MOST_TOKENS = 400
LONGEST_PHRASE = 12

_TOKEN = r"https?://\S*[^\s.,;:!?)\]'\"]|['’]s\b|\w+(?:[.,]\d+\w*)*|\S"
_MATURITY = re.compile(r"(?i)(?:\d+|two|five|ten|thirty)[ -]?(?:year|yr|y|month)")
_INDEX = re.compile(r"(?i)the market|s&?p ?(?:500)?")
_EDGE = r"in|for|of|the|on|at|as|during|over|reported|and|a"
# The tools' readers pass over such words and signs, and would take them into a phrase that they are no part of.
_LOOSE_ENDS = re.compile(
    rf"^(?:{_EDGE}) (?!market$|dow$|day |year )|^close (?!of )|^year (?:on|at|in) "
    rf"|\s(?:{_EDGE}|full|fiscal)$|[?!;:()]|\. ",
    re.IGNORECASE,
)


def read_question(context: Context, text: str) -> Question:
    uploads = [upload.name for upload in context.thread.uploads()]
    scanner = _Scanner(context.market.today, Names(context.market), uploads)
    parts = scanner.scan(text.lower() if text.isupper() and len(text.split()) > 3 else text)
    if (corrected := scanner.corrected(parts)) != spelt(parts):
        parts = scanner.scan(corrected)
    answered = [answer for answer in context.turn.earlier if answer.results]
    steps = [step for step in answered[-1].steps if step.result] if answered else []
    question = Question(text, tuple(parts), context.market.today, tuple(Call(step.tool, step.args) for step in steps))
    question = replace(question, parts=_joined_unknowns([_in_context(question, part) for part in parts]))
    screens = [step.args.get("question") for step in steps if step.tool == "sql"]
    question = replace(
        question,
        earlier_screen=tuple(scanner.scan(screens[0] or "")) if screens else (),
        earlier_period=next((figure.period for figure in answered[-1].figures), None) if answered else None,
    )
    question = with_files(context, question)
    is_about_one = (question.having("metric") or question.having("measure")) and not question.says(MANY)
    return with_unlisted(question) if is_about_one and not (question.document or question.sheet) else question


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
        """The text with its slips of the keyboard put right. An English word is never taken for one."""

        def is_slip(word: str) -> bool:
            return word.isalpha() and not (word.isupper() or is_known(word) or is_common_word(word))

        def correct(words: str) -> str:
            if " " not in words:
                return (respelt(words) or self.names.misspelt(words) or words) if is_slip(words) else words
            symbol = any(map(is_slip, words.split())) and self.names.misspelt(words)
            return symbol or " ".join(map(correct, words.split()))

        runs = _joined_unknowns(parts)
        return spelt(replace(part, text=correct(part.text)) if "unknown" in part.means else part for part in runs)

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
            return {"company": company} | ({"partial": company} if self.names.is_partial(phrase) else {})
        if phrase.lower() in vocabulary().ordinary and phrase != "US":
            return means
        if not means and phrase.lower() not in vocabulary().mistaken and known_series(phrase):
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


def _in_context(question: Question, part: Part) -> Part:
    """Drop the meanings that the rest of the question rules out."""
    before, companies = question.beside(part, -1), question.having("company")
    if part.means.get("cue") in ("earlier", "later") and "period" in part.means:
        kind = "cue" if question.earlier and not companies else "period"
        return replace(part, means={kind: part.means[kind]})
    if _MATURITY.fullmatch(part.text) and not companies and question.says("yield yields treasury treasuries bond note"):
        return replace(part, means={"series": f"{part.text} treasury"})
    if (
        _INDEX.fullmatch(part.text)
        and question.says("stock stocks companies performers")
        and question.says("which best worst top")
    ):
        return replace(part, means={"filler": part.text})  # it is where to look, and the answer states its universe
    if len(part.text) == 1 and "company" in part.means and "&" in (before.text, question.beside(part, 1).text):
        return replace(part, means={"unknown": part.text})  # a letter of an abbreviation, and no ticker
    if part.is_loose and part.word != "growth" and any(_is_listed(question, part, side) for side in (-1, 1)):
        return replace(part, means={**part.means, "listed": part.text})
    # After a company, "gaming" and "inflation" are about that company, unless they are set against it.
    is_second = part in companies[1:] and before.word not in JOINTS
    is_owned = before.word in ("'s", "’s", "from", "in", "about")
    if (is_second and ("partial" in part.means or is_owned)) or ("series" in part.means and companies):
        return replace(part, means={"unknown": part.text})
    return part


def _is_listed(question: Question, part: Part, side: int) -> bool:
    """In "open and close" or "cash / assets", a loose word is a metric beyond doubt."""
    joint, other = question.beside(part, side), question.beside(part, 2 * side)
    is_joined = joint.word in ("and", ",", "&", "/", "+", "vs") or "operator" in joint.means
    return is_joined and bool(part.means.keys() & other.means.keys() & {"metric", "measure"})


def _spans(count: int) -> Iterator[tuple[int, int]]:
    for size in range(min(LONGEST_PHRASE, count), 0, -1):
        for first in range(count - size + 1):
            yield first, first + size - 1


def _joined_unknowns(parts: Sequence[Part]) -> tuple[Part, ...]:
    """Unknown words in a row are one name, such as "data center"."""
    joined: list[Part] = []
    for part in parts:
        is_hyphen = part.text == "-" and not part.space
        if joined and "unknown" in joined[-1].means and ("unknown" in part.means or is_hyphen):
            name = spelt([joined[-1], part])
            joined[-1] = Part(name, {"unknown": name}, joined[-1].space)
        else:
            joined.append(part)
    return tuple(joined)
