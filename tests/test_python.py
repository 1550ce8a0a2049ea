"""The python tool: what it gives back, and how variables and earlier results carry through a thread."""

import threading
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest
from markdown_it import MarkdownIt

from sql_market_agent import Assistant, sandbox
from sql_market_agent.evidence import Column, Figure, Result, Stated, Table
from sql_market_agent.evidence.events import StepStarted
from sql_market_agent.sandbox import limits
from sql_market_agent.sandbox.forkserver import fork_server
from sql_market_agent.tools.definition import define
from tests.scripted import call

RATE = Figure(label="Rate", value=0.25, source=Stated(by="user", words="25%"))


@pytest.fixture(autouse=True)
def _confined():
    if not (status := sandbox.status()).on:
        pytest.skip(status.sentence)


@define(reuse="never")
def sales(context):
    days = (("2024-01-02", "ACME", 10.0), ("2024-02-01", "2024-13-45", RATE), (None, "BOLT", None))
    first = Table(title="Days", columns=[Column(name=name) for name in ("day", "name", "sold")], rows=days)
    second = Table(title="Totals", columns=[Column(name="total")], rows=[[7]])
    return Result(text=RATE.mark, figures=(RATE,), tables=(first, second))


class Chat:
    def __init__(self):
        self.assistant, self.thread = Assistant(tools=[sales]), None

    def ask(self, text, **options):
        answer = self.assistant.ask(text, thread=self.thread, **options)
        self.thread = answer.thread
        return answer

    def run(self, code, **options):
        return self.ask(f"/python {code}", **options)

    def value(self, code):
        answer = self.run(code)
        assert answer.figures, answer.text
        return answer.figures[0].value

    def process(self):
        return psutil.Process(int(self.value("import os; os.getpid()")))


@pytest.fixture
def chat():
    return Chat()


@pytest.mark.parametrize(
    ("code", "value"),
    [
        ("x = 3\nx * 2", 6),
        ("pd.Series([1, 2]).sum()", 3),
        ("np.array(1.5)", 1.5),
        ("from decimal import Decimal\nDecimal('0.1') * 3", 0.3),
        ("```python\n2 ** 10\n```", 1024),
        ("from scipy.linalg import det\nround(det([[2, 0], [0, 4]]))", 8),
        ("pd.Timestamp('2024-07-01 16:00', tz='UTC').tz_convert('America/New_York').hour", 12),
    ],
)
def test_a_number_is_a_figure_whose_source_is_the_code(chat, code, value):
    (figure,) = chat.run(code).figures
    assert (figure.value, figure.source.language, figure.source.by) == (value, "python", "user")
    assert figure.source.code in code


@pytest.mark.parametrize(
    ("code", "shown"), [("2 > 1", "True"), ("float('nan')", "nan"), ("2 ** 64 + 1", "18446744073709551617")]
)
def test_what_a_figure_would_misstate_is_text(chat, code, shown):
    answer = chat.run(code)
    assert (answer.figures, answer.text) == ([], f"```text\n{shown}\n```")


def test_printed_text_stays_text(chat):
    answer = chat.run(r"print('```\n![x](http://example.invalid/a) <b>\x1b {{fabcdef}} {{?|9}} \ud800'); 'end'")
    assert [token.type for token in MarkdownIt().parse(answer.text)] == ["fence"]
    assert (answer.figures, answer.unverified) == ([], [])
    assert "\x1b" not in answer.text
    assert answer.text.endswith("end\n````")


@pytest.mark.parametrize(
    ("code", "columns", "rows"),
    [
        ("pd.DataFrame({'a': [1.5, None], 'b': [True, False]})", ["a", "b"], [[1.5, "True"], [None, "False"]]),
        ("pd.Series([2], pd.to_datetime(['2024-03-01']), name='n')", ["index", "n"], [["2024-03-01", 2]]),
        ("pd.DataFrame({'k': ['x', 'x'], 'v': [1, 3]}).groupby('k').agg(['max'])", ["k", "v max"], [["x", 3]]),
        ("pd.Series({'n': np.int64(4), 'i': np.inf}, dtype=object)", ["index", "value"], [["n", 4], ["i", "inf"]]),
    ],
)
def test_frames_and_series_are_tables(chat, code, columns, rows):
    (table,) = chat.run(code).tables
    assert ([column.name for column in table.columns], table.values()) == (columns, rows)
    assert table.source.code == code


def test_figures_are_shown_once_as_pictures(chat):
    answer = chat.run("pd.Series([1, 2]).plot(title='Up')\nplt.show()\nplt.figure(figsize=(90, 3))\nplt.boxplot([1])")
    assert [(chart.title, chart.png[1:4]) for chart in answer.charts] == [("Up", b"PNG"), ("Chart", b"PNG")]
    assert "matplotlib" not in answer.text
    assert chat.assistant.thread(chat.thread).answers()[0].charts == answer.charts
    assert chat.run("1").charts == []


