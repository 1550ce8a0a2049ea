"""The trends tool, on made-up searches."""

import json
from datetime import UTC, date, datetime, timedelta

import pytest
from markdown_it import MarkdownIt

from sql_market_agent import Assistant
from sql_market_agent.market import trends
from sql_market_agent.tools import running


def topic(title, category, value):
    return {"topic": {"title": title, "type": category}, "value": value}


class Google:
    """Interest is 40 for 52 weeks, 50 for 52 more with one week at 100, and then comes an unfinished week."""

    def __init__(self, world):
        self.world, self.scores, self.answers_for = world, [40] * 52 + [50] * 20 + [100] + [50] * 31, None
        self.related = {
            "ENTITY": [
                [topic("Scooters", "Topic", 100), topic("Bolt Motors", "Car company", 30), topic("Acme", "Fruit", 9)],
                [topic("Scooter Nights", "2024 film", 9000), topic("Sodium battery", "Technology", 250)],
            ],
            "QUERY": [
                [{"query": "scooters near me", "value": 100}],
                [{"query": "scooter nights cast", "value": 5000}, {"query": "scooter recall", "value": 90}],
            ],
        }
        world.serve(r"trends/api/", self._reply)

    def _reply(self, request):
        answer = getattr(self, request.url.rsplit("/", 1)[1])(json.loads(request.query["req"]))
        return ")]}',\n" + json.dumps(answer)

    def explore(self, request):
        self.asked = request["comparisonItem"]
        words = self.answers_for or [item["keyword"] for item in self.asked]
        items = [{"complexKeywordsRestriction": {"keyword": [{"value": word}]}} for word in words]
        related = (
            {"RELATED_QUERIES_0": "QUERY"} if words[1:] else {"RELATED_TOPICS": "ENTITY", "RELATED_QUERIES": "QUERY"}
        )
        requests = {"TIMESERIES": {"comparisonItem": items}} | {id: {"kind": kind} for id, kind in related.items()}
        return {"widgets": [{"id": id, "token": "t", "request": request} for id, request in requests.items()]}

    def multiline(self, request):
        first, count = datetime(2023, 1, 1, tzinfo=UTC).timestamp(), len(request["comparisonItem"])
        points = [
            {"time": str(int(first) + week * 7 * 86400), "value": [score, score // 20][:count]}
            for week, score in enumerate([*self.scores, 3])
        ]
        points[-1]["isPartial"] = True
        return {"default": {"timelineData": points}}

    def relatedsearches(self, request):
        return {"default": {"rankedList": [{"rankedKeyword": one} for one in self.related.get(request["kind"], [])]}}


@pytest.fixture(autouse=True)
def google(world, monkeypatch):
    monkeypatch.setattr(running, "REUSE_SECONDS", -1)
    return Google(world)


def ask(words):
    return Assistant().ask(f"/trends {words}")


def test_interest_is_summarised_without_the_unfinished_week(database):
    answer = ask("scooters")
    assert [figure.value for figure in answer.figures[:4]] == [45.5, 100, 50, 0.25]
    assert answer.charts[0].series[0].y[-2:] == (50, 50)
    assert answer.figures[0].source.url.startswith("https://trends.google.com/trends/explore?q=scooters")


def test_ideas_come_from_rising_topics_businesses_and_themes():
    text = ask("scooters").text
    assert "**Sodium battery** (technology): searches rose 250.00%" in text
    assert "/financials BOLT revenue growth" in text
    assert '**Trouble**: People search for "scooter recall"' in text
    assert "nights" not in text.lower()
    assert "ACME" not in text


def test_keywords_are_compared_on_one_scale(google):
    answer = ask("scooters vs ACME 2023 to 2024 region=uk")
    assert google.asked == [
        {"keyword": word, "time": "2023-01-01 2024-12-31", "geo": "GB"} for word in ("scooters", "acme robotics")
    ]
    assert [line.name for line in answer.charts[0].series] == ["scooters", "acme robotics"]
    assert answer.text.count("a year before") == 1  # the second's scores are too low to compare


@pytest.mark.parametrize(
    ("typed", "sent"), [('"ACME"', "ACME"), ("Bolt Motors Corp.", "Bolt Motors"), ("a&b=c", "a&b=c")]
)
def test_what_is_searched_for(google, typed, sent):
    ask(typed)
    assert google.asked[0]["keyword"] == sent


def test_an_answer_for_other_words_is_labelled_with_them(google):
    google.answers_for = ["mopeds"]
    answer = ask("scooters")
    assert answer.text.startswith('Google Trends answered for "mopeds", not for "scooters"')
    assert "mopeds" in answer.figures[0].label


def test_googles_words_stay_text(google):
    google.related["ENTITY"][1] = [topic("![x](http://example.invalid) {{fabcdef}}", "<b>company", 70)]
    html = MarkdownIt().render(ask("scooters").text)
    assert "{{fabcdef}}" in html
    assert not any(tag in html for tag in ("<img", "<a", "<b>"))


def test_being_rate_limited_is_one_plain_message(world):
    world.fail(429, "trends/api/")
    assert (
        ask("scooters").error
        == "Google Trends is limiting our requests (HTTP 429). Wait a few minutes, then ask again."
    )
    assert len(world.asked("trends/api/")) == 1


def test_a_stored_report_is_reused_and_stands_in_when_google_refuses(world, monkeypatch):
    ask("scooters")
    ask("Scooters")
    assert len(world.asked("api/explore")) == 1
    monkeypatch.setattr(trends, "MAX_AGE", timedelta(microseconds=1))
    world.fail(429, "trends/api/")
    answer = ask("scooters")
    assert answer.figures[0].value == 45.5
    assert f"stored on {date.today()}" in answer.text


def test_interest_is_given_when_only_related_searches_fail(world, monkeypatch):
    mend = world.fail(429, "relatedsearches")
    answer = ask("scooters")
    assert answer.charts
    assert "Related searches are missing" in answer.text
    mend()
    monkeypatch.setattr(trends, "RETRY_AFTER", timedelta(microseconds=1))
    assert "Research ideas" in ask("scooters").text


def test_empty_lists_and_no_interest_are_told(google):
    google.related = {}
    assert "no related searches" in ask("scooters").text
    google.scores = [0] * 9
    assert "too few searches" in ask("zorblax").error


@pytest.mark.parametrize("body", ["<html>Sorry</html>", ")]}'\n[]", ')]}\'\n{"widgets": []}'])
def test_an_unreadable_reply(world, body):
    world.serve("trends/api/", body)
    assert "can't be read" in ask("scooters").error


def test_it_is_withheld_as_of_an_earlier_day(assistant, world):
    assert "can't be rewound" in assistant.ask("/trends scooters").error
    assert not world.asked("trends")


@pytest.mark.parametrize(
    ("words", "said"),
    [
        ("a, b, c, d, e, f", "1 to 5 keywords"),
        ("x" * 101, "1 to 5 keywords"),
        ('""', "1 to 5 keywords"),
        ("scooters region=Narnia", "country code"),
        ("scooters 1999", "from 2004-01-01"),
    ],
)
def test_bad_input(words, said):
    assert said in ask(words).error
