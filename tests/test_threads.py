"""Threads that are long, or in use twice at once."""

import threading
from concurrent.futures import ThreadPoolExecutor

from sql_market_agent import Assistant, tool
from sql_market_agent.evidence import Result
from sql_market_agent.tools.context import RECENT_ANSWERS
from sql_market_agent.tools.definition import define


def test_answers_made_at_once_share_no_handle_or_file_name(database):
    meeting = threading.Barrier(4, timeout=60)

    @tool
    def meet(number: str) -> int:
        """Wait for the others."""
        meeting.wait()
        return int(number)

    assistant = Assistant(tools=[meet])
    thread = assistant.ask("/date").thread
    with ThreadPoolExecutor(4) as pool:
        answers = list(pool.map(lambda n: assistant.ask(f"/meet {n}", [("a.txt", bytes([n]))], thread), range(4)))
    assert len({answer.files for answer in answers}) == 4
    for number, answer in enumerate(answers):
        assert assistant.ask(f"/calculator {answer.steps[0].handle} + 1", thread=thread).figures[0].value == number + 1


def test_a_result_is_not_reused_after_another_questions_sync_overtook_it(database):
    runs = []

    @define()
    def overtaken(context):
        """Read, while someone else syncs."""
        runs.append(runs or Assistant().ask("/sync ACME"))
        return Result(text="Read.")

    for _ in range(3):
        Assistant(tools=[overtaken]).call("overtaken")
    assert len(runs) == 2


def test_a_long_thread_still_reaches_its_first_results_and_variables(assistant, database):
    first = assistant.ask("/calculator 6 * 7")
    assistant.ask("/python kept = r1", thread=first.thread)
    for _ in range(RECENT_ANSWERS):
        assistant.ask("/calculator 1 + 1", thread=first.thread)
    for question in ("/calculator r1 + 1", f"/calculator {first.figures[0].id} + 1", "/python kept + r1 - 41"):
        assert assistant.ask(question, thread=first.thread).figures[0].value == 43, question
