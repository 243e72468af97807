"""Settings, from a TOML file and the environment."""

import os
import tomllib
from pathlib import Path
from typing import Annotated, Self

import platformdirs
from pydantic import BaseModel, ConfigDict, Field, SecretStr, ValidationError, model_validator

from bot.errors import HostError

TOKEN_VARIABLE = "DISCORD_TOKEN"


def _default_database() -> Path:
    return platformdirs.user_data_path("saving-grace", appauthor=False) / "saving-grace.db"


class Settings(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    token: SecretStr = SecretStr("")
    database: Path = Field(default_factory=_default_database)
    shard_count: Annotated[int, Field(ge=1)] = 1
    shard_ids: Annotated[list[int], Field(min_length=1)] | None = None
    api_url: Annotated[str, Field(pattern=r"^https?://\S+$")] | None = None
    gateway_url: Annotated[str, Field(pattern=r"^wss?://\S+$")] | None = None

    @model_validator(mode="after")
    def _shards_exist(self) -> Self:
        if any(not 0 <= shard < self.shard_count for shard in self.shard_ids or ()):
            raise ValueError("each of shard_ids must be from 0 to one less than shard_count")
        return self

    def required_token(self) -> str:
        if token := self.token.get_secret_value().strip().removeprefix("Bot "):
            return token
        raise HostError(f"There is no bot token, so set {TOKEN_VARIABLE} or put `token` in a config file.")


def load_settings(path: Path | str | None = None) -> Settings:
    """The environment's token wins over the file's. A relative database path starts from the file's folder."""
    values = _read(Path(path)) if path else {}
    if token := os.environ.get(TOKEN_VARIABLE):
        values["token"] = token
    if path and isinstance(database := values.get("database"), str):
        values["database"] = Path(path).resolve().parent / Path(database).expanduser()
    try:
        return Settings.model_validate(values)
    except ValidationError as error:
        first = error.errors(include_input=False)[0]  # The input might be the token.
        key = f" at `{first['loc'][0]}`" if first["loc"] else ""
        reason = "there is no such setting" if first["type"] == "extra_forbidden" else first["msg"]
        reason = reason.removeprefix("Value error, ")
        raise HostError(f"The config file {path} is wrong{key}: {reason[0].lower()}{reason[1:]}.") from None


def _read(path: Path) -> dict[str, object]:
    try:
        return tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise HostError(f"The config file {path} can't be read: {error.strerror}.") from None
    except UnicodeError:
        raise HostError(f"The config file {path} must be saved as UTF-8.") from None
    except tomllib.TOMLDecodeError as error:
        raise HostError(f"The config file {path} isn't valid TOML: {error}.") from None
