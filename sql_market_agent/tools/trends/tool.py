import re
import statistics
from collections.abc import Sequence
from datetime import date, timedelta
from typing import Annotated, Any

from sql_market_agent.errors import InputError, NoDataError
from sql_market_agent.evidence import Column, Figure, Plot, Result, Rows, Series, Table, escape
from sql_market_agent.evidence.markup import listing
from sql_market_agent.evidence.units import FRACTION, NUMBER
from sql_market_agent.finance.arithmetic import derive
from sql_market_agent.finance.periods import parse_period
from sql_market_agent.market.directory import WELL_KNOWN, Directory, aliases, directory, name_key
from sql_market_agent.market.trends import search_interest
from sql_market_agent.sources.trends import SERVICE, Point, Report
from sql_market_agent.tools.context import Context
from sql_market_agent.tools.definition import Names, define
from sql_market_agent.tools.trailing_period import split_period
from sql_market_agent.tools.trends.ideas import related_figure, research_ideas

MOST_KEYWORDS = 5  # Google's own limit
LONGEST_KEYWORD = 100
DEFAULT_PERIOD = "last 2 years"  # long enough to compare a season with the same one a year before
SEASON, YEAR = timedelta(weeks=13), timedelta(weeks=52)
LEAST_COMPARED = 5  # scores are whole numbers, so a change from a lower one is mostly rounding
REGIONS = {"": "", "WORLD": "", "WORLDWIDE": "", "GLOBAL": "", "USA": "US", "UK": "GB"}
SCALE = "Scores are shares of all searches, scaled so that the highest is 100. They count every meaning of the words."


def _read_words(context: Context, words: str) -> dict[str, Any]:
    text, period = split_period(context.market, words)
    keywords = [part.strip() for part in re.split(r",| vs\.? | versus ", text) if part.strip()]
    return {"keywords": keywords or None, "period": period}


@define("/trends heat pumps", "/trends NVDA vs AMD since 2022", "/trends ozempic region=GB", read_words=_read_words)
def trends(
    context: Context,
    keywords: Annotated[Names, "a company or search words; up to 5 to compare"],
    period: str | None = None,
    region: Annotated[str | None, "a country code; worldwide by default"] = None,
) -> Result:
    """What people search for on Google: interest over time, related topics, and research ideas from them."""
    market = context.market
    if market.today < date.today():
        raise NoDataError(f"Google Trends can't be rewound to {market.today}. Clear the as-of date to see today's.")
    if not 0 < len(keywords) <= MOST_KEYWORDS or not all(map(_is_keyword, keywords)):
        raise InputError(f"Give 1 to {MOST_KEYWORDS} keywords of up to {LONGEST_KEYWORD} characters. {trends.usage}")
    span, country, known = parse_period(period or DEFAULT_PERIOD, market.today), _country(region), directory(market)
    asked = list(dict.fromkeys(_search_words(keyword, known) for keyword in keywords))
    report = search_interest(market, asked, span, country)
    if not any(any(point.values) for point in report.points):
        raise NoDataError(f"Google has too few searches for {_quoted(asked)} to show. Try broader words.")

    summaries = [_summary(report, position) for position in range(len(report.keywords))]
    ideas = research_ideas(report, known)
    misread = _misread(report, asked)
    said = [*misread, *(text for text, _ in summaries)]
    if ideas:
        said.append("Research ideas:\n\n" + "\n".join(f"- {idea.text}" for idea in ideas))
    title = f"Google search interest, {country or 'worldwide'}"
    days = tuple(str(point.day) for point in report.points)
    lines = [
        Series(name=keyword, x=days, y=tuple(point.values[position] for point in report.points))
        for position, keyword in enumerate(report.keywords)
    ]
    return Result(
        text="\n\n".join(said),
        reading=f"{title} · {_quoted(report.keywords)} · {days[0]} to {days[-1]}",
        notes=(*misread, *map(escape, _notes(report))),
        figures=(*(one for _, some in summaries for one in some), *(one for idea in ideas for one in idea.figures)),
        tables=_tables(report, title),
        charts=(Plot(kind="line", title=title, unit=NUMBER, series=tuple(lines)),),
        partial=bool(report.failure),
    )


def _is_keyword(words: str) -> bool:
    return len(words) <= LONGEST_KEYWORD and bool(re.search(r"\w", words)) and "".join(words.split()).isprintable()


def _country(region: str | None) -> str:
    code = (region or "").strip().upper()
    if code not in REGIONS and not re.fullmatch(r"[A-Z]{2}", code):
        raise InputError("Give the region as a two-letter country code, such as US or DE, or leave it out.")
    return REGIONS.get(code, code)


