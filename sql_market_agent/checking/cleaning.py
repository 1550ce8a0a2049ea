"""A model's Markdown with no image, no HTML and no link that the sources don't have.

An image loads with no click, so its address could carry a user's data away. Renderers disagree on where a code block
ends, so code is cleaned like any other text.
"""

import html
import re
import unicodedata
from collections.abc import Callable, Collection

from sql_market_agent.evidence.markup import link

REMOVED = "(link removed)"
URL = re.compile(r"""(?:(?:https?|ftps?|file|wss?)://|www\.|mailto:|xmpp:)(?:[^\s<>()\[\]{}"`|]*[\w/=#-])?""", re.I)

_WORDS = r"\[(?P<words>(?:[^\[\]\n]|\[[^\[\]\n]{0,200}\]){0,500})\]"
_TARGET = r"""\(\s*<?(?P<url>(?:[^\s()<>]|\([^\s()]*\))*)>?(?:\s+["'(][^\n]{0,300}?["')])?\s*\)"""
_LINK_OR_URL = re.compile(rf"{_WORDS}{_TARGET}|{URL.pattern}", re.I)
_EMAIL = re.compile(r"(?<=[\w.+-])\\?@(?=[\w-]+\.\w)")

_HIDING: list[tuple[str, str | Callable[[re.Match[str]], str]]] = [
    (r"&#?\w{1,32};", lambda entity: html.unescape(entity[0])),
    (r"\r\n?", "\n"),
    (r"[^\n\t -~]", lambda character: _visible(character[0])),
    (r"\\+(?=[$%.,:/+~!-])", ""),
    # An amount is read whole: $**5** million, $-5.
    (r"([$€£¥−]|(?<!\S)-)([*_`]+)(?=[$€£¥]?\d)", r"\2\1"),
    (r"(?<=\d)([*_`]+)(%| ?(?:thousand|[mb]illion|trillion|percent|bn|[KMBTx])\b)", r"\2\1"),
    (r"([$€£¥])([-−])(?=\d)", r"\2\1"),
    (r"(?<=\d)(?: {2,}|-| ?\n)(?=(?:thousand|[mb]illion|trillion|percent)\b)", " "),
    (r"(?s)<!--.{0,2000}?-->|(?is:<(script|style)\b.{0,5000}?</\1>)", ""),
    (r"<(https?://[^\s<>]+)>", r"\1"),
    (r"(?i)<br ?/?>", " "),
    (r"</?[A-Za-z][\w-]*(?:\s+[\w:-]+\s*=[^<>]{0,2000}|\s*/?)>", ""),
    (rf"!{_WORDS}(?:{_TARGET}|\[[^\[\]\n]*\])", ""),
    (r"(?m)^[ >]*\[[^\[\]\n]+\]:\s*<?(?:[a-z]+:|//|www\.)\S+.*$", ""),
]
# What could still begin an image, a tag, a link or a link's definition. A space after it ends that.
_OPENING = re.compile(r"!(?=\[)|<(?=[A-Za-z/!?{])|\](?=[(:])")


def in_plain_sight(text: str) -> str:
    """The text as a reader would see it: no entities, invisible characters, images or tags."""
    for pattern, replacement in _HIDING:
        text = re.sub(pattern, replacement, text)
    return text


def with_known_links(text: str, known: Collection[str]) -> str:
    """Any link to an address outside `known` becomes its words."""
    addresses = {_page(url): url for url in known}
    pieces, done = [""], 0  # text and kept links, in turn
    for found in _LINK_OR_URL.finditer(text):
        pieces[-1] += text[done : found.start()]
        done = found.end()
        words = URL.sub(lambda url: url[0].split("//")[-1].removeprefix("www.").split("/")[0], found["words"] or "")
        if url := addresses.get(_page(found["url"] or found[0])):
            pieces += [_link(words, url), ""]
        else:
            pieces[-1] += REMOVED if found["words"] is None or URL.search(found["words"]) else words
    pieces[-1] += text[done:]
    return "".join(piece if index % 2 else _inert(piece, index + 1 < len(pieces)) for index, piece in enumerate(pieces))


def _link(words: str, url: str) -> str:
    """The words may hold marks, which `link` would escape."""
    kept = _inert(re.sub(r"[\[\]\\]", "", words), before_link=False).strip() or url.split("/")[2]
    return link("WORDS", url).replace("WORDS", kept, 1)


def _inert(text: str, before_link: bool) -> str:
    text = _OPENING.sub(r"\g<0> ", _EMAIL.sub(" at ", URL.sub(REMOVED, text)))
    return f"{text} " if before_link and text.endswith(("!", "]", "\\")) else text


def _page(url: str) -> str:
    return url.partition("#")[0].rstrip("/").replace("%28", "(").replace("%29", ")")


def _visible(character: str) -> str:
    kind = unicodedata.category(character)
    if kind in ("Cf", "Cc", "Co", "Cs"):
        return ""
    if kind.startswith("Z"):
        return " "
    return unicodedata.normalize("NFKC", character) if character in "＄％．，－" else character
