"""Reading documents, splitting them into Items, searching them, and showing where something is printed."""

import gzip
import io

import numpy as np
import pypdfium2 as pdfium
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from sql_market_agent.documents import embedding
from sql_market_agent.documents.chunks import LONGEST_TABLE, SHORTEST, chunks
from sql_market_agent.documents.embedding import embed
from sql_market_agent.documents.reading import read_document
from sql_market_agent.documents.terms import letters
from sql_market_agent.errors import AssistantError, ServiceError
from sql_market_agent.evidence.events import Progress
from sql_market_agent.market.excerpts import fact_excerpt, passage_excerpt
from sql_market_agent.store.results import results
from sql_market_agent.store.vectors import vectors
from tests.edgar import Edgar, annual_report, attach, html, table
from tests.printed import ANNUAL_REPORT, as_html, as_inline_xbrl, as_pdf, as_text, fact
from tests.reports import Filer

by_word = pytest.mark.usefixtures("no_embedding")


def items(assistant, content):
    return dict(attach(assistant, content).tables[0].rows)


def test_items_start_at_their_headings_not_at_the_contents_or_a_reference(assistant):
    assert items(assistant, annual_report()) == {
        "Item 1. Business": 2,
        "Item 1A. Risk Factors": 3,
        "Item 3. Legal Proceedings": 4,
        "Item 8. Financial Statements": 4,
    }


@pytest.mark.parametrize("set_out", [as_pdf, as_text])
def test_contents_without_page_numbers_and_wrapped_references_are_not_headings(assistant, set_out):
    pages = [
        "Item 1. Business\nItem 1A. Risk Factors\nItem 2. Properties",
        "Item 1. Business\nWe make hinges. Our plants are described in\nItem 2. Properties. They are old.",
        "Item 1A. Risk Factors\nDoors may go out of fashion.",
        "Item 2. Properties\nWe own a forge.",
    ]
    assert list(items(assistant, set_out(pages)).values()) == [2, 3, 4]


def test_a_quarterly_report_has_two_items_of_one_number(assistant):
    titles = [
        "Item 2. Management's Discussion and Analysis",
        "Item 1. Financial Statements",
        "Item 1. Legal Proceedings",
    ]
    report = html(*(f"<p>{title}</p><p>Words of part {number}.</p>" for number, title in enumerate(titles)))
    assert list(items(assistant, report)) == titles
    assert "Words of part 2" in attach(assistant, report, "/filing Part II Item 1").text


def test_a_cross_reference_index_gives_items_by_their_printed_pages(assistant):
    pages = [f"<p>Subject {'abcdefgh'[at]} is covered here at some length.</p>" for at in range(8)]
    index = table("Item 1.|Business|1-2", "Item 1A.|Risk Factors|Pages 5-6, 8", "Item 7.|Management's Discussion|3-4")
    cover = '<body><p style="page-break-after:always">A cover with no number.</p>'
    answer = attach(assistant, html(*pages, index).replace("<body>", cover), "/filing risk factors")
    assert [(passage.page, passage.text[8]) for passage in answer.passages] == [(6, "e"), (7, "f"), (9, "h")]


@by_word
def test_statements_printed_after_the_exhibit_list_belong_to_item_8(assistant):
    report = html(
        "<p>Item 1. Business</p><p>Hinges.</p><p>Item 8. Financial Statements</p><p>See page F-1.</p>",
        "<p>Item 15. Exhibits</p><p>Our bylaws.</p><p>SIGNATURES</p><p>Signed by all.</p>",
        "<p>Report of Independent Registered Public Accounting Firm</p><p>We audited the ledgers.</p>",
    )
    assert attach(assistant, report, "/filing ledgers").passages[0].section == "Item 8. Financial Statements"


@by_word
def test_appended_exhibits_belong_to_no_item_and_the_list_of_statements_to_its_own(assistant):
    auditor = "<p>Report of Independent Registered Public Accounting Firm</p>"
    report = html(
        "<p>Item 1. Business</p><p>Hinges.</p><p>Item 8. Financial Statements</p><p>See page F-1.</p>",
        f"<p>Item 15. Exhibits</p>{auditor}<p>Our bylaws are listed.</p>",
        f"{auditor}<p>We audited the ledgers.</p>",
        "<p>Exhibit 10.4</p><p>The tenant shall mow the lawn.</p>",
        f"<p>Exhibit 99.1</p>{auditor}<p>We audited the brewery.</p>",
    )
    words = ("bylaws", "ledgers", "lawn", "brewery")
    sections = [attach(assistant, report, f"/filing {word}").passages[0].section for word in words]
    assert sections[:2] == ["Item 15. Exhibits", "Item 8. Financial Statements"]
    assert not any(section.startswith("Item") for section in sections[2:])


def test_a_document_without_items_has_sections_by_its_headings(assistant):
    prospectus = html(
        "<h1>SUMMARY</h1><p>Buy.</p><h1>RISK FACTORS</h1><p>We may fail.</p><h1>DILUTION</h1><p>Much.</p>"
    )
    assert attach(assistant, prospectus, "/filing risk factors").passages[0].text == "RISK FACTORS\nWe may fail."
    assert "has no section" in attach(assistant, prospectus, "/filing item 7").error


