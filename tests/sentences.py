"""Seeded sentences and tables about made-up companies, each with one true number and then with that number altered."""

import random
import re
from collections import Counter
from dataclasses import dataclass, replace
from datetime import date

from sql_market_agent.checking.check import check
from sql_market_agent.checking.support import Support
from sql_market_agent.evidence import Fact, Figure, Result, Step
from sql_market_agent.finance.arithmetic import derive

COMPANIES = {"ACME": "Acme Robotics Inc.", "BOLT": "Bolt Motors Corp", "CRUD": "Crude Brothers Co"}
OTHERS = {"duo": "DUO-B", "newcomer labs": "NEWC"}  # listed, but not in the evidence
YEARS = (2022, 2023, 2024)
WORDS = {
    "revenue": ["revenue", "sales", "net sales", "total revenue", "top line"],
    "net_income": ["net income", "net profit", "earnings", "bottom line"],
    "free_cash_flow": ["free cash flow", "FCF"],
    "capex": ["capex", "capital expenditures", "capital spending"],
    "eps_diluted": ["diluted EPS", "EPS", "earnings per share"],
    "net_margin": ["net margin", "profit margin"],
    "revenue_growth": ["revenue growth", "sales growth"],
    "current_ratio": ["current ratio"],
}
# N is the number under test. In the second of a pair, O is a true number of the other company, year or metric.
SENTENCES = [
    "{C}'s {M} was {N} in {Y}.",
    "In {Y}, {C} reported {M} of {N}.",
    "{C} had {N} in {M} for {Y}.",
    "For {Y}, {M} at {C} came to **{N}**.",
    "{C} {M}, {Y}: {N}",
    "According to its 10-K (Item 8, page 41), {C}'s {Y} {M} stood at {N}.",
    "{C} finished {Y} with {M} of {N}, its 3rd report in 12 months.",
    "The {M} of {C}, an S&P 500 member, was {N} ({Y}).",
    "## {C}\n\n- {M} ({Y}): {N}",
    "**{C}, {Y}**\n1. {M}: {N}",
    "{C} filed on March 3, 2025. Its {Y} {M} was {N}.",
    "| Company | Year | {M} |\n|---|---|---|\n| {C} | {Y} | {N} |",
    "| {C} | {Y} |\n|:--|--:|\n| {M} | {N} |",
    "| {Y} | {C} |\n|---|---|\n| {M} ({H}) | {B} |",
    "{C}:\n\n| Year | {M} ({H}) |\n|---|---|\n| {Y} | {B} |",
]
PAIRS = {
    "company": [
        "In {Y}, {C}'s {M} was {N}, while {C2}'s was {O}.",
        "{Y} {M} was {O} for {C2} and {N} for {C}.",
        "{C2} and {C} had {Y} {M} of {O} and {N}, respectively.",
        "| {Y} | {C2} | {C} |\n|---|---|---|\n| {M} | {O} | {N} |",
    ],
    "year": [
        "{C}'s {M} went from {O} in {Y2} to {N} in {Y}.",
        "{C}'s {Y} {M} was {N}, compared with {O} in {Y2}.",
        "{C} {M}: {O} ({Y2}), {N} ({Y}).",
    ],
    "metric": ["In {Y} {C} had {M2} of {O} and {M} of {N}.", "{C}'s {Y} {M} was {N}; {M2} was {O}."],
}
SCALES = {6: [" million", "M", "m", " mn"], 9: [" billion", "B", "bn", " bn"], 12: [" trillion", "T"], 3: ["K"]}
ALTERATIONS = ("digit", "scale", "sign", "unit", "company", "year", "metric")


@dataclass(frozen=True)
class Said:
    company: str
    metric: str
    year: int
    digits: str
    power: int
    unit: str
    negative: bool


def evidence(rng):
    """The figures of a comparison, by company, metric and year."""
    figures = {}
    for symbol, name in COMPANIES.items():
        sales = {year: rng.randint(2_000, 300_000) * 1e6 for year in (YEARS[0] - 1, *YEARS)}

        def named(metric, year, unit="USD", symbol=symbol, name=name):
            about = {"company": symbol, "company_name": name, "metric": metric, "period": f"FY{year}", "unit": unit}
            return about | {"label": f"{symbol} {WORDS[metric][0]}, FY{year}", "end": date(year, 9, 30)}

        def fact(metric, year, value, unit="USD"):
            return Figure(value=value, source=Fact(provider="SEC"), **named(metric, year, unit))

        for year in YEARS:
            revenue, before = fact("revenue", year, sales[year]), fact("revenue", year - 1, sales[year - 1])
            income = fact("net_income", year, round(sales[year] * rng.uniform(-0.15, 0.35), -6) or 1e6)
            made = [
                revenue,
                income,
                fact("free_cash_flow", year, round(sales[year] * rng.uniform(-0.1, 0.3), -6) or 1e6),
                fact("capex", year, round(sales[year] * rng.uniform(0.02, 0.2), -6)),
                fact("eps_diluted", year, round(rng.uniform(0.5, 20), 2) * (1 if income.value > 0 else -1)),
                fact("current_ratio", year, rng.uniform(0.5, 4), "multiple"),
                derive("a / b", {"a": income, "b": revenue}, **named("net_margin", year, "fraction")),
                derive("a / b - 1", {"a": revenue, "b": before}, **named("revenue_growth", year, "fraction")),
            ]
            figures |= {(symbol, figure.metric, year): figure for figure in made}
    return figures


