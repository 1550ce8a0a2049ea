"""Results put together as one document, each under its heading with its own tables and charts."""

import re
from collections.abc import Collection
from typing import Any

from sql_market_agent.agents.research.team import Job
from sql_market_agent.evidence import Result, escape

_ADVICE = re.compile(r"(?<=\.) (?:Check the (?:address|ticker)|Try |Search it |Funds and |See what there is).*")


class Paper:
    def __init__(self, title: str, reading: str) -> None:
        self._title, self._reading = title, reading
        self._sections: list[tuple[str, Result]] = []

    def section(self, heading: str, *results: Result, level: int = 2) -> None:
        self._sections.append((f"{'#' * level} {heading}", joined(*results)))

    def result(self, closing: str) -> Result:
        """The sections' notes are gathered under a last heading, `closing`."""
        whole = joined(*(result for _, result in self._sections))
        texts = [f"{heading}\n\n{result.text}".strip() for heading, result in self._sections]
        texts += [f"## {closing}\n\n" + "\n".join(f"- {note}" for note in whole.notes)] if whole.notes else []
        placed = {
            title: heading.lstrip("# ")
            for heading, result in self._sections
            for title in (*(table.title for table in result.tables), *(chart.title for chart in result.charts))
        }
        text = "\n\n".join([f"# {escape(self._title)}", *texts])
        return whole.model_copy(update={"text": text, "reading": self._reading, "notes": (), "placed": placed})


def joined(*results: Result) -> Result:
    def every(field: str) -> tuple[Any, ...]:
        return tuple(part for result in results for part in getattr(result, field))

    return Result(
        text="\n\n".join(filter(None, (result.text for result in results))),
        notes=tuple(dict.fromkeys(every("notes"))),
        **{field: every(field) for field in ("figures", "tables", "charts", "passages")},
    )


def found(what: str, job: Job[Result]) -> Result:
    return job.value or unavailable(what, job)


def unavailable(what: str, job: Job[Any]) -> Result:
    """Said in the place of what a job would have given."""
    return Result(text=f"*Not available: {escape(what)}. {escape(reason(job))}*")


def reason(job: Job[Any]) -> str:
    """Why it failed. Advice on retyping is dropped, since nobody typed its call."""
    said = _ADVICE.sub("", str(job.error))
    return re.sub(r"has nothing at https?://\S+?\.(?= |$)", "did not serve the document.", said)


def showing(result: Result, titles: Collection[str]) -> Result:
    """With every other table folded away."""
    tables = tuple(table.model_copy(update={"detail": table.title not in titles}) for table in result.tables)
    return result.model_copy(update={"tables": tables})