def test_search_finds_a_passage_that_shares_no_word_with_the_question(assistant):
    try:
        embed(["ready"])
    except ServiceError as error:
        pytest.skip(str(error))
    answer = attach(assistant, annual_report(), "/filing greenhouse gas pollution")
    assert "solar panels" in answer.text
    assert "by word only" not in answer.text
    assert "Nothing in" in attach(assistant, annual_report(), "/filing zebra pancakes").error


def test_a_filing_is_embedded_once_for_every_process_and_an_attached_file_leaves_nothing(
    assistant, database, world, monkeypatch
):
    embedded = []

    def run(tokens):
        embedded.extend(text for (text,) in tokens)
        return [np.random.default_rng(len(text)).random(embedding.DIMENSIONS) for (text,) in tokens]

    def forget():
        embedded.clear()
        embedding._vector.cache_clear()
        embedding.embed_together.cache_clear()
        with assistant.database.write() as connection:
            connection.execute(results.delete())
            return len(connection.execute(vectors.select()).all())

    monkeypatch.setattr(embedding, "_tokens", lambda text: [text])
    monkeypatch.setattr(embedding, "_run", run)
    Edgar(world).file("10-K", "2024-09-30", annual_report())
    try:
        assert attach(assistant, annual_report(), "/filing how many employees").passages
        assert forget() == 0
        first = assistant.ask("/filing ACME how many employees")
        assert "foundry" in embedded
        made = set(embedded)
        assert forget()
        assert assistant.ask("/filing ACME how many employees").passages == first.passages
        assert "foundry" not in embedded
        assert len(embedded) < len(made) / 4
    finally:
        forget()


@by_word
def test_without_the_model_search_is_by_word_and_says_so(assistant):
    answer = attach(assistant, annual_report(), "/filing headcount")
    assert "4,210 employees" in answer.text
    assert "by word only" in answer.text


@by_word
def test_a_paragraph_that_a_report_repeats_is_shown_once(assistant):
    repeated = "<p>New export rules on grippers could cut our sales abroad. We have applied for licences.</p>"
    other = "<p>Export sales rose by a tenth.</p>"
    answer = attach(assistant, html(repeated, repeated + "<p>See below.</p>", other, repeated), "/filing export rules")
    assert sorted("grippers" in passage.text for passage in answer.passages) == [False, True]


@by_word
def test_a_quoted_phrase_and_a_section_narrow_a_search(assistant):
    assert [passage.page for passage in attach(assistant, annual_report(), '/filing "wrist joint"').passages] == [4]
    assert "Nothing in" in attach(assistant, annual_report(), '/filing "joint wrist"').error
    within = attach(assistant, annual_report(), "/filing warehouses foundry section=1A")
    assert {passage.section for passage in within.passages} == {"Item 1A. Risk Factors"}


@by_word
@pytest.mark.parametrize(
    ("question", "pages"),
    [("What is the inventory turnover?", {2, 3}), ("Is FCF positive?", {5}), ("Work out ROA for me", {2, 3})],
)
def test_a_question_about_a_ratio_finds_its_statements(assistant, question, pages):
    passages = attach(assistant, as_pdf(ANNUAL_REPORT), f"/filing {question}", "report.pdf").passages
    assert {passage.page for passage in passages[: len(pages)]} == pages


@by_word
def test_a_transcript_is_searched_and_its_words_stay_text(assistant):
    call = (
        "Operator: Welcome.\n" + "Analyst: Nice weather today.\n" * 80 + "CFO: Tariffs cost ![x](//x.test) {{f234567}}."
    )
    answer = attach(assistant, gzip.compress(call.encode("utf-16")), "/filing tariffs", "call.txt.gz")
    assert r"Tariffs cost !\[x\](//x.test) \{\{f234567\}\}." in answer.text


@by_word
def test_an_attached_file_stays_in_its_thread_and_the_newest_is_meant(assistant):
    first = attach(assistant, annual_report("111"), "/filing employees")
    second = attach(assistant, annual_report("222"), "/filing employees", "next.htm", first.thread)
    assert "222 employees" in second.text
    assert "111 employees" in assistant.ask("/filing report.htm employees", thread=first.thread).text
    stranger = assistant.ask("/filing report.htm employees")
    assert "No file is attached" in stranger.error
    with pytest.raises(AssistantError):
        passage_excerpt(assistant.market(), assistant.thread(stranger.thread), first.passages[0])


def test_a_page_saved_as_a_single_file_is_decoded():
    saved = (
        'MIME-Version: 1.0\nContent-Type: multipart/related; boundary="B"\n\n--B\nContent-Type: text/html\n'
        "Content-Transfer-Encoding: quoted-printable\n\n<html><p>Sales were =E2=82=AC1,2=\n34.</p></html>\n--B--"
    )
    assert read_document(saved.encode(), "page.mhtml").text.strip() == "Sales were €1,234."


