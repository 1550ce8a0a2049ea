"""Where a text names a company, a part of one, a metric or a period."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from functools import cache, lru_cache

from sql_market_agent.checking.mention import Kind, Mention, Subject, subject_of
from sql_market_agent.checking.metric_words import EVERYDAY, LOOSE, PRICE_METRICS, SYNONYMS, is_known
from sql_market_agent.checking.periods import periods, relative_mentions
from sql_market_agent.finance.catalogue import catalogue

Phrase = tuple[str, ...]

PEERS = "peers"  # a median over them is said of a company as a segment's figure is: only with a word for it

_PEER_WORDS = "peer median sector industry group rival competitor comp comparable typical average"
_ANY_PART = re.compile(r"\b(?:segment|region|geograph|market|division|product|categor|unit|business|line)", re.I)
_NO_PART = frozenset({"and", "of", "the", "other", "all", "rest"})

# Marks, addresses and the idiom that opens a summary are each one word, which names nothing.
_TOKEN = re.compile(r"Bottom line(?=[*:]+ [A-Za-z])|\{\{.*?\}\}|\]\(\S*\)|(?<![^\W_]['’])[^\W_]+(?:&[^\W_]+)?|&")
_TERM = re.compile(r"\b(\d+) (year|month) treasury")
_JOINS = re.compile(r"(?:['’]s?)?[ _/.-]*")
_TICKER = re.compile(r"(?<![\w&/-])(?:[A-Z]{1,5}|\d{4,6}(?=\.[A-Z]))(?:[-.][A-Z]{1,3})?(?![\w&/-])")
# A listed company that the thread has no figures for counts only where a subject would stand.
_AS_SUBJECT = re.compile(
    r"\W*$|['’]s?\s|[*_]*:|\)| \(|,? (?:Inc|Corp)|[*_]* (?:also )?"
    r"(?:[a-z]{3,}ed|ha[sd]|was|is|grew|rose|fell|made|lost|spent|paid|holds|held|trades|earns|generates"
    r"|contributes|accounts|carries|makes|leads|lags|offers|pays|yields|looks|remains)\b"
)


class Vocabulary:
    def __init__(self, companies: Mapping[str, str], metrics: Iterable[str], listed: Mapping[str, str]) -> None:
        """`companies` are the thread's and `listed` other well-known ones, each from name to symbol.

        `metrics` are the names that the thread's tools gave their figures and columns.
        """
        known = {*listed.values(), *companies.values()}
        self.segments = frozenset(one for one in companies.values() if one.partition(" ")[0] in known - {one})
        companies = {name: symbol for name, symbol in companies.items() if symbol not in self.segments}
        self.own = frozenset(companies.values()) | {segment.partition(" ")[0] for segment in self.segments}
        self._tickers = {symbol.replace("-", "."): symbol for symbol in (*listed.values(), *self.own)}
        self._names = _by_first_words(tuple(listed.items()))
        self._own_names = _by_first_words.__wrapped__(tuple(companies.items()))
        self._listed = listed
        self._subjects: dict[str, Subject] = {}
        names = {own_name(words) for words in metrics} - EVERYDAY
        spellings = {words: name for name in names for words in (name, *map(own_name, SYNONYMS.get(name, ())))}
        phrases = {tuple(words.split()): frozenset({name}) for words, name in spellings.items()}
        for name in names:
            for term in _TERM.findall(name):  # "the 10-year"
                phrases[term] = phrases.get(term, frozenset()) | {name}
        self._metrics = _with_starts(phrases)
        has_peers = any(name.startswith("peer ") for name in names)
        parts = {segment: segment.partition(" ")[2] for segment in self.segments}
        self._parts = _by_any_word(parts | ({PEERS: _PEER_WORDS} if has_peers else {}))

    def mentions(self, text: str) -> list[Mention]:
        """In order. Where two overlap, a period wins, then a metric."""
        tokens = _tokens(text)
        metrics = list(_phrases(text, tokens, "metric", self._metrics, _metric_phrases()))
        found: list[Mention] = []
        parts = self._named_parts(text, tokens)
        companies = [
            company
            for company in self._companies(text, tokens, {metric.start for metric in metrics})
            if company.names & self.own or all(company.start != part.start for part in parts)
        ]
        long_names = [company for company in companies if " " in text[company.start : company.end]]
        for mention in (*relative_mentions(text), *periods(text), *long_names, *metrics, *companies):
            if not any(mention.start < other.end and other.start < mention.end for other in found):
                found.append(mention)
        return sorted([*found, *parts], key=lambda mention: mention.start)

    def subject(self, text: str) -> Subject:
        if text not in self._subjects:
            self._subjects[text] = subject_of(self.mentions(text))
        return dict(self._subjects[text])

    def companies_in(self, label: str) -> frozenset[str]:
        """A label may be a metric's name as a whole, and still name companies."""
        return subject_of(self._companies(label, _tokens(label), set())).get("company", frozenset())

    def owner_and_part(self, company: str) -> tuple[str, str | None]:
        """A segment's figures give "ACME Europe" as their company."""
        return (company.partition(" ")[0], company) if company in self.segments else (company, None)

    def _named_parts(self, text: str, tokens: list[tuple[str, int, int]]) -> list[Mention]:
        named = [Mention("part", start, end, self._parts[word]) for word, start, end in tokens if word in self._parts]
        if not named and self.segments and (found := _ANY_PART.search(text)):
            return [Mention("part", found.start(), found.start(), self.segments)]
        return named

    def _companies(self, text: str, tokens: list[tuple[str, int, int]], metrics: set[int]) -> Iterator[Mention]:
        named = _phrases(text, tokens, "company", self._own_names, self._names)
        tickers = [
            Mention("company", *found.span(), frozenset({symbol}))
            for found in _TICKER.finditer(text)
            if (symbol := self._tickers.get(found[0].replace("-", ".")))
            and (len(symbol) > (1 if symbol in self.own else 2) or text.strip(" *") == symbol)
        ]
        for mention in (*named, *tickers):
            words = text[mention.start : mention.end]
            in_full = words.isupper() or words.lower() in self._listed
            stands = _AS_SUBJECT.match(text, mention.end) or (
                in_full and (mention.end + 1 in metrics or text[mention.end] == ",")
            )
            stands = stands or (in_full and text[: mention.start].lower().endswith((" at ", "for ")))
            if not words.islower() and (mention.names & self.own or stands):
                yield mention


