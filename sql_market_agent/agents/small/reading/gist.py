"""A question without the words that only set the scene, instruct or define."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace

from sql_market_agent.agents.small.reading.question import Part, Question
from sql_market_agent.agents.small.reading.subjects import BACK_REFERENCES, JOINTS, MANY
from sql_market_agent.documents.embedding import is_common_word

DEFINING = "defined define calculated computed using meaning"
ASKING = "what whats how hows which who whos where whose"
ORDERING = "show give tell get pull line list rank sort screen compare find compute calculate confirm verify chart plot"
LIMITING = "excluding exclude except adjusted segment division region organic currency"
NARROWING = (
    r"mean|meant|specifically|just (?:the|its|from|in|for)|interested|care|focus\w*|business|part|line|"
    r"(?:want|need) it (?:in|from)"
)
WANTING = "want|need|like|wonder|curious"
TASTES = "like|love|prefer|buy|looking for"
PEOPLE = "i im ive we my our he she his her everyone everybody somebody someone"
OCCASIONS = ("after", "before", "when", "amid")  # ", after the merger," dates a figure and doesn't narrow it
CONNECTIVES = (*OCCASIONS, "because", "since", "as", "so", "while")
ASIDE_OPENINGS = (*CONNECTIVES, "the", "a", "which", "right", "just", "i", "my", "if", "for")
HEADINGS = ("check", "question", "query", "example", "exercise", "episode", "round")
SUBJECTS = {"company", "period", "url", "file", "sector", "industry", "series", "form"}
SHORT_CLAUSE = 5
STAND_INS = ("Acme", "Bolt", "Cora", "Dyna")
MOST_SHOWN_PARTS = 70


def gist(question: Question) -> Question:
    """The clauses that ask, and from the background only what they lack."""
    sentences = _without_definitions(question.split(".?!"))
    is_background = {
        clause.parts: _is_scenery(sentence, sentences) or _is_personal(clause)
        for sentence in sentences
        for clause in _clauses(sentence)
        if not _is_unwanted(clause, question)
    }
    clauses = [replace(question, parts=parts) for parts in is_background]
    asking = [one for one in clauses if not is_background[one.parts] and _matters(one, question)]
    core = _joined(question, (part for clause in asking for part in clause.parts))
    for clause in clauses:
        if is_background[clause.parts] and _completes(clause, core, question):
            asking.append(clause.without([] if _narrows(clause) else _preamble(clause)))
    core = _joined(question, (part for clause in asking for part in clause.parts))
    lent = [part for one in clauses if is_background[one.parts] for part in _lent(one, core)]
    kept = _joined(question, [*core.parts, *lent])
    return kept if any(part.means for part in kept.parts) else question


def _joined(question: Question, parts: Iterable[Part]) -> Question:
    kept = set(parts)
    return replace(question, parts=tuple(part for part in question.parts if part in kept))


def _without_definitions(sentences: list[Question]) -> list[Question]:
    about = [sentence for sentence in sentences if sentence.named("metric")]
    asking = [sentence for sentence in about if sentence.parts[-1].text == "?"] or about[:1]
    return [one for one in sentences if one in asking or not (one in about and one.says(DEFINING))]


def _clauses(sentence: Question) -> Iterator[Question]:
    """Split at its signs, and where someone's circumstances begin: "before I put it in the deck"."""
    runs = sentence.split(",:;")
    for place in reversed(range(1, len(runs))):
        if _is_a_list(runs[place - 1], runs[place]):
            runs[place - 1 : place + 1] = [_joined(sentence, runs[place - 1].parts + runs[place].parts)]
    for clause in runs:
        start = 0
        for place, part in enumerate(clause.parts):
            if place and part.word in CONNECTIVES and clause.beside(part, 1).word in f"{PEOPLE} they".split():
                yield replace(clause, parts=clause.parts[start:place])
                start = place
        yield replace(clause, parts=clause.parts[start:])


