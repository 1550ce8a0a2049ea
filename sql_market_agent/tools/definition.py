"""A tool is a typed function. Its slash command, its schema for models and its reference page all come from that."""

import inspect
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Annotated, Any, Literal, get_type_hints

from pydantic import BaseModel, BeforeValidator, ConfigDict, ValidationError, create_model

from sql_market_agent.errors import InputError
from sql_market_agent.evidence import Result
from sql_market_agent.evidence.markup import listing
from sql_market_agent.tools.context import Context

# Who may be given a stored result: anyone; only this thread, as its attached files stand; or nobody.
Reuse = Literal["shared", "private", "never"]
ReadWords = Callable[[Context, str], dict[str, Any]]

# A list, for which people and models also write a single name.
Names = Annotated[list[str], BeforeValidator(lambda value: [value] if isinstance(value, str) else value)]


@dataclass(frozen=True)
class Tool:
    """`function(context, ...)`. Its docstring is what a model is told; an argument's is its `Annotated` text."""

    function: Callable[..., Result]
    examples: tuple[str, ...] = ()  # slash commands
    reuse: Reuse = "shared"
    read_words: ReadWords | None = None  # a slash command's words to arguments; by default they are the first one

    @property
    def name(self) -> str:
        return self.function.__name__

    @property
    def description(self) -> str:
        return inspect.getdoc(self.function) or self.name

    @property
    def summary(self) -> str:
        """The description's first sentence, for a list of commands."""
        return " ".join(self.description.split()).partition(". ")[0].removesuffix(".") + "."

    @cached_property
    def arguments(self) -> type[BaseModel]:
        hints = get_type_hints(self.function, include_extras=True)
        _, *parameters = inspect.signature(self.function).parameters.values()
        fields: dict[str, Any] = {
            parameter.name: (
                hints.get(parameter.name, Any),
                ... if parameter.default is parameter.empty else parameter.default,
            )
            for parameter in parameters
        }
        config = ConfigDict(extra="forbid", coerce_numbers_to_str=True, allow_inf_nan=False)
        model = create_model(self.name, __config__=config, **fields)
        for field in model.model_fields.values():
            field.description = next((note for note in field.metadata if isinstance(note, str)), field.description)
        model.model_rebuild(force=True)
        return model

    def schema(self) -> dict[str, Any]:
        """The arguments' JSON schema without titles, defaults and nulls, which cost tokens on every call."""
        schema = self.arguments.model_json_schema()
        for argument in schema["properties"].values():
            kinds = [kind for kind in argument.pop("anyOf", []) if kind != {"type": "null"}]
            argument.update(kinds[0] if len(kinds) == 1 else {"anyOf": kinds} if kinds else {})
            argument.pop("title", None)
            argument.pop("default", None)
        return {key: value for key, value in schema.items() if key not in ("title", "additionalProperties")}

    def validate(self, args: Mapping[str, Any]) -> dict[str, Any]:
        """The arguments in their proper types. A null is an argument left out."""
        try:
            return dict(self.arguments(**{name: value for name, value in args.items() if value is not None}))
        except ValidationError as error:
            if all(problem["type"] == "missing" for problem in error.errors()):
                missing = listing(str(problem["loc"][0]) for problem in error.errors())
                raise InputError(f"{self.name} needs its {missing}. {self.usage}") from None
            problems = "; ".join(f"{problem['loc'][0]}: {problem['msg'].lower()}" for problem in error.errors())
            raise InputError(f"{self.name} can't take those arguments ({problems}). {self.usage}") from None

    @property
    def usage(self) -> str:
        return f"Try {self.examples[0]}" if self.examples else f"It takes {', '.join(self.arguments.model_fields)}."


def define(
    *examples: str, reuse: Reuse = "shared", read_words: ReadWords | None = None
) -> Callable[[Callable[..., Result]], Tool]:
    return lambda function: Tool(function, examples, reuse, read_words)
