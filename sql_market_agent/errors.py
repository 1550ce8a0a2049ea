"""Errors sorted by who can fix them. Each message is one plain sentence or two: the cause and the next step."""


class AssistantError(Exception):
    """A failure that is reported in an answer's `error`, never as a traceback."""


class InputError(AssistantError):
    """The request is wrong or ambiguous, and whoever asked can fix it."""


class CapReachedError(InputError):
    """The question has used its model calls, its time or its tokens."""

    def __init__(self, limit: str, setting: str) -> None:
        super().__init__(
            f"The work stopped at its limit of {limit}. Ask something narrower, or raise MARKET_AGENT_MAX_{setting}."
        )


class NoDataError(AssistantError):
    """The request is fine and the source answered, but it has no such data."""


class ServiceError(AssistantError):
    """A data service, the model or the database failed. Asking again later may work."""


class StoppedError(Exception):
    """The user stopped the answer."""