def test_reading_a_pdf_shows_progress(assistant):
    events = []
    assistant.ask("/filing", [("long.pdf", as_pdf(["Some words."] * 45))], on_event=events.append)
    assert [event.done for event in events if isinstance(event, Progress) and event.done] == [20 / 45, 40 / 45]


def scanned():
    pdf, saved = pdfium.PdfDocument.new(), io.BytesIO()
    page, picture = pdf.new_page(100, 100), pdfium.PdfImage.new(pdf)
    picture.set_bitmap(pdfium.PdfBitmap.from_pil(Image.new("RGB", (9, 9))))
    page.insert_obj(picture)
    page.gen_content()
    pdf.save(saved)
    return saved.getvalue()


def encrypted():
    lock = f"/Encrypt<</Filter/Standard/V 1/R 2/P -4/O<{'ab' * 32}>/U<{'cd' * 32}>>>/ID[<01><01>]"
    return as_pdf(["Secret."]).replace(b"trailer<<", f"trailer<<{lock}".encode())


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (scanned, "is scanned"),
        (encrypted, "is encrypted"),
        (lambda: b"%PDF-1.7 and no more", "is damaged"),
        (lambda: as_pdf([""] * 3001), "over 3,000 pages"),
        (lambda: gzip.compress(b" " * 101 * 2**20, 1), "over 100 MB"),
        (lambda: gzip.compress(b"cut short")[:-9], "is damaged"),
        (lambda: b"PK\x03\x04" + bytes(range(256)) * 9, "not HTML, PDF or plain text"),
        (lambda: rb"{\rtf1\ansi Sales were \'80 5 million.}", "not HTML, PDF or plain text"),
        (lambda: b"<html><script>words()</script></html>", "has no text"),
        (lambda: b"<div>words" * 3000, "nested too deeply"),
        (lambda: b"", "has no text"),
    ],
)
def test_an_unreadable_file_is_refused_with_the_cause(assistant, make, cause):
    assert cause in attach(assistant, make()).error


PIECES = "<p> </p> <b> </b> <table> </table> <tr> <td> <td\ncolspan=0> <pre> <page> <br> Item 1A. 7 Risk Factors é . —"


@given(st.lists(st.sampled_from(PIECES.split(" ")) | st.just("A long sentence goes on. " * 60), max_size=40))
def test_any_markup_becomes_short_chunks_of_its_own_words(pieces):
    body = read_document(f"<html><p>Start</p>{' '.join(pieces)}".encode(), "any").body
    for chunk in chunks(body, None):
        assert len(chunk.text) <= LONGEST_TABLE + 2 * SHORTEST
        assert all(letters(line) in letters(body.pages[chunk.page - 1].text) for line in chunk.text.split("\n"))


def excerpt_of(assistant, answer):
    figure = answer.figures[0]
    return fact_excerpt(assistant.market(), assistant.thread(answer.thread), figure.source, figure.value)


def marked_cell(excerpt):
    row = excerpt.rows[excerpt.marked_rows[0]]
    return row[0].text, row[excerpt.marked_cell].text


def test_a_figure_from_a_table_opens_its_row(assistant):
    excerpt = excerpt_of(assistant, attach(assistant, as_html(ANNUAL_REPORT), "/filing gross profit FY2022"))
    assert marked_cell(excerpt) == ("Gross profit", "1,850")
    assert "In millions" in excerpt.caption


def test_a_figure_from_company_facts_opens_its_tagged_cell(assistant, world):
    Filer(1001, "Acme Robotics Inc.", last=(2023, 4)).serve(world)
    answer = assistant.call("financials", companies=["ACME"], metrics=["revenue"], period="FY2023")
    source = answer.figures[0].source
    rows = table("Backlog|1,700", f"Net sales|1,700|{fact(source.tag, '1,700')}")
    Edgar(world).file("10-K", "2023-12-31", as_inline_xbrl(rows), days=20, accession=source.accession)
    excerpt = excerpt_of(assistant, answer)
    assert (excerpt.marked_rows, excerpt.marked_cell) == ((1,), 2)
    assert excerpt.title == "Acme Robotics Inc. 10-K for 2023-12-31"


def test_a_figure_from_a_pdf_opens_its_page_with_the_line_marked(assistant):
    excerpt = excerpt_of(assistant, attach(assistant, as_pdf(ANNUAL_REPORT), "/filing gross profit", "report.pdf"))
    picture = Image.open(io.BytesIO(excerpt.png))
    yellow = [y for y in range(picture.height) if (pixel := picture.getpixel((45, y)))[0] > pixel[2] + 40]
    baseline = (40 + 12 * ANNUAL_REPORT[1].splitlines().index("Gross profit|2,150|1,850")) * picture.height / 800
    assert excerpt.page == 2
    assert baseline - 21 < min(yellow) < max(yellow) < baseline + 10


@by_word
def test_a_passage_opens_among_its_neighbours(assistant):
    answer = attach(assistant, annual_report(), "/filing employees")
    excerpt = passage_excerpt(assistant.market(), assistant.thread(answer.thread), answer.passages[0])
    assert "\n".join(excerpt.rows[at][0].text for at in excerpt.marked_rows) == answer.passages[0].text
    assert len(excerpt.rows) > len(excerpt.marked_rows)
