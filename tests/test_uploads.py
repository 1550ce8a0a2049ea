"""Attached tables: how they are read, and their use in SQL, Python and `prices`."""

import io
import threading
import zipfile
from datetime import date

import pandas as pd
import pytest
import xlsxwriter
from hypothesis import given
from hypothesis import strategies as st

from sql_market_agent import Assistant, sandbox
from sql_market_agent.documents.sheets.choices import Choices
from sql_market_agent.documents.sheets.holdings import read_holdings
from sql_market_agent.documents.sheets.reading import read_workbook
from sql_market_agent.errors import InputError
from tests.scripted import call

CLEAN = "Date,Close,Volume\n2024-01-12,1234.5,39420000\n2024-01-16,-12.3,1500\n"
ROWS = [["2024-01-12", 1234.5, 39_420_000], ["2024-01-16", -12.3, 1500]]
SHARES = "Symbol,Shares,Bought\nACME,10,2024-01-15\nCRUD,5,2024-02-20\n"


def ask(assistant, question, content, name="mine.csv"):
    return assistant.ask(question, files=[(name, content.encode() if isinstance(content, str) else content)])


def workbook(**sheets):
    out = io.BytesIO()
    with xlsxwriter.Workbook(out, {"default_date_format": "dd/mm/yy"}) as book:
        for title, rows in sheets.items():
            sheet = book.add_worksheet(title)
            for number, row in enumerate(rows):
                sheet.write_row(number, 0, row)
    return out.getvalue()


def history(closes, heading="Date,Close", every="B"):
    days = pd.date_range("2024-01-02", periods=len(closes), freq=every).date
    return "\n".join([heading, *(f"{day},{close}" for day, close in zip(days, closes, strict=True))])


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        CLEAN.replace("\n", "\r").encode("utf-16"),
        CLEAN.replace(",", "\t").replace("-12.3", "−12.3").encode("utf-8-sig"),
        CLEAN.replace("-12.3", "−12.3"),
        CLEAN.replace("Close", "Close Close price adjusted for splits.").replace("Volume", "ACME.Volume"),
        "Report\n\nAccount,12\n\nDATE, CLOSE, VOLUME\n"
        '01/12/2024, "$1,234.50", 39.42M\n\n1/16/24, (12.30), 1.5K\nTotal,1,2\n',
        "sep=;\nDatum;Schluss;Volumen\n12.01.2024;1.234,5 €;39.420.000\n16.01.2024;-12,3 €;1.500\n".encode("cp1252"),
        'Date|Close|Volume|\nJan 12, 2024|1 234,5|3.942e7|\n16-Jan-24|12,3-|1500|\n\n"Delayed, and unchecked."',
        "Price,Close,Volume\nTicker,ACME,ACME\nDate,,\n2024-01-12 00:00:00-05:00,1234.5,39420000\n20240116,-12.3,1500",
        workbook(
            A=[["Title"], [], ["Date", "Close", "Volume"], [date(2024, 1, 12), 1234.5, 39420000], [45307, -12.3, 1500]]
        ),
    ],
)
def test_ordinary_spellings_read_alike(assistant, content):
    answer = ask(assistant, "", content)
    assert answer.tables[1].values() == ROWS
    assert "2 rows of prices" in answer.text


def test_every_row_is_counted_and_those_set_aside_are_listed(assistant):
    answer = ask(assistant, "", "My list\n\nSymbol,Shares\nACME,10\nCRUD,ten\nBOLT,1\nTotal,11\n")
    assert sum(figure.value for figure in answer.figures) == 7
    assert answer.tables[-1].values() == [["1", "note", "My list"], ["7", "total", "Total, 11"]]
    assert '"ten" in row 5 of column Shares is not a number' in answer.text


def test_a_bare_list_keeps_its_first_row(assistant):
    assert ask(assistant, "", "ACME\nBOLT\n").tables[1].values() == [["ACME"], ["BOLT"]]


def test_a_column_with_some_percentages_is_not_shown_as_one_of_percentages(assistant):
    rows = ask(assistant, "", "Metric,2023,2024\nSales,100,120\nMargin,12%,(3%)\n").tables[1]
    assert (rows.values()[1], rows.columns[1].unit) == (["Margin", 0.12, -0.03], None)


def test_a_document_says_what_can_be_asked(assistant):
    answer = ask(assistant, "", b"%PDF-1.7", "report.pdf")
    assert not answer.error
    assert "is a document" in answer.text