def _search_words(keyword: str, known: Directory) -> str:
    """People search for a company's name, not its ticker or its legal form. Words in quotes are taken as they are."""
    words = " ".join(keyword.split())
    if words[0] == words[-1] == '"':
        return words.strip('"')
    company = known.by_symbol.get(words.removeprefix("$"))
    if not company or not (words.startswith("$") or (company.rank <= WELL_KNOWN and len(words) > 2)):
        return re.sub(r"(?i),? (?:inc|corp|corporation|plc|ltd)\.?$", "", words)
    name = name_key(company.name)
    if len(name.split()) > 2 and "".join(word[0] for word in name.split()) == company.symbol.lower():
        return company.symbol  # it goes by its initials
    everyday = [alias for alias, symbol in aliases().items() if symbol == company.symbol]
    alike = [alias for alias in everyday if alias in name or alias.startswith(company.symbol[:4].lower())]
    return alike[0] if alike else name.replace(" and ", " & " if " & " in company.name else "&")


def _quoted(keywords: Sequence[str]) -> str:
    return listing(f'"{keyword}"' for keyword in keywords)


def _summary(report: Report, position: int) -> tuple[str, list[Figure]]:
    points, name = report.points, escape(_quoted([report.keywords[position]]))
    peak = max(points, key=lambda point: point.values[position])
    if not peak.values[position]:
        return f"There were too few searches for {name} to show beside the others.", []
    figures = [_score(report, position, some) for some in (points, [peak], points[-1:])]
    text = (
        f"Search interest in {name} averaged {figures[0].mark} from {points[0].day} to {points[-1].day}. It peaked at "
        f"{figures[1].mark} around {peak.day}, and was last {figures[2].mark}."
    )
    end = points[-1].day
    recent, before = ([one for one in points if last - SEASON < one.day <= last] for last in (end, end - YEAR))
    if points[0].day <= end - YEAR - SEASON and before:
        inputs = {"recent": _score(report, position, recent), "year_before": _score(report, position, before)}
        if inputs["year_before"].value >= LEAST_COMPARED:
            label = f'change in search interest in "{report.keywords[position]}", three months to {end}, year on year'
            figures.append(derive("recent / year_before - 1", inputs, label=label, unit=FRACTION, end=end))
            text += f" Over the latest three months it changed by {figures[-1].mark} on the same months a year before."
    return text, figures


def _score(report: Report, position: int, points: Sequence[Point]) -> Figure:
    """The average over some points, to one decimal: the scores themselves are whole numbers."""
    first, last = points[0].day, points[-1].day
    rows = tuple((str(point.day), point.values[position]) for point in points)
    source = _rows(report, points, "average score" if points[1:] else "score")
    return Figure(
        label=f'search interest in "{report.keywords[position]}", {f"{first} to {last}" if points[1:] else last}',
        value=round(statistics.fmean(value for _, value in rows), 1),
        source=source.model_copy(update={"columns": ("date", "score"), "rows": rows}),
        end=last,
    )


def _rows(report: Report, points: Sequence[Point], method: str) -> Rows:
    start, end = points[0].day, points[-1].day
    return Rows(provider=SERVICE, method=method, start=start, end=end, count=len(points), url=report.url)


def _misread(report: Report, asked: Sequence[str]) -> list[str]:
    if _quoted(report.keywords).casefold() == _quoted(asked).casefold():
        return []
    return [escape(f"Google Trends answered for {_quoted(report.keywords)}, not for {_quoted(asked)} as asked.")]


def _notes(report: Report) -> list[str]:
    if report.failure:
        return [f"Related searches are missing or incomplete. {report.failure}", SCALE]
    if not report.related:
        return ["Google gave no related searches, so there are no ideas from them. It often withholds them.", SCALE]
    return [f"Related searches are those of {_quoted(report.keywords[:1])}.", SCALE] if report.keywords[1:] else [SCALE]


def _tables(report: Report, title: str) -> tuple[Table, ...]:
    interest = Table(
        title=title,
        columns=tuple(Column(name=name) for name in ("date", *report.keywords)),
        rows=tuple((str(point.day), *point.values) for point in report.points),
        source=_rows(report, report.points, "scores as published"),
        detail=True,
    )
    related = [
        Table(
            title=heading,
            columns=tuple(Column(name=name) for name in ("search", "kind", measure)),
            rows=tuple((one.title, one.category or one.kind, related_figure(report, one)) for one in entries),
            detail=not rising,
        )
        for rising, heading, measure in ((True, "Rising searches", "growth"), (False, "Top related searches", "score"))
        if (entries := [one for one in report.related if one.rising == rising])
    ]
    return (interest, *related)
