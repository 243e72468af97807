"""Errors that are meant for people. Their messages are plain text and say what to do next."""

from collections.abc import Callable


class UserError(Exception):
    """A request that can't be met. Nothing was rolled or changed."""

    # Set if it ended a unit of work.
    table_id: int | None = None
    seconds: float = 0


class NoCharacterError(UserError):
    """The user needs a character first."""


class MissingOptionError(UserError):
    """A roll needs one of these options."""

    def __init__(self, message: str, options: tuple[str, ...]) -> None:
        super().__init__(message)
        self.options = options


class NotInServerError(UserError):
    """The server has the bot's commands, but not the bot, so it can't post there."""


class ChoiceError(UserError):
    """A request needs an answer before it can be met. It is then made again, with that answer under `key`."""

    def __init__(self, key: str, question: str, choices: dict[str, str]) -> None:
        super().__init__(question)
        self.key, self.choices = key, choices  # The labels, by their answers.
        self.keep: Callable[..., None] | None = None  # A unit of work that stores the answer, whatever comes next.


class MissingStatsError(UserError):
    """A sheet lacks stats that a roll needs."""

    def __init__(self, message: str, stats: tuple[str, ...], name: str, ruleset: str, character_id: int | None) -> None:
        super().__init__(message)
        self.stats, self.name, self.ruleset, self.character_id = stats, name, ruleset, character_id
        self.may_be_a_slip = False  # The sheet has something else that may have been meant.
        self.for_this_roll = False  # The sheet must stay as it is, since its player could see the change.
        self.active_id: int | None = None  # The asker's active character, whom a second try is still about.


class StorageError(Exception):
    """The database couldn't take a unit of work, and kept none of it."""


class HostError(Exception):
    """A problem for whoever runs the bot, put in one sentence."""


class PassingHostError(HostError):
    """One that may clear by itself, such as an outage or a full disk, and so is worth a restart."""
