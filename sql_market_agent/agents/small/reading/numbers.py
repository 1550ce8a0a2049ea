"""The numbers that a question gives, with what the words around each say of it."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from sql_market_agent.agents.small.reading.question import Question, spelt
from sql_market_agent.evidence.units import FRACTION, MULTIPLE, is_money
from sql_market_agent.finance.amounts import AMOUNT, read_amount
from sql_market_agent.finance.periods import MONTHS, in_digits

Sort = Literal["rate", "multiple", "money", "years", "months", "weeks", "days", "count", "date", "plain"]

LEAD_WORDS = 6
TAIL_WORDS = 6
_EACH = r"(?:\b(?:a|an|per|each|every|by) |/ ?)"
# "Each month" and the like, by the span.
EVERY = {
    span: rf"(?:{_EACH}(?:{names})(?! ago| later| earlier| from now| before)|\b(?:{adverbs}))\b"
    for span, (names, adverbs) in {
        "year": ("year|annum|yr", r"yearly|(?<!semi-)(?<!semi )annual(?:ly|i[sz]ed?)?|p\.a|run.rate|apr"),
        "quarter": ("quarter(?! of)|qtr", "quarterly|qtrly"),
        "month": ("month|mo", "monthly"),
        "week": ("week|wk", "(?<!bi-)weekly"),
        "day": ("day", "daily"),
    }.items()
}
_CURRENCIES = {
    "USD": r"(?:us)?\$|usd|(?:us )?dollars?",
    "EUR": "€|eur|euros?",
    "GBP": "£|gbp|pounds?|sterling",
    "JPY": "¥|jpy|yen",
    "INR": "₹|inr|rupees?",
    "CHF": "chf|francs?",
    "CNY": "cny|rmb|yuan",
    "CAD": r"c\$|cad|canadian(?: dollars?)?",
    "AUD": r"a\$|aud|australian(?: dollars?)?",
    "MXN": "mxn|pesos?",
    "another": "won|krw|lira|ro?ubles?|reais|brl|rand|zar|kron[aeo]r?|sek|nok|zloty|pln|dirhams?|aed|naira|baht|dong",
}
_CURRENCY = re.compile(
    "(?i)(?<![a-z])(?:{})(?![a-z])".format("|".join(f"(?P<{a}>{b})" for a, b in _CURRENCIES.items()))
)
_MONTH = "|".join(month for month in MONTHS if month != "may") + "|(?-i:May)"
_WORDED: dict[str, str | Callable[[re.Match[str]], str]] = {
    r"\b\d{4}-\d\d-\d\d\b|\b\d\d?([./])\d\d?\1\d{4}\b": "that day",
    r"\b((?:to|at) \S*\d) (?=(?:%|percent) (?:increase|return|change|gain|loss|drop|growth)\W*$)": r"\1, ",
    r"\b(?:one|a) month['’]s\b": "the monthly",
    r"\b(?:y|yr|year ?)[1-5]\b(?![.,]\d|%)|\b529(?= plan)|(?<=s&p) 500": "",
    r"\b\d+(?:st|nd|rd|th)\b(?! power)|\b52.week|\b0dte\b|\b10-[kq]\b|\brule of 72\b(?= is)|(?<=rule) of 72\b": "",
    r"(?<!-for-)(?<! for )\b(?:1|one) (?=share|year|unit|stock)|\byear (?:one|two|three)\b|\bone(?:-day)?\b-?": "",
    r"(?<=\d)(?:st|nd|rd|th)\b": "",
    r"\b(\d+|two|three|four|five|six|seven|eight|nine) and a half\b": lambda n: f"{in_digits(n[1].lower())}.5",
    r"\bhalf (?:a|of a) (?:percent(?:age point)?|point)": "0.5%",
    r"\ba year and a half\b": "1.5 years",
    r"\b(\d) +hundred\b(?! and| thousand| [mb]illion)": r"\g<1>00",
    r"\bhalf of\b": "50% of",
    r"\ba quarter of\b": "25% of",
    r"\bthree quarters of\b": "75% of",
    r"\ba fifth of\b": "20% of",
    r"\ba tenth of\b": "10% of",
    r"\ba decade\b": "10 years",
    r"\bper (?:thousand|mille)\b": "per 1000",
    r"\b(eur|gbp|usd|aud)(usd|jpy|chf|cad|inr|gbp|mxn|cny)\b": r"\1/\2",
    rf"(?<![\w.,$])[1-3]?\d (?:of )?({_MONTH})\b|\b({_MONTH}) [1-3]?\d\b(?![.,]\d|%),?": r"\1\2",
    r"(?<=\d)p\b": " pence",
    r"(?<!\$)\b(?:401 ?\(?k|(?:403|457) ?\(?b)\b\)?": "pension",
    r"(?<=\d) (?=% (?:move|change|chg|gain|return|up|down)\W*$)": ", ",
    r"\bsquared\b": "^ 2",
    r"\bcubed\b": "^ 3",
    r"-+>|→|=>": " to ",
    r"(?<![\d ]) ?(?<!\d )%(\d+(?:\.\d+)?)|^%(\d+(?:\.\d+)?)": r" \1\2%",
    r"(\d)(?<!\b1) (dollar|euro|pound)\b": r"\1 \2s",
    r"(\$?)(\d[\d.]*)[-–](\d[\d.]*)( ?(?:bn|[bmk]|[bm]illion)\b|%)": r"\1\2\4 to \1\3\4",
    r"(?<=\d) ?x ?(?=[\d$])": " * ",
    r"(?<=\d)(?=y\b|yrs?\b)": " ",
    r"(?<=\d)d\b": " days",
    r"(?<=\d):(?=\d\b)": " for ",
}
_SORTS: dict[Sort, str] = {
    "years": r"(?:years?|yrs?|y)\b(?! old)",
    "months": r"months?\b|monthly (?:payments|instal)",
    "weeks": r"weeks?\b",
    "days": r"days?\b",
    "multiple": r"times\b(?! [$\d])|turns\b|fold\b",
    "count": r"(?:shares?|shs|sh|units|people|persons|friends|ways|of us|contracts|hours|employees|rsus?"
    r"|ounces|oz|coins|calls|puts)\b(?! price)",
}
_DATING = re.compile(r"\b(?:in|fy|from|to|by|since|fiscal|for|during|through|until|of) ?$")


@dataclass(frozen=True)
class Number:
    text: str  # with no thousands commas, which would pass for those between a function's values
    value: float
    sort: Sort
    lead: str = ""  # the few words before it, back to the number before
    tail: str = ""  # and those after it, up to a sign
    every: str = ""  # the span, in "$40 a month" and "monthly rent is $40"

    @property
    def bare(self) -> str:
        """With no currency, which the calculator would carry over to the result."""
        return _CURRENCY.sub("", self.text).strip()

    @property
    def currency(self) -> str | None:
        """That of a rate quoted as EUR/USD is the second."""
        pair = re.findall(r"\b[a-z]{3}/([a-z]{3})\b", self.lead)
        return next(
            iter(currencies(" ".join([self.text, *self.tail.split()[: 1 + self.tail.startswith("us ")], *pair]))), None
        )


def currencies(text: str) -> list[str]:
    return list(dict.fromkeys(str(match.lastgroup) for match in _CURRENCY.finditer(re.sub(r"won['’]t", "", text))))


def in_figures(question: Question) -> str:
    """The question with its numbers in digits, and without those that are only names."""
    text = spelt(question.parts)
    text = re.sub(r"(?i)\bone (?=hundred|thousand|[mb]illion)|(?<=for[ -])one\b", "1 ", text)
    for pattern, figures in _WORDED.items():
        text = re.sub(pattern, figures, text, flags=re.IGNORECASE)
    return " ".join(re.sub(r"[A-Za-z]+(?:[ -][a-z]+)*", _spelt_in_digits, text).split())


def _spelt_in_digits(words: re.Match[str]) -> str:
    digits = in_digits(words[0].lower())
    return words[0] if digits == words[0].lower() else digits


def numbers(question: Question) -> list[Number]:
    return read_numbers(in_figures(question))


def read_numbers(text: str) -> list[Number]:
    found = []
    for match in AMOUNT.finditer(text):
        before, after = text[: match.start()].lower(), text[match.end() :].lower()
        sign = "-" if re.search(r"(?:^|[a-z(,:] |\()[-−]$", before) else ""
        written = re.sub(r"(?i) ?(?:per ?cent|pct)", "%", match[0].replace(",", ""))
        value = float(read_amount(match).value) * (-1 if sign else 1)
        lead = " ".join(re.split(r"\d|[.,?!;] ", before)[-1].split()[-LEAD_WORDS:])
        tail = " ".join(re.split(r"[\d$.,?!;]| (?:and|then|but|how|what)", after)[0].split()[:TAIL_WORDS])
        sort = _sort(match, before, after)
        every = _every(lead, tail) if sort in ("rate", "money", "plain", "count") else ""
        found.append(Number(sign + written, value, sort, lead, tail, every))
    return found


def _every(lead: str, tail: str) -> str:
    between = r"(?:at the end of |(?:(?!compound|for |at |on |over )\w+ ){0,2})"
    after = [span for span, says in EVERY.items() if re.match(between + says, tail)]
    leading = r"(?<!compounded )(?<!% ){}(?: (?!(?:on|for|if|at|with|to|does|do|will|would)\b)[a-z]+){{0,3}}:?$"
    before = [span for span, says in EVERY.items() if re.search(leading.format(f"(?=\\w+(?:ly|al)){says}"), lead)]
    return next(iter(after + before), "")


def _sort(match: re.Match[str], before: str, after: str) -> Sort:
    unit = read_amount(match).unit
    if unit in (FRACTION, MULTIPLE):
        return "rate" if unit == FRACTION else "multiple"
    if is_money(unit):
        return "money"
    for sort, words in _SORTS.items():
        if re.match(rf"[ -](?:(?:more|equal|diluted|trading|straight|full) )?(?:{words})", after):
            return sort
    years = r"(?:19[6-9]|20[0-6])\d" if _DATING.search(before) else r"201[5-9]|202\d"
    return "date" if re.fullmatch(years, match[0]) else "plain"