def phrase(words: str) -> Phrase:
    return tuple(word for word, _, _ in _tokens(words))


@lru_cache(4096)
def own_name(words: str) -> str:
    """The name under which a tool's own words for a metric are mentioned."""
    return " ".join(phrase(words))


@lru_cache(4096)
def known_metrics(name: str) -> frozenset[str]:
    """The metrics that a tool's own name for a figure or a column speaks of: "avg_net_margin" gives net_margin."""
    if is_known(name):
        return frozenset({name})
    return subject_of(_phrases(name, _tokens(name), "metric", _metric_phrases())).get("metric", frozenset())


def _tokens(text: str) -> list[tuple[str, int, int]]:
    """Words in lower case and in the singular, with their places."""
    words = (("and" if found[0] == "&" else found[0].lower(), *found.span()) for found in _TOKEN.finditer(text))
    return [(word.removesuffix("s") if len(word) > 3 else word, start, end) for word, start, end in words]


def _phrases(
    text: str, tokens: list[tuple[str, int, int]], kind: Kind, *tables: Mapping[Phrase, frozenset[str]]
) -> Iterator[Mention]:
    """The longest phrase that starts at each word."""
    index = 0
    while index < len(tokens):
        words: Phrase = ()
        longest, length = None, 1
        for word, start, end in tokens[index : index + 8]:
            if words and not _JOINS.fullmatch(text, tokens[index + len(words) - 1][2], start):
                break
            words += (word,)
            if not (found := [table[words] for table in tables if words in table]):
                break
            if any(found):
                longest, length = Mention(kind, tokens[index][1], end, frozenset().union(*found)), len(words)
        if longest:
            yield longest
        index += length


def _with_starts(table: dict[Phrase, frozenset[str]]) -> dict[Phrase, frozenset[str]]:
    """Each phrase's first words too, naming nothing, so that a search can stop where no phrase goes on."""
    return {words[:length]: frozenset[str]() for words in table for length in range(1, len(words))} | table


@lru_cache(4)
def _by_first_words(companies: tuple[tuple[str, str], ...]) -> dict[Phrase, frozenset[str]]:
    """People shorten a name from its end: Ford Motor Co is also Ford Motor, and Ford."""
    symbols = defaultdict(set)
    for name, symbol in companies:
        words = phrase(re.sub(r"(?i)^the ", "", name))
        for length in range(1, len(words) + 1):
            if len("".join(words[:length])) > 2 or length == len(words) > 0:
                symbols[words[:length]].add(symbol)
    return _with_starts({words: frozenset(found) for words, found in symbols.items()})


def _by_any_word(parts: Mapping[str, str]) -> dict[str, frozenset[str]]:
    """People call Greater China just China."""
    words = {part: set(phrase(name)) - _NO_PART for part, name in parts.items()}
    return {word: frozenset(part for part in parts if word in words[part]) for word in set().union(*words.values())}


@cache
def _metric_phrases() -> dict[Phrase, frozenset[str]]:
    aliases = {metric.name: (metric.label, *metric.aliases) for metric in catalogue().values()} | PRICE_METRICS
    exact = {phrase(words): frozenset({name}) for name, others in aliases.items() for words in (name, *others)}
    loose = {
        phrase(words): frozenset(name for name in aliases if re.search(pattern, name))
        for spellings, pattern in LOOSE.items()
        for words in spellings
    }
    return _with_starts({words: names for words, names in (exact | loose).items() if " ".join(words) not in EVERYDAY})
