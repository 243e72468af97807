"""Options that several cogs offer."""

from typing import Annotated, Literal

from bot.game import suggestions
from bot.game.rolls.request import Secrecy
from bot.game.roster.naming import MAX_NAME
from bot.options import Option
from bot.rules.roll_type import ON_SUCCESS, TARGET_BOUNDS

SecrecyName = Literal["open", "hidden-dc", "private", "blind", "secret"]
Who = Annotated[
    str | None,
    Option("A character; for a GM, a list: party, Goblin 1-3, failed", lookup=suggestions.rollers, longest=3_000),
]
Whose = Annotated[
    str | None, Option("Whose; your active character if left out", lookup=suggestions.editable, longest=200)
]
Rolled = Annotated[str | None, Option("The faces of real dice: 13 2", longest=3_000)]
SecrecyOption = Annotated[SecrecyName | None, Option("Who sees what")]
NewName = Annotated[str, Option(f"Up to {MAX_NAME} characters", longest=MAX_NAME)]
Targets = Annotated[str | None, Option("Who saves; the party if left out", lookup=suggestions.targets, longest=3_000)]
Bearers = Annotated[str | None, Option("Who; names with commas, or party", lookup=suggestions.bearers, longest=3_000)]
Deadline = Annotated[str | None, Option("Roll the rest after this long: 24h", examples=("1h", "12h", "24h", "3 days"))]
What = Annotated[
    str | None, Option("The kind of save, or a preset: DEX, STR or DEX", lookup=suggestions.whats, longest=200)
]
Target = Annotated[int | None, Option("The DC, difficulty, number needed or chance", TARGET_BOUNDS)]
OnSuccess = Annotated[str | None, Option(ON_SUCCESS.description, lookup=suggestions.on_success)]
Label = Annotated[str | None, Option("What is resisted: Hold Person", lookup=suggestions.labels)]
StatsText = Annotated[
    str | None, Option("Stats with commas between, or a pasted stat block", longest=6_000, multiline=True)
]


def secrecy_of(name: str | None) -> Secrecy | None:
    return Secrecy(name) if name else None
