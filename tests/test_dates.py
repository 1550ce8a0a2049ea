from datetime import date, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sql_market_agent import Assistant
from sql_market_agent.errors import InputError
from sql_market_agent.finance.periods import parse_period

DAYS = st.dates(date(1975, 1, 1), date(2060, 1, 1))


@pytest.mark.parametrize(
    ("phrase", "expected"),
    [
        ("today", "Monday, 2025-06-30, which is a trading day"),
        ("YTD", "2025-01-01 to 2025-06-30"),
        ("last quarter", "2025-01-01 to 2025-03-31"),
        ("last year", "2024-01-01 to 2024-12-31, with 252 trading days"),
        ("Q3 2023", "2023-07-01 to 2023-09-30"),
        ("3Q23", "2023-07-01 to 2023-09-30"),
        ("the second half of 2022", "2022-07-01 to 2022-12-31"),
        ("since 2021", "2021-01-01 to 2025-06-30"),
        ("2020-2022", "2020-01-01 to 2022-12-31"),
        ("from March to Sept. 2024", "2024-03-01 to 2024-09-30"),
        ("between 2024-01-05 and 2024-02-09", "2024-01-05 to 2024-02-09"),
        ("past three months", "2025-03-31 to 2025-06-30"),
        ("last 5 days", "2025-06-24 to 2025-06-30, with 5 trading days"),
        ("end of 2023", "2023-12-31, which is not a trading day"),
        ("since the end of 2024", "2025-01-01 to 2025-06-30"),
        ("end of 2021 to end of 2024", "2022-01-01 to 2024-12-31"),
        ("since the start of the year", "2025-01-01 to 2025-06-30"),
        ("November to February 2025", "2024-11-01 to 2025-02-28"),
        ("Jan-Mar '24", "2024-01-01 to 2024-03-31"),
        ("2021-23", "2021-01-01 to 2023-12-31"),
        ("last 3 calendar years", "2022-01-01 to 2024-12-31"),
        ("past twenty-four months", "2023-07-01 to 2025-06-30"),
        ("25/12/2024", "2024-12-25, which is not a trading day"),
        ("last Friday", "2025-06-27"),
        ("last trading day", "2025-06-27"),
        ("next trading day after July 3, 2025", "2025-07-07"),
        ("first trading day of 2023", "2023-01-03"),
    ],
)
def test_phrases(assistant, phrase, expected):
    assert expected in assistant.ask(f"/date {phrase}").text


def test_today_is_the_as_of_day():
    assert "2024-03-28" in Assistant(as_of="2024-04-01").ask("/date last trading day").text


@pytest.mark.parametrize(
    ("phrase", "cause"),
    [
        ("2023-02-30", "not a real date"),
        ("2024 to 2022", "after it ends"),
        ("2020 and 2024", "not a period"),
        ("soon", "not a period"),
        ("FY24", "fiscal"),
    ],
)
def test_refusals(assistant, phrase, cause):
    assert cause in assistant.ask(f"/date {phrase}").error


@pytest.mark.parametrize(("as_of", "cause"), [("2999-01-01", "in the future"), ("last week", "YYYY-MM-DD")])
def test_a_bad_as_of_date(as_of, cause):
    assert cause in Assistant(as_of=as_of).ask("/date").error


@given(DAYS, st.sampled_from(["%Y-%m-%d", "%B %d, %Y", "%d %b %Y", "%b. %d %Y", "%Y/%m/%d", "%d-%b-%Y"]))
def test_a_day_reads_the_same_in_any_spelling(day, spelling):
    period = parse_period(day.strftime(spelling), date(2025, 6, 30))
    assert (period.start, period.end) == (day, day)


@given(DAYS, st.sampled_from(["week", "month", "quarter", "year"]))
def test_the_last_period_ends_where_this_one_starts(today, span):
    last, this = parse_period(f"last {span}", today), parse_period(f"this {span}", today)
    assert last.end + timedelta(days=1) == this.start <= today == this.end


@given(st.lists(st.sampled_from("last since to q3 h9 0 31 2024 99999 may days years end of - and".split()), max_size=6))
def test_any_words_give_an_ordered_period_or_a_plain_refusal(words):
    try:
        period = parse_period(" ".join(words), date(2025, 6, 30))
    except InputError:
        return
    assert period.start <= period.end