def _is_a_list(first: Question, second: Question) -> bool:
    """Whether the comma between them only parts two companies, figures or periods."""
    kinds = {kind for part in first.parts[-3:] for kind in part.means} & {"company", "metric", "measure", "period"}
    opening = [part for part in second.parts[:4] if part.word not in ("and", "or", "plus", "the", "its", "also")][:2]
    return (
        first.parts[-1].text == ","
        and any(kinds & part.means.keys() for part in opening)
        and not second.says(f"{ASKING} not")
    )


def _asks(sentence: Question) -> bool:
    opening = sentence.parts[0].word
    return sentence.parts[-1].text == "?" or opening in f"{ASKING} {ORDERING} need".split() or sentence.has("i need")


def _limits(clause: Question) -> bool:
    return clause.says(LIMITING) or (clause.says("only") and len(clause.parts) <= 2 * SHORT_CLAUSE)


def _is_scenery(sentence: Question, sentences: list[Question]) -> bool:
    """Another sentence asks, and this one doesn't. A few words after the question may still narrow it."""
    asking = [place for place, one in enumerate(sentences) if _asks(one)]
    if not asking or _asks(sentence) or _limits(sentence):
        return False
    is_afterthought = sentences.index(sentence) > asking[0] and len(sentence.parts) <= SHORT_CLAUSE + 1
    return not is_afterthought or sentence.parts[0].word.endswith("ing")


def _is_personal(clause: Question) -> bool:
    """It tells of who is asking, or heads the question."""
    is_heading = clause.parts[-1].text == ":" and clause.beside(clause.parts[-1], -1).word in HEADINGS
    is_about_someone = clause.says(PEOPLE) and clause.parts[0].word not in f"{ASKING} {ORDERING}".split()
    return is_heading or (is_about_someone and not _limits(clause))


def _is_unwanted(clause: Question, question: Question) -> bool:
    """ "September, not August". Among many stocks, such a clause is a filter."""
    is_of_one = question.without(clause.parts).having("company") or (question.earlier and not question.earlier.screen)
    is_plain = len(clause.having("cue")) == 1 and not clause.has(r"\w+ing|include[sd]?")
    return clause.parts[0].word == "not" and clause.parts[0] is not question.parts[0] and bool(is_of_one and is_plain)


def _names_a_figure(question: Question) -> bool:
    return bool(question.named("metric") or question.named("measure") or question.having("statement"))


def _completes(clause: Question, core: Question, question: Question) -> bool:
    """Whether background is part of the request after all: it says what is wanted, or how much was invested."""
    is_the_request = clause.has(WANTING) and not (
        core.says(f"{ASKING} {ORDERING} ?") or clause.parts[0].word in CONNECTIVES
    )
    if is_the_request and _opens_the_request(clause, core, question):
        return True
    if _narrows(clause) or (_names_a_figure(clause) and clause.has("wants the|needs the")):
        return True
    if clause.has("also|too|as well") and (_names_a_figure(clause) or clause.having("company")):
        return True
    has_figures = any(not part.text.isalpha() for part in clause.amounts) or bool(clause.having("bound"))
    if not (question.having("company") or question.document):  # any measure or number may be a screen's condition
        is_wanted = _names_a_figure(clause) and not _names_a_figure(core)
        is_a_taste = clause.has(TASTES) and any(part.means.keys() - {"idle", "period"} for part in clause.parts)
        return is_wanted or is_a_taste or has_figures or not core.says(f"{ASKING} {ORDERING} and")
    if _names_a_figure(core) or core.has("(?:share|stock) price|returns?|stocks? (?:do|done|perform\\w*)"):
        is_of_returns = all("return" in part.word for part in core.named("measure")) and not core.named("metric")
        return has_figures and is_of_returns
    is_empty = not (core.having("company") or core.says(f"{ASKING} {ORDERING}") or question.says(ASKING))
    return _names_a_figure(clause) or has_figures or is_empty or clause.says(ASKING)


