"""What the user can configure, read from the environment and from `.env`."""

from pathlib import Path
from typing import Any, Literal

from platformdirs import user_data_path
from pydantic import Field, HttpUrl, PositiveFloat, PositiveInt, SecretStr, ValidationError
from pydantic_settings import BaseSettings, SettingsConfigDict

from sql_market_agent.errors import InputError

PREFIX = "MARKET_AGENT_"


class Settings(BaseSettings):
    model_config = SettingsConfigDict(
        env_prefix=PREFIX, env_file=".env", env_ignore_empty=True, extra="ignore", frozen=True, validate_by_name=True
    )

    home: Path = Field(default_factory=lambda: user_data_path("sql-market-agent"))
    database_url: SecretStr | None = None
    contact: str | None = None
    mirror: str | None = None
    model: str | None = None
    sample: bool = False

    # A role with no model of its own uses `model`.
    analyst_model: str | None = None
    sql_model: str | None = None
    planner_model: str | None = None
    extractor_model: str | None = None
    critic_model: str | None = None
    tool_calls: Literal["auto", "native", "schema", "text"] = "auto"  # how a model on your own server calls tools
    model_threads: PositiveInt | None = None  # for the embedded model; by default one a core

    max_model_calls: PositiveInt = 12
    max_seconds: PositiveFloat = 180
    max_tokens: PositiveInt = 150_000

    listen: str = "127.0.0.1"
    in_container: bool = False  # so whoever publishes the port decides who can reach it
    # Sign-in needs all five.
    url: HttpUrl | None = None  # the app's address in a browser
    oidc_issuer: HttpUrl | None = None
    oidc_client_id: str | None = None
    oidc_client_secret: SecretStr | None = None
    users: str | None = None  # email addresses, @domains, or * for all whom the provider lets in

    openai_api_key: SecretStr | None = Field(default=None, validation_alias="OPENAI_API_KEY")
    openai_base_url: str | None = Field(default=None, validation_alias="OPENAI_BASE_URL")
    tavily_api_key: SecretStr | None = Field(default=None, validation_alias="TAVILY_API_KEY")

    def database(self) -> str:
        """The database's URL. The sample has its own, so its prices never mix with real ones."""
        if self.database_url and not self.sample:
            return self.database_url.get_secret_value()
        return f"sqlite:///{self.home.expanduser() / ('sample.db' if self.sample else 'market.db')}"

    def route(self, url: str) -> str:
        """Where a request for `url` goes: through the mirror, if one is set."""
        if self.mirror and url.startswith("https://"):
            return f"{self.mirror.rstrip('/')}/{url.removeprefix('https://')}"
        return url


def read_settings(**overrides: Any) -> Settings:
    try:
        return Settings(**overrides)
    except ValidationError as error:
        problem = error.errors()[0]
        raise InputError(f"{PREFIX}{str(problem['loc'][0]).upper()} is not valid: {problem['msg']}.") from None
