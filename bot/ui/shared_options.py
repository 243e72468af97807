"""Options that several cogs offer."""

from typing import Annotated, Literal

from bot.game import suggestions
from bot.game.characters.lifecycle import MAX_NAME
from bot.options import Option

SecrecyName = Literal["open", "hidden-dc", "private", "blind", "secret"]
Who = Annotated[
    str | None, Option("A character; a GM may list several, or party", lookup=suggestions.savers, longest=3_000)
]
Whose = Annotated[
    str | None, Option("Whose; your active character if left out", lookup=suggestions.editable, longest=200)
]
Rolled = Annotated[str | None, Option("The faces of real dice: 13 2", longest=3_000)]
SecrecyOption = Annotated[SecrecyName | None, Option("Who sees what")]
NewName = Annotated[str, Option(f"Up to {MAX_NAME} characters", longest=MAX_NAME)]