def support_for(figures):
    step = Step(handle="r1", tool="financials", args={}, result=Result(text="", figures=tuple(figures.values())))
    return Support([step], ["Compare them."], date(2025, 6, 13), lambda: OTHERS)


def truly(rng, figure):
    size = abs(figure.value)
    power = -2 if figure.unit == "fraction" else 0 if size < 1e6 else rng.choice([6, 9] if size >= 1e9 else [6])
    places = rng.choice([0, 1, 2] if size / 10**power >= 10 else [2])
    digits = f"{size / 10**power:,.{0 if power == 6 and size >= 1e7 else places}f}"
    return Said(figure.company, figure.metric, figure.end.year, digits, power, figure.unit, figure.value < 0)


def altered(rng, said, kind, taken):
    """`taken` is the other company, year or metric in the sentence, if it has one."""
    if kind == "digit":
        place = rng.choice([index for index, character in enumerate(said.digits) if character.isdigit()])
        other = rng.choice([digit for digit in "123456789" if digit != said.digits[place]])
        return replace(said, digits=said.digits[:place] + other + said.digits[place + 1 :])
    choices = {
        "scale": ("power", [6, 9, 12, 3] if said.unit == "USD" else []),
        "sign": ("negative", [True, False]),
        "unit": ("unit", ["EUR", "GBP", "USD"] + (["fraction", "multiple"] if said.power <= 0 else [])),
        "company": ("company", [*COMPANIES, "DUO-B"]),
        "year": ("year", [*YEARS, 2019]),
        "metric": ("metric", [*WORDS]),
    }
    field, values = choices[kind]
    values = [value for value in values if value not in (getattr(said, field), taken)]
    return replace(said, **{field: rng.choice(values)}) if values else None


def is_true(said, figures):
    figure = figures.get((said.company, said.metric, said.year))
    if not figure or figure.unit != said.unit or (figure.value < 0) != said.negative:
        return False
    return f"{abs(figure.value) / 10**said.power:,.{len(said.digits.partition('.')[2])}f}" == said.digits


def written(rng, said):
    """The slots of a template."""
    sign = {"USD": rng.choice(["$", "$", "US$", "USD "]), "EUR": "€", "GBP": "£"}.get(said.unit, "")
    scale = rng.choice(SCALES.get(said.power, [""]))
    tail = {"fraction": rng.choice(["%", "%", " percent"]), "multiple": "x"}.get(said.unit, scale)
    minus = rng.choice("-−") if said.negative else ""
    name = COMPANIES.get(said.company, "Duo")
    return {
        "C": rng.choice([name.split()[0], name.split()[0], said.company, f"{name.removesuffix('.')}"]),
        "M": rng.choice(WORDS[said.metric]),
        "Y": rng.choice(["FY{}", "fiscal {}", "{}", "FY {}"]).format(said.year),
        "N": f"{minus}{sign}{said.digits}{tail}",
        "H": f"{sign}{tail}".replace("  ", " ").strip(),
        "B": rng.choice([f"({said.digits})", f"-{said.digits}"]) if said.negative else said.digits,
    }


def cases(seed, count):
    """Yields (support, text, the alteration or None)."""
    rng = random.Random(seed)
    for number in range(count):
        if number % 50 == 0:
            figures = evidence(rng)
            support = support_for(figures)
        key = rng.choice([*figures])
        said, other, taken = truly(rng, figures[key]), {}, None
        template = rng.choice([*SENTENCES, *PAIRS, *PAIRS, *PAIRS])
        if template in PAIRS:
            place = ("company", "metric", "year").index(template)
            near = rng.choice([k for k in figures if [i for i in range(3) if k[i] != key[i]] == [place]])
            slots, taken = written(rng, truly(rng, figures[near])), near[place]
            other = {"C2": slots["C"], "M2": slots["M"], "Y2": slots["Y"], "O": slots["N"]}
            template = rng.choice(PAIRS[template])
        yield support, template.format(**written(rng, said), **other), None
        kind = ALTERATIONS[number % len(ALTERATIONS)]
        if (false := altered(rng, said, kind, taken)) and not is_true(false, figures):
            yield support, template.format(**written(rng, false), **other), kind


def errors(seed, count):
    """How many of each kind were tried (None for the true ones), and the texts that the check got wrong."""
    tried, missed = Counter(), {kind: [] for kind in (None, *ALTERATIONS)}
    for support, text, kind in cases(seed, count):
        tried[kind] += 1
        marked = check(text, support).marked
        if bool(kind) != ("{{?|" in marked) or not re.search(r"\{\{", marked):
            missed[kind].append(text)
    return tried, missed
