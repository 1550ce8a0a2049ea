"""Which pages hold the primary statements, from the document's text alone."""

import re
from dataclasses import dataclass
from functools import lru_cache
from itertools import groupby

from sql_market_agent.documents.document import Document
from sql_market_agent.finance.catalogue import Statement

NEAR = 8  # pages: the primary statements stand together
FEWEST_AMOUNTS = 4
HEADING_LINES = 6
MOST_TITLES = 200  # on a page, which may be the whole of an old filing

# Matched with the spaces taken out, since PDFs put stray ones inside words.
_TITLE = re.compile(
    r"""(?:.{0,70}?(?:inc|corp|corporation|company|companies|subsidiaries|plc|ltd|limited|co\.|statements|\d)[.,)–—-]*)?
    (?:u\.?s\.?|gaap|ifrs|\(?unaudited\)?|audited|condensed|consolidated|combined|interim|group|preliminary|and)*
    (?:(?P<balance>balancesheets?|statements?of(?:consolidated)?(?:financial)?(?:position|condition)
        |(?<=consolidated)financialposition)
      |(?P<cash_flow>statements?of(?:condensed)?(?:consolidated)?cashflows?|cashflows?statements?)
      |(?P<income>(?:income|earnings|profit(?:and|or)loss)(?:statements?|account)|(?<=consolidated)resultsofoperations
        |statements?of(?:condensed)?(?:consolidated)?(?:net)?\(?(?:income|operations|earnings|loss|profit))
      |(?P<comprehensive>statements?of(?:consolidated)?comprehensive)
      |(?P<other>statements?of.{0,50}(?:equity|deficit|capital|investment)|notesto))
    (?P<rest>.*)""",
    re.VERBOSE,
)
_TITLE_WORD = re.compile(r"statement|balancesheet|consolidated(?:results|financialposition)|lossaccount")
_NOT_A_TITLE = re.compile(r"^s?\W*(?:data|information|analysis|items?|class|location|component|andcash|[,.])|:$|parent")
_OTHER_SET = re.compile(
    r"parent(?: company|[- ]only|\))|registrant only|consolidating|pro forma|selected .{0,30}data|schedule i\b"
    r"|guarantor|^notes? (?:to|\d\d?[.:\s–—-]+[a-z]+ [a-z])",
    re.MULTILINE,
)
_CONTENT: dict[Statement, tuple[str, ...]] = {
    "income": (r"revenue|sales|expenses|interestincome", r"net\(?(?:income|earnings|loss)|profit|(?:loss|income)for"),
    "balance": (r"assets", r"cash", r"liabilities", r"equity|capital|deficit|deficiency"),
    "cash_flow": (r"operating|operations", r"invest|purchase|capitalexpend", r"financing|dividends"),
}
_ENDINGS: dict[Statement, tuple[str, ...]] = {
    "income": (r"diluted|seenotes",),
    "balance": (r"total(?:liabilities(?:,|and|&)|equityandliabilities|capitalizationand)|\nliabilitiesand.*\d\n",),
    "cash_flow": (r"endof|ending|period-?end|year-?end(?!ed)", r"depreciation|amorti[sz]ation"),
}
_ROW_OF_AMOUNTS = re.compile(r"[\d)—]\s+[$(]* *\d[\d,.]* ?\)?$", re.MULTILINE)


@dataclass(frozen=True)
class Title:
    kind: Statement | None  # None for the other statements, and the notes
    comprehensive: bool = False  # it is the income statement only when there is no other


@dataclass(frozen=True)
class _Found:
    title: Title
    page: int
    consolidated: bool


@lru_cache(maxsize=4)
def statement_pages(document: Document) -> dict[Statement, tuple[int, ...]]:
    """The pages of each primary statement that the document holds."""
    found = [one for page in document.pages for one in _titles(document, page.number)]
    pages: dict[Statement, tuple[int, ...]] = {}
    for kind in _CONTENT:
        if candidates := [one for one in found if one.title.kind == kind]:
            pages[kind] = _run(document, kind, max(candidates, key=lambda one: _rank(one, found)))
    return pages


def primary_pages(document: Document) -> set[int]:
    return {page for pages in statement_pages(document).values() for page in pages}


