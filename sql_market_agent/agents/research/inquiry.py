"""A question of the user's own: planned, worked on by specialists in parallel, calculated, drafted and reviewed."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial

from sql_market_agent.agents.models import Models
from sql_market_agent.agents.research.drafting import reviewed_draft
from sql_market_agent.agents.research.extractors import EXTRACTORS, Reading, agreed_value, extract, share_of
from sql_market_agent.agents.research.paper import joined
from sql_market_agent.agents.research.planner import SPECIALISTS, Formula, Plan, PlannedStep, make_plan
from sql_market_agent.agents.research.plans import run_plan
from sql_market_agent.agents.research.team import Job, Team, reading
from sql_market_agent.errors import AssistantError, InputError, NoDataError
from sql_market_agent.evidence import Figure, Result, Step, escape
from sql_market_agent.evidence.markup import MARK
from sql_market_agent.evidence.units import FRACTION, NUMBER
from sql_market_agent.evidence.wording import in_own_words
from sql_market_agent.tools.calculator import calculator
from sql_market_agent.tools.context import Context, Turn
from sql_market_agent.tools.definition import Tool
from sql_market_agent.tools.guards import keep_files_private, support_in
from sql_market_agent.tools.running import run_step

EXTRACT = "extract"
_NAME = re.compile(r"\b[A-Za-z]\w*\b(?!\()")


def inquire(team: Team, models: Models, question: str) -> Result:
    outer = team.context
    plan = team.do("planner", "Plan the work", lambda: make_plan(outer, models, question), _outline).needed()
    if report := plan.report:
        keep_files_private(outer, "research", {"companies": report.companies})
        return run_plan(team, report.plan, report.companies)
    if not (lookups := plan.lookups):
        raise InputError("The planner found nothing to look up for that. Ask about a company, a price or the economy.")
    # The specialists' steps are a turn of their own, so that the answer shows one result and not each of theirs.
    desk = replace(outer, by="model", turn=Turn(outer.turn.question, lambda: outer.turn.earlier, outer.turn.stop))
    jobs = {step.name: _assigned(team, desk, step) for step in lookups}
    team.run(*jobs.values())
    jobs |= _extracted(team, models, desk, [step for step in lookups if step.extract], jobs)
    for name, formula in plan.formulas.items():
        work = partial(_calculated, desk, formula, jobs)
        job = team.do("code", f"Calculate {formula.expression}", work, reading(calculator.name))
        jobs[name] = _recorded(desk, "formula", job)
    steps = [step for step in desk.turn.steps if step.tool != calculator.name]  # the formula's step restates it
    results = [step.result for step in steps if step.result]
    if not results:
        raise NoDataError(str(in_own_words(steps).error))
    evidence = joined(*results)
    gaps = tuple(escape(f"Not available: {step.error}") for step in steps if step.error)
    try:
        draft = reviewed_draft(team, models, question, _for_the_writer(steps, plan), support_in(desk))
    except AssistantError as error:
        draft = Result(text=evidence.text, notes=(escape(f"These are the findings, with no conclusion. {error}"),))
    whole = joined(draft, evidence.model_copy(update={"text": ""}), Result(text="", notes=gaps))
    return team.sign(whole.model_copy(update={"reading": "; ".join(filter(None, (one.reading for one in results)))}))


def _outline(plan: Plan) -> str:
    return ", ".join(f"{step.name} ({step.tool})" for step in plan.steps)


def _for_the_writer(steps: Sequence[Step], plan: Plan) -> list[Step]:
    """Without what it would read twice: passages whose value has been extracted, and a search's own tables."""
    is_settled = all(step.result for step in steps if step.tool == EXTRACT)
    read = [step.args for step in plan.lookups if step.extract] if is_settled else []
    return [
        step.model_copy(update={"result": step.result.model_copy(update={"tables": ()})})
        if step.result and step.args.get("query") and not step.args.get("metrics")
        else step
        for step in steps
        if step.args not in read
    ]


def _assigned(team: Team, desk: Context, step: PlannedStep) -> Job[Result]:
    role, tool = SPECIALISTS[step.tool]
    return team.plan(
        role, f"Look up {step.name.replace('_', ' ')}", partial(_run, desk, tool, step.args), reading(tool.name)
    )


def _run(desk: Context, tool: Tool, args: Mapping[str, object]) -> Result:
    step = run_step(desk, tool, args)
    if not step.result:
        raise NoDataError(str(step.error))
    return step.result


def _extracted(
    team: Team, models: Models, desk: Context, steps: list[PlannedStep], found: Mapping[str, Job[Result]]
) -> dict[str, Job[Result]]:
    def read(step: PlannedStep, extractor: int) -> Reading:
        return extract(team.context, models, str(step.extract), share_of(found[step.name].needed().passages, extractor))

    def settle(wanted: str, readers: list[Job[Reading]]) -> Result:
        readings = [job.value for job in readers if job.value] or [readers[0].needed()]
        return agreed_value(wanted, readings)

    readers = {
        step.name: [
            team.plan("extractor", f"Read for {step.extract}"[:120], partial(read, step, number), str)
            for number in range(EXTRACTORS)
        ]
        for step in steps
    }
    team.run(*(job for jobs in readers.values() for job in jobs))
    settled = {}
    for step in steps:
        job = team.do(
            "code", f"Compare the readings of {step.name}", partial(settle, str(step.extract)[:200], readers[step.name])
        )
        settled[step.name] = _recorded(desk, EXTRACT, job)
    return settled


def _recorded(desk: Context, name: str, job: Job[Result]) -> Job[Result]:
    error = str(job.error) if job.error else None
    desk.turn.record(Step(handle=desk.turn.new_handle(), tool=name, args={}, result=job.value, error=error))
    return job


def _calculated(desk: Context, formula: Formula, jobs: Mapping[str, Job[Result]]) -> Result:
    """The calculator vets any number that the planner put in the formula."""
    values = _NAME.sub(lambda name: _value(name[0], jobs).id, formula.expression)
    worked = _run(desk, calculator, {"expression": values})
    if not worked.figures:  # it rests on the planner's own number, and is marked so
        return worked
    number = worked.figures[0]
    # A planner that multiplies by 100 has made a percentage already.
    is_share = formula.is_percent and number.unit == NUMBER and not re.search(r"\b100\b", formula.expression)
    figure = Figure(
        label=formula.label, value=number.value, unit=FRACTION if is_share else number.unit, source=number.source
    )
    text = f"{escape(formula.label)}: {figure.mark}, as {escape(formula.expression)}."
    return Result(text=text, reading=worked.reading, figures=(figure,))


def _value(name: str, jobs: Mapping[str, Job[Result]]) -> Figure:
    """The one value that the step of that name states, or else that any step states for a metric of that name."""
    if job := jobs.get(name):
        stated = _stated(job)
        working = {part.id for figure in stated[:1] for part in figure.lineage()}
        # An economic series is stated beside its value a year before.
        found = stated[:1] + [one for one in stated if one.id not in working and job.task.role != "macro"]
    else:
        found = list({one.id: one for job in jobs.values() for one in _stated(job) if one.metric == name}.values())
    if not found:
        raise NoDataError(f"The calculation needs {name}, which has no value.")
    if len(found) > 1:
        raise NoDataError(f"The calculation needs one value of {name}, and several were found.")
    return found[0]


def _stated(job: Job[Result]) -> list[Figure]:
    if not job.value:
        return []
    held = job.value.citable()
    return [held[mark["id"]] for mark in MARK.finditer(job.value.text) if mark["id"] in held]
