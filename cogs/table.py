"""/table"""

from typing import Annotated, Any

import discord
from discord.app_commands import AppCommandChannel

from bot.errors import UserError
from bot.game import suggestions
from bot.game.secrecy.views import Secrecy
from bot.game.tables import settings as tables
from bot.options import Field, Option, fields_of
from bot.rules.sheet import value_text
from bot.ui.client import Client
from bot.ui.interactions import forms, replies
from bot.ui.interactions.commands import Cog, Command, build, slash
from bot.ui.interactions.context import InteractionContext
from bot.ui.render.message import say
from bot.ui.render.table_cards import table_card
from bot.ui.shared_options import SecrecyName

_HOMES = (discord.ChannelType.text, discord.ChannelType.news, discord.ChannelType.voice)


class Tables(Cog):
    group = ("table", "Run several games on one server, each in its own way")

    def slash_commands(self) -> list[Command]:
        offered = [
            Field(stat.name, str, Option(stat.setting), stat.choices)
            for ruleset in self.bot.world.rulesets.values()
            for stat in ruleset.house.stats
            if stat.setting
        ]
        settings = build(
            "settings", "See or change this table's settings", [*fields_of(self.settings), *offered], self.settings
        )
        return [*super().slash_commands(), settings]

    @slash("Make this channel, or its category, a table of its own")
    async def create(
        self,
        ctx: InteractionContext,
        name: Annotated[str | None, Option("What to call it; the channel's name if left out", longest=40)] = None,
        category: Annotated[bool, Option("Take in the whole category")] = False,
    ) -> None:
        visitor = await ctx.visitor()
        place_id = visitor.category_id if category else visitor.parent_id
        if place_id is None:
            raise UserError("Use this in the server, in the channel or category that is to be the table.")
        place = self.bot.get_channel(place_id)
        name = name or getattr(place, "name", "table")[:40]
        summary, restored, also_in = await ctx.write(tables.create, place_id, name)
        await replies.announce(ctx, table_card("This table is back" if restored else "A new table", summary), also_in)

    @slash("Hand this table's channels back; its data is kept")
    async def remove(self, ctx: InteractionContext) -> None:
        name, also_in = await ctx.write(tables.remove)
        card = say(f"{name} is no longer a table. /table create in the same place brings it back, whole.")
        await replies.announce(ctx, card, also_in)

    async def settings(
        self,
        ctx: InteractionContext,
        secrecy: Annotated[SecrecyName | None, Option("The secrecy of saves that don't say")] = None,
        typed_dice: Annotated[bool | None, Option("Players may type in real dice")] = None,
        gm_only: Annotated[bool | None, Option("Only a GM starts saves")] = None,
        home: Annotated[AppCommandChannel | None, Option("Where calls made from DMs are posted")] = None,
        **house_values: str,
    ) -> None:
        if home and (home.type not in _HOMES or not home.permissions.send_messages):
            raise UserError("The home must be a channel that you can write in, and not a category or a forum.")
        if not house_values and all(value is None for value in (secrecy, typed_dice, gm_only, home)):
            await ctx.reply(table_card("Settings", await ctx.read(tables.summary)))
            return
        level, place = Secrecy(secrecy) if secrecy else None, (home.id, home.category_id) if home else None
        summary, also_in = await ctx.write(tables.configure, level, typed_dice, gm_only, place, dict(house_values))
        await replies.announce(ctx, table_card("Settings changed", summary), also_in)

    @slash("Change a ruleset's house numbers")
    async def rules(
        self,
        ctx: InteractionContext,
        ruleset: Annotated[str, Option("Which ruleset", lookup=suggestions.rulesets)],
        values: Annotated[
            str | None, Option("Entries to set; leave out for a form", longest=2_000, multiline=True)
        ] = None,
        reset: Annotated[bool, Option("Go back to the defaults")] = False,
    ) -> None:
        chosen = self.bot.world.ruleset(ruleset)

        async def change(later: InteractionContext, text: str, reset: bool) -> None:
            own = await later.write(tables.set_house, chosen, chosen.house.read(text), reset)
            listed = "; ".join(f"{name}: {value_text(value)}" for name, value in own.items()) or "the defaults"
            await replies.announce(later, say(f"House rules for {chosen.name} are now {listed}. Earlier saves stand."))

        if values or reset:
            return await change(ctx, values or "", reset)

        async def submitted(later: InteractionContext, answers: dict[str, Any]) -> None:
            await change(later, answers.get("values", ""), reset=True)

        text = chosen.house.write(await ctx.read(tables.house_to_edit, chosen))
        await forms.edit_text(
            ctx, f"House rules: {chosen.name}", "values", "Delete a line to reset it", text, submitted
        )


async def setup(bot: Client) -> None:
    await bot.add_cog(Tables(bot))
