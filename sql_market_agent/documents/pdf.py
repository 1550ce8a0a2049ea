"""A PDF as lines of text."""

import ctypes
import io
import re
import threading
from collections.abc import Callable, Collection, Iterator
from contextlib import closing, contextmanager

import pypdfium2 as pdfium

from sql_market_agent.documents.document import Block, Body
from sql_market_agent.errors import InputError
from sql_market_agent.evidence.events import Progress

MOST_PAGES = 3000
PAGES_PER_REPORT = 20
FEWEST_CHARACTERS = 100  # on a page that is more than a picture with a stamp or a page number
FEWEST_TEXT_PAGES = 0.2
PICTURE_SIZE = 1400  # pixels on a page's longer side
HIGHLIGHT = (255, 200, 0, 80)

_pdfium = threading.RLock()  # the library crashes if two threads use it at once
_EMPHASIS = re.compile(rb"bold|italic|oblique|black|demi", re.IGNORECASE)
_WORD = re.compile(r"\w\S*")
_HYPHENS = str.maketrans("\ufffe\x02\0", "-- ")


@contextmanager
def open_pdf(content: bytes, name: str = "The PDF") -> Iterator[pdfium.PdfDocument]:
    try:
        with _pdfium, closing(pdfium.PdfDocument(content)) as pdf:
            yield pdf
    except pdfium.PdfiumError as error:
        if error.err_code in (pdfium.raw.FPDF_ERR_PASSWORD, pdfium.raw.FPDF_ERR_SECURITY):
            raise InputError(f"{name} is encrypted. Save a copy without the password, and attach that.") from None
        raise InputError(f"{name} is damaged, and can't be read as a PDF. Download it again.") from None


def read_pdf(content: bytes, name: str, report: Callable[[Progress], None]) -> Body:
    blocks: list[Block] = []
    scanned = 0
    with open_pdf(content, name) as pdf:
        count = len(pdf)
        if count > MOST_PAGES:
            raise InputError(f"{name} has over {MOST_PAGES:,} pages. Attach the part that you need.")
        for index in range(count):
            if index % PAGES_PER_REPORT == 0:
                report(Progress(f"Reading {name}: page {index + 1} of {count}", index / count))
            with closing(pdf[index]) as page, closing(page.get_textpage()) as text:
                blocks += _lines(text, index + 1)
                scanned += text.count_chars() < FEWEST_CHARACTERS and _has_picture(page)
    if not blocks or count - scanned < FEWEST_TEXT_PAGES * count:
        raise InputError(
            f"{name} is scanned: its pages are pictures, with no text to read. "
            "Run it through OCR, or use the filing's HTML version."
        )
    return Body("pdf", tuple(blocks))


def _has_picture(page: pdfium.PdfPage) -> bool:
    return any(page.get_objects(filter=[pdfium.raw.FPDF_PAGEOBJ_IMAGE]))


def _lines(text: pdfium.PdfTextPage, page: int) -> Iterator[Block]:
    for line in _line_spans(text):
        yield Block(" ".join(line[0].split()), page, heading=" ".join(_heading(text, line).split()), is_line=True)


def _heading(text: pdfium.PdfTextPage, line: re.Match[str]) -> str:
    """The line up to its first word in plain type. A bullet's type doesn't count."""
    starts = (word.start() for word in _WORD.finditer(line[0]))
    first = next(starts, None)
    if first is None or not _is_emphasised(text, line.start() + first):
        return ""
    return line[0][: next((at for at in starts if not _is_emphasised(text, line.start() + at)), None)]


def _line_spans(text: pdfium.PdfTextPage) -> Iterator[re.Match[str]]:
    return re.finditer(r"\S(?:[^\r\n]*\S)?", text.get_text_range().translate(_HYPHENS))


def _is_emphasised(text: pdfium.PdfTextPage, position: int) -> bool:
    font = ctypes.create_string_buffer(128)
    index = pdfium.raw.FPDFText_GetCharIndexFromTextIndex(text, position)
    pdfium.raw.FPDFText_GetFontInfo(text, index, font, len(font), None)
    return bool(_EMPHASIS.search(font.value))


def highlighted_page(content: bytes, number: int, lines: Collection[int]) -> bytes:
    """A page as PNG, with some of its lines marked, by their places among the page's blocks."""
    from PIL import ImageDraw

    with open_pdf(content) as pdf, closing(pdf[number - 1]) as page, closing(page.get_textpage()) as text:
        boxes = [box for at, line in enumerate(_line_spans(text)) if at in lines for box in _boxes(text, line)]
        with closing(page.render(scale=PICTURE_SIZE / max(page.get_size()))) as bitmap:
            picture, position = bitmap.to_pil().convert("RGB"), bitmap.get_posconv(page)
            corners = [(position.to_bitmap(*box[:2]), position.to_bitmap(*box[2:])) for box in boxes]
    drawing = ImageDraw.Draw(picture, "RGBA")
    for (x1, y1), (x2, y2) in corners:
        drawing.rectangle((min(x1, x2) - 3, min(y1, y2) - 2, max(x1, x2) + 3, max(y1, y2) + 2), fill=HIGHLIGHT)
    png = io.BytesIO()
    picture.save(png, "PNG")
    return png.getvalue()


def _boxes(text: pdfium.PdfTextPage, line: re.Match[str]) -> list[tuple[float, float, float, float]]:
    first, last = (pdfium.raw.FPDFText_GetCharIndexFromTextIndex(text, at) for at in (line.start(), line.end() - 1))
    return [text.get_rect(at) for at in range(text.count_rects(first, last - first + 1))]
