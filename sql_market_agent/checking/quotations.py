"""Words in quotation marks must stand in a passage."""

import re
from collections.abc import Iterator, Sequence

FEWEST_WORDS = 4  # anything shorter is a term or a title

_QUOTATION = re.compile(r'(?<![\w"])["“][^"“”\n]+["”]|^ *> *(?P<block>[^"“\n]+)$', re.M)
_ATTRIBUTED = re.compile(
    r"\b(?:sa(?:id|ys)|stat(?:e[sd]|ing)|wr(?:ote|ites)|according to|not(?:e[sd]|ing)|warn\w+|reads|quot\w+|told"
    r"|describe[sd]|disclose[sd]|cite[sd]|added|comment\w+|put it|call(?:s|ed) it)\b",
    re.I,
)
_SUGGESTED = re.compile(
    r"\b(?:ask|asking|try|type|searched for|search for|such as|for example|e\.g\.)[^.\"”]{0,30}$", re.I
)


def misquotations(text: str, sources: Sequence[str], has_passages: bool) -> Iterator[tuple[int, int]]:
    """Where the text quotes words that are in none of `sources`. A question that it suggests is no quotation."""
    known: list[str] = []
    for found in _QUOTATION.finditer(text):
        span = found.span("block") if found["block"] else found.span()
        quoted, before = text[slice(*span)], text[max(0, span[0] - 120) : span[0]]
        is_attributed = _ATTRIBUTED.search(before + text[span[1] : span[1] + 40])
        is_suggested = _SUGGESTED.search(before) or re.search(r'^./|\?["”]$', quoted)
        if len(quoted.split()) >= FEWEST_WORDS and (is_attributed or has_passages) and not is_suggested:
            known = known or [_words(source) for source in sources]
            # An ellipsis or an editor's brackets leave words out.
            parts = [_words(part).strip() for part in re.split(r"\.\.\.|…|\[.*?\]", quoted)]
            if not any(_holds_in_order(source, parts) for source in known):
                yield span


def _holds_in_order(source: str, parts: Sequence[str]) -> bool:
    place = 0
    for part in filter(None, parts):
        if (found := source.find(part, place)) < 0:
            return False
        place = found + len(part)
    return True


def _words(text: str) -> str:
    return " ".join(re.findall(r"\w+", re.sub(r"['’*_]", "", text.casefold())))
