from datetime import date

import pytest

from sql_market_agent import Assistant
from tests.test_guidance import grid, page
from tests.test_research import M, file_with_sec, release
from tests.test_valuation import (
    acme,  # noqa: F401
    table,
)


def review(world, assistant, guided, *reported):
    file_with_sec(
        world,
        ("8-K", "2025-04-24", "2025-04-24", release("First Quarter 2025", "March 31, 2025", 610, 510, *reported)),
        ("8-K", "2025-01-30", "2025-01-30", release("Fourth Quarter 2024", "December 31, 2024", 540, 440, *guided)),
    )
    return assistant.ask("/research earnings ACME")


def test_an_earnings_review_gives_low_high_actual_and_beat(acme, world, assistant):  # noqa: F811
    guided = [
        "#Outlook",
        "For the first quarter of 2025, we expect:",
        "Revenue of $580 million, plus or minus 2%",
        "GAAP gross margin between 41% and 42%",
        "GAAP operating expenses of approximately $62 million",
        "Non-GAAP diluted EPS of $1.60 to $1.70",
        "For the full year 2025, we expect revenue between $2.40 billion and $2.50 billion.",
    ]
    reported = ["Non-GAAP diluted EPS was $1.68.", "We now expect full year 2025 revenue of $2.5 to $2.6 billion."]
    answer = review(world, assistant, guided, *reported)
    assert table(answer, "Against the year before").values()[0] == ["Revenue", 610 * M, 510 * M, pytest.approx(10 / 51)]
    assert table(answer, "Results against guidance").values() == [
        pytest.approx(["Revenue (GAAP), Q1 FY2025", 568.4 * M, 591.6 * M, 610 * M, 30 * M, 30 / 580]),
        pytest.approx(["Gross margin (GAAP), Q1 FY2025", 0.41, 0.42, 0.4, -0.015, None]),
        pytest.approx(["Operating expenses (GAAP), Q1 FY2025", 62 * M, 62 * M, 61 * M, M, 1 / 62]),
        pytest.approx(["Diluted EPS (adjusted), Q1 FY2025", 1.6, 1.7, 1.68, 0.03, 0.03 / 1.65]),
    ]
    assert all(
        words in answer.text for words in ("$610.0M, above", "40.00%, below", "$1.68, within", "raised to $2,500M")
    )
    low = table(answer, "Results against guidance").rows[3][1]
    assert low.source.passage.text == "Non-GAAP diluted EPS of $1.60 to $1.70"


def test_an_adjusted_result_is_read_from_a_table_and_never_replaced_by_the_gaap_one(acme, world, assistant):  # noqa: F811
    guided = ["We expect first quarter adjusted EPS of $1.60 to $1.70 and adjusted EBITDA of $200 million."]
    rows = [["", ("Three Months Ended March 31,", 2)], ["", "2025", "2024"], ["Net income", "$152.5", "$127.5"]]
    reconciled = grid(*rows, ["Stock compensation", "9.0", "8.0"], ["Adjusted EBITDA", "$214.0", "$180.0"])
    answer = review(world, assistant, guided, "#Reconciliation", "(in millions)", reconciled)
    assert [row[3] for row in table(answer, "Results against guidance").values()] == [None, 214 * M]


