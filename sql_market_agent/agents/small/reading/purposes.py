"""The phrases that say what an answer is wanted for, or that only open a question."""

import re
from collections.abc import Iterator
from itertools import pairwise

from sql_market_agent.agents.small.reading.idle import APART, telling
from sql_market_agent.agents.small.reading.question import Part, Question, spelt
from sql_market_agent.agents.small.reading.vocabulary import vocabulary
from sql_market_agent.documents.embedding import is_common_word

OWN = ("my", "our")
ENDS = ("", ",", ".", "?", "!", ":", ";", "i", "we", "what", "which", "how", "can", "could", "give", "show")
OF_THE_REQUEST = {"company", "period", "number", "url", "file"}
# A phrase with one of these says what the figure is of.
OF_A_SUBJECT = (
    "segment division region business unit brand market product products year quarter month week day period "
    "stock stocks company companies sector industry same whole full group index"
)
PLACES = {"US", "USA", "UK", "EU"}
LONGEST = 9


def without_purposes(question: Question) -> Question:
    """ "For the board deck, Acme's sales", "Trivia round: which stock…", "Ouch. And Bolt?" """
    phrases = [phrase for phrase in (*_purposes(question), _opening(question)) if _is_beside_the_point(phrase)]
    rest = question.without([part for phrase in phrases for part in phrase])
    return rest if any(part.means for part in rest.parts) else question


def _purposes(question: Question) -> Iterator[list[Part]]:
    for part in question.parts:
        if part.word == "for" and question.beside(part, 1).word in (*OWN, "the", "a", "an", "this"):
            yield _run(question, part)


def _opening(question: Question) -> list[Part]:
    """With its sign. Where nothing else could be the subject, it may be a company that we don't know."""
    run = _run(question, question.parts[0])
    sign = question.beside(run[-1], 1)
    has_subject = question.earlier or question.having("company") or question.says("stocks companies which")
    is_bare = all(part.means.keys() <= {"unknown", "idle", "filler"} or part.is_loose for part in run)
    is_listed = sign.text == "," and question.says("and vs or") and "company" in question.beside(sign, 1).means
    is_apart = sign.text in (",", ".", "!", ":") and sign is not question.parts[-1] and not is_listed
    is_strange = any("unknown" in part.means for part in run)
    return [*run, sign] if has_subject and is_bare and is_apart and is_strange else []


def _run(question: Question, first: Part) -> list[Part]:
    run = [first]
    while (part := question.beside(run[-1], 1)).word not in ENDS:
        run.append(part)
    return run


def _is_of_the_request(part: Part) -> bool:
    is_a_plain_word = "company" in part.means and part.text.islower() and is_common_word(part.text)
    return bool(part.means.keys() & OF_THE_REQUEST) and not is_a_plain_word


def _is_beside_the_point(phrase: list[Part]) -> bool:
    if not 1 < len(phrase) <= LONGEST or any(map(_is_of_the_request, phrase)):
        return False
    words = re.findall(r"\w+", spelt(phrase).lower())
    heads = {words[-1], *(word for word, link in pairwise(words) if link in ("on", "about"))}
    if heads & vocabulary().idle:  # "for the cloud episode", "for a story on oil profits"
        return True
    if set(words) & set(OF_A_SUBJECT.split()):
        return False
    if phrase[1].word in OWN or (phrase[-1].text == ":" and len(words) > 2):
        return True
    is_plain = not any(part.names("metric") or part.means.keys() & {"sector", "industry", "form"} for part in phrase)
    strange = [word for part in phrase if "unknown" in part.means for word in part.text.split()]
    is_named = any(
        not word.islower() and word not in vocabulary().acronyms - PLACES for word in strange[phrase[0].word != "for" :]
    )
    return is_plain and bool(strange) and not is_named and telling([word.lower() for word in strange]) < APART
