"""Workbooks that recalculate, PDFs and Markdown that carry their sources, and text that stays text in each."""

import base64
import csv
import io
import random
import re
import shutil
import subprocess

import openpyxl
import pypdfium2
import pytest
from markdown_it import MarkdownIt

from sql_market_agent import Assistant
from sql_market_agent.errors import InputError
from sql_market_agent.evidence import Answer, Column, Figure, Passage, Plot, Result, Series, Stated, Step, Table, escape
from sql_market_agent.evidence.vega import chart_spec
from sql_market_agent.exports import chart_png, export, table_csv
from sql_market_agent.finance.arithmetic import derive
from tests.books import CAPEX, FILING, FREE, books
from tests.scripted import call

HOSTILE = [
    "=1+1",
    "+SUM(A1)",
    "-2+3",
    "@A1",
    "\t=1+1",
    "{=1+1}",
    "<r>x</r>",
    '#read("/x") *a* $b$',
    "![a](//x.example)",
]


@pytest.fixture
def answer(model):
    model.play(call("books"), f"## Cash\n\n- FCF was {FREE.mark}, not $77B.\n\n| Item | $B |\n|-|-|\n| Capex | 2.4 |")
    return Assistant(tools=[books]).ask("How much cash did Acme make?")


@pytest.fixture
def hostile():
    figure = Figure(label=HOSTILE[0], value=1, source=Stated(by="user", words=HOSTILE[1]))
    table = Table(title="'[a]/b'!", columns=(Column(name=HOSTILE[0]),), rows=tuple((words,) for words in HOSTILE))
    passage = Passage(text=HOSTILE[-2], title=HOSTILE[-1], url="file:///etc/passwd")
    result = Result(text="", reading=HOSTILE[-2], tables=(table, table), passages=(passage,))
    marked = "\n\n".join([*map(escape, HOSTILE), figure.mark])
    step = Step(handle="r1", tool="t", args={}, result=result)
    return Answer(question=HOSTILE[0], marked=marked, cited={figure.id: figure}, steps=(step,), thread="")


def recalculated(workbook, folder):
    """openpyxl saves no values with formulas, so LibreOffice has to work out every one."""
    if not (office := shutil.which("soffice")):
        pytest.skip("LibreOffice is not installed")
    workbook.save(folder / "model.xlsx")
    profile = f"-env:UserInstallation={(folder / 'profile').as_uri()}"
    command = [office, profile, "--headless", "--convert-to", "xlsx", "--outdir", "done", "model.xlsx"]
    subprocess.run(command, cwd=folder, check=True, capture_output=True, timeout=180)
    return openpyxl.load_workbook(folder / "done/model.xlsx", data_only=True)


def values(sheet):
    return {row[0]: row[1] for row in sheet.iter_rows(values_only=True)}


def expression(rng, depth):
    if not depth:
        return rng.choice(["a", "b", "c", "2", "0.5"])
    shapes = ["{} + {}", "{} - {}", "{} * {}", "{} / {}", "({}) - ({})", "({}) / ({})", "-{} ^ 2 + {}", "{} * -({})"]
    shapes += ["min({}, {})", "max({}, {})", "average({}, {})", "sum({}, {})", "round({}, 2) + round({})"]
    shapes += ["sqrt(abs({})) + ln(1 + abs({}))", "exp(-abs({})) * {}", "2 ^ -a ^ 2 + ({}) ^ 2 + (-c) ^ 2 * {}"]
    return rng.choice(shapes).format(expression(rng, depth - 1), expression(rng, rng.randrange(depth)))


def formulas(a):
    rng = random.Random(4)
    given = {"a": a, "b": -3.217, "c": 0.731}
    inputs = {n: Figure(label=n, value=v, source=Stated(by="assumption", words=n)) for n, v in given.items()}
    written = ["-a ^ 2", "a ^ c ^ 2", "a - (b - c)", *(f"{expression(rng, 2)} + a" for _ in range(120))]
    written = [text for text in written if not re.search(r"\((\S+) - \1\)", text)]
    return [derive(text, inputs, label=f"Formula {number}") for number, text in enumerate(written)]


def test_libreoffice_recalculates_the_same_values_and_follows_a_changed_assumption(answer, tmp_path):
    figures = {figure.id: figure for figure in formulas(1.37)}
    model = Answer(question="Model", marked=" ".join(f.mark for f in figures.values()), cited=figures, thread="")
    content = export([answer, model], "xlsx")
    workbook = openpyxl.load_workbook(io.BytesIO(content))
    assert values(workbook["Inputs"])["a"] == 1.37
    next(row for row in workbook["Inputs"] if row[0].value == "a")[1].value = 1.61

    done, stored = recalculated(workbook, tmp_path), openpyxl.load_workbook(io.BytesIO(content), data_only=True)
    expected = {figure.label: figure.value for figure in [*formulas(1.61), FREE]}
    for sheet in ("Answers", "Formulas"):
        assert {label: values(done[sheet])[label] for label in expected} == pytest.approx(expected)
    assert values(done["Books"]) == pytest.approx(values(stored["Books"]))


def test_a_derived_figure_is_a_formula_over_inputs_with_links(answer):
    workbook = openpyxl.load_workbook(io.BytesIO(export([answer], "xlsx")))
    _, capex = re.fullmatch(r"=Inputs!\$B\$(\d+)-Inputs!\$B\$(\d+)", values(workbook["Books"])[FREE.label]).groups()
    assert values(workbook["Formulas"])[FREE.label].startswith("=Books!")
    label, value, link, _ = workbook["Inputs"][int(capex)]
    assert (label.value, value.value, link.hyperlink.target) == (CAPEX.label, CAPEX.value, FILING)
    assert "• FCF was $12,312M, not $77B (unverified)." in values(workbook["Answers"])


