"""What the tools that take an attached table share. It is light, so it costs nothing when there is none."""

import re
from typing import Annotated

from sql_market_agent.tools.context import Context

ReadAs = Annotated[str | None, "only the user's answer about a file: day first, decimal comma, close is COLUMN"]


def file_in_words(context: Context, words: str) -> tuple[str | None, str]:
    """The attached file that a slash command names, if it names one, and the rest of its words."""
    for name in sorted((upload.name for upload in context.thread.uploads()), key=len, reverse=True):
        rest, found = re.subn(rf'(?<!\S)"?{re.escape(name)}"?(?![^\s,])', " ", words, flags=re.IGNORECASE)
        if found:
            return name, rest.strip()
    return None, words
