"""The marks that a model wrote. Only a bare id of a known figure stays one; the rest is just text that it typed."""

import re
from collections.abc import Collection, Mapping

from sql_market_agent.checking.cleaning import in_plain_sight, with_known_links
from sql_market_agent.evidence import Figure
from sql_market_agent.evidence.markup import MARK
from sql_market_agent.evidence.units import NUMBER
from sql_market_agent.finance.amounts import AMOUNT, read_amount

MOST_PASSES = 12
UNKNOWN = "{{?|unknown figure}}"

_NO_FIGURE = "{{f000000}}"  # no id has a 0
_WORDED = re.compile(r"\{\{[^{}|\n]{0,40}\|([^{}]*)\}\}")
_BRACED = re.compile(
    r"(?P<open>`)?\{{2,3} {0,2}(?P<id>[^{}\n]{0,40}?) {0,2}\}{2,3}(?P<close>`)?|\{(?P<single>f[a-z0-9]{6})\}"
)
_CITED = r"(?P<mark>\{\{f[a-z0-9]{6}\}\})"
_VALUE = rf"[-−+]?(?x:{AMOUNT.pattern})(?: days)?"
_ECHOES = [
    re.compile(pattern)
    for pattern in (
        rf"{_CITED} ?[=:]? ?{_VALUE}",
        rf"{_CITED} ?\(=? ?{_VALUE}\)",
        rf"(?<![\w$]){_VALUE} ?{_CITED}",
        rf"(?<![\w$]){_VALUE} ?[(\[]{_CITED}[)\]]",
    )
]
# A printed figure has its own currency, scale and unit.
_DRESSED = re.compile(rf"(?:US\$|[$€£¥])?{_CITED}(?:%|(?: ?(?:thousand|[a-z]+illion|percent)|[KMBTx]|[bm]n)\b)?")
_UNFINISHED = re.compile(
    r"\{{1,3}[^{}\n]{0,80}\}?$|(?<=\}\}) ?=[^ ]*$|!\[[^\n]*$|(?<=\])\([^)\n]*$|<[A-Za-z/!][^>\n]*$"
)


def tidied(text: str, figures: Mapping[str, Figure], links: Collection[str]) -> str:
    """A model's text in plain sight, in which each mark is a known figure's or UNKNOWN, and each link one of `links`.

    Taking anything out can join the halves of something else, so it goes on until nothing changes.
    """
    for _ in range(MOST_PASSES):
        before, text = text, with_known_links(_with_true_marks(in_plain_sight(text), figures), links)
        if text == before:
            return text.replace(_NO_FIGURE, UNKNOWN)
    return re.sub(r"[][{}<>&\\/@]|(?i:www)", " ", text)


def draft(text: str, figures: Mapping[str, Figure]) -> str:
    """An unfinished answer as plain Markdown, in which nothing looks checked and nothing can be opened."""
    finished = text if text.endswith("}}") else _UNFINISHED.sub("", text)
    return printed(tidied(finished, figures, ()), figures)


def printed(text: str, figures: Mapping[str, Figure]) -> str:
    """Each mark as its number alone."""
    return MARK.sub(lambda mark: mark["written"] or str(figures[mark["id"]]), text)


def _with_true_marks(text: str, figures: Mapping[str, Figure]) -> str:
    def cited(braced: re.Match[str]) -> str:
        id = braced["id"] or braced["single"] or ""
        mark = figures[id].mark if id in figures else _NO_FIGURE
        return mark if braced["open"] and braced["close"] else f"{braced['open'] or ''}{mark}{braced['close'] or ''}"

    text = text.replace(" (unverified)", "")
    if "{" not in text:
        return text
    if _WORDED.search(text):
        return _WORDED.sub(r"\1", text)
    text = re.sub(
        rf"{_CITED}|[{{}}](?=[{{}}])", lambda found: found["mark"] or f"{found[0]} ", _BRACED.sub(cited, text)
    )
    text = re.sub(rf"{re.escape(_NO_FIGURE)} ?= ?(?=\S{{0,4}}\d)", "", text)
    for echo in _ECHOES:
        text = echo.sub(lambda found: found["mark"] if _is_echo(found, figures) else found[0], text)
    return _DRESSED.sub(r"\g<mark>", text)


def _is_echo(found: re.Match[str], figures: Mapping[str, Figure]) -> bool:
    figure, amount = figures.get(found["mark"][2:-2]), read_amount(found)
    if not figure:
        return False
    return amount.unit in (figure.unit, NUMBER) and abs(abs(figure.value) - float(amount.value)) <= amount.slack