def read_title(line: str) -> Title | None:
    text = _squeezed(line)
    if len(text) > 180 or not _TITLE_WORD.search(text) or line.lstrip()[0].islower():
        return None
    if not (match := _TITLE.fullmatch(text)) or _NOT_A_TITLE.search(match["rest"]):
        return None
    kind = next((kind for kind in _CONTENT if match[kind]), None)
    return Title("income", comprehensive=True) if match["comprehensive"] else Title(kind)


def is_other_set(lines: list[str]) -> bool:
    """Whether the lines round a title make the statement a parent's, a guarantor's or a summary's."""
    return bool(_OTHER_SET.search("\n".join(line.lower() for line in lines if len(line) < 120)))


def _squeezed(text: str) -> str:
    return text.lower().replace(" ", "")


def stranded_heading(document: Document, number: int) -> list[str]:
    """A statement's title and the lines under it, if they end the page before and this page has no title."""
    tail = document.pages[number - 2].lines[-HEADING_LINES:] if number > 1 else []
    starts = [at for at, line in enumerate(tail) if (title := read_title(line)) and title.kind]
    if len(starts) != 1 or tail[starts[0]][-1].isdigit() or _ROW_OF_AMOUNTS.search("\n".join(tail[starts[0] :])):
        return []
    has_title = any(map(read_title, document.pages[number - 1].lines[:HEADING_LINES]))
    return [] if has_title else tail[max(starts[0] - 1, 0) :]


def _lines(document: Document, number: int) -> list[str]:
    """Some PDFs give each word of a title as a line."""
    runs = groupby(document.pages[number - 1].lines, lambda line: " " not in line)
    joined = [line for single, run in runs for line in ([" ".join(run)] if single else run)]
    return stranded_heading(document, number) + joined


def _titles(document: Document, number: int) -> list[_Found]:
    lines = _lines(document, number)
    titles = [(at, title) for at, line in enumerate(lines) if (title := read_title(line))]
    following = "".join(page.text for page in document.pages[number : number + 1])
    found = []
    for at, title in titles[:MOST_TITLES]:
        if title.kind and is_other_set(lines[max(at - 5, 0) : at + 3]):
            continue
        below = "\n".join(lines if document.kind == "pdf" else lines[at : at + 150])  # a PDF's title may come last
        if _has_amounts(below) and (not title.kind or _has_content(title.kind, below, following)):
            found.append(_Found(title, number, "consolidated" in lines[at].lower()))
    return found


def _has_content(kind: Statement, below: str, next_page: str) -> bool:
    """It starts under its title, and may end on the next page."""
    first, *rest = _CONTENT[kind]
    both = _squeezed(below + next_page)
    return bool(re.search(first, _squeezed(below))) and all(re.search(words, both) for words in rest)


def _has_amounts(text: str) -> bool:
    """A list of contents ends its lines with numbers too, but not with two of them or with thousands."""
    rows = _ROW_OF_AMOUNTS.findall(re.sub(r"\b(?:19|20)\d\d\b", "", text))
    return max(len(rows), len(re.findall(r"\d,\d{3} ?\)?$", text, re.MULTILINE))) >= FEWEST_AMOUNTS


def _rank(one: _Found, found: list[_Found]) -> tuple[int, ...]:
    near = [other for other in found if abs(other.page - one.page) <= NEAR]
    primary = {other.title.kind for other in near} - {None}
    beside_equity = any(other.title.kind is None or other.title.comprehensive for other in near)
    return len(primary), beside_equity, not one.title.comprehensive, one.consolidated, -one.page


def _run(document: Document, kind: Statement, first: _Found) -> tuple[int, ...]:
    """A statement goes on where the next page repeats its title, or has none while the statement lacks its end."""
    pages = [first.page]
    for page in document.pages[first.page : first.page + 2]:
        titles = {read_title(line) for line in _lines(document, page.number)[:HEADING_LINES]} - {None}
        repeated = first.title in titles and not is_other_set(page.lines[:8])
        so_far = _squeezed("\n".join(document.pages[number - 1].text for number in pages))
        has_ended = titles or all(re.search(words, so_far) for words in _ENDINGS[kind])
        if (has_ended and not repeated) or not _ROW_OF_AMOUNTS.search(page.text):
            break
        pages.append(page.number)
    return tuple(pages)
