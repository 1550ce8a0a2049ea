"""The check of a model's words: numbers, marks, quotations, links, drafts and the one repair."""

import re

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from sql_market_agent import Assistant
from sql_market_agent.checking.check import check
from sql_market_agent.checking.citations import draft
from sql_market_agent.checking.support import Support
from sql_market_agent.evidence import Answer, Step
from sql_market_agent.evidence.events import Draft
from tests.books import CAPEX, FILING, FREE, GROWTH, INCOME, MARGIN, REVENUE, STORY, books
from tests.scripted import call
from tests.sentences import ALTERATIONS, errors
from tests.world import TODAY

SUPPORT = Support(
    [Step(handle="r1", tool="books", args={}, result=books.function(None))],
    ["I hold 350 shares bought in 2023. How did they do?"],
    TODAY,
    lambda: {"duo": "DUO-B"},
)
# What must be marked is in «». Every other number must be traced, or be no claim.
WORDINGS = """
Acme's revenue fell 5.3% to $48.2 billion in FY2024, from $50.9B a year earlier.
Acme's revenue rose «5.3%», and its revenue growth was «5.3%».
Revenue was $48,213M, USD 48.21bn, **$48.2** billion, about $50 billion or over $48 billion.
Revenue was «$48.2 million», «€48.2B», «-$48.2B», «$48,231M», «48.2%» or «$40 billion».
Revenue stayed within $48–51 billion, or between $48.2 and $50.9 billion.
Revenue was «sixty billion dollars», at a margin of nineteen percent.
Bolt's revenue was «$48.2B», and Duo's was «$21.6B».
Acme and Bolt had revenue of $48.2B and $21.6B, respectively.
Acme and Bolt had revenue of «$21.6B» and «$48.2B», respectively.
Unlike Acme, Bolt had a net loss of $1.35B, and Acme did not have a loss of «$9.2B».
Bolt's net income was «$1.35B».
Bolt's net loss for fiscal 2024 was $1.35B, and Acme's net loss widened to «$9.2B».
Bolt's losses totaled $1.35B, so it was $1.35B in the red.
Acme's net income was $9.2B, or $7.24 per share.
Here are 3 key points: a quarter of its revenue of $48.2B is new, and 14,730 − 2,418 = $12,312M.
Acme's FY2023 revenue was «$48.2B», and its Q2 revenue was «$48.2B».
For the year ended September 30, 2024, net sales were $48.2B (FY2023: $50.9B) and net income $9.2B.
Capex was «$12.3B», and the gross margin was «19.0%».
Acme made $12.3B of free cash flow on $48.2B of sales, and net income was 19% of revenue.
Free cash flow (operating cash flow of $14.7B less capex of $2.4B) was $12.3B.
FCF = $14,730M − $2,418M = $12,312M
The margin rose «19 percentage points», or «1,901 bps».
Acme has «2024» stores, 37 employees and «7» plants, and «37%» of them are new.
See Item 1A and Note 7 of the 10-K (page 23), filed on 2024-11-01, the Q3 '24 8-K and the S&P 500's 52-week range.
Here are 3 takeaways on the last 5 years: volatility is the deviation × √252, and a return (end / start − 1) × 100.
An outlier is 1.5 × IQR beyond a quartile.
Over its four quarters revenue was $48.2B, says the 10-K filed on 3 February 2025. A margin is income / sales x 100.
Your 350 shares are among 487 members.
Orders rose 14% to $2.75 billion, but they never fell «14%» or reached «$2.75 million».
The warranty reserve was $1,842 million, or $1.8B, and not «$1,842 billion» or «€1,842 million».
## Bolt¶- Revenue: «$48.2B»¶- Net income: -$1.35B¶¶## Acme¶1. Revenue: $48.2B (-5.3% YoY)
**Bottom line:** Acme took in $48.2B, and earned $7.24 per diluted share.
Bolt had a hard year. Its revenue was «$48.2B».
| $ millions | Acme | Bolt |¶|-|-|-|¶| Revenue | 48,213 | «48,213» |¶| Net income | «(9,166)» | (1,352) |
| # | Year | Revenue ($B) | EPS ($) | Margin (%) |¶|-|-|-|-|-|¶| 1 | 2024 | 48.2 | 7.24 | 19.0 |
| Year | Revenue ($M) |¶|-|-|¶| 2023 | «48,213» |¶| 2024 | «2024» |
Net income ($9.2B) was positive, and revenue was not _«$77B»_ or `«$78B»`.
Acme said "demand for its arms remains very strong" and “Demand for its arms … across all regions.”
Acme said «"demand for its arms remains very weak"». Try asking "what was its revenue last year".
""".strip().splitlines()


