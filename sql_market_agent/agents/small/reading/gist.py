"""A question without the words that only set the scene, instruct or define."""

import re
from dataclasses import replace

from sql_market_agent.agents.small.reading.question import Part, Question
from sql_market_agent.documents.embedding import is_common_word

DEFINING = "defined define calculated computed using meaning"
ASKING = "what whats how hows which who whos where"
LIMITING = "excluding exclude except adjusted segment division region organic currency"
OCCASIONS = ("after", "before", "when", "amid")  # ", after the merger," dates a figure and doesn't narrow it
ASIDE_OPENINGS = (*OCCASIONS, "the", "a", "which", "right", "just", "i", "my", "if", "because", "since", "as", "for")
SUBJECTS = {"company", "period", "url", "file", "sector", "industry", "series", "form"}
SHORT_CLAUSE = 5
STAND_INS = ("Acme", "Bolt", "Cora", "Dyna")
MOST_SHOWN_PARTS = 70


def gist(question: Question) -> Question:
    sentences = question.split(".?!")
    about = [sentence for sentence in sentences if sentence.named("metric")]
    asking = [sentence for sentence in about if sentence.parts[-1].text == "?"] or about[:1]
    kept = [one for one in sentences if one in asking or not (one in about and one.says(DEFINING))]
    kept = [_mentions_of(one) if _sets_the_scene(one, sentences) else one for one in kept]
    clauses = [clause for sentence in kept for clause in sentence.split(",:;")]
    # Beside a company, "banking" in a clause of its own is who is asking, and not what about.
    subjects = SUBJECTS - {"industry", "series"} if question.having("company") or question.document else SUBJECTS
    parts = tuple(part for clause in clauses if _matters(clause, subjects) for part in clause.parts)
    return replace(question, parts=parts) if any(part.means for part in parts) else question


def _sets_the_scene(sentence: Question, sentences: list[Question]) -> bool:
    """It asks nothing and limits nothing, and a later sentence does ask."""
    asks = sentence.parts[-1].text == "?" or sentence.named("metric") or sentence.having("measure")
    has_figures = any(not part.text.isalpha() for part in sentence.amounts)
    is_followed = any(
        later.parts[-1].text == "?" or later.says(ASKING) for later in sentences[sentences.index(sentence) + 1 :]
    )
    return is_followed and not (asks or sentence.says(f"{LIMITING} {ASKING} only compare screen") or has_figures)


def _mentions_of(sentence: Question) -> Question:
    def is_kept(part: Part) -> bool:
        return bool(part.means.keys() & SUBJECTS) or _is_name(sentence, part) or part is sentence.parts[-1]

    return replace(sentence, parts=tuple(filter(is_kept, sentence.parts)))


def _is_name(question: Question, part: Part) -> bool:
    is_opening_word = part is question.parts[0] and is_common_word(part.text.split()[0])
    return "unknown" in part.means and not part.text.islower() and not is_opening_word


def _matters(clause: Question, subjects: set[str]) -> bool:
    mentions = any(
        part.means.keys() & subjects or (_is_name(clause, part) and clause.parts[0].word not in OCCASIONS)
        for part in clause.parts
    )
    if mentions or clause.named("metric") or clause.named("measure") or clause.says(LIMITING):
        return True
    if clause.says("assume assuming answer round"):
        return False
    is_plain = not (
        any(map(clause.having, ("unknown", "idle", "industry", "series"))) or "other" in clause.values("cue")
    )
    if is_plain or clause.amounts or clause.having("bound") or clause.parts[0].word in ASKING.split():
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
