"""The metrics that a question names, with the arithmetic that it puts between them or defines them by."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from sql_market_agent.agents.small.reading.gist import DEFINING
from sql_market_agent.agents.small.reading.question import Part, Question, spelt
from sql_market_agent.errors import InputError
from sql_market_agent.finance.catalogue import catalogue

OPERATORS = {"+": "+", "plus": "+", "-": "-", "less": "-", "/": "/", "over": "/", "to": "/", "*": "*", "times": "*"}
BRACKETS = {"(": "(", "[": "(", ")": ")", "]": ")"}


@dataclass(frozen=True)
class Expression:
    label: str
    formula: str

    def __str__(self) -> str:
        """As the tools take it."""
        return self.formula if self.formula in catalogue() else f"{self.label} = {self.formula}"


def named_metric(name: str) -> Expression:
    return Expression(catalogue()[name].label, name)


def without_asides(question: Question) -> Question:
    """Metrics in brackets or after "using" spell out the one that is asked for: they are not asked for themselves."""
    kept: list[Part] = []
    text, is_spelling_out = "", False
    for part in question.parts:
        text += part.text if part.text in BRACKETS else ""
        is_spelling_out |= part.word in DEFINING.split() and any(other.names("metric") for other in kept)
        is_bracketed = text.count("(") + text.count("[") > text.count(")") + text.count("]")
        is_aside = part.means.keys() & {"metric", "measure", "cue", "number"} and part.means.get("cue") != "other"
        if not (is_spelling_out or (is_bracketed and is_aside) or part.text in BRACKETS):
            kept.append(part)
    rest = replace(question, parts=tuple(kept))
    return rest if rest.named("metric") else question


def expressions(asked: Question, whole: Question) -> list[Expression]:
    """`asked` is the part of the `whole` question that asks. A definition may stand anywhere."""
    found: list[Expression] = []
    since: list[Part] = []
    for part in asked.parts:
        if not part.names("metric") or is_margin_of(asked, part):
            since.append(part)
            continue
        metric = _as_defined(part.means["metric"], whole)
        between = [other for other in since if other.word not in ("total", "unadjusted", "its", "the", "-")] or since
        if found and len(between) == 1 and (operator := _operator(between[0])):
            last = found.pop()
            metric = Expression(
                f"{last.label} {between[0].word} {metric.label}", f"({last.formula} {operator} {metric.formula})"
            )
        found.append(metric)
        since = []
    opening = asked.parts[: asked.parts.index(asked.named("metric")[0])] if found else ()
    if any(part.means.get("operator") == "/" for part in opening):  # "what share of revenue went to capex"
        if len(found) != 2:
            raise InputError("A share of what? Name two lines, as in capex as a % of revenue, or ask for a segment.")
        return [Expression(f"{found[1].label} as % of {found[0].label}", f"{found[1].formula} / {found[0].formula}")]
    return list(dict.fromkeys(found))


def is_margin_of(question: Question, part: Part) -> bool:
    """Whether it is the "margin" of "capex margin". Alone, that word is the net margin."""
    return part.means.get("cue") == "margin" and (
        "metric" not in part.means or question.beside(part, -1).names("metric")
    )


def own_ratio(whole: Question) -> list[Expression]:
    """What the question defines under a name that the catalogue lacks."""
    return [
        Expression(spelt(name).strip(" ,") or "result", _formula(body))
        for name, body in _definitions(whole)[:1]
        if any("unknown" in part.means for part in name)
    ]


def _as_defined(name: str, whole: Question) -> Expression:
    for defined, body in _definitions(whole):
        if [part.means["metric"] for part in defined if part.names("metric")][-1:] == [name]:
            return Expression(catalogue()[name].label, f"({_formula(body)})")
    return named_metric(name)


def _definitions(question: Question) -> list[tuple[Sequence[Part], Sequence[Part]]]:
    """Each name with its definition, from "X is defined as Y" and "define X as Y"."""
    found: list[tuple[Sequence[Part], Sequence[Part]]] = []
    for sentence in question.split(".?!"):
        parts, words = sentence.parts, [part.word for part in sentence.parts]
        verb = next((place for place, word in enumerate(words) if word in DEFINING.split()[:4]), None)
        if verb is not None and "as" in words[verb:]:
            joint = words.index("as", verb)
            name = parts[verb + 1 : joint] if words[verb] == "define" else parts[:verb]
            if any(_operator(part) for part in parts[joint + 1 :]):
                found.append(([part for part in name if part.word not in ("is", "here")], parts[joint + 1 :]))
    return found


def _formula(parts: Sequence[Part]) -> str:
    pieces: list[str] = []
    function = ""
    years = {part.means["period"][-4:] for part in parts if "period" in part.means}
    for part in parts:
        if "metric" in part.means and "cue" not in part.means:
            pieces.append(f"{function}({part.means['metric']})" if function else part.means["metric"])
            function = ""
        elif part.means.get("cue") in ("average", "change"):
            function = "avg" if part.means["cue"] == "average" else "change"
        elif (
            piece := _operator(part)
            or BRACKETS.get(part.text)
            or ("period" not in part.means and part.means.get("number"))
        ):
            pieces.append(piece)
        elif part.means.keys() & {"unknown", "cue", "company"} or len(years) > 1:
            raise InputError(
                f'I couldn\'t follow the definition "{spelt(parts).strip(": .")[:120]}". '
                "Write it as a formula over line items, such as capex / revenue."
            )
    return re.sub(r" ?\( \)", "", " ".join(pieces))


def _operator(part: Part) -> str | None:
    return part.means.get("operator") or OPERATORS.get(part.word)
