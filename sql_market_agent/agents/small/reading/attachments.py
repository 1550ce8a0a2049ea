"""Which attached or linked file a question is about."""

import re
from dataclasses import replace

from sql_market_agent.agents.small.reading.question import Part, Question
from sql_market_agent.market.companies import resolve
from sql_market_agent.market.directory import name_key
from sql_market_agent.market.documents import open_upload
from sql_market_agent.tools.context import Context

SHEETS = (".csv", ".tsv", ".xlsx", ".xls", ".ods")
COVER_PAGES = 3
_LEGAL_FORM = r"\b(?:inc|corp|corporation|company|co|plc|ltd|limited|llc|international|holdings|group)\b"


def with_files(context: Context, question: Question) -> Question:
    """A file is meant if it is named or came with the question. An earlier one is, until a company is named."""
    uploads = [upload.name for upload in context.thread.uploads()]
    fresh = [name for name in uploads if not any(name in answer.files for answer in context.turn.earlier)]
    is_last_used = not question.earlier or any(
        set(uploads) & set(map(str, call.args.values())) for call in question.earlier.calls
    )
    files = question.values("file") or fresh or (uploads if is_last_used or question.says("my file this") else [])
    sheets = [name for name in files if name.lower().endswith(SHEETS)]
    documents = [name for name in files if name not in sheets]
    if sheets and (
        sheets[-1] in [*fresh, *question.values("file")] or not question.having("company") or question.says("my")
    ):
        question = replace(question, sheet=sheets[-1])
    if url := question.value("url"):
        return replace(question, document=url)
    return _with_document(context, question, documents[-1]) if documents else question


def _with_document(context: Context, question: Question, name: str) -> Question:
    """Its cover says whose it is. That company's name is no segment, and another's is not to be answered from it."""
    pages = open_upload(context.market, context.thread, context.upload(name)).body.pages[:COVER_PAGES]
    cover = "\n".join(" ".join(re.findall(r"\w+", line.lower())) for page in pages for line in page.lines)

    def is_on_cover(words: str, followed_by: str = "") -> bool:
        return bool(re.search(rf"\b{re.escape(name_key(words))}\b{followed_by}", cover))

    def reread(part: Part) -> Part:
        is_owner = (
            "unknown" in part.means and not part.text.islower() and is_on_cover(part.text, f".{{0,30}}{_LEGAL_FORM}")
        )
        return replace(part, means={"company": part.text}) if is_owner else part

    question = replace(question, parts=tuple(map(reread, question.parts)))
    named = question.values("company")
    is_its_own = any(map(is_on_cover, named)) or any(is_on_cover(resolve(context.market, one).name) for one in named)
    return replace(question, document=name) if is_its_own or not named or question.having("file") else question
