"""Made-up filings, set out as HTML, inline XBRL, PDF and plain text from one plain form.

A page is text with a line for each row, and "|" between cells. A heading cell that ends in ">2" spans two columns.
"""

from html import escape
from pathlib import Path

COVER = """FORM 10-K
ANNUAL REPORT for the fiscal year ended December 31, 2023
Quillon Works, Inc.
(Exact name of registrant as specified in its charter)
Quillon Works makes hinges for doors and gates, and sells them through shops and to builders in many countries."""

INCOME = """Consolidated Statements of Operations
(In millions, except per share data; shares in thousands)
|Year Ended December 31,>2
|2023|2022
Revenues:
Products|$ 4,200|$ 3,900
Services|1,100|850
|5,300|4,750
Cost of sales|(3,150)|(2,900)
Gross profit|2,150|1,850
Research and development|(410)|(380)
Selling, general and administrative|(760)|(1,720)
Operating income (loss)|980|(250)
Interest expense|(60)|(45)
Income (loss) before income taxes|920|(295)
(Provision) benefit for income taxes|(190)|55
Net income (loss)|730|(240)
Less: net income attributable to noncontrolling interests|30|10
Net income (loss) attributable to Quillon Works|$ 700|$ (250)
Earnings (loss) per share:
Basic|$ 3.50|$ (1.25)
Diluted|$ 3.41|$ (1.25)
Shares used in computing earnings per share:
Basic|200,000|200,000
Diluted|205,300|200,000"""

ASSETS = """Consolidated Balance Sheets
(In millions)
|December 31,>2
|2023|2022
Current assets:
Cash and cash equivalents|$ 900|$ 640
Accounts receivable, net of allowances of $12 and $9 at
December 31, 2023 and 2022|720|660
Inventories:
Raw materials|210|190
Finished goods|330|280
Total current assets|2,160|1,770
Property and equipment|3,400|3,100
Less accumulated depreciation|1,300|1,150
|2,100|1,950
Goodwill|500|500
|$ 4,760|$ 4,220"""

LIABILITIES = """Current liabilities:
Accounts payable and accrued liabilities|$ 810|$ 770
Short-term debt|150|—
Total current liabilities|960|770
Long-term debt|1,200|1,400
Total liabilities|2,160|2,170
Shareholders' equity:
Common stock|400|400
Retained earnings|2,080|1,560
Total Quillon Works shareholders' equity|2,480|1,960
Noncontrolling interests|120|90
Total equity|2,600|2,050
Total liabilities and equity|$ 4,760|$ 4,220"""

CASH_FLOW = """Consolidated Statements of Cash Flows
(In millions)
|Year Ended December 31,>2
|2023|2022
Operating activities:
Net income (loss)|$ 730|$ (240)
Depreciation and amortization|150|140
Inventories|(70)|25
Other|30|475
Net cash provided by operating activities|840|400
Investing activities:
Purchases of property and equipment|(300)|(260)
Other|(50)|10
Net cash used in investing activities|(350)|(250)
Financing activities:
Repayments of long-term debt|(50)|—
Dividends paid|(180)|(170)
Net cash used in financing activities|(230)|(170)
Net increase (decrease) in cash and cash equivalents|260|(20)
Cash and cash equivalents at beginning of year|640|660
Cash and cash equivalents at end of year|$ 900|$ 640"""

NOTES = """Notes to Consolidated Financial Statements
Accounts payable and accrued liabilities
(In millions)
|December 31,>2
|2023|2022
Accounts payable|$ 530|$ 505
Accrued wages|280|265
Total|$ 810|$ 770"""

MEASURES = """Other measures
(Dollars in millions, except per share data)
|Year Ended December 31,>2
|2023|2022
Net sales:
Doors|$ 3,100|$ 2,800
Gates|2,200|1,950
Total|$ 5,300|$ 4,750
Adjusted EBITDA|$ 1,245|$ 1,010
Adjusted earnings per share|$ 4.10|$ 2.95
Adjusted EBITDA margin|23.5 %|21.3 %
Number of employees|8,400|8,150"""

ANNUAL_REPORT = [COVER, INCOME, ASSETS, LIABILITIES, CASH_FLOW, NOTES, MEASURES]

CAPTION_WIDTH, COLUMN_WIDTH = 62, 24  # characters


def _cells(line):
    """Each cell after the caption, as (text, first column, columns)."""
    caption, *cells = line.split("|")
    placed, column = [], 0
    for cell in cells:
        text, _, span = cell.partition(">")
        placed.append((text, column, int(span or 1)))
        column += int(span or 1)
    return caption, placed


def as_html(pages):
    """As filing software writes it, with the $ and the closing bracket in cells of their own."""
    body = '<hr style="page-break-after:always">'.join(map(_html_page, pages))
    return f"<html><body>{body}</body></html>".encode()


def _html_page(page):
    lines = page.splitlines()
    start = next((at for at, line in enumerate(lines) if "|" in line or line.endswith(":")), len(lines))
    rows = "".join(
        f"<tr><td>{caption}</td>{''.join(map(_td, cells))}</tr>" for caption, cells in map(_cells, lines[start:])
    )
    return "".join(f"<p>{escape(line)}</p>" for line in lines[:start]) + f"<table>{rows}</table>"


