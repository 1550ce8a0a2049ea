"""A question, read in its thread."""

from contextlib import suppress
from dataclasses import replace

from sql_market_agent.agents.small.reading.attachments import with_files
from sql_market_agent.agents.small.reading.mentions import Scanner
from sql_market_agent.agents.small.reading.names import Names
from sql_market_agent.agents.small.reading.purposes import without_purposes
from sql_market_agent.agents.small.reading.question import UNANSWERED, Call, Earlier, Question, call, joined_unknowns
from sql_market_agent.agents.small.reading.senses import if_idle, in_context
from sql_market_agent.agents.small.reading.subjects import MANY, with_unlisted
from sql_market_agent.errors import InputError
from sql_market_agent.evidence import Answer
from sql_market_agent.tools.context import Context


def read_question(context: Context, text: str) -> Question:
    uploads = [upload.name for upload in context.thread.uploads()]
    scanner = Scanner(context.market.today, Names(context.market), uploads)
    earlier = _earlier(context, scanner)
    parts = scanner.read(text, has_subject=bool(earlier))
    question = Question(text, tuple(parts), context.market.today, earlier)
    question = replace(question, parts=joined_unknowns([in_context(question, part) for part in parts]))
    question = without_purposes(question) if parts and len(question.amounts) < 2 else question
    question = replace(question, parts=tuple(if_idle(question, part) for part in question.parts))
    question = with_files(context, question)
    is_about_one = (question.having("metric") or question.having("measure")) and not question.says(MANY)
    is_about_one = is_about_one and len(question.amounts) < 2 and not question.having("series")
    return with_unlisted(question) if is_about_one and not (question.document or question.sheet) else question


def _earlier(context: Context, scanner: Scanner) -> Earlier:
    answered = next((answer for answer in reversed(context.turn.earlier) if answer.results), None)
    if context.turn.earlier and (last := context.turn.earlier[-1]) is not answered:
        # "Its debt" after a question that got no answer is of that question's company, never of one before it.
        with suppress(InputError):
            asked = Question(last.question, tuple(scanner.read(last.question)), context.market.today)
            if (companies := asked.values("company")) or asked.says("stocks companies"):
                is_clear = len(asked.values("period")) < 2
                subject = {"companies": companies, "period": asked.value("period")} if is_clear else {}
                return Earlier((call(UNANSWERED, **subject),), text=last.question)
    if not answered:
        return Earlier()
    recent = [figure.company for answer in context.turn.earlier[-2:] for figure in answer.figures if figure.company]
    return replace(_of_answer(answered, scanner), recent=tuple(dict.fromkeys(recent)))


def _of_answer(answer: Answer, scanner: Scanner) -> Earlier:
    calls = tuple(Call(step.tool, step.args) for step in answer.steps if step.result)
    screen = next((call.args.get("question") for call in calls if call.tool == "sql"), None)
    return Earlier(
        calls,
        text=answer.question,
        period=next((figure.period for figure in answer.figures), None),
        screen=tuple(scanner.read(screen)) if screen else (),
        ranked=tuple(dict.fromkeys(figure.company for figure in answer.figures if figure.company and screen)),
    )
