"""A question file: one JSON object a line, each a question with what a right answer must show."""

from importlib.resources import files
from pathlib import Path
from typing import Self

from pydantic import BaseModel, ConfigDict, ValidationError, model_validator

from sql_market_agent.documents.text import decoded
from sql_market_agent.errors import InputError

STARTER = Path(str(files(__package__) / "starter.jsonl"))


class Case(BaseModel):
    model_config = ConfigDict(
        extra="forbid", frozen=True, allow_inf_nan=False, str_strip_whitespace=True, str_min_length=1
    )

    ask: str
    follows: bool = False  # it is asked in the thread of the line before
    files: tuple[Path, ...] = ()  # to attach, from the question file's folder

    like: tuple[str, ...] = ()  # slash commands. The first figure that each gives for each company must be stated
    values: tuple[float, ...] = ()
    mentions: tuple[str, ...] = ()
    tool: str | None = None
    refuses: bool = False

    @model_validator(mode="after")
    def _expects_something(self) -> Self:
        if not (self.like or self.values or self.mentions or self.tool or self.refuses):
            raise ValueError("give like, values, mentions, tool or refuses")
        if not all(command.startswith("/") for command in self.like):
            raise ValueError("like takes slash commands")
        return self


def read_cases(path: Path) -> list[Case]:
    try:
        lines = decoded(path.read_bytes()).encode().splitlines()  # as bytes, only line ends split them
    except OSError as error:
        raise InputError(f"Can't read {path}: {error.strerror}. Check the path.") from None
    cases = []
    for number, line in enumerate(lines, 1):
        try:
            cases += [Case.model_validate_json(line)] if line.strip() else []
        except ValidationError as error:
            problem = error.errors()[0]
            said = ": ".join([*map(str, problem["loc"][:1]), problem["msg"]])
            raise InputError(f"Line {number} of {path.name} is not a valid question ({said}).") from None
    if not cases:
        raise InputError(f'{path.name} holds no questions. Write one a line: {{"ask": "2 + 2?", "values": [4]}}')
    return [case.model_copy(update={"files": tuple(path.parent / file for file in case.files)}) for case in cases]
