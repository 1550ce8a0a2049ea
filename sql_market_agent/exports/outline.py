"""Markdown with marks as a tree of plain nodes, so that no writer ever has to trust or escape a text."""

import re
import secrets
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from markdown_it import MarkdownIt
from markdown_it.common.utils import unescapeAll
from markdown_it.tree import SyntaxTreeNode

from sql_market_agent.evidence import Figure
from sql_market_agent.evidence.markup import MARK, UNSUPPORTED, is_web

_MARKDOWN = MarkdownIt("js-default", {"maxNesting": 20}).disable(["image", "strikethrough"])


@dataclass(frozen=True)
class Node:
    kind: str  # markdown-it's name for it, or "figure" or "unverified"
    text: str = ""
    target: str = ""  # a link's address, a figure's id, a heading's tag, or a numbered list's first number
    children: tuple["Node", ...] = ()

    def words(self) -> str:
        if self.kind in ("softbreak", "hardbreak"):
            return " "
        if self.kind == "unverified":
            return f"{self.text} (unverified)"
        return self.text + "".join(child.words() for child in self.children)


def outline(marked: str, cited: Mapping[str, Figure]) -> tuple[Node, ...]:
    # Marks wait out the parse as words that no text can forge, since the bar in one would split a table's cell.
    word, held = f"x{secrets.token_hex(8)}", list[Node]()

    def hold(mark: re.Match[str]) -> str:
        written = unescapeAll(mark["written"] or "") or str(cited[mark["id"]])
        held.append(Node("unverified" if mark["id"] == UNSUPPORTED else "figure", written, mark["id"]))
        return f"{word}{len(held) - 1}x"

    def pieces(text: str) -> Iterator[Node]:
        for place, piece in enumerate(re.split(rf"{word}(\d+)x", text)):
            yield held[int(piece)] if place % 2 else Node("text", piece)

    def read(node: SyntaxTreeNode) -> Node:
        if node.type in ("text", "code_inline"):
            return Node(node.type, children=tuple(pieces(node.content)))
        if node.type in ("fence", "code_block"):
            return Node("fence", "".join(piece.words() for piece in pieces(node.content)).rstrip())
        target = str(node.attrs.get("href") or node.attrs.get("start", node.tag if node.type == "heading" else ""))
        kind = "inline" if node.type == "link" and not is_web(target) else node.type
        return Node(kind, target=target, children=tuple(map(read, node.children)))

    return tuple(map(read, SyntaxTreeNode(_MARKDOWN.parse(MARK.sub(hold, marked))).children))