def answered(text):
    checked = check(text, SUPPORT)
    return Answer(question="", marked=checked.marked, cited=checked.cited, thread="")


@pytest.fixture
def analyst(model):
    return Assistant(as_of=TODAY, tools=[books])


@pytest.mark.parametrize("wording", WORDINGS)
def test_only_what_is_unsupported_is_marked(wording):
    text = re.sub("[«»]", "", wording).replace("¶", "\n")
    assert answered(text).unverified == re.findall("«(.*?)»", wording)


def test_both_errors_are_under_one_percent_on_generated_sentences_and_tables():
    tried, missed = errors(seed=1, count=2000)
    assert len(missed[None]) < tried[None] / 100
    assert sum(len(missed[kind]) for kind in ALTERATIONS) < sum(tried[kind] for kind in ALTERATIONS) / 100
    assert all(tried[kind] > 100 for kind in ALTERATIONS)


def test_a_number_opens_the_figure_the_passage_or_the_users_words():
    answer = answered("FCF was $12.3 billion, the warranty reserve $1.84B, and you hold 350 shares.")
    free, reserve, held = answer.figures
    assert answer.text.startswith("FCF was $12.3 billion")
    assert free == FREE
    assert (reserve.value, reserve.unit, reserve.source.passage.url) == (1.842e9, "USD", FILING)
    assert (held.value, held.source.by) == (350, "user")


@pytest.mark.parametrize(
    ("text", "printed"),
    [
        (f"FCF was {FREE.mark}={FREE}.", "FCF was $12,312M."),
        (f"FCF was {FREE.mark} ($12.3 billion).", "FCF was $12,312M."),
        (f"FCF was $12.3B [{FREE.mark}].", "FCF was $12,312M."),
        (f"FCF was ${FREE.mark} million, a margin of `{MARGIN.mark}`%.", "FCF was $12,312M, a margin of 19.01%."),
        (f"{REVENUE.mark} - {CAPEX.mark} = $5B", "$48,213M - $2,418M = $5B (unverified)"),
        (f"FCF was {{{{{FREE.id}|$206B}}}}.", "FCF was $206B (unverified)."),
        (f"FCF was {{{{{FREE.id}|a record}}}}.", "FCF was a record."),
        (f"FCF was {{<b>{{{FREE.id}|$2&#48;6B}}}}.", "FCF was $206B (unverified)."),
        ("FCF was {{fzzzzzz}}.", "FCF was unknown figure (unverified)."),
        ("FCF was {{fzzzzzz}}=$206B.", "FCF was $206B (unverified)."),
        (f"Bolt's revenue was {REVENUE.mark}.", "Bolt's revenue was $48,213M (unverified)."),
        (f"Capex was {FREE.mark}.", "Capex was $12,312M (unverified)."),
        (f"In FY2022 revenue was {REVENUE.mark}.", "In FY2022 revenue was $48,213M (unverified)."),
        (f"It had a net loss of {INCOME.mark}.", "It had a net loss of $9,166M (unverified)."),
        (f"Revenue growth was {GROWTH.mark}.", "Revenue growth was -5.29%."),
        (f"```sql\nSELECT {FREE.mark} LIMIT 17\n```", "```sql\nSELECT $12,312M LIMIT 17\n```"),
    ],
)
def test_marks_cannot_be_forged_misplaced_or_doubled(text, printed):
    assert answered(text).text == printed


def test_only_the_sources_own_links_survive():
    text = f"[One]({STORY}), [two]({STORY}?q=ACME), https://planted.example/x, www.x.example and <{FILING}>."
    assert answered(text).text == f"[One]({STORY}), two, (link removed), (link removed) and [sec.gov]({FILING})."


PIECES = [
    *(
        "!",
        "[",
        "]",
        "(",
        ")",
        "<",
        ">",
        "\\",
        "`",
        "```",
        "\n",
        " ",
        ":",
        "|",
        "{{",
        "}}",
        "?",
        "&#33;",
        "&lt;",
        "\u200b",
    ),
    *("![a]", "[a]", "[a]: ", "(//x.example)", "https://x.example/p", "https:", "//x.example", "img src=x", "<b>", "x"),
    *("{{?|", f"({STORY})", STORY, FREE.mark, FREE.id, "$5", "<!--", "-->", '"', "> ", "said "),
]


