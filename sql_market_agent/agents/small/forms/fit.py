"""Whether a call accounts for all that a question says. If not, it would answer another question, so we ask back."""

from collections.abc import Collection

from sql_market_agent.agents.small.reading.question import Part, Question
from sql_market_agent.errors import InputError

# "Was it above $5B?" is answered by the figure.
COMPARING = ("above", "below", "over", "under", "than", "least", "most", "exceed", "exceeding", ">", "<", "=")
NETTING = ("after", "before")  # "cash after capex" is not capex
SPANS = "since ago quarter quarters month months week weeks years half"
CHECKING = (
    "verify confirm correct right true check checking exact accurate claim claims says said told heard read really "
    "reported"
)
IN_FULL = "I can't tell what that changes in the last question. Ask it in full."
IN_PERCENT = "percent percentage %"
HARMLESS_KINDS = {"filler", "idle", "form", "statement", "chart", "url", "file", "operator", "bound"}


def check_fit(question: Question, kinds: str, used: Collection[Part] = (), cues: str = "") -> None:
    """The call takes every mention of `kinds`, the parts in `used` and the `cues`. Nothing else may matter."""
    if "future" in question.values("cue") and not question.has("will do"):
        raise InputError("I give reported figures and past prices, not forecasts. Ask about a period that has ended.")
    taken = {*kinds.split(), *HARMLESS_KINDS}

    def is_left_over(part: Part) -> bool:
        if part in used or part.word == "will":
            return False
        if _is_stray(question, part):
            return True
        if part.means.keys() & taken or part.means.get("cue") in cues.split():
            return False
        if "number" in part.means and (_counts_or_compares(question, part) or is_checking(question)):
            return False
        return "cue" in part.means or bool(part.means and not part.is_loose)

    if left := next(filter(is_left_over, question.parts), None):
        raise InputError(
            f"I couldn't fit \"{left.text[:60]}\" into that request, and won't answer a different one. "
            "What do you mean by it? Ask for one figure at a time, in other words or as a slash command."
        )


def _counts_or_compares(question: Question, number: Part) -> bool:
    """As in "all three" and "was it above $5B?"."""
    counted = {len(question.values(kind)) for kind in ("company", "metric", "period")}
    is_known = question.beside(number, -1).word in ("the", "these", "those", "all", "same")
    is_a_count = number.text.isalpha() and (is_known or int(number.means["number"]) in counted)
    is_a_count &= question.beside(number, 1).word not in SPANS.split() and not question.beside(number, 1).means.get(
        "number"
    )
    return is_a_count or question.beside(number, -1).word in COMPARING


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
    if part.word == "year" and question.beside(part, -1).word in ("this", "last", "past", "calendar", "fiscal"):
        return not (question.having("period") or question.says("that same"))
    if part.word in ("until", "till") and not part.means:
        return len(question.having("period")) < 2
    if part.word in SPANS.split() and not part.means:
        is_the_same = question.beside(part, -1).word in ("same", "those", "these")
        return part.word in ("since", "ago") or not (question.having("period") or is_the_same)
    return False
