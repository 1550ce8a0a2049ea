"""Guidance in the styles that releases use. The companies and their numbers are made up."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sql_market_agent.documents.guidance.outlook import read_guidance
from sql_market_agent.documents.reading import read_document

M, B = 10**6, 10**9


def grid(*rows):
    """A cell is its text, or its text and the columns that it spans."""
    cells = ([cell if isinstance(cell, tuple) else (cell, 1) for cell in row] for row in rows)
    lines = ("".join(f'<td colspan="{span}">{text}</td>' for text, span in row) for row in cells)
    return "<table>" + "".join(f"<tr>{line}</tr>" for line in lines) + "</table>"


def page(*blocks):
    """A block that starts with # is a heading."""
    marked = (b if b[0] == "<" else f"<p><b>{b[1:]}</b></p>" if b[0] == "#" else f"<p>{b}</p>" for b in blocks)
    return f"<html><body>{''.join(marked)}</body></html>"


def read(*blocks):
    found = read_guidance(read_document(page(*blocks).encode(), "release.htm"))
    return [(one.measure.name, one.basis, str(one.when), one.low.value, one.high.value) for one in found]


STYLES = {
    "between": (
        [
            "#Third Quarter 2025 Guidance",
            "• Net sales are expected to be between $41.0 billion and $43.5 billion, or to grow between 7% and 11% "
            "compared with third quarter 2024.",
            "• Operating income is expected to be between $3.0 billion and $4.5 billion, compared with $3.7 billion "
            "in third quarter 2024.",
        ],
        [("revenue", None, "Q3 FY2025", 41 * B, 43.5 * B), ("operating_income", None, "Q3 FY2025", 3 * B, 4.5 * B)],
    ),
    "plus or minus": (
        [
            "#Outlook",
            "Acme’s outlook for the second quarter of fiscal 2026 is as follows:",
            "• Revenue is expected to be $5.0 billion, plus or minus 2%.",
            "• GAAP and non-GAAP gross margins are expected to be 61.5% and 62.0%, respectively, plus or minus 50 "
            "basis points.",
            "• GAAP and non-GAAP operating expenses are expected to be approximately $1.7 billion and $1.2 billion, "
            "respectively. Full year fiscal 2026 operating expense growth is expected to be in the mid-30% range.",
            "• GAAP and non-GAAP other income and expense are expected to be an income of approximately $50 million.",
        ],
        [
            ("revenue", None, "Q2 FY2026", 4.9 * B, 5.1 * B),
            ("gross_margin", "GAAP", "Q2 FY2026", 0.61, 0.62),
            ("gross_margin", "adjusted", "Q2 FY2026", 0.615, 0.625),
            ("operating_expenses", "GAAP", "Q2 FY2026", 1.7 * B, 1.7 * B),
            ("operating_expenses", "adjusted", "Q2 FY2026", 1.2 * B, 1.2 * B),
        ],
    ),
    "an amount either way": (
        [
            "For the fourth quarter of 2025, Acme expects revenue to be approximately $2.6 billion, plus or minus $100 "
            "million. Non-GAAP gross margin is expected to be approximately 54.5%."
        ],
        [("revenue", None, "Q4 FY2025", 2.5 * B, 2.7 * B), ("gross_margin", "adjusted", "Q4 FY2025", 0.545, 0.545)],
    ),
    "a quotation": (
        [
            "“Our third quarter outlook is for revenue in the range of $1.45 to $1.60 billion and earnings per share "
            "between $1.36 and $1.60,” said the chief executive."
        ],
        [("revenue", None, "Q3", 1.45 * B, 1.6 * B), ("eps_diluted", None, "Q3", 1.36, 1.6)],
    ),
    "two periods, and a loss": (
        [
            "#Financial Outlook",
            "For the first quarter of fiscal 2026, the company expects:",
            "Total revenue of $210 million to $212 million",
            "Non-GAAP net loss per share of $0.08 to $0.10",
            "For the full year fiscal 2026, the company expects:",
            "Subscription revenue of $800 million to $810 million",
            "Adjusted EBITDA of $(5.0) million to $10.0 million",
            "Revenue growth of 12 to 14 percent",
        ],
        [
            ("revenue", None, "Q1 FY2026", 210 * M, 212 * M),
            ("eps_diluted", "adjusted", "Q1 FY2026", -0.1, -0.08),
            ("ebitda", "adjusted", "FY2026", -5 * M, 10 * M),
            ("revenue_growth", None, "FY2026", 0.12, 0.14),
        ],
    ),
    "the period last": (
        ["We now expect adjusted diluted EPS of $6.10-$6.30 for fiscal 2025, compared to $5.90-$6.20 before."],
        [("eps_diluted", "adjusted", "FY2025", 6.1, 6.3)],
    ),
    "cents": (
        ["Fiscal 2025 outlook: Adjusted EPS of 42-46 cents per share."],
        [("eps_diluted", "adjusted", "FY2025", 0.42, 0.46)],
    ),
    "an old range and a new": (
        ["Acme is raising its 2025 adjusted EPS guidance from a range of $2.10 to $2.30 to a range of $2.35 to $2.50."],
        [("eps_diluted", "adjusted", "FY2025", 2.35, 2.5)],
    ),
    "directions in words": (
        [
            "#Q3'25 Outlook",
            "Revenue is expected to be down 3% to up 2%.",
            "Adj. EBITDA between a loss of $4 million and a profit of $1 million",
            "Operating income of breakeven to $2 million",
        ],
        [
            ("revenue_growth", None, "Q3 FY2025", -0.03, 0.02),
            ("ebitda", "adjusted", "Q3 FY2025", -4 * M, M),
            ("operating_income", None, "Q3 FY2025", 0, 2 * M),
        ],
    ),
    "a second range with its own period, or per share": (
        [
            "We expect revenue of $30 to $31 million for the second quarter and $125 to $128 million for fiscal 2026.",
            "We expect fiscal 2026 net income in a range of $20 million and $24 million, or $1.00 to $1.20 per share.",
        ],
        [
            ("revenue", None, "Q2", 30 * M, 31 * M),
            ("revenue", None, "FY2026", 125 * M, 128 * M),
            ("net_income", None, "FY2026", 20 * M, 24 * M),
            ("eps_diluted", None, "FY2026", 1, 1.2),
        ],
    ),
    "a table by the day that it was given": (
        [
            "#2025 Guidance",
            grid(
                ["", "As of April 29, 2025", "As of July 29, 2025"], ["Diluted EPS", "$2.90 - $3.10", "$3.00 - $3.15"]
            ),
        ],
        [("eps_diluted", None, "FY2025", 3, 3.15)],
    ),
    "a table by basis": (
        [
            "#Business Outlook",
            "The following table presents guidance for the fourth quarter of 2025:",
            grid(
                ["", "GAAP(1) Outlook", "Non-GAAP(2) Outlook"],
                ["Revenue", "$3.70 billion ± $100 million", "$3.70 billion ± $100 million"],
                ["Gross margin", "41.0% ± 1.0%", "42.0% ± 1.0%"],
                ["Diluted earnings per share", "$2.29 ± $0.15", "$2.50 ± $0.15"],
            ),
        ],
        [
            ("revenue", "GAAP", "Q4 FY2025", 3.6 * B, 3.8 * B),
            ("gross_margin", "GAAP", "Q4 FY2025", 0.4, 0.42),
            ("gross_margin", "adjusted", "Q4 FY2025", 0.41, 0.43),
            ("eps_diluted", "GAAP", "Q4 FY2025", 2.14, 2.44),
            ("eps_diluted", "adjusted", "Q4 FY2025", 2.35, 2.65),
        ],
    ),
    "a table of lows and highs, in millions": (
        [
            "#Guidance",
            grid(
                ["(in millions, except per share data)", ("Q3 FY25", 4), ("Full Year FY25", 4)],
                ["", ("Low", 2), ("High", 2), ("Low", 2), ("High", 2)],
                ["Total revenues", "$", "640", "$", "650", "$", "2,540", "$", "2,580"],
                ["Non-GAAP diluted EPS", "$", "1.50", "$", "1.55", "$", "6.00", "$", "6.10"],
            ),
        ],
        [
            ("revenue", None, "Q3 FY2025", 640 * M, 650 * M),
            ("revenue", None, "FY2025", 2540 * M, 2580 * M),
            ("eps_diluted", "adjusted", "Q3 FY2025", 1.5, 1.55),
            ("eps_diluted", "adjusted", "FY2025", 6, 6.1),
        ],
    ),
    "a table beside the prior guidance": (
        [
            "#Fiscal 2025 Outlook",
            grid(
                ["", "Prior Guidance", "Updated Guidance"],
                ["Net sales", "$9.1 - $9.3 billion", "$9.2 - $9.4 billion"],
                ["Adjusted EPS*", "$4.00 to $4.20", "$4.15 to $4.30"],
                ["Capital expenditures", "$400 million", "$400 million"],
            ),
        ],
        [("revenue", None, "FY2025", 9.2 * B, 9.4 * B), ("eps_diluted", "adjusted", "FY2025", 4.15, 4.3)],
    ),
}
NOT_GUIDANCE = [
    ["Second quarter revenue was $2.1 billion, above our guidance of $1.9 billion to $2.0 billion."],
    ["Second quarter revenue of $2.1 billion came in higher than expected."],
    ["We expect third quarter cloud revenue of $500 million to $520 million."],
    ["We expect third quarter revenue from licensing of $500 million to $520 million."],
    ["We expect third quarter cost of revenue of $500 million."],
    ["We expect fiscal 2025 organic sales growth of 3% to 4%."],
    ["We expect fiscal 2025 revenue growth of 3% to 4% in constant currency."],
    ["We expect fiscal 2025 comparable sales growth of 3% to 4%."],
    ["We expect tariffs to reduce fiscal 2025 EPS by $0.20 to $0.30."],
    ["We expect tariffs to reduce fiscal 2025 EPS $0.20 to $0.30."],
    ["We expect fiscal 2025 EPS to increase $0.20 to $0.30."],
    ["We anticipate an impact on our 2025 operating income of $30 million."],
    ["We expect third quarter revenue of $950 to $1.05 billion."],
    ["We raised our fiscal 2025 guidance for EPS from $1.00 to $1.10."],
    ["We expect revenue of $4 billion in the second half of 2025."],
    ["We expect revenue of $10 billion by 2030."],
    ["We are withdrawing our 2025 guidance for revenue of $2.4 billion to $2.5 billion."],
    ["For the remainder of the year we expect gross margin of 38% to 39%."],
    ["We expect third quarter revenue to increase 3% to 5% sequentially."],
    ["We expect fiscal 2025 gross margin to be down 50 to 100 basis points."],
    ["We are raising the low end of our 2025 revenue guidance to $5.1 billion."],
    ["We expect fiscal 2025 revenue of $2.0 billion in Europe."],
    ["We expect fiscal 2025 revenue of $2.0 billion or more."],
    ["In Europe, we expect fiscal 2025 revenue of $2.0 billion. We expect 2025 operating margin of 9%."],
    ["#Fiscal 2025 Outlook", grid(["Devices", "Low", "High"], ["Revenue", "$1.0 billion", "$1.1 billion"])],
    ["We expect revenue of $5 million to $6 million."],
    ["We previously expected fiscal 2025 revenue of $5 billion."],
    ["#Fiscal 2025 Outlook", grid(["", "Low", "High"], ["Revenue", "$640", "$650"])],
    ["#Fiscal 2025 Outlook", "#Devices Segment", "Revenue of $640 million to $650 million"],
    ["#Fiscal 2025 Outlook", "For the Devices segment, we expect:", "Revenue of $640 million to $650 million"],
    ["For the Devices segment, we expect third quarter revenue of $640 million to $650 million."],
    ["#Fiscal 2025 Outlook", grid(["", "Devices", "Cloud"], ["Revenue", "$1.0 billion", "$2.0 billion"])],
    ["#Acme Reports Second Quarter 2025 Results and Raises Guidance", "Revenue of $2.1 billion, up 9%"],
    ["#Outlook", "We see a good year.", "#Second Quarter 2025", "Revenue of $2.1 billion increased 9%."],
]


@pytest.mark.parametrize("style", STYLES)
def test_guidance_is_read_in_each_style(style):
    blocks, expected = STYLES[style]
    assert read(*blocks) == [(*one[:3], pytest.approx(one[3]), pytest.approx(one[4])) for one in expected]


@pytest.mark.parametrize("blocks", NOT_GUIDANCE, ids=lambda blocks: blocks[-1][:60])
def test_what_is_not_plainly_the_companys_guidance_is_passed_over(blocks):
    assert read(*blocks) == []


@given(
    st.integers(100, 9000),
    st.integers(1, 900),
    st.sampled_from(["million", "billion"]),
    st.sampled_from(["between ${0} {2} and ${1} {2}", "${0} to ${1} {2}", "${0}-{1} {2}", "${0} {2} – ${1} {2}"]),
)
def test_a_range_keeps_its_ends_and_its_scale(low, width, scale, form):
    written = form.format(f"{low / 10:.1f}", f"{(low + width) / 10:.1f}", scale)
    size = {"million": M, "billion": B}[scale] / 10
    [found] = read(f"For the third quarter, we expect revenue to be {written}.")
    assert found[3:] == pytest.approx((low * size, (low + width) * size))