@settings(max_examples=400)
@example("> Acme said this <[a]> here")
@given(st.lists(st.sampled_from(PIECES), max_size=14).map("".join))
def test_no_image_html_or_strange_link_survives_in_an_answer_or_a_draft(text):
    for shown, allowed in ((answered(text).text, [STORY]), (draft(text, SUPPORT.figures), [])):
        blocks = MarkdownIt("commonmark").parse(shown)
        tokens = [*blocks, *(child for block in blocks for child in block.children or ())]
        assert not {token.type for token in tokens} & {"image", "html_inline", "html_block"}
        assert all(token.attrs["href"] in allowed for token in tokens if token.type == "link_open")
        assert "https://x" not in shown
        assert "![" not in shown
        assert not re.search(r"\{\{(\?|f\w{6})", shown)


WORDS = [
    *("Acme", "Bolt's", "revenue", "FY2024", "2023", "Q2", "March 31", "fell", "about", "over", "from", "to", "and"),
    *(
        "$48.2B",
        "0",
        "00",
        "1e999",
        "1e-999",
        "9" * 400,
        "5%",
        "-",
        "–",
        "(",
        ")",
        "|",
        "|-|-|\n",
        "\n",
        " ",
        ", ",
        ". ",
    ),
    *("points", "x", "million", "twenty", "point", "percent", "respectively", "**", '"', "٣", "²", FREE.mark),
]


@settings(max_examples=300)
@given(st.lists(st.sampled_from(WORDS), max_size=16), st.sampled_from(["", " "]))
def test_any_text_can_be_checked_against_any_words_of_the_users(words, space):
    text = space.join(words)
    checked = check(text, Support(SUPPORT.steps, [text], TODAY))
    answer = Answer(question="", marked=checked.marked, cited=checked.cited, thread="")
    assert len(answer.unverified) == len(checked.faults)
    assert "{{" not in answer.text


def test_a_failed_answer_gets_one_repair_which_is_told_why(analyst, model):
    model.play(call("books"), "Capex was $12.3B.", f"Capex was {CAPEX.mark}.")
    answer = analyst.ask("What was Acme's capex?")
    assert (answer.text, answer.unverified, answer.usage.model_calls) == ("Capex was $2,418M.", [], 3)
    assert "$12.3B: it is ACME free cash flow" in model.requests[-1]["messages"][-1]["content"]


@pytest.mark.parametrize("repair", ["Capex was $99B and $98B.", call("books"), ""])
def test_a_repair_that_is_no_better_leaves_the_number_marked(analyst, model, repair):
    model.play(call("books"), "Capex was $77B.", repair)
    answer = analyst.ask("What was Acme's capex?")
    assert (answer.text, answer.unverified, len(model.requests)) == ("Capex was $77B (unverified).", ["$77B"], 3)


def test_there_is_no_repair_past_the_cap_or_for_a_sound_answer(model, monkeypatch):
    model.play(call("books"), "Capex was $2.4B.")
    assert Assistant(tools=[books]).ask("Capex?").usage.model_calls == 2
    monkeypatch.setenv("MARKET_AGENT_MAX_MODEL_CALLS", "2")
    model.play(call("books"), "Capex was $77B.")
    answer = Assistant(tools=[books]).ask("Capex?")
    assert (answer.unverified, answer.error, len(model.requests)) == (["$77B"], None, 2)


def test_an_earlier_answers_results_support_a_follow_up(analyst, model):
    thread = analyst.ask("/books").thread
    model.play("Capex was $2.4B.")
    assert analyst.ask("And capex?", thread=thread).figures == [CAPEX]


def test_a_reason_for_declining_is_checked_too(analyst, model):
    model.play(call("decline", reason="I can't promise $500, but it may reach $900. ![x](https://x.example)"))
    answer = analyst.ask("Will it reach $500?")
    assert (answer.unverified, answer.figures) == (["$900"], [])
    assert answer.error.strip() == "I can't promise $500, but it may reach $900 (unverified)."


def test_a_draft_has_values_and_no_marks_or_links(analyst, model):
    model.play(call("books"), f"Free cash flow was {FREE.mark}={FREE}, says [the filing]({FILING}).")
    drafts = [event.text for event in analyst.stream("FCF?") if isinstance(event, Draft)]
    assert drafts[-1] == "Free cash flow was $12,312M, says the filing."
    assert len(drafts) > 5
    assert not any(re.search(r"[{}=]|http|\]\(", text) for text in drafts)
