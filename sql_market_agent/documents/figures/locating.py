"""Which pages hold the primary statements, from the document's text alone."""

import re
from dataclasses import dataclass
from typing import Literal

from sql_market_agent.documents.document import Document

Kind = Literal["income", "balance", "cash_flow"]

NEAR = 8  # pages: the primary statements stand together
FEWEST_AMOUNTS = 10

_TITLE = re.compile(
    r"""(?:.{0,70}?(?:\b(?:inc|corp|corporation|company|companies|subsidiaries|plc|ltd|limited|co|statements?)\b|\d)
        [.,)\ –—-]+)?
    (?:(?:u\.?s\.?|gaap|ifrs|unaudited|audited|condensed|consolidated|combined|interim|group|preliminary|and)\ )*
    (?:(?P<balance>balance\ sheets?|statements?\ of\ (?:consolidated\ )?(?:financial\ )?(?:position|condition)
        |(?<=consolidated\ )financial\ position)
      |(?P<cash_flow>statements?\ of\ (?:condensed\ )?(?:consolidated\ )?cash\ flows?|cash\ flows?\ statements?)
      |(?P<income>(?:income|earnings|profit\ (?:and|or)\ loss)\ (?:statements?|account)
        |(?<=consolidated\ )results\ of\ operations
        |statements?\ of\ (?:condensed\ )?(?:consolidated\ )?(?:net\ )?\(?(?:income|operations|earnings|loss|profit))
      |(?P<comprehensive>statements?\ of\ (?:consolidated\ )?comprehensive)
      |(?P<other>statements?\ of\ .{0,50}(?:equity|deficit|capital|investment)\b|notes\ to\ ))
    (?P<rest>.*)""",
    re.VERBOSE,
)
_NOT_A_TITLE = re.compile(r"^\W*(?:data|information|analysis|items?|class|location|component|and cash|[,.])|:$|parent")
_OTHER_SET = re.compile(
    r"parent(?: company|[- ]only|\))|registrant only|consolidating|pro forma|selected .{0,30}data|schedule i\b"
    r"|guarantor|^\(?notes? (?:to|\d)",
    re.MULTILINE,
)
_CONTENT: dict[Kind, tuple[str, ...]] = {
    "income": (r"revenue|sales|expenses|interest income", r"net \(?(?:income|earnings|loss)|profit|(?:loss|income) for"),
    "balance": (r"assets", r"cash", r"liabilities", r"equity|capital|deficit|deficiency"),
    "cash_flow": (r"operating|operations", r"invest|purchase|capital expend", r"financing|dividends"),
}
_AMOUNT = re.compile(r"\d[\d,.]*\)?%? +[$(]* *\d")


@dataclass(frozen=True)
class Title:
    kind: Kind | None  # None for the other statements, and the notes
    comprehensive: bool = False  # it is the income statement only when there is no other


@dataclass(frozen=True)
class _Found:
    title: Title
    page: int
    consolidated: bool


def read_title(line: str) -> Title | None:
    text = line.strip().lower()
    if not any(word in text for word in ("statement", "balance sheet", "consolidated ", "account")):
        return None
    match = len(text) < 200 and not line.lstrip()[0].islower() and _TITLE.fullmatch(" ".join(text.split()))
    if not match or _NOT_A_TITLE.search(match["rest"]):
        return None
    kind = next((kind for kind in _CONTENT if match[kind]), None)
    return Title("income", comprehensive=True) if match["comprehensive"] else Title(kind)


def statement_pages(document: Document) -> dict[Kind, tuple[int, ...]]:
    """The pages of each primary statement that the document holds."""
    found = [one for page in document.pages for one in _titles(document, page.number)]
    pages: dict[Kind, tuple[int, ...]] = {}
    for kind in _CONTENT:
        if candidates := [one for one in found if one.title.kind == kind]:
            first = max(candidates, key=lambda one: _rank(one, found))
            pages[kind] = _run(document, kind, first, candidates)
    return pages


def _titles(document: Document, number: int) -> list[_Found]:
    lines = document.pages[number - 1].lines
    found = []
    for at, line in enumerate(lines):
        if not (title := read_title(line)):
            continue
        # A PDF may give a page's title after its body.
        below = "\n".join(lines if document.kind == "pdf" else lines[at : at + 150]).lower()
        if len(_AMOUNT.findall(below)) < FEWEST_AMOUNTS or is_other_set(lines[max(at - 5, 0) : at + 3], title):
            continue
        following = "".join(page.text for page in document.pages[number : number + 1]).lower()
        first, *rest = _CONTENT[title.kind] if title.kind else ("",)
        if re.search(first, below) and all(re.search(words, below + following) for words in rest):
            found.append(_Found(title, number, "consolidated" in line.lower()))
    return found


def is_other_set(lines: list[str], title: Title) -> bool:
    """Whether the lines round a title make it a parent's, a guarantor's or a summary's."""
    return bool(title.kind and _OTHER_SET.search("\n".join(line.lower() for line in lines if len(line) < 120)))


def _rank(one: _Found, found: list[_Found]) -> tuple[int, ...]:
    near = [other for other in found if abs(other.page - one.page) <= NEAR]
    primary = {other.title.kind for other in near} - {None}
    beside_equity = any(other.title.kind is None or other.title.comprehensive for other in near)
    return len(primary), beside_equity, not one.title.comprehensive, one.consolidated, -one.page


def _run(document: Document, kind: Kind, first: _Found, candidates: list[_Found]) -> tuple[int, ...]:
    """A statement goes on where the next page repeats its title, or has none and the statement lacks its end."""
    pages = [first.page]
    for page in document.pages[first.page : first.page + 2]:
        repeated = any(one.page == page.number and one.title == first.title for one in candidates)
        titles = {read_title(line) for line in page.lines[:6]} - {None}
        so_far = "\n".join(document.pages[number - 1].text for number in pages).lower()
        if not repeated and (titles - {first.title} or re.search(_LAST_WORDS[kind], so_far)):
            break
        if not _AMOUNT.search(page.text):
            break
        pages.append(page.number)
    return tuple(pages)


_LAST_WORDS: dict[Kind, str] = {
    "income": r"diluted|accompanying notes|see notes",
    "balance": r"total (?:liabilities(?:,| and| &)|equity and liabilities|capitalization and)",
    "cash_flow": r"end of|ending|period[- ]end|year[- ]end\b",
}
