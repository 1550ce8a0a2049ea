"""What stands around a model's tool calls: the evidence that its numbers are checked against, and what may go out."""

import re
from collections.abc import Mapping
from functools import partial
from typing import Any

from sql_market_agent.checking.laundering import vetted
from sql_market_agent.checking.outgoing import unsaid_words
from sql_market_agent.checking.support import Support
from sql_market_agent.errors import InputError
from sql_market_agent.evidence import Result
from sql_market_agent.evidence.markup import listing
from sql_market_agent.market.directory import aliases, name_key, stored_directory, well_known
from sql_market_agent.market.indicators import known_series
from sql_market_agent.tools.context import Context

# Arguments that are sent to a service as they are written, and those that are if they name no company we list.
SEARCHES = {"search": ("query",), "trends": ("keywords",)}
LOOK_UPS = ("company", "companies", "benchmark", "peers", "source")
_TICKER = re.compile(r"\^?[A-Za-z]{1,5}(?:[-.=][A-Za-z]{1,3})?|\d{4,6}\.[A-Z]{1,2}")


def support_in(context: Context) -> Support:
    return Support(context.steps(), context.user_words(), context.market.today, partial(well_known, context.market))


def vetted_in(context: Context, tool: str, args: Mapping[str, Any], result: Result) -> Result:
    models_args = args if context.by == "model" else {}
    return vetted(result, tool, models_args, support_in(context))


def keep_files_private(context: Context, tool: str, args: Mapping[str, Any]) -> None:
    """Once a file is attached, refuse a model's call that could carry any of it to a service.

    A page or a file may have told the model to make the call, and any word can be a code. So a search may use only the
    user's words and the field's, and a look-up those, a company or a source's own address.
    """
    sent = [words for name in SEARCHES.get(tool, ()) for words in _strings(args.get(name))]
    looked_up = [words for name in LOOK_UPS for words in _strings(args.get(name))]
    sent += [name for name in _strings(args.get("series")) if tool == "macro" and not known_series(name[:200])]
    if not (sent or looked_up) or not (uploads := context.thread.uploads()):
        return
    known, files = stored_directory(context.market), {upload.name.casefold() for upload in uploads}

    def is_company(words: str) -> bool:
        key = name_key(words)
        is_named = known.named(key) and re.fullmatch(r"[^()/\\]*", words) and words.isascii()
        return bool(_TICKER.fullmatch(words) or words in known.by_symbol or words.lower() in aliases() or is_named)

    links = support_in(context).links if any("://" in words for words in looked_up) else set()
    sent += [w for w in looked_up if not (is_company(w) or w.casefold() in files or w in links)]
    said = " ".join(context.user_words())
    typed = {known.by_symbol[word] for word in re.findall(r"[A-Z][A-Z.-]*", said) if word in known.by_symbol}
    typed |= {found[0][0] for word in re.findall(r"[A-Z]\w+", said) if (found := known.named(name_key(word)))}
    if unsaid := unsaid_words(" ".join(sent), " ".join([said, *map(str, typed)])):
        named = listing(f'"{word[:20]}"' for word in unsaid[:4])
        raise InputError(
            f"A file is attached, so only the user's own words go to an outside service, and they didn't type {named}. "
            "Use their words, or ask them to name what to look up."
        )


def _strings(value: object) -> list[str]:
    return [str(item).strip() for item in (value if isinstance(value, list | tuple) else [value]) if item is not None]
