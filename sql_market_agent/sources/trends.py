"""Google Trends, by the requests that its own page makes. It has no public API, and limits requests hard."""

import json
from collections.abc import Sequence
from contextlib import suppress
from datetime import UTC, date, datetime
from typing import Any, Literal
from urllib.parse import urlencode

from sql_market_agent.errors import AssistantError, NoDataError, ServiceError
from sql_market_agent.evidence.record import Record
from sql_market_agent.settings import Settings
from sql_market_agent.sources.web import download, reading, unreadable

SERVICE = "Google Trends"
SITE = "https://trends.google.com/trends"
RELATED: dict[str, Literal["topic", "query"]] = {
    "RELATED_TOPICS": "topic",
    "RELATED_QUERIES": "query",
    "RELATED_QUERIES_0": "query",  # in a comparison, the first keyword's
}


class Point(Record):
    day: date  # the first of its day, week or month
    values: tuple[float, ...]  # one for each keyword; 100 is the highest of them all


class Related(Record):
    """Something that people who searched for the first keyword also searched for."""

    kind: Literal["topic", "query"]
    title: str
    category: str = ""  # of a topic: "Restaurant chain"
    rising: bool
    value: float  # if rising, growth on the period before as a fraction; otherwise a score out of 100


class Report(Record):
    keywords: tuple[str, ...]  # as Google says that it read them
    url: str
    points: tuple[Point, ...]
    related: tuple[Related, ...] = ()
    failure: str | None = None  # why some of `related` is missing


def fetch_report(settings: Settings, keywords: Sequence[str], start: date, end: date, region: str) -> Report:
    with suppress(AssistantError):  # it is visited for its cookie; a real failure shows in the next request
        download(settings, SERVICE, f"{SITE}/")
    days = f"{start} {end}"
    items = [{"keyword": keyword, "time": days, "geo": region} for keyword in keywords]
    with reading(SERVICE):
        explored = _ask(settings, "explore", {"comparisonItem": items, "category": 0, "property": ""})
        widgets = {widget["id"]: widget for widget in explored["widgets"]}
        compared = widgets["TIMESERIES"]["request"]["comparisonItem"]
        answered = tuple(item["complexKeywordsRestriction"]["keyword"][0]["value"] for item in compared)
        points = _points(_widget(settings, "multiline", widgets["TIMESERIES"])["timelineData"], len(answered))
        url = f"{SITE}/explore?" + urlencode({"q": ",".join(answered), "date": days, "geo": region})
        related: list[Related] = []
        failure = None
        try:
            for id in (id for id in RELATED if id in widgets):
                related += _related(settings, widgets[id], RELATED[id])
        except (NoDataError, ServiceError) as error:
            failure = str(error)
        return Report(keywords=answered, url=url, points=points, related=tuple(related), failure=failure)


def _points(timeline: list[Any], count: int) -> tuple[Point, ...]:
    """Without the unfinished last one, which would look like a fall."""
    points = tuple(
        Point(day=datetime.fromtimestamp(int(point["time"]), UTC).date(), values=point["value"])
        for point in timeline
        if not point.get("isPartial")
    )
    if any(len(point.values) != count for point in points):
        raise unreadable(SERVICE)
    return points


def _related(settings: Settings, widget: Any, kind: Literal["topic", "query"]) -> list[Related]:
    with reading(SERVICE):
        lists = _widget(settings, "relatedsearches", widget)["rankedList"]
        return [
            Related(
                kind=kind,
                title=entry["topic"]["title"] if kind == "topic" else entry["query"],
                category=entry["topic"]["type"] if kind == "topic" else "",
                rising=rising,
                value=entry["value"] / 100 if rising else entry["value"],
            )
            for rising, ranked in zip((False, True), lists, strict=False)
            for entry in ranked["rankedKeyword"]
        ]


def _widget(settings: Settings, path: str, widget: Any) -> Any:
    return _ask(settings, f"widgetdata/{path}", widget["request"], token=widget["token"])["default"]


def _ask(settings: Settings, path: str, request: object, **more: str) -> Any:
    query = urlencode({"hl": "en-US", "tz": 0, "req": json.dumps(request), **more})
    try:
        body = download(settings, SERVICE, f"{SITE}/api/{path}?{query}")
    except NoDataError:
        raise unreadable(SERVICE) from None
    return json.loads(body.partition(b"\n")[2])  # the first line is a guard against being run as a script
