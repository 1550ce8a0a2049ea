"""Research ideas from what people search for alongside a keyword. Each is a question to check, never a finding."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from sql_market_agent.evidence import Fact, Figure, escape
from sql_market_agent.evidence.markup import listing
from sql_market_agent.evidence.units import FRACTION, NUMBER
from sql_market_agent.market.directory import WELL_KNOWN, Company, Directory, aliases, name_key
from sql_market_agent.sources.trends import SERVICE, Related, Report

MOST_RISING = 3
MOST_NAMED = 3

# Google's categories of topic.
BUSINESS = re.compile(r"company|corporation|chain|brand|manufacturer|retailer|bank|airline|conglomerate", re.IGNORECASE)
ENTERTAINMENT = re.compile(r"\b(?:film|song|album|series|show|novel|actor|actress|singer|rapper|band)\b", re.IGNORECASE)

# Words in related searches, and the question that they raise.
THEMES = {
    r"recall|lawsuit|class action|outage|breach|hack(?:ed)?|boycott|layoffs?|scam|side effects": (
        "Trouble",
        "Is it material, and do the latest filing's risk factors mention it?",
    ),
    r"vs|versus|alternatives?|cancel|switch|competitors?": (
        "Switching",
        "Is share moving to rivals, and does it show in churn or revenue growth?",
    ),
    r"prices?|cost|cheap(?:est)?|coupons?|discounts?|deals?|promo": (
        "Price",
        "Are buyers trading down, and are gross margins holding?",
    ),
    r"near me|delivery|online|app|subscription": (
        "Sales channels",
        "Who owns the channel, and what does it take of each sale?",
    ),
    r"stocks?|shares?|earnings|ipo|dividend": (
        "Investor attention",
        "How much of the interest is from investors rather than customers?",
    ),
}


@dataclass(frozen=True)
class Idea:
    text: str
    figures: tuple[Figure, ...] = ()


def research_ideas(report: Report, known: Directory) -> list[Idea]:
    keyword = name_key(report.keywords[0])
    others = [entry for entry in report.related if name_key(entry.title) != keyword]
    return [*_rising(report, others, known), *_businesses(others, known), *_themes(others)]


def related_figure(report: Report, entry: Related) -> Figure:
    what = "growth in searches" if entry.rising else "search score"
    return Figure(
        label=f'{what} for the {entry.kind} "{entry.title}", related to "{report.keywords[0]}"',
        value=entry.value,
        unit=FRACTION if entry.rising else NUMBER,
        source=Fact(provider=SERVICE, tag=f"{'rising' if entry.rising else 'top'} {entry.kind}", url=report.url),
    )


def _rising(report: Report, related: Sequence[Related], known: Directory) -> Iterator[Idea]:
    """Topics first, then searches that they don't cover. A film that shares a word is no lead."""
    covered = {name_key(entry.title) for entry in related if ENTERTAINMENT.search(entry.category)}
    chosen = []
    for entry in sorted(related, key=lambda entry: (entry.kind != "topic", -entry.value)):
        words = f" {name_key(entry.title)} "
        if entry.rising and not any(f" {title} " in words for title in covered if title):
            chosen.append(entry)
            covered.add(name_key(entry.title))
    for entry in chosen[:MOST_RISING]:
        growth, company = related_figure(report, entry), _listed(entry, known)
        if company:
            question = f"Has it reached the revenue of {company}? Try /financials {company.symbol} revenue growth"
        else:
            question = f"What is behind it, and which listed companies would gain? Try /search {entry.title} market"
        about = f" ({escape(entry.category.lower())})" if entry.category not in ("", "Topic") else ""
        opening = f"**{escape(entry.title)}**{about}: searches rose {growth.mark} on the period before."
        yield Idea(f"{opening} {escape(question)}", (growth,))


def _businesses(related: Sequence[Related], known: Directory) -> Iterator[Idea]:
    top = [entry for entry in related if not entry.rising and BUSINESS.search(entry.category)]
    if top:
        names = [entry.title for entry in top[:MOST_NAMED]]
        command = ", ".join(name.replace(",", "") for name in names)
        words = f"People also search for {listing(names)}. Who is gaining? Try /trends {command}"
        yield Idea(f"**Share of search**: {escape(words)}")
    if listed := list(dict.fromkeys(filter(None, (_listed(entry, known) for entry in top))))[:MOST_NAMED]:
        words = (
            f"By name, {listing(map(str, listed))} may be among them. Does revenue follow the searches? "
            f"Try /financials {' '.join(company.symbol for company in listed)} revenue growth"
        )
        yield Idea(f"**Listed companies**: {escape(words)}")


def _themes(related: Sequence[Related]) -> Iterator[Idea]:
    searches = [entry.title for entry in sorted(related, key=lambda entry: not entry.rising) if entry.kind == "query"]
    for pattern, (theme, question) in THEMES.items():
        if found := [f'"{title}"' for title in dict.fromkeys(searches) if re.search(rf"\b(?:{pattern})\b", title)]:
            yield Idea(f"**{theme}**: People search for {escape(listing(found[:2]))}. {question}")


def _listed(entry: Related, known: Directory) -> Company | None:
    """Only for what Google calls a business, and only a clear match: Apple the fruit is not AAPL."""
    if not BUSINESS.search(entry.category):
        return None
    key = name_key(entry.title)
    if symbol := aliases().get(key):
        return known.by_symbol.get(symbol)
    named = [company for company, exact in known.named(key) if exact or company.rank <= WELL_KNOWN]
    return named[0] if len(named) == 1 else None
