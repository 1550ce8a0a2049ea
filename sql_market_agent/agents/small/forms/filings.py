"""Questions about what a filing says."""

import re

from sql_market_agent.agents.small.forms.form import Form, one_of
from sql_market_agent.agents.small.reading.question import Call, Question, call, spelt
from sql_market_agent.agents.small.reading.subjects import JOINTS, companies, has_subject, with_unlisted

OF_TEXT = r"why|sa(?:y|ys|id)|explain\w*|describ\w+|mention\w*|discuss\w*|recogni[sz]\w+|risks?|filings?|how many"
UNSEARCHED = {"company", "period", "form", "url", "file"}


def _offer(question: Question) -> str | None:
    if not has_subject(question) or (question.named("measure") and not question.document):
        return None
    is_of_text = any(map(question.having, ("form", "unknown", "idle"))) or question.document or question.has(OF_TEXT)
    if question.named("metric") and not is_of_text:
        return None
    may_compare = "change" in question.values("cue") or question.says("changes new different differ compare")
    may_list = question.says("filings filed") or (question.says("list") and question.having("form"))
    return one_of(
        ["search", *["risk changes"] * (may_compare and question.says("risk risks")), *["list"] * bool(may_list)]
    )


def _fill(question: Question, said: str) -> list[Call]:
    # A company that isn't listed with the first is what the filing is searched for: AMD's reliance on TSMC.
    topics = [part for part in question.having("company")[1:] if question.beside(part, -1).word not in JOINTS]
    searched = (part for part in question.parts if part in topics or not part.means.keys() & UNSEARCHED)
    query = spelt(part for part in searched if part.word not in ("'s", "’s"))
    choices: dict[str, dict[str, object]] = {
        "search": {"query": query},
        "risk changes": {"compare": "previous"},
        "list": {"list": True},
    }
    wanted = choices[said]
    if question.document:
        return [call("filing", source=question.document, **wanted)]
    # A filing is picked by a year or a quarter, and otherwise it is the latest.
    period = next((phrase for phrase in question.values("period") if re.search(r"\d{4}|(?i:fy) ?\d", phrase)), None)
    about = companies(with_unlisted(question.without(topics)))
    return [call("filing", source=name, form=question.value("form"), period=period, **wanted) for name in about]


PASSAGES = Form("filing", "filing", _offer, _fill)
