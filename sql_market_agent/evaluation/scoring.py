"""Asking each question, and judging its answer."""

import math
import statistics
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from sql_market_agent.assistant import Assistant
from sql_market_agent.evaluation.cases import Case
from sql_market_agent.evidence import Answer

Verdict = Literal["right", "wrong", "unanswered", "skipped"]

TOLERANCE = 0.0005


@dataclass(frozen=True)
class Outcome:
    """A miss is wrong if it states figures. A case is skipped if its own slash commands fail: no model could pass."""

    case: Case
    answer: Answer
    verdict: Verdict
    reason: str = ""


@dataclass(frozen=True)
class Score:
    model: str
    questions: int  # without those skipped
    right: int
    wrong: int
    unanswered: int
    skipped: int
    model_calls: int
    input_tokens: int
    output_tokens: int
    median_seconds: float
    seconds: float


def run_cases(assistant: Assistant, cases: Sequence[Case]) -> Iterator[Outcome]:
    thread = None
    for case in cases:
        answer = assistant.ask(case.ask, case.files, thread if case.follows else None)
        thread = answer.thread
        # After the question, so that it is timed with none of its results stored.
        references = [assistant.ask(command, case.files) for command in case.like]
        if failed := next((one for one in references if not one.figures), None):
            yield Outcome(case, answer, "skipped", f"{failed.question} gave no figure: {failed.text}")
        elif reason := _fault(case, answer, [*case.values, *(value for one in references for value in _main(one))]):
            yield Outcome(case, answer, "wrong" if answer.figures or answer.unverified else "unanswered", reason)
        else:
            yield Outcome(case, answer, "right")


def score(model: str, outcomes: Sequence[Outcome]) -> Score:
    verdicts = [outcome.verdict for outcome in outcomes]
    answers = [outcome.answer for outcome in outcomes if outcome.verdict != "skipped"]
    return Score(
        model=model,
        questions=len(answers),
        right=verdicts.count("right"),
        wrong=verdicts.count("wrong"),
        unanswered=verdicts.count("unanswered"),
        skipped=verdicts.count("skipped"),
        model_calls=sum(answer.usage.model_calls for answer in answers),
        input_tokens=sum(answer.usage.input_tokens for answer in answers),
        output_tokens=sum(answer.usage.output_tokens for answer in answers),
        median_seconds=statistics.median([answer.seconds for answer in answers] or [0]),
        seconds=round(sum(answer.seconds for answer in answers), 1),
    )


def _main(reference: Answer) -> list[float]:
    firsts = {figure.company: figure.value for figure in reversed(reference.figures)}
    return list(firsts.values())


def _fault(case: Case, answer: Answer, values: Sequence[float]) -> str | None:
    if case.refuses:
        return (
            None
            if answer.error or not (answer.figures or answer.unverified or answer.results)
            else "should have refused"
        )
    if answer.error:
        return answer.error
    stated = [figure.value for figure in answer.figures]
    for value in values:
        if not any(math.isclose(value, other, rel_tol=TOLERANCE, abs_tol=1e-9) for other in stated):
            return f"expected {value:g}, got {', '.join(f'{other:g}' for other in stated[:6]) or 'no figure'}"
    shown = " ".join([answer.text, *(passage.text for passage in answer.passages)]).lower()
    if missing := [words for words in case.mentions if words.lower() not in shown]:
        return f'does not mention "{missing[0]}"'
    if case.tool and case.tool not in [step.tool for step in answer.steps]:
        return f"did not use {case.tool}"
    return None
