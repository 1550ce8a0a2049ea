"""Digits that name or date something, and so claim nothing: years, dates, durations, forms, list markers."""

import calendar
import re

MONTH = rf"(?:{'|'.join([*calendar.month_name[1:], 'Sept', *calendar.month_abbr[1:]])})\b\.?"
# A number ends here, and no unit makes an amount of it.
_END = r"(?![\d%]|[.,]\d|[xkmbtKMBT]\b| ?(?:thousand|million|billion|trillion|bn|mn|per ?cent|bps|USD|EUR|dollars)\b)"
_START = r"(?<![\w$€£¥₹₩.])(?<!\d,)(?<!USD )(?<!EUR )"
YEAR = rf"(?:19|20)\d\d{_END}"
DAY = rf"(?:3[01]|[12]\d|0?[1-9])(?:st|nd|rd|th)?{_END}"

_SPAN = r"(?:(?:trading|calendar|business|fiscal|consecutive|straight|full|reported)[ -])?"
_SPAN += r"(?:second|minute|hour|day|session|week|wk|month|mo|quarter|year|yr|decade)s?\b"
_PART = (
    "Item|Note|Part|Section|Form|Rule|Schedule|Exhibit|Article|Chapter|Table|Figure|Step|Page|ASC|ASU|IFRS|IAS|Topic"
)
_INDEX = r"S&P|Nasdaq|NASDAQ|Russell|FTSE|Fortune|Nikkei|CAC|DAX|Stoxx|STOXX|Dow|ASX|CSI|Nifty|Wilshire|Magnificent|Big"
_CONSTANT = r"(?:1|2|4|12|52|100|252|360|365)"
_REMARKS = r"reasons?|takeaways?|things?|steps?|ways?|factors?|caveats?|options?|questions?|highlights?|observations?"
_REMARKS += r"|insights?|themes?|(?:key|main) (?:points|drivers|risks|metrics|trends)"

_STARTING_WITH_A_DIGIT = [
    r"\d{10}-\d\d-\d{6}",  # an accession number
    r"(?:19|20)\d\d-[01]\d(?:-[0-3]\d(?:T[\d:]+Z?)?)?(?!\d)",
    r"\d\d?/\d\d?/(?:\d{4}|\d\d)\b|24/7",
    r"\d\d?:\d\d(?::\d\d)?|\d\d? ?[ap]\.?m\b",
    rf"{DAY}(?: of)?[ -]{MONTH}",
    rf"{YEAR}(?:[-–/]\d\d{_END}|[AEF]\b)?",
    r"[1-4][QH](?: ?'?\d\d\b)?",
    rf"(?:\d{{1,3}}-?(?:,|,? and|,? or| to) ){{0,4}}\d+(?:\.\d+)?-{_SPAN}",
    rf"\d+(?:(?:[-–]| to | or | and )\d+)? {_SPAN}|\d+\.\d+ (?:year|month|second|hour)s\b",
    r"\d+(?:st|nd|rd|th)\b",
    r"(?:10|8|6|11|20|40)-[KQF]s?\b|(?:10|8)[KQ]s?\b(?! shares)|401\(?k\)?|10b5-1|3M(?=['’ ]|$)",
    r"\d{1,3}(?:[A-JLN-SU-WYZ]|[dwy])\b",  # 13F, 5G, 1A, 5y
    r"\d{4,6}\.[A-Z]{1,2}\b",  # a ticker
    r"1\.5(?= ?(?:[×x*]|times)? ?(?:the )?(?:IQR|interquartile))",  # the rule for outliers
    rf"\d\d?(?: \w+)? (?:{_REMARKS})\b",
    rf"{_CONSTANT}{_END}(?= [×*÷/+−] |[×*÷/] [^A-Za-z])",
]
_OTHERS = [
    r"\]\([^)\s]*\)",  # a link's address
    r"^[\s>#]*(?:[-+] +)?\(?\d{1,2}[.)](?=\s+\S)",  # a list marker
    rf"(?<!\S)\(\d\)(?= \w)|\[\^?\d\d?\]|(?:#|\bNo\. ?)\d+{_END}",
    rf"\b{MONTH} {DAY}(?:[-–]{DAY})?",
    rf"\b(?:FY|CY|[Ff]iscal|[QH][1-4])[ -]?['’]?\d\d{_END}|['’]\d\d{_END}",
    rf"\b(?:(?i:{_PART})s?|pp?\.) \d+[A-C]?(?:[-–.]\d+)*(?:(?:,| and) \d\d?[A-C]?{_END})*(?![\d%]|,\d)",
    rf"\b(?:{_INDEX})[ -]\d+{_END}",
    rf"\b(?i:top|bottom|first|last|past|next|latest|tier|level|phase|rank|ranked|ranks|CIK|HTTP) \d+{_END}",
    rf"\b(?:every|each|per) [$€£](?:1|100){_END}",
    r"\b[A-Z][A-Za-z]*-\d+(?![\d.,]*[\d%])\b|-for-\d+",  # S-1, COVID-19
    rf"\b(?:[a-z]+[A-Z]\w*|Model|Series|Windows|Office|Microsoft(?= 365)|Boeing(?= 7\d7)) \d{{1,3}}{_END}",
    rf"(?:[×*÷/√^] ?| x |sqrt\(|(?:[)}}] ?|\w )[+−] |[)\d] - |\((?=1 ?[+−/-])){_CONSTANT}{_END}|(?<=\(1)/\d+\)",
    rf"\b(?:rebased|indexed|normali[sz]ed|base|root) (?:to |at |of |= )?{_CONSTANT}{_END}",
]
_LABEL = re.compile(rf"{_START}(?=\d)(?:{'|'.join(_STARTING_WITH_A_DIGIT)})|{'|'.join(_OTHERS)}")
# What looks like a year or a duration, but is counted or measured.
_COUNTED = re.compile(
    r"\b(?:ha[sd]|have|employs|operates|owns|runs|sold|about|around|roughly) \d{4}"
    r"(?= (?!earnings|sales|revenues|profits|margins|results|returns|losses)(?:[a-z]+s|people)\b(?! of| w))"
    r"|(?:\bD[SIP]O\b|(?i:outstanding|conversion cycle))\D{0,30}\d+ days"
)


def without_labels(text: str) -> str:
    """The text at the same length, with each label's digits blanked out."""
    if not re.search(r"\d", text):
        return text
    counted = {found.end() for found in _COUNTED.finditer(text)}
    return _LABEL.sub(lambda label: label[0] if label.end() in counted else re.sub(r"\d", "N", label[0]), text)