def test_a_tables_formulas_stand_in_it_and_its_assumptions_point_to_the_inputs():
    growth = Figure(label="growth", value=0.1, source=Stated(by="assumption", words="a guess"))
    first = derive("capex * (1 + growth)", {"capex": CAPEX, "growth": growth}, label="year 1")
    second = derive("before * (1 + growth)", {"before": first, "growth": growth}, label="year 2")
    rows = tuple((figure.label, figure) for figure in (growth, first, second))
    table = Table(title="The forecast", columns=(Column(name="Item"), Column(name="Value")), rows=rows)
    step = Step(handle="r1", tool="t", args={}, result=Result(text="", tables=(table, table)))
    answer = Answer(question="Forecast", marked="", steps=(step,), thread="")
    workbook = openpyxl.load_workbook(io.BytesIO(export([answer], "xlsx")))
    assert values(workbook["The forecast"])["year 2"] == "=$B$5*(1+Inputs!$B$4)"
    assert values(workbook["The forecast 2"])["year 2"] == "='The forecast'!$B$6"
    (guard,) = workbook["The forecast"].data_validations.dataValidation
    assert (str(guard.sqref), "Inputs!B4" in guard.error) == ("B4", True)


def test_bars_over_years_and_the_latest_twelve_months_stand_upright():
    series = Series(name="Revenue", x=("FY2023", "FY2024", "TTM"), y=(1.0, 2.0, 3.0))
    assert chart_spec(Plot(title="Revenue", kind="bar", unit="USD", series=(series,)))["encoding"]["x"]["field"] == "x"


def pdf_text(content):
    return " ".join(" ".join(page.get_textpage().get_text_range() for page in pypdfium2.PdfDocument(content)).split())


def test_the_pdf_has_the_text_the_chart_the_table_and_numbered_sources(answer):
    content = export([answer, answer], "pdf")
    text = pdf_text(content)
    assert text.count("How much cash did Acme make?") == 2
    assert re.search(r"FCF was \$12,312M ?\[1\] ?, not \$77B \(unverified\)", text)
    assert "1 ACME free cash flow, FY2024: $12,312M = $14,730M [3] − $2,418M [2]" in text
    assert "BOLT net income, FY2024: -$1,352M" in text.replace("−", "-")
    assert b"/Subtype/Image" in content.replace(b" ", b"")


def test_markdown_holds_its_charts_and_a_source_for_every_note(answer):
    text = export([answer], "md").decode()
    assert base64.b64decode(re.search(r"base64,(.*?)\)", text)[1]) == chart_png(answer.charts[0])
    assert set(re.findall(r"\\\[(\d+)\\\]", text)) == set(re.findall(r"(?m)^(\d+)\. ", text))
    assert r"| Capex | 2.4 \[2\] |" in text
    assert f"[source]({FILING})" in text


def test_a_command_is_titled_by_its_reading_and_a_deep_formula_is_left_to_the_workbook():
    figure = CAPEX
    for year in range(70):
        figure = derive("before * 2", {"before": figure}, label=f"year {year}", unit="USD")
    result = Result(text=figure.mark, reading="Acme · forecast", figures=(figure,))
    step = Step(handle="r1", tool="forecast", args={}, result=result)
    long = Answer(question="/forecast", marked=figure.mark, cited={figure.id: figure}, steps=(step,), thread="")
    text = export([long], "md").decode()
    assert text.startswith("# Acme · forecast\n\n*/forecast*")
    assert (re.findall(r"(?m)^\d+\. year \d+", text), text.count("The Excel export")) == (["1. year 69"], 1)


def test_text_stays_text_in_every_format(hostile):
    workbook = openpyxl.load_workbook(io.BytesIO(export([hostile], "xlsx")))
    cells = [cell for sheet in workbook for row in sheet for cell in row if cell.value is not None]
    assert [cell.value for cell in cells if cell.data_type == "f"] == ["=Inputs!$B$4"]
    assert {words.strip() for words in HOSTILE} <= {str(cell.value).strip() for cell in cells}
    assert not any(cell.hyperlink for cell in cells)

    assert HOSTILE[-2] in pdf_text(export([hostile], "pdf"))
    assert not re.search("<(img|a|r)[ >]", MarkdownIt("commonmark").render(export([hostile], "md").decode()))
    rows = csv.reader(io.StringIO(table_csv(hostile.tables[0]).decode("utf-8-sig")))
    assert not any(cell.lstrip().startswith(tuple("=+-@")) for row in rows for cell in row)


def test_csv_has_whole_units_and_keeps_negative_numbers(answer):
    lines = table_csv(answer.tables[0]).decode("utf-8-sig").splitlines()
    assert (lines[0], lines[-1]) == ('"Item","Value"', '"BOLT net income, FY2024",-1352000000')


@pytest.mark.parametrize("format", ["xlsx", "pdf", "md"])
def test_a_failed_answer_exports_and_an_empty_thread_is_refused(assistant, format):
    assert export([assistant.ask("/calculator 1/0"), assistant.ask("")], format)
    with pytest.raises(InputError, match="nothing to export"):
        export([], format)
