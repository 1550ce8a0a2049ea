"""Answers as they are stored: whole, and with each figure once."""

from sql_market_agent.evidence import Answer, Code, Figure, Picture, Result, Stated, Step
from sql_market_agent.evidence.stored import from_stored, to_stored
from sql_market_agent.evidence.table import headed
from sql_market_agent.finance.arithmetic import derive


def given(words="a\nrate"):
    return Figure(label="rate", value=2, source=Stated(by="user", words=words))


def answer_with(*figures, **args):
    table = headed("All", ["name", "value"], [["x", figures[0]], [None, 1.5], ["y", 7]])
    result = Result(text="", figures=figures, tables=(table,), charts=(Picture(title="p", png=b"\xff\0"),))
    step = Step(handle="r1", tool="made_up", args=args, result=result)
    return Answer(question="é\u2028", marked="", cited={figures[0].id: figures[0]}, steps=(step,), thread="t")


def test_an_answer_comes_back_whole_even_where_two_figures_have_one_id():
    typed = Figure(label="typed", value=4, source=Code(language="sql", code="2 * 2", by="model", inputs=(given(),)))
    answer = answer_with(typed, given(), given("other words"), nothing=None, odd={"$figure": 99})
    assert from_stored(Answer, to_stored(answer)) == answer
    assert from_stored(Answer, answer.model_dump_json()) == answer


def test_half_a_surrogate_pair_and_a_huge_number_come_back_too():
    answer = answer_with(given().model_copy(update={"source": given().source.model_copy(update={"words": "\ud83d"})}))
    assert "\\ud83d" in to_stored(answer)
    answer = answer_with(given(), huge=10**30)
    assert from_stored(Answer, to_stored(answer)) == answer


def test_shared_inputs_are_stored_and_walked_once():
    figure = given()
    for step in range(40):  # written out in full, this would be a trillion figures
        figure = derive("a + b", {"a": figure, "b": figure}, label=f"step {step}")
    stored = to_stored(answer_with(figure, given()))
    assert stored.count('"rate"') == 1
    assert [part.value for part in from_stored(Answer, stored).cited[figure.id].lineage()] == [
        2**power for power in range(41, 0, -1)
    ]


def test_a_changed_copy_has_its_own_id():
    figure = given()
    assert figure.id != figure.model_copy(update={"label": "other"}).id