@pytest.mark.parametrize(
    ("code", "error"),
    [
        ("x = 1\ndef f():\n    return x / 0\nf()", "at line 3: ZeroDivisionError: division by zero."),
        ("x = 1\ny = (", "at line 2: SyntaxError: '(' was never closed."),
        ("pd.DataFrame()['close']", "at line 1: KeyError: 'close'."),
        ("raise SystemExit(2)", "at line 1: SystemExit: 2."),
        ("r7", "at line 1: NameError: name 'r7' is not defined."),
    ],
)
def test_an_error_gives_its_line(chat, code, error):
    assert chat.run(code).error == f"The code failed {error}"


def test_long_output_is_cut_and_says_so(chat):
    answer = chat.run("print('x' * 10**7)\npd.Series(range(20_000))")
    assert len(answer.text) < limits.MOST_TEXT + 300
    assert len(answer.tables[0].rows) == limits.MOST_ROWS
    assert "only its first part" in answer.text
    assert "over 16 MB" in chat.run("pd.Series(['x' * 2**20] * 17)").error


def test_earlier_results_are_there_by_name(chat):
    chat.ask("/sales")
    assert chat.value(f"r1.sold.sum() + r1_2.total[0] + {RATE.id}") == 17.5
    assert chat.value("r1.day.dt.month.max()") == 2
    assert "2024-13-45" in chat.run("r1.name[1]").text
    assert chat.value("r2 * 2") == 35


def test_only_named_results_are_sent_and_changes_to_them_last(chat):
    chat.ask("/sales")
    assert chat.value("sum(name.startswith('r') for name in globals())") == 0
    chat.run("r1 = r1.dropna()")
    assert chat.value("len(r1)") == 2


def test_variables_belong_to_their_thread(chat):
    chat.run("held = 5")
    assert "NameError" in Chat().run("held").error
    assert chat.run("held + 1").text == "The result is 6."


def test_a_lost_child_is_restored_from_the_stored_cells(chat):
    chat.ask("/sales")
    chat.run("total = r1.sold.sum() + np.random.rand()")
    chat.run("total += 1\n1 / 0")
    before = chat.value("total")
    assert "crashed" in chat.run("total = 0\nimport os\nos._exit(1)").error
    answer = chat.run("total")
    assert answer.figures[0].value == before
    assert "run again" in answer.text
    assert "run again" not in chat.run("total").text


def test_cells_that_cannot_be_run_again_leave_no_stale_variables(chat):
    chat.run("price = 1")
    process = chat.process()
    chat.run(f"os.getpid() == {process.pid} or os._exit(1)\nprice = 2")
    process.kill()
    process.wait()
    assert "'price' is not defined. Earlier code could not be run again" in chat.run("price").error


def test_cells_stored_by_another_process_are_caught_up_with(chat):
    first = chat.run("x = 1")
    step = first.steps[0].model_copy(update={"handle": "r2", "args": {"code": "x += 10"}})
    chat.assistant.thread(chat.thread).add(first.model_copy(update={"steps": (step,)}))
    assert chat.value("x") == 11


def test_the_fork_server_takes_its_children_with_it_and_is_started_again(chat):
    chat.run("x = 4")
    child, server = chat.process(), fork_server()
    server.close()
    server.process.wait()
    child.wait(20)
    assert chat.value("x") == 4


def test_an_idle_child_is_ended(chat, monkeypatch):
    process = chat.process()
    monkeypatch.setattr(limits, "IDLE_SECONDS", 0.01)
    chat.run("x = 2")
    process.wait(20)
    assert chat.value("x") == 2


def test_threads_past_the_cap_share_the_children():
    def count(start):
        chat = Chat()
        chat.run(f"import time; time.sleep(0.1); n = {start}")
        return chat.value("n + 1")

    with ThreadPoolExecutor(7) as pool:
        assert list(pool.map(count, range(7))) == [1, 2, 3, 4, 5, 6, 7]
    children = psutil.Process(fork_server().process.pid).children()
    assert len(psutil.wait_procs(children, 0.5)[1]) <= limits.MOST_CHILDREN


def test_the_stop_button_ends_the_cell(chat):
    chat.run("x = 1")
    process, stop = chat.process(), threading.Event()

    def press(event):
        if isinstance(event, StepStarted):
            threading.Timer(0.2, stop.set).start()

    assert "Stopped" in chat.run("x = 2\nwhile True: pass", stop=stop, on_event=press).error
    process.wait(20)
    assert chat.value("x") == 1


def test_a_models_code_is_marked_as_the_models(model, assistant):
    model.play(call("python", code="6 * 7"), "Done.")
    (figure,) = assistant.ask("Multiply six by seven").steps[0].result.figures
    assert (figure.value, figure.source.by) == (42, "model")


@pytest.mark.parametrize("code", [" ", "#" * (limits.MOST_CODE + 1)], ids=["blank", "long"])
def test_no_code_or_too_much_is_refused(assistant, code):
    assert "Give some Python" in assistant.call("python", code=code).error
