"""Errors that are meant for people. Their messages are plain text and say what to do next."""


class UserError(Exception):
    """A request that can't be met. Nothing was rolled or changed."""


class NoCharacterError(UserError):
    """The user needs a character first."""


class WhichTableError(UserError):
    """A GM's DM could mean any of these tables, which are named by their ids."""

    def __init__(self, tables: dict[int, str]) -> None:
        super().__init__("Which table is that for? /gm table chooses one for good.")
        self.tables = tables


class MissingStatsError(UserError):
    """A sheet lacks stats that a roll needs."""

    def __init__(self, message: str, stats: tuple[str, ...], name: str, ruleset: str, character_id: int | None) -> None:
        super().__init__(message)
        self.stats, self.name, self.ruleset, self.character_id = stats, name, ruleset, character_id


class StorageError(Exception):
    """The database couldn't take a unit of work, and kept none of it."""


class HostError(Exception):
    """A problem for whoever runs the bot, put in one sentence."""


class PassingHostError(HostError):
    """One that may clear by itself, such as an outage or a full disk, and so is worth a restart."""
