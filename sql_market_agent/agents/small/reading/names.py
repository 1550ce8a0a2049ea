"""Which words of a question name a company."""

import re

from sql_market_agent.agents.small.reading.vocabulary import is_known, vocabulary
from sql_market_agent.documents.embedding import is_common_word
from sql_market_agent.market.companies import HOUSEHOLD, misspelt
from sql_market_agent.market.directory import WELL_KNOWN, Company, aliases, directory, name_key
from sql_market_agent.market.market import Market
from sql_market_agent.store.companies import stored_companies

# A name's key leaves these out, but beside a name they are the question's own words.
_NOT_OF_A_NAME = re.compile(r"^the (?!market$|dow$)|\b(?:and|stock|shares?)(?:['’]s)?$|[,?()]|^\W", re.IGNORECASE)
_FOREIGN_TICKER = re.compile(
    r"\^[A-Za-z]{2,6}|\$[A-Za-z]{1,5}(?:[.-][A-Za-z])?|[A-Z0-9]{2,8}(?:\.[A-Z]{1,2}|-USD|=[FX])"
)
FUNDS = ("spy", "qqq", "voo", "vti", "iwm", "tlt", "gld")  # on no list of companies, and often typed small


class Names:
    def __init__(self, market: Market) -> None:
        self._known = directory(market)
        self._stored = stored_companies(market.database).keys()

    def company(self, phrase: str) -> str | None:
        """What to call the company in a tool's arguments, if the phrase is one's name or ticker."""
        if phrase.lower() in aliases() or phrase.lower() in FUNDS or _FOREIGN_TICKER.fullmatch(phrase):
            return phrase
        if _NOT_OF_A_NAME.search(phrase):
            return None
        if self._is_ticker(phrase) or self._is_name(phrase):
            return phrase
        stem = phrase.removesuffix("s")  # a possessive without its apostrophe
        return (
            stem
            if (len(stem) > 3 or (len(stem) == 3 and not is_common_word(phrase)))
            and stem != phrase
            and stem.isalpha()
            and self.company(stem)
            and not self.is_partial(stem)
            else None
        )

    def is_partial(self, phrase: str) -> bool:
        """Whether it names a company only by being how its name starts, as many plain words do."""
        key = name_key(phrase)
        named = self._known.named(key)
        return bool(named) and not (any(exact for _, exact in named) or key in aliases() or self._is_ticker(phrase))

    def misspelt(self, phrase: str) -> str | None:
        company = misspelt(self._known, name_key(phrase))
        return company.symbol if company else None

    def _is_ticker(self, phrase: str) -> bool:
        company = self._known.by_symbol.get(re.sub(r"[./ ](?=[A-C]$)", "-", phrase.upper()))
        if not company or phrase.upper() in vocabulary().acronyms:
            return False
        if phrase.isupper():
            return self._is_familiar(company, False) or not is_known(phrase)
        return len(phrase) > 1 and self._is_familiar(company, is_common_word(phrase)) and not is_known(phrase)

    def _is_name(self, phrase: str) -> bool:
        key = name_key(phrase)
        if key in aliases():
            return not is_known(key)
        words, named = key.split(), self._known.named(key)
        if not named or len(key) < 2:
            return False
        if len(words) == 1 and (is_known(key) or key in vocabulary().idle):  # Shell, but not shell
            return phrase.istitle() and any(exact and company.rank <= HOUSEHOLD for company, exact in named)
        is_capitalised, is_plain = not phrase.islower(), all(map(is_known, words))
        is_word = len(words) == 1 and is_common_word(key)
        return any(
            (exact or not (is_plain or (is_known(words[-1]) and not is_capitalised)))
            and (self._is_familiar(company, is_word) or (is_capitalised and not is_plain and (exact or len(words) > 1)))
            for company, exact in named
        )

    def _is_familiar(self, company: Company, is_word: bool) -> bool:
        """It takes a household name to outweigh a word's plain sense: "cat" and "ford", but not "bill" or "main"."""
        return company.rank <= (HOUSEHOLD if is_word else WELL_KNOWN) or company.symbol in self._stored