def test_a_fourth_quarter_is_also_set_against_the_years_guidance(acme, world):  # noqa: F811
    heads = [["", ("Three Months Ended December 31,", 2), ("Year Ended December 31,", 2)], ["", *["2024", "2023"] * 2]]
    lines = {"Revenue": 1, "Costs and expenses": 0.7, "Operating income": 0.3, "Income taxes": 0.05, "Net income": 0.25}
    rows = [[name, *(f"${sales * part:,.1f}" for sales in (540, 440, 2100, 1700))] for name, part in lines.items()]
    latest = page(
        "#Acme Robotics Reports Fourth Quarter and Full Year 2024 Results",
        "Adjusted EPS was $9.99.",
        "Full year 2024 adjusted EPS was $5.60, and fourth quarter adjusted EPS was $1.50.",
        "#Consolidated Statements of Operations",
        "(in millions)",
        grid(*heads, *rows),
    )
    guided = page(
        "For the full year 2024, we expect revenue of $2.0 to $2.08 billion and adjusted EPS of $5.70 to $5.80."
    )
    file_with_sec(world, ("8-K", "2025-01-30", "2025-01-30", latest), ("8-K", "2024-10-24", "2024-10-24", guided))
    answer = Assistant(as_of=date(2025, 2, 10)).ask("/research earnings ACME")
    assert [(row[0], row[3]) for row in table(answer, "Results against guidance").values()] == [
        ("Revenue (GAAP), FY2024", 2100 * M),
        ("Diluted EPS (adjusted), FY2024", 5.6),
    ]


def test_guidance_of_an_unclear_basis_gets_no_beat(acme, world, assistant):  # noqa: F811
    guided = ["Adjusted EPS was $1.50.", "We expect first quarter EPS of $1.60 to $1.70."]
    answer = review(world, assistant, guided)
    assert "doesn't say whether that is GAAP or adjusted" in answer.text
    assert table(answer, "Results against guidance").values()[0][3:] == [None] * 3


def test_an_older_quarter_does_not_pass_for_a_release_that_cannot_be_read(acme, world):  # noqa: F811
    file_with_sec(world, ("8-K", "2025-07-24", "2025-07-24", ""))
    world.fail(404, "Archives")
    assert "These are not the latest results" in Assistant(as_of=date(2025, 7, 25)).ask("/research earnings ACME").text


@pytest.mark.parametrize(("today", "found"), [("2025-04-15", "2025-01-30"), ("2025-06-02", "2025-04-24")])
def test_deliveries_a_warning_and_a_transcript_are_not_the_release(acme, world, today, found):  # noqa: F811
    announced = [
        ("8-K", day, day, "") for day in ("2025-04-25", "2025-04-24", "2025-04-11", "2025-04-02", "2025-01-30")
    ]
    reports = [("10-Q", "2025-04-30", "2025-03-31", ""), ("10-K", "2025-02-19", "2024-12-31", "")]
    file_with_sec(world, *sorted([*announced, *reports], key=lambda filing: filing[1], reverse=True))
    log = Assistant(as_of=date.fromisoformat(today)).ask("/research earnings ACME").results[0].log
    assert log[1].detail.startswith(f"Filed on {found}")


@pytest.mark.parametrize(
    ("headline", "is_warning"),
    [
        ("Acme Robotics Announces Preliminary Second Quarter Results", True),
        ("Acme Robotics Lowers Its Second Quarter Revenue Guidance", True),
        ("Acme Robotics Reports Second Quarter Results and Updates Guidance", False),
    ],
)
def test_a_warning_as_late_as_a_release_is_told_by_its_words(acme, world, headline, is_warning):  # noqa: F811
    file_with_sec(
        world,
        ("8-K", "2025-07-24", "2025-07-24", page(f"#{headline}", "Revenue was about $500 million.")),
        ("8-K", "2025-04-24", "2025-04-24", release("First Quarter 2025", "March 31, 2025", 610, 510)),
    )
    text = Assistant(as_of=date(2025, 7, 25)).ask("/research earnings ACME").text
    assert ("These figures leave out [an update of 2025-07-24]" in text) == is_warning
    assert ("From [the release of 2025-04-24]" in text) == is_warning


def test_a_missing_release_is_explained_once(acme, world, assistant):  # noqa: F811
    file_with_sec(world, ("10-Q", "2025-04-30", "2025-03-31", ""))
    text = assistant.ask("/research earnings ACME").text
    assert text.count("lists no earnings release") == 1
    assert "operating margin went from" in text
