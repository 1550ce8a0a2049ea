"""A question, read in its thread."""

from dataclasses import replace

from sql_market_agent.agents.small.reading.attachments import with_files
from sql_market_agent.agents.small.reading.mentions import Scanner, joined_unknowns
from sql_market_agent.agents.small.reading.names import Names
from sql_market_agent.agents.small.reading.question import Call, Earlier, Question
from sql_market_agent.agents.small.reading.senses import if_idle, in_context
from sql_market_agent.agents.small.reading.subjects import MANY, with_unlisted
from sql_market_agent.tools.context import Context


def read_question(context: Context, text: str) -> Question:
    uploads = [upload.name for upload in context.thread.uploads()]
    scanner = Scanner(context.market.today, Names(context.market), uploads)
    earlier = _earlier(context, scanner)
    parts = scanner.read(text, has_subject=bool(earlier))
    question = Question(text, tuple(parts), context.market.today, earlier)
    question = replace(question, parts=joined_unknowns([in_context(question, part) for part in parts]))
    question = replace(question, parts=tuple(if_idle(question, part) for part in question.parts))
    question = with_files(context, question)
    is_about_one = (question.having("metric") or question.having("measure")) and not question.says(MANY)
    return with_unlisted(question) if is_about_one and not (question.document or question.sheet) else question


def _earlier(context: Context, scanner: Scanner) -> Earlier:
    answer = next((answer for answer in reversed(context.turn.earlier) if answer.results), None)
    if not answer:
        return Earlier()
    calls = tuple(Call(step.tool, step.args) for step in answer.steps if step.result)
    screen = next((call.args.get("question") for call in calls if call.tool == "sql"), None)
    return Earlier(
        calls,
        text=answer.question,
        period=next((figure.period for figure in answer.figures), None),
        screen=tuple(scanner.read(screen)) if screen else (),
        ranked=tuple(dict.fromkeys(figure.company for figure in answer.figures if figure.company and screen)),
    )
