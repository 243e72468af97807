"""/effect"""

from typing import Annotated

from bot.game import effects, suggestions
from bot.options import Option
from bot.ui import paging, replies
from bot.ui.client import Client
from bot.ui.commands import Cog, slash
from bot.ui.exchange import Exchange
from bot.ui.lists import effect_lines
from bot.ui.message import pages
from bot.ui.shared_options import Who

_DURATIONS = ("1 round", "3 rounds", "1 minute", "10 minutes", "1 hour", "1 day", "encounter")


class Effects(Cog):
    group = ("effect", "Bonuses, immunities and reminders that last")

    @slash("Put an effect on someone")
    async def add(
        self,
        exchange: Exchange,
        name: Annotated[str, Option("What it is: Bless", longest=50)],
        who: Who = None,
        bonus: Annotated[str | None, Option("A number or dice for saves: -2, 1d4", longest=50)] = None,
        against: Annotated[
            str | None, Option("Only against this label, kind or element", lookup=suggestions.labels)
        ] = None,
        immune: Annotated[bool, Option("No save is needed against it")] = False,
        duration: Annotated[str | None, Option("Until removed if left out", examples=_DURATIONS)] = None,
        hidden: Annotated[bool, Option("Only GMs know of it")] = False,
        reminder: Annotated[str | None, Option("A note for GMs, shown when it ends", longest=300)] = None,
    ) -> None:
        effect = effects.made_by_hand(name, bonus, against, immune, duration, reminder)
        await replies.report(exchange, "Effect added", await exchange.write(effects.add, who, effect, hidden))

    @slash("The effects in force at this table")
    async def list_(
        self,
        exchange: Exchange,
        who: Annotated[str | None, Option("Only theirs", lookup=suggestions.anyone, longest=3_000)] = None,
    ) -> None:
        await paging.show(
            exchange,
            lambda each: each.read(effects.listed, who),
            lambda found: pages("Effects", effect_lines(found), "None."),
        )

    @slash("End an effect")
    async def remove(
        self,
        exchange: Exchange,
        name: Annotated[str, Option("The effect", lookup=suggestions.effect_names, longest=200)],
        who: Who = None,
    ) -> None:
        await replies.report(
            exchange, "Effect removed", await exchange.write(effects.remove, who, name), in_force=False
        )


async def setup(bot: Client) -> None:
    await bot.add_cog(Effects(bot))
