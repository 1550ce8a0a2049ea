"""What could not be given for some of the companies that were asked about."""

from collections.abc import Sequence

from sql_market_agent.evidence import Result, escape

MOST_SAID_FIRST = 3


def with_left_out(result: Result, causes: Sequence[str]) -> Result:
    """The causes open the text. They are notes too, so that they are shown when a model words the answer."""
    said = [escape(cause) for cause in dict.fromkeys(causes)]
    text = "\n\n".join([*said[:MOST_SAID_FIRST], result.text])
    return result.model_copy(update={"text": text, "notes": (*said, *result.notes)})