def _opens_the_request(clause: Question, core: Question, question: Question) -> bool:
    is_first = not core.parts or question.parts.index(clause.parts[0]) < question.parts.index(core.parts[0])
    return is_first and (_names_a_figure(clause) or bool(clause.having("company")))


def _preamble(clause: Question) -> list[Part]:
    """The strange words that come well before any company or figure: "my guest says the spree shows in capex"."""
    marks = [place for place, one in enumerate(clause.parts) if one.means.keys() & {"company", "metric", "measure"}]
    opening = clause.parts[: max(marks[0] - 1, 0)] if marks and not clause.says(MANY) else ()
    return [part for part in opening if "unknown" in part.means and (part.text.islower() or part.text.isupper())]


def _narrows(clause: Question) -> bool:
    """ "I mean from gaming", "I'm interested in the cloud business"."""
    return bool(clause.having("unknown")) and clause.has(NARROWING)


def _lent(clause: Question, core: Question) -> Iterator[Part]:
    lacks_company = not core.having("company") or any(part.word in BACK_REFERENCES for part in core.parts[:6])
    for part in clause.parts:
        if "company" in part.means:
            is_lent = lacks_company and not (part.text.islower() and core.says("which") and core.says("stock stocks"))
        elif _is_name(clause, part):
            is_lent = lacks_company and not core.says("stocks companies who which")
        elif part.word in JOINTS:
            is_lent = lacks_company and "company" in clause.beside(part, -1).means
        elif "period" in part.means:
            is_lent = not core.having("period") or bool(re.search(r"\d{4}", part.text))
        elif part.means.keys() & {"sector", "industry", "series"}:
            is_lent = not (
                any(map(core.having, ("company", "sector", "industry", "series"))) or clause.having("company")
            )
        else:
            is_lent = bool(part.means.keys() & SUBJECTS) or part.means.get("cue", "").endswith("dividends")
        if is_lent or (part is clause.parts[-1] and part.text in ".?!"):
            yield part


def _is_name(question: Question, part: Part) -> bool:
    is_opening_word = part is question.parts[0] and is_common_word(part.text.split()[0])
    return "unknown" in part.means and not part.text.islower() and not is_opening_word


def _matters(clause: Question, question: Question) -> bool:
    # Beside a company, "banking" in a clause of its own is who is asking, and not what about.
    subjects = SUBJECTS - {"industry", "series"} if question.having("company") or question.document else SUBJECTS
    mentions = any(
        part.means.keys() & subjects or (_is_name(clause, part) and clause.parts[0].word not in (*OCCASIONS, "as"))
        for part in clause.parts
    )
    if mentions or clause.named("metric") or clause.named("measure") or _limits(clause):
        return True
    if clause.says("assume assuming answer round"):
        return False
    is_plain = not (
        any(map(clause.having, ("unknown", "idle", "industry", "series"))) or "other" in clause.values("cue")
    )
    if is_plain or clause.amounts or clause.having("bound") or clause.parts[0].word in ASKING.split():
        return True
    if clause.says(ASKING) and not _names_a_figure(question):
        return True
    return len(clause.parts) <= SHORT_CLAUSE and clause.parts[0].word not in ASIDE_OPENINGS


def shown(question: Question, any_metric: bool) -> str:
    """For the model, with stand-ins for what code fills in, so that every company and year is treated alike."""
    companies = question.values("company")

    def show(part: Part) -> str:
        if "company" in part.means:
            return STAND_INS[min(companies.index(part.means["company"]), len(STAND_INS) - 1)]
        if "url" in part.means or "file" in part.means:
            return "the document"
        if "period" in part.means and (companies or any_metric):
            return re.sub(r"(?i)(?:fy ?|fiscal (?:year )?)(?:19|20)?\d\d|(?:19|20)\d\d", "2023", part.text)
        return "revenue" if any_metric and part.names("metric") and "measure" not in part.means else part.text

    return "".join(part.space + show(part) for part in gist(question).parts[:MOST_SHOWN_PARTS]).strip()