def _td(cell):
    text, _, span = cell
    if span > 1 or text.strip("$()%,.—0123456789 "):
        return f'<td colspan="{3 * span}">{text}</td>'
    parts = ("$" * text.startswith("$"), text.strip("$)% "), text[-1:] * text.endswith((")", "%")))
    return "".join(f"<td>{part}</td>" for part in parts)


def _placed(line):
    """Each piece of a line with the character it starts at. Numbers are set right, and spanning headings centred."""
    caption, cells = _cells(line)
    yield caption, 0
    for text, column, span in cells:
        spare = span * COLUMN_WIDTH - len(text)
        yield text, CAPTION_WIDTH + column * COLUMN_WIDTH + ((spare + COLUMN_WIDTH - 6) // 2 if span > 1 else spare)


def as_text(pages):
    def typed(line):
        text = ""
        for piece, at in _placed(line):
            text = text.ljust(at) + piece
        return text

    return "\n<PAGE>\n".join("\n".join(map(typed, page.splitlines())) for page in pages).encode()


def as_pdf(pages, sideways=False):
    objects = ["<</Type/Font/Subtype/Type1/BaseFont/Courier/Encoding/WinAnsiEncoding>>"]
    for page in pages:
        pieces = [(text, at, row) for row, line in enumerate(page.splitlines()) for text, at in _placed(line) if text]
        turn = "0 1 -1 0 800 0 cm " if sideways else ""
        stream = turn + "".join(
            f"BT /F 7 Tf {20 + 4.2 * at} {760 - 12 * row} Td <{text.encode('cp1252').hex()}> Tj ET\n"
            for text, at, row in pieces
        )
        objects.append(f"<</Length {len(stream)}>>stream\n{stream}endstream")
        objects.append(
            f"<</Type/Page/Parent {2 * len(pages) + 2} 0 R/MediaBox[0 0 800 800]/Contents {len(objects)} 0 R"
            "/Resources<</Font<</F 1 0 R>>>>>>"
        )
    kids = " ".join(f"{2 * number + 3} 0 R" for number in range(len(pages)))
    objects.append(f"<</Type/Pages/Count {len(pages)}/Kids[{kids}]>>")
    objects.append(f"<</Type/Catalog/Pages {len(objects)} 0 R>>")
    body = "".join(f"{number} 0 obj\n{text}\nendobj\n" for number, text in enumerate(objects, 1))
    return f"%PDF-1.4\n{body}trailer<</Root {len(objects)} 0 R>>\n%%EOF".encode()


def context(name, start, end, **members):
    period = f"<xbrli:startDate>{start}</xbrli:startDate><xbrli:endDate>{end}</xbrli:endDate>"
    parts = "".join(
        f'<xbrldi:explicitMember dimension="us-gaap:{axis}">{member}</xbrldi:explicitMember>'
        for axis, member in members.items()
    )
    return (
        f'<xbrli:context id="{name}"><xbrli:entity><xbrli:segment>{parts}</xbrli:segment></xbrli:entity>'
        f"<xbrli:period>{period if start else f'<xbrli:instant>{end}</xbrli:instant>'}</xbrli:period></xbrli:context>"
    )


def fact(tag, text, context="year", unit="usd", scale=6, **attributes):
    more = " ".join(f'{name}="{value}"' for name, value in ({"decimals": -scale} | attributes).items())
    name = tag if ":" in tag else f"us-gaap:{tag}"
    place = f'name="{name}" contextRef="{context}" unitRef="{unit}"'
    return f'<ix:nonFraction {place} scale="{scale}" {more}>{text}</ix:nonFraction>'


def as_inline_xbrl(body, *contexts, hidden=""):
    cover = {"DocumentType": "10-K", "DocumentFiscalYearFocus": "2023", "EntityRegistrantName": "Quillon Works, Inc."}
    hidden += "".join(f'<ix:nonNumeric name="dei:{k}" contextRef="year">{v}</ix:nonNumeric>' for k, v in cover.items())
    usd, shares = "<xbrli:measure>iso4217:USD</xbrli:measure>", "<xbrli:measure>xbrli:shares</xbrli:measure>"
    resources = (
        f"{context('year', '2023-01-01', '2023-12-31')}{context('end', None, '2023-12-31')}{''.join(contexts)}"
        f'<xbrli:unit id="usd">{usd}</xbrli:unit><xbrli:unit id="per_share"><xbrli:divide>'
        f"<xbrli:unitNumerator>{usd}</xbrli:unitNumerator><xbrli:unitDenominator>{shares}</xbrli:unitDenominator>"
        "</xbrli:divide></xbrli:unit>"
    )
    header = f"<ix:header><ix:hidden>{hidden}</ix:hidden><ix:resources>{resources}</ix:resources></ix:header>"
    return f'<html><body><div style="display:none">{header}</div><p>Annual report</p>{body}</body></html>'.encode()


def ask_about(assistant, content, *metrics, **arguments):
    path = Path("report.pdf" if content.startswith(b"%PDF") else "report.htm").resolve()
    path.write_bytes(content)
    return assistant.call("filing", source=str(path), metrics=list(metrics) or None, **arguments)


def values(answer):
    assert answer.error is None
    return {figure.metric: figure.value for figure in answer.figures}
