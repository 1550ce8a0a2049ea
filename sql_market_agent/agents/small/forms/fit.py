"""Whether a call accounts for all that a question says. If not, it would answer another question, so we ask back."""

from collections.abc import Collection

from sql_market_agent.agents.small.reading.question import Part, Question
from sql_market_agent.errors import InputError

# After one of these, an unknown word narrows what is meant: revenue from cloud, return in euros.
LINKS = (
    "about from in for of on by at during after before since until with within outside under against "
    "vs versus and than /"
)
# "Was it above $5B?" is answered by the figure.
COMPARING = ("above", "below", "over", "under", "than", "least", "most", "exceed", "exceeding", ">", "<", "=")
NETTING = ("after", "before")  # "cash after capex" is not capex
SPANS = "since ago quarter quarters month months week weeks years half"
CHECKING = (
    "verify confirm correct right true check checking exact accurate claim claims says said told heard read really"
)
IN_FULL = "I can't tell what that changes in the last question. Ask it in full."
IN_PERCENT = "percent percentage %"
DETERMINERS = "the its their a an"
HARMLESS_KINDS = {"filler", "idle", "form", "statement", "chart", "url", "file", "operator", "bound"}


def qualifiers(question: Question) -> list[Part]:
    """The unknown words that stand where they would change the meaning: beside a metric, after a link, or as a name."""
    return [part for part in question.having("unknown") if _qualifies(question, part)]


def _qualifies(question: Question, part: Part) -> bool:
    before, after = question.beside(part, -1), question.beside(part, 1)
    if before.word in DETERMINERS.split():
        before = question.beside(part, -2)
    is_name = not part.text.islower() and before.text not in ("", ".", "?", "!", ":")
    is_adjective = after.means.keys() & {"metric", "measure"} and not part.word.endswith("ly")
    if is_name or is_adjective or after.word in ("'s", "’s", "vs", "versus", "/"):
        return True
    # "Revenue booked" and "by relying on" narrow nothing, though "from gaming" does.
    is_verb = part.word.endswith(("ly", "ed") if before.word in ("from", "in", "on") else ("ly", "ed", "ing"))
    return not is_verb and bool(before.means.keys() & {"metric", "measure"} or before.word in LINKS.split())


def check_fit(
    question: Question, kinds: str, used: Collection[Part] = (), cues: str = "", strict: bool = False
) -> None:
    """The call takes every mention of `kinds`, the parts in `used` and the `cues`. Nothing else may matter.

    `strict` is for a call that rests on the model's guess or on an earlier turn: then no word may be unknown.
    """
    if "future" in question.values("cue"):
        raise InputError("I give reported figures and past prices, not forecasts. Ask about a period that has ended.")
    unknown = question.having("unknown") if strict else qualifiers(question)
    taken = {*kinds.split(), *HARMLESS_KINDS}

    def is_left_over(part: Part) -> bool:
        if part in used:
            return False
        if _is_stray(question, part):
            return True
        if part.means.keys() & taken or part.means.get("cue") in cues.split():
            return False
        if "unknown" in part.means:
            return part in unknown
        if "number" in part.means and (question.beside(part, -1).word in COMPARING or is_checking(question)):
            return False
        return "cue" in part.means or bool(part.means and not part.is_loose)

    if left := next(filter(is_left_over, question.parts), None):
        raise InputError(
            f"I couldn't fit \"{left.text[:60]}\" into that request, and won't answer a different one. "
            "What do you mean by it? Ask for one figure at a time, in other words or as a slash command."
        )


def is_checking(question: Question) -> bool:
    """Whether it quotes a figure to have it checked, which the true figure does."""
    return question.says(CHECKING) and not question.says("if invest invested put bought")


def _is_stray(question: Question, part: Part) -> bool:
    """A plain word that changes the period or the metric, though it is part of neither."""
    after = question.beside(part, 1)
    if part.word in (*NETTING, "earlier", "later") and "period" in question.beside(part, -1).means:
        return True
    if part.word in NETTING:
        return after.names("metric") or "period" in after.means
    if part.word in SPANS.split() and not part.means:
        return part.word in ("since", "ago") or not question.having("period")
    return False
