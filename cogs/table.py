"""/table"""

from typing import Annotated, Any

import discord
from discord.app_commands import AppCommandChannel

from bot.errors import UserError
from bot.game import suggestions, tables
from bot.game.secrecy import Secrecy
from bot.options import Field, Option, fields_of
from bot.rules.sheet import value_text
from bot.ui import forms, replies
from bot.ui.client import Client
from bot.ui.commands import Cog, Command, build, slash
from bot.ui.exchange import Exchange
from bot.ui.message import say
from bot.ui.shared_options import SecrecyName
from bot.ui.table_cards import table_card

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
        exchange: Exchange,
        name: Annotated[str | None, Option("What to call it; the channel's name if left out", longest=40)] = None,
        category: Annotated[bool, Option("Take in the whole category")] = False,
    ) -> None:
        visitor = await exchange.visitor()
        place_id = visitor.category_id if category else visitor.parent_id
        if place_id is None:
            raise UserError("Use this in the server, in the channel or category that is to be the table.")
        place = self.bot.get_channel(place_id)
        name = name or getattr(place, "name", "table")[:40]
        summary, restored, also_in = await exchange.write(tables.create, place_id, name)
        await replies.announce(
            exchange, table_card("This table is back" if restored else "A new table", summary), also_in
        )

    @slash("Hand this table's channels back; its data is kept")
    async def remove(self, exchange: Exchange) -> None:
        name, also_in = await exchange.write(tables.remove)
        card = say(f"{name} is no longer a table. /table create in the same place brings it back, whole.")
        await replies.announce(exchange, card, also_in)

    async def settings(
        self,
        exchange: Exchange,
        secrecy: Annotated[SecrecyName | None, Option("The secrecy of saves that don't say")] = None,
        typed_dice: Annotated[bool | None, Option("Players may type in real dice")] = None,
        gm_only: Annotated[bool | None, Option("Only a GM starts saves")] = None,
        home: Annotated[AppCommandChannel | None, Option("Where calls made from DMs are posted")] = None,
        **house_values: str,
    ) -> None:
        if home and (home.type not in _HOMES or not home.permissions.send_messages):
            raise UserError("The home must be a channel that you can write in, and not a category or a forum.")
        if not house_values and all(value is None for value in (secrecy, typed_dice, gm_only, home)):
            await exchange.reply(table_card("Settings", await exchange.read(tables.summary)))
            return
        level, place = Secrecy(secrecy) if secrecy else None, (home.id, home.category_id) if home else None
        summary, also_in = await exchange.write(tables.configure, level, typed_dice, gm_only, place, dict(house_values))
        await replies.announce(exchange, table_card("Settings changed", summary), also_in)

    @slash("Change a ruleset's house numbers")
    async def rules(
        self,
        exchange: Exchange,
        ruleset: Annotated[str, Option("Which ruleset", lookup=suggestions.rulesets)],
        values: Annotated[
            str | None, Option("Entries to set; leave out for a form", longest=2_000, multiline=True)
        ] = None,
        reset: Annotated[bool, Option("Go back to the defaults")] = False,
    ) -> None:
        chosen = self.bot.world.ruleset(ruleset)

        async def change(later: Exchange, text: str, reset: bool) -> None:
            own = await later.write(tables.set_house, chosen, chosen.house.read(text), reset)
            listed = "; ".join(f"{name}: {value_text(value)}" for name, value in own.items()) or "the defaults"
            await replies.announce(later, say(f"House rules for {chosen.name} are now {listed}. Earlier saves stand."))

        if values or reset:
            return await change(exchange, values or "", reset)

        async def submitted(later: Exchange, answers: dict[str, Any]) -> None:
            await change(later, answers.get("values", ""), reset=True)

        text = chosen.house.write(await exchange.read(tables.house_to_edit, chosen))
        await forms.edit_text(
            exchange, f"House rules: {chosen.name}", "values", "Delete a line to reset it", text, submitted
        )


async def setup(bot: Client) -> None:
    await bot.add_cog(Tables(bot))
