"""Words that a model may send to an outside service while it can read a user's files."""

import re
from functools import cache

from sql_market_agent.checking.vocabulary import phrase
from sql_market_agent.finance.catalogue import catalogue
from sql_market_agent.finance.periods import MONTHS

# They say what kind of news is wanted, and nothing about the user.
EVERYDAY = """a about after analysis analyst and announcement annual at before bond call cause ceo change company cut
decline demand downgrade drop economy estimate fall fed for forecast from fund guidance how in industry inflation is
last latest lawsuit market merger month move new news of on outlook performance q1 q2 q3 q4 quarter quarterly rally rate
rating reason recent regulation release report result rise risk sector stock tariff the this to today trend upgrade
update valuation versus vs was week what why will with year"""


def unsaid_words(sent: str, user_words: str) -> list[str]:
    """The words in `sent` that are not the user's, the field's or a year."""
    allowed = _field_words() | set(phrase(user_words))
    words = dict.fromkeys(
        re.findall(r"[^\s,.:;?!'’\"()/-]+", re.sub(r"['’]s\b|\b(?:FY)?20[0-3]\d\b", "", sent, count=3))
    )
    return [word for word in words if not (re.fullmatch(r"[\w&$%]+", word) and allowed >= set(phrase(word)))]


@cache
def _field_words() -> frozenset[str]:
    return frozenset(phrase(" ".join([EVERYDAY, *MONTHS, *(metric.label for metric in catalogue().values())])))
