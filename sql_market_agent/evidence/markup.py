"""Text in results and answers is Markdown with marks, so every interface can tie a number to its source.

{{f3k9ab2}}                  a figure, printed by code
{{f3k9ab2|$99.6 billion}}    a number a model typed, which matched that figure
{{?|$206.5 billion}}         a number a model typed, which nothing supports
"""

import re
from collections.abc import Iterable

MARK = re.compile(r"\{\{(?P<id>f[a-z0-9]{6}|\?)(?:\|(?P<written>[^{}]*))?\}\}")
UNSUPPORTED = "?"

_SPECIAL = re.compile(r"[\\`*\[\]<>{}|#]|(?<![^\W_])_|_(?![^\W_])|&(?=#?\w+;)")


def written_mark(id: str, written: str) -> str:
    return "{{" + f"{id}|{written}" + "}}"


def unsupported(written: str) -> str:
    return written_mark(UNSUPPORTED, written)


def is_web(url: str | None) -> bool:
    """Whether an address may be a link. Excel takes none longer."""
    return bool(re.fullmatch(r"(?i)https?://[^\s<>{}]{1,2000}", url or ""))


def escape(text: str) -> str:
    """Someone else's words as one line of literal Markdown: no links, images, HTML or marks."""
    return _SPECIAL.sub(r"\\\g<0>", " ".join(text.split()))


def link(title: str, url: str) -> str:
    """A Markdown link, or the title alone if `url` is not a web address."""
    if not is_web(url):
        return escape(title)
    return f"[{escape(title)}]({url.replace('(', '%28').replace(')', '%29')})"


def capital(words: str) -> str:
    """With a capital first letter. `str.capitalize` would also lower the rest: "Diluted eps"."""
    return words[:1].upper() + words[1:]


def listing(words: Iterable[str], conjunction: str = "and") -> str:
    """ "a, b and c"."""
    *most, last = words
    return f"{', '.join(most)} {conjunction} {last}" if most else last
