"""A thread that a tab has open: its answers, which are read once, and which of them are drawn whole."""

from dataclasses import dataclass, field

from sql_market_agent.evidence import Answer
from sql_market_agent.store.threads import Heading, Thread

# Each answer that is drawn whole slows every redraw, so the others show only their text until they are asked for.
MOST_OPENED_WHOLE = 4
MOST_WHOLE = 8


@dataclass
class Opened:
    heading: Heading
    stored: list[Answer] = field(default_factory=list)
    answers: list[Answer] = field(default_factory=list)  # those stored, and last any that could not be saved
    whole: set[int] = field(default_factory=set)  # positions
    in_view: int = 0  # the position that the page is scrolled to
    folded_html: dict[int, str] = field(default_factory=dict)

    def read(self, thread: Thread, heading: Heading) -> None:
        """Catch up with the database."""
        known = len(self.stored)
        self.heading, self.stored = heading, thread.answers(known=self.stored)
        self.answers = [*self.stored]
        added = range(known, len(self.stored))
        for position in added if len(added) <= MOST_OPENED_WHOLE else added[-1:]:
            self.unfold(position)

    def key(self, position: int) -> str:
        return f"{self.heading.id}-{position}"

    def is_whole(self, position: int) -> bool:
        return position in self.whole or position == len(self.answers) - 1

    def unfold(self, position: int) -> None:
        """Draw it whole, and scroll to it. Others are folded several at once, since each change moves all below it."""
        if position not in self.whole and len(self.whole) >= MOST_WHOLE:
            self.whole &= {position - 1}
        self.whole.add(position)
        self.in_view = position