@pytest.mark.parametrize(
    ("content", "question", "answers"),
    [
        (
            "Date,Close\n01/02/2024,5\n03/02/2024,6",
            "day first or month first",
            {"day first": "2024-02-03", "month first": "2024-03-02"},
        ),
        ("Date;Close\n2024-01-02;1.234", "point or a comma", {"decimal comma": "1,234", "decimal point": "1.234"}),
        ("Date,Bid,Ask\n2024-01-02,5,6", "closing prices", {"close is bid": "at 5", "close is Ask": "at 6"}),
        ("Date,Close,Close\n2024-01-02,5,6", "Two columns", {"close is close_2": "at 6"}),
    ],
)
def test_an_ambiguity_is_asked_about_and_the_answer_is_kept(assistant, content, question, answers):
    first = ask(assistant, "/prices mine.csv close", content)
    assert question in first.error
    for reply, expected in answers.items():
        assert not assistant.ask(f"/table {reply}", thread=first.thread).error
        assert expected in assistant.ask("/prices mine.csv close", thread=first.thread).text


def test_an_answer_that_cannot_be_followed_is_not_kept(assistant):
    first = ask(assistant, "/table close is Nothing", CLEAN)
    assert 'no column "Nothing"' in first.error
    assert "not a way to read" in assistant.ask("/table sideways", thread=first.thread).error
    assert not assistant.ask("/table", thread=first.thread).error


def zipped(name, content):
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr(name, content)
    return out.getvalue()


