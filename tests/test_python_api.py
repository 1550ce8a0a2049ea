import asyncio
import threading

import pandas as pd
import pytest

from sql_market_agent import Assistant, tool
from sql_market_agent.evidence.events import StepStarted
from tests.scripted import call


def test_it_works_inside_a_running_event_loop_and_has_async_forms(model, assistant):
    model.play(call("prices", companies=["ACME"], period="2024"), "See the chart.")

    async def run():
        streamed = [event async for event in assistant.astream("/prices ACME 2024")]
        return assistant.ask("How did Acme do?"), await assistant.aask("/prices ACME 2024"), streamed

    blocking, awaited, streamed = asyncio.run(run())
    assert blocking.charts == awaited.charts == streamed[-1].charts != []
    assert isinstance(streamed[0], StepStarted)


def test_cancelling_stops_the_work(model, assistant):
    asked, released = threading.Event(), threading.Event()
    model.play(lambda _: asked.set() or (released.wait(60) and "Too late."))

    async def run():
        answer = asyncio.create_task(assistant.aask("Hello"))
        await asyncio.to_thread(asked.wait, 60)
        answer.cancel()

    asyncio.run(run())
    released.set()
    assert "Stopped" in assistant.thread(assistant.threads()[0].id).answers()[0].error


def test_an_answer_gives_data_frames(assistant):
    answer = assistant.ask("/prices ACME BOLT return 2024")
    assert answer.to_frame()[["company", "metric"]].to_numpy().tolist() == [
        ["ACME", "total_return"],
        ["BOLT", "total_return"],
    ]
    assert answer.frames()[1]["Total return"].tolist() == [figure.value for figure in answer.figures]


def test_a_typed_function_is_a_tool_that_is_stored_and_cited(model):
    runs = []

    @tool
    def headcount(office: str, year: int = 2024) -> dict[str, int]:
        """People who work in an office."""
        runs.append((office, year))
        return {"engineers": 412, "sellers": 37}

    model.play(call("headcount", office="Oslo", year="2023"), "There were 412 engineers and 73 sellers.")
    assistant = Assistant(tools=[headcount])
    answer = assistant.ask("Who works in Oslo?")
    assert (answer.figures[0].source.method, answer.unverified) == ("headcount(office='Oslo', year=2023)", ["73"])
    for _ in range(2):
        assert assistant.ask("/headcount Bergen", thread=answer.thread).text == "engineers: 412; sellers: 37."
    assert runs == [("Oslo", 2023), ("Bergen", 2024)]
    assert headcount("Oslo") == {"engineers": 412, "sellers": 37}


@pytest.mark.parametrize(("size", "said"), [(2, "gave the table below"), (-1, "ladder failed: ValueError: too short")])
def test_a_tool_may_give_a_table_or_fail(size, said):
    @tool
    def ladder(size: int) -> pd.DataFrame:
        if size < 0:
            raise ValueError("too short")
        return pd.DataFrame({"rung": range(size)})

    assert said in Assistant(tools=[ladder]).call("ladder", size=size).text
