"""The marks that a model wrote. Only a bare id of a known figure stays one; the rest is just text that it typed."""

import re
from collections.abc import Mapping

from sql_market_agent.checking.claims import SCALE_WORD
from sql_market_agent.checking.cleaning import MOST_PASSES, in_plain_sight, with_known_links
from sql_market_agent.evidence import Figure
from sql_market_agent.evidence.markup import MARK
from sql_market_agent.finance.amounts import AMOUNT, read_amount

UNKNOWN = "{{?|unknown figure}}"

_WORDED = re.compile(r"\{\{[^{}|\n]{0,40}\|([^{}]*)\}\}")
_BRACED = re.compile(r"`?\{\{+ *([^{}\n]{0,40}?) *\}+\}`?|\{(f[a-z0-9]{6})\}")
_CITED = r"(?P<mark>\{\{f[a-z0-9]{6}\}\})"
_VALUE = rf"(?P<sign>[-−+]?)(?x:{AMOUNT.pattern})(?: days)?"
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
_DRESSED = re.compile(rf"(?:US\$|[$€£¥])?{_CITED}(?:%| ?(?:{SCALE_WORD}|percent|x)\b|(?:[KMBT]|bn|mn)\b)?")
_UNFINISHED = re.compile(r"\{+[^{}\n]{0,80}\}?$|(?<=\}\}) ?=[^ ]*$|!\[[^\n]*$|(?<=\])\([^)\n]*$|<[A-Za-z/!][^>\n]*$")


def with_true_marks(text: str, figures: Mapping[str, Figure]) -> str:
    """A model's text in plain sight, in which each mark is a known figure's or UNKNOWN."""

    def cited(braced: re.Match[str]) -> str:
        id = braced[1] or braced[2]
        ticks = "`" * (braced[0].count("`") == 1)
        mark = figures[id].mark if id in figures else "\0"
        return f"{ticks}{mark}" if braced[0].startswith("`") else f"{mark}{ticks}"

    for _ in range(MOST_PASSES):
        text, worded = _WORDED.subn(r"\1", in_plain_sight(text))
        if not worded:
            break
    text = _BRACED.sub(cited, text).replace(" (unverified)", "")
    text = re.sub(rf"{_CITED}|([{{}}])(?=[{{}}])", lambda found: found["mark"] or f"{found[0]} ", text)
    if "{{" in text:
        for echo in _ECHOES:
            text = echo.sub(lambda found: found["mark"] if _is_echo(found, figures) else found[0], text)
        text = _DRESSED.sub(r"\g<mark>", text)
    return re.sub(r"\0 ?= ?(?=\S{0,4}\d)", "", text).replace("\0", UNKNOWN)


def draft(text: str, figures: Mapping[str, Figure]) -> str:
    """An unfinished answer as plain Markdown, in which nothing looks checked and nothing can be opened."""
    finished = text if text.endswith("}}") else _UNFINISHED.sub("", text)
    return with_known_links(printed(with_true_marks(finished, figures), figures), ())


def printed(text: str, figures: Mapping[str, Figure]) -> str:
    """Each mark as its number alone."""
    return MARK.sub(lambda mark: mark["written"] or str(figures[mark["id"]]), text)


def _is_echo(found: re.Match[str], figures: Mapping[str, Figure]) -> bool:
    figure, amount = figures[found["mark"][2:-2]], read_amount(found)
    return amount.unit in (figure.unit, "number") and abs(abs(figure.value) - float(amount.value)) <= amount.slack
