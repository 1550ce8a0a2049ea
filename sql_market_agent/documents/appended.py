"""What is printed after a report's exhibit list: its signatures, its exhibits, and often Items 7 and 8."""

import re
from collections.abc import Collection, Iterator, Sequence

from sql_market_agent.documents.layout import Paragraph
from sql_market_agent.documents.terms import letters

LONGEST_LIST = 1500  # characters under the Item's heading, in which it lists the statements by their titles

# How an Item starts when it is printed here.
STARTS = {
    "Management's Discussion and Analysis": re.compile(
        r"management.s discussion and analysis( of [a-z ]+)?(\(.?md&a.?\))?\.?( the following .*)?", re.IGNORECASE
    ),
    "Financial Statements": re.compile(
        r"index to (the )?(consolidated )?financial statements[a-z ]*|reports? of independent [a-z ]+"
        r"|independent auditor.?s.? report|consolidated statements? of (operations|income|earnings)",
        re.IGNORECASE,
    ),
}
_SIGNATURES = ("signature", "signatures")
_EXHIBIT_INDEXES = ("exhibitindex", "indextoexhibits")
_EXHIBIT = re.compile(r"(?:exhibit (?:no\. ?)?|ex-)\(?(?P<number>\d{1,3})[\d.()-]*[a-z]{0,2}\)?", re.IGNORECASE)
_ANNUAL_REPORT = "13"  # the exhibit that holds Items 7 and 8


def owners(title: str, held: Sequence[Paragraph], elsewhere: Collection[str]) -> Iterator[str | None]:
    """For each paragraph from one of the last Items' headings on, the title of its Item, or None.

    `elsewhere` are the titles of the Items that only say where their content is.
    """
    owner: str | None = title
    in_other_exhibit = False
    size = 0
    for above, paragraph in zip([*held[:1], *held], held, strict=False):
        words = paragraph.heading or paragraph.text
        is_listed = owner == title and paragraph.page == held[0].page and size < LONGEST_LIST
        started = next((other for other in elsewhere if STARTS[other].fullmatch(words)), None)
        exhibit = _EXHIBIT.fullmatch(paragraph.text)
        is_other_exhibit = exhibit is not None and exhibit["number"] != _ANNUAL_REPORT
        if exhibit and paragraph.page > above.page:  # lower on a page, it may be an entry in the list
            in_other_exhibit = is_other_exhibit
        if in_other_exhibit or letters(words) in _SIGNATURES:
            owner = None
        elif started and not is_listed:
            owner = started
        elif owner != title and (is_other_exhibit or letters(words) in _EXHIBIT_INDEXES):
            owner = None
        size += len(paragraph.text)
        yield owner