def far_cell():
    out = io.BytesIO()
    with xlsxwriter.Workbook(out) as book:
        sheet = book.add_worksheet()
        sheet.write(0, 0, 1)
        sheet.write(400_000, 400, 1)
    return out.getvalue()


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: "", "is empty"),
        (lambda: "Date,Close\n", "no rows of data"),
        (lambda: 'a,b\n1,"2\n3,4\n', "stray quotation mark"),
        (lambda: "Symbol,Value\nACME,1,234.50\n", "more cells"),
        (lambda: b"\x89PNG\r\n\x1a\n\0\0", "not plain CSV"),
        (lambda: "a,b\n" + "1,2\n" * 500_001, "500,000 rows"),
        (lambda: "1," * 600, "500 columns"),
        (lambda: workbook(A=[[1]])[:-40], "damaged"),
        (lambda: zipped("word/document.xml", "x"), "not an Excel workbook"),
        (lambda: zipped("xl/workbook.xml", bytes(251 * 2**20)), "250 MB unzipped"),
        (far_cell, "5,000,000 cells"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(assistant, make, cause):
    assert cause in ask(assistant, "", make()).error


def test_sql_joins_an_upload_to_the_market_in_its_own_thread_only(assistant, database, world):
    query = "SELECT sum(shares * close) AS worth FROM mine JOIN prices USING (symbol) WHERE date = '2025-06-30'"
    answer = ask(assistant, f"/sql {query}", SHARES)
    closes = {symbol: stock.closes.iloc[-1] for symbol, stock in world.stocks.items()}
    assert answer.figures[0].value == pytest.approx(10 * closes["ACME"] + 5 * closes["CRUD"])
    later = assistant.call("sql", thread=answer.thread, query="SELECT * FROM mine WHERE bought > '2024-02-01'")
    assert later.tables[0].values() == [["CRUD", 5, "2024-02-20"]]
    assert "no table mine" in assistant.call("sql", query=query).error
    for refused in (
        "DELETE FROM mine",
        "SELECT * FROM attached_mine",
        "SELECT * FROM uploads",
        "SELECT * FROM mine WHERE bought > '2/1/2024'",
    ):
        assert assistant.call("sql", thread=answer.thread, query=refused).error


def test_the_database_itself_refuses_a_write_to_an_upload(assistant, database, monkeypatch):
    monkeypatch.setattr("sql_market_agent.store.query.rewrite", lambda *_: "DELETE FROM attached_mine RETURNING 1")
    assert "database refused" in ask(assistant, "/sql SELECT count(*) FROM mine", SHARES).error


def test_a_file_never_hides_a_market_table_and_odd_names_need_no_quotes(assistant, database):
    content = 'User,Gain %,Größe,Year,When\n"x\');--",5%,2,2024,2024-01-02 10:30\n'
    answer = ask(
        assistant, "/sql SELECT user_, gain_pct, große / 4, year, when_ FROM prices_file", content, "prices.csv"
    )
    [[*row, when]] = answer.tables[0].values()
    assert (row, pd.Timestamp(when)) == (["x');--", 0.05, 0.5, 2024], pd.Timestamp("2024-01-02 10:30"))


def test_sql_asks_only_about_the_columns_that_it_uses(assistant):
    first = ask(assistant, "/sql SELECT sum(paid) FROM mine", "Due,Paid\n01/02/2024,5\n03/04/2024,6")
    assert first.figures[0].value == 11
    assert "day first" in assistant.ask("/sql SELECT max(due) FROM mine", thread=first.thread).error


def test_the_sql_agent_is_told_of_attached_tables(assistant, model):
    model.play(call("run_query", sql="SELECT sum(shares) FROM mine"))
    assert ask(assistant, "/sql how many shares?", SHARES).figures[0].value == 15
    assert "mine(symbol text, shares double, bought date)" in str(model.requests[0])


def test_python_has_the_whole_table_as_last_read_in_its_own_thread_only(assistant):
    if not (status := sandbox.status(threading.Event())).on:
        pytest.skip(status.sentence)
    first = ask(assistant, "/python mine.due.dt.month.sum()", "Due,Paid\n" + "01/02/2024,5\n" * 30)
    assert "day first" in first.error
    for reply, months in (("day first", 60), ("month first", 30)):
        assistant.ask(f"/table {reply}", thread=first.thread)
        assert assistant.ask(first.question, thread=first.thread).figures[0].value == months
    assert "NameError" in assistant.ask(first.question).error


def test_a_file_with_no_adjusted_close_never_gives_a_total_return(assistant):
    answer = ask(assistant, "/prices mine.csv total return drawdown volatility", history([100, 110, 99, 120]))
    assert [figure.value for figure in answer.figures[:2]] == pytest.approx([0.2, -0.1])
    assert "price return" in answer.figures[0].label
    assert all("(price only)" in figure.label for figure in answer.figures[1:])
    assert "total return" not in answer.figures[2].source.method


def test_an_adjusted_close_gives_total_return(assistant):
    answer = ask(assistant, "/prices", history(["100,90", "99,99"], "Date,Close,Adj Close"))
    assert (answer.figures[0].metric, answer.figures[0].value) == ("total_return", pytest.approx(0.1))


def test_a_company_beside_a_file_is_measured_on_the_same_days_and_basis(assistant, world):
    closes = world.stocks["ACME"].closes["2024-01-10":"2024-09-30"]
    answer = ask(assistant, "/prices mine.csv ACME return", closes.rename("Close").to_csv())
    assert [figure.value for figure in answer.figures] == pytest.approx([closes.iloc[-1] / closes.iloc[0] - 1] * 2)


@pytest.mark.parametrize(
    "content",
    [
        "Month,AA,BB\n2024-01,1,5\n2024-02,1.5,6\n",
        "Date,AA,BB\n2024-01-02,1,5\n2024-01-03,1.5,6\n",
        "Date,Ticker,Close\n2024-01-03,AA,1.5\n2024-01-03,BB,6\n2024-01-02,AA,1\n2024-01-02,BB,5\n",
        "Price,Close,Close\nTicker,AA,BB\nDate,,\n2024-01-02,1,5\n2024-01-03,1.5,6\n",
    ],
)
def test_a_file_may_hold_several_symbols(assistant, content):
    assert ask(assistant, "/prices mine.csv BB return", content).figures[0].value == pytest.approx(0.2)


def test_prices_in_a_file_stop_at_as_of():
    answer = ask(Assistant(as_of=date(2024, 1, 3)), "/prices mine.csv close", history([1, 1.5, 1.7]))
    assert answer.figures[0].value == 1.5


@pytest.mark.parametrize(
    ("content", "metric", "cause"),
    [
        (history([10, 11, 12, 13], every="MS"), "volatility", "each trading day"),
        (history([400, 404, 100, 102]), "return", "as if at a split"),
        (history([90, 91, 90.5, 60.9, 60.2, 61]), "return", "as if at a split"),
        (history(["50,900", "50.5,950", "40.2,1300", "40.6,1200"], "Date,Close,Volume"), "return", "as if at a split"),
        ("Date,Close\n2024-01-02,5\n2024-01-02,6", "close", "different closes"),
        (SHARES, "close", "list of holdings"),
    ],
)
def test_prices_that_would_mislead_give_no_number(assistant, content, metric, cause):
    assert cause in ask(assistant, f"/prices mine.csv {metric}", content).error


def test_a_fall_on_heavy_trading_is_no_split(assistant):
    content = history(["50,900", "50.5,950", "40.2,9000", "40,1200"], "Date,Close,Volume")
    assert ask(assistant, "/prices mine.csv return", content).figures[0].value == pytest.approx(-0.2)


def test_closes_are_adjusted_for_a_split_that_the_adjusted_closes_show(assistant):
    content = history(["90,59.4", "93,61.38", "63,62.37", "66,66"], "Date,Close,Adj Close")
    answer = ask(assistant, "/prices mine.csv price return", content)
    assert answer.figures[0].value == pytest.approx(0.1)
    assert "a split on 2024-01-04" in answer.text


def test_months_by_name_and_a_raised_footnote_number(assistant):
    answer = ask(assistant, "/prices mine.csv return", "Date,Close\nJan 2024,10\nFeb 2024,11¹")
    assert answer.figures[0].value == pytest.approx(0.1)
    assert answer.figures[0].end == date(2024, 2, 29)


def positions(content):
    book = read_workbook(content.encode(), "mine.csv", Choices())
    return [(one.label, one.kind, one.value) for one in read_holdings(book, date(2024, 6, 28)).positions]


@pytest.mark.parametrize(
    ("content", "value"),
    [
        ("Symbol,Value ($bn)\nACME,1.5", 1.5e9),
        ("Symbol,Value EURm\nACME,1.5", 1.5e6),
        ("Symbol,Value\n,($000)\nACME,15", 15e3),
        ("Symbol,Value\n,$000s\nACME,15", 15e3),
        ("Holdings (in thousands)\n\nSymbol,Value\nACME,15", 15e3),
        ("Dollars in thousands\n\nSymbol,Shares,Price,Value\nACME,500,30,15", 15e3),
        ("Symbol,Shares,Price,Side\nACME,5,30,Short", -150),
        ("Symbol,Value,Long/Short\nACME,150,S", -150),
    ],
)
def test_a_holding_has_its_scale_and_its_side(content, value):
    assert positions(content) == [("ACME", "security", value)]


def test_a_scale_that_may_be_of_the_quantities_too_is_refused():
    with pytest.raises(InputError, match="not of which columns"):
        positions("In thousands\n\nSymbol,Shares,Value\nACME,5,150")


def test_a_ticker_that_is_a_currency_code_is_cash_only_if_it_is_called_so():
    assert positions("Symbol,Shares\nNOK,100")[0][1] == "security"
    assert positions("Symbol,Name,Shares\nNOK,Norwegian kroner,100")[0][1] == "cash"


def test_rows_with_no_name_stay_apart():
    assert [value for *_, value in positions("Symbol,Shares,Price,Value\n,1,2,2\n,3,4,12")] == [2, 12]


def test_several_prices_a_day_give_the_last(assistant):
    content = "Date,Time,Close\n2024-01-02,16:00,7\n2024-01-02,9:30,5\n"
    assert ask(assistant, "/prices mine.csv close", content).figures[0].value == 7


NUMBER_STYLES = [
    lambda x: f"{x:.2f}",
    lambda x: f"${x:,.2f}",
    lambda x: f"({-x:,.2f})" if x < 0 else f"+{abs(x):,.2f}",
    lambda x: f"{x:,.2f} €".translate(str.maketrans(",.", ".,")),
    lambda x: f"CHF {x:,.2f}".replace(",", "'"),
]


@given(st.lists(st.integers(-(10**12), 10**12), min_size=1, max_size=5), st.sampled_from(NUMBER_STYLES))
def test_any_amount_is_read_back(cents, style):
    content = "Name;Paid\n" + "\n".join(f"x;{style(cent / 100)}" for cent in cents)
    [sheet] = read_workbook(content.encode(), "a.csv", Choices()).sheets
    assert sheet.frame()["paid"].tolist() == [cent / 100 for cent in cents]


@given(
    st.lists(st.dates(date(1970, 1, 1), date(2060, 1, 1)), min_size=1, max_size=4),
    st.sampled_from(
        ["%Y-%m-%d", "%m/%d/%Y", "%d/%m/%y", "%d.%m.%Y", "%b %d, %Y", "%d-%b-%y", "%Y%m%d", "%A, %B %d, %Y"]
    ),
)
def test_a_date_is_read_back_or_asked_about(days, style):
    content = "Date;Close\n" + "\n".join(f"{day:{style}};1" for day in days)
    column = read_workbook(content.encode(), "a.csv", Choices()).sheets[0].columns[0]
    assert ("/" in style and column.question) or column.values.dt.date.tolist() == days


CELLS = st.sampled_from(
    ["", "Date", "Symbol", "Price", "Ticker", "Total", "1,5", "1.234", "1/2/24", "$", "ACME", "-", "9e999"]
)


@given(st.lists(st.lists(CELLS, max_size=4), max_size=8))
def test_any_rows_are_refused_or_all_accounted_for(rows):
    try:
        book = read_workbook("".join("\t".join([*row, ""]) + "\n" for row in rows).encode(), "a.tsv", Choices())
    except InputError:
        return
    placed = [*(aside.line for aside in book.asides), *(line for sheet in book.sheets for line in sheet.lines)]
    assert sorted(placed) == [line for line, row in enumerate(rows, 1) if any(row)]
