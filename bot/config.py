"""Settings, from a TOML file and the environment."""

import os
import tomllib
from pathlib import Path
from typing import Annotated

import msgspec
import platformdirs
from msgspec import Meta, Struct, field

from bot.errors import HostError

TOKEN_VARIABLE = "DISCORD_TOKEN"


def _default_database() -> Path:
    return platformdirs.user_data_path("saving-grace", appauthor=False) / "saving-grace.db"


class Settings(Struct, frozen=True, forbid_unknown_fields=True):
    token: str = ""
    database: Path = field(default_factory=_default_database)
    shard_count: Annotated[int, Meta(ge=1)] = 1
    shard_ids: Annotated[list[int], Meta(min_length=1)] | None = None
    requests_per_second: Annotated[int, Meta(ge=10)] = 50
    rulesets: Annotated[list[str], Meta(min_length=1)] | None = None
    api_url: Annotated[str, Meta(pattern="^https?://.")] | None = None
    gateway_url: Annotated[str, Meta(pattern="^wss?://.")] | None = None

    def __post_init__(self) -> None:
        if any(not 0 <= shard < self.shard_count for shard in self.shard_ids or ()):
            raise ValueError("Each of `shard_ids` must be from 0 to one less than `shard_count`")

    def __repr__(self) -> str:
        return f"Settings(database={self.database!r}, ...)"  # Never the token.

    def required_token(self) -> str:
        if token := self.token.strip().removeprefix("Bot "):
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
        return msgspec.convert(values, Settings, strict=False)
    except msgspec.ValidationError as error:
        reason = (
            str(error).replace(" - at `$.", " for `").replace("Object contains unknown field", "There is no setting")
        )
        raise HostError(f"The config file {path} is wrong: {reason[0].lower()}{reason[1:]}.") from None


def _read(path: Path) -> dict[str, object]:
    try:
        return tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise HostError(f"The config file {path} can't be read: {error.strerror}.") from None
    except UnicodeError:
        raise HostError(f"The config file {path} must be saved as UTF-8.") from None
    except tomllib.TOMLDecodeError as error:
        raise HostError(f"The config file {path} isn't valid TOML: {error}.") from None
