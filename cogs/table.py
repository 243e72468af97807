"""/table"""

from typing import Annotated

import discord
from discord import app_commands
from discord.app_commands import AppCommandChannel

from bot.errors import NotInServerError, UserError
from bot.game import suggestions
from bot.game.tables import settings
from bot.game.tables.settings import Area, Settings
from bot.options import Field, Option, fields_of
from bot.ui.interactions import prompts
from bot.ui.interactions.buttons import on_press
from bot.ui.interactions.commands import Cog, Command, build, slash
from bot.ui.interactions.context import InteractionContext
from bot.ui.interactions.services import Services
from bot.ui.interactions.shared_options import SecrecyName, secrecy_of
from bot.ui.render.message import say
from bot.ui.render.table_cards import table_card

_PLAIN_CHANNELS = (discord.ChannelType.text, discord.ChannelType.news, discord.ChannelType.voice)
_TO_POST = discord.Permissions(view_channel=True, send_messages=True, embed_links=True)
_LET_ME_POST = "Give me View Channel, Send Messages and Embed Links there."


class Tables(Cog):
    group = app_commands.Group(name="table", description="A table's settings, and running several games on one server")

    def slash_commands(self) -> list[Command]:
        rulesets = self.bot.world.rulesets
        own = [
            Field("ruleset", str, Option("The game that /save, /call, /odds and /sheet follow"), tuple(rulesets)),
            *fields_of(self.settings),
            *(
                Field(stat.name, str, Option(stat.setting), stat.choices)
                for each in rulesets.values()
                for stat in each.house.stats
                if stat.setting
            ),
        ]
        return [*super().slash_commands(), build("settings", "See or change this table's settings", own, self.settings)]

    @slash("Make this channel, or its category, a table of its own")
    async def create(
        self,
        ctx: InteractionContext,
        name: Annotated[str | None, Option("What to call it; the channel's name if left out", longest=40)] = None,
        category: Annotated[bool, Option("Take in the whole category")] = False,
    ) -> None:
        invoker = await ctx.invoker()
        place_id = invoker.category_id if category else invoker.parent_id
        if place_id is None:
            raise UserError("Use this in the server, in the channel or category that is to be the table.")
        place = self.bot.get_channel(place_id)
        channels = place.channels if isinstance(place, discord.CategoryChannel) else [place]
        threads = (thread for channel in channels for thread in getattr(channel, "threads", ()))
        within = {each.id for each in (*channels, *threads) if each} | {place_id, invoker.channel_id or place_id}
        await ctx.act(settings.create, Area(place_id, getattr(place, "name", "table")[:40], frozenset(within)), name)

    @slash("Hand this table's channels back; its data is kept")
    async def remove(self, ctx: InteractionContext) -> None:
        await ctx.act(settings.remove)

    async def settings(
        self,
        ctx: InteractionContext,
        ruleset: str | None = None,
        secrecy: Annotated[SecrecyName | None, Option("The secrecy of saves that don't say")] = None,
        typed_dice: Annotated[bool | None, Option("Players may type in real dice")] = None,
        gm_only: Annotated[bool | None, Option("Only a GM starts saves")] = None,
        home: Annotated[AppCommandChannel | None, Option("Where calls made from DMs are posted")] = None,
        gm_channel: Annotated[AppCommandChannel | None, Option("Where hidden results go, in place of DMs")] = None,
        gm_dms: Annotated[bool, Option("Send hidden results by DM again, and not to a GMs' channel")] = False,
        **house_values: str,
    ) -> None:
        for channel in (home, gm_channel):
            if channel and (channel.type not in _PLAIN_CHANNELS or not channel.permissions.send_messages):
                raise UserError("Choose a channel that you can write in, and not a thread, a category or a forum.")
        if gm_channel and gm_dms:
            raise UserError("Give “gm_channel” or “gm_dms”, not both.")
        if gm_channel:
            await self._check_private(ctx, gm_channel)
        place, gm_channel_id = (
            (home.id, home.category_id) if home else None,
            gm_channel.id if gm_channel else 0 if gm_dms else None,
        )
        wanted = Settings(ruleset, secrecy_of(secrecy), typed_dice, gm_only, place, gm_channel_id, dict(house_values))
        if wanted == Settings():
            await ctx.reply(table_card("Settings", await ctx.read(settings.summary)))
        else:
            await ctx.act(settings.configure, wanted)
        if home and not self._can_post(home):
            await ctx.reply(say(f"I can't post in #{home.name} yet, so its cards will wait. {_LET_ME_POST}"))

    @on_press("ruleset")
    async def choose_ruleset(self, ctx: InteractionContext, name: str) -> None:
        await ctx.act(settings.open_for_players, name)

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

        if chosen.name not in self.bot.world.rulesets:
            raise UserError("Plain rolls have no house rules. Pick a ruleset from the suggestions.")

        async def replace_all(later: InteractionContext, text: str) -> None:
            await later.act(
                settings.change_house, chosen, dict.fromkeys(chosen.house.defaults) | settings.read_house(chosen, text)
            )

        if values or reset:
            return await ctx.act(settings.change_house, chosen, settings.read_house(chosen, values or ""), reset=reset)
        text = chosen.house.write(await ctx.read(settings.house_to_edit, chosen))
        title = f"House rules: {chosen.name}"
        await prompts.edit_text(ctx, title, "values", "Delete a line to reset it", text, replace_all)

    async def _check_private(self, ctx: InteractionContext, channel: AppCommandChannel) -> None:
        table = await ctx.read(settings.table_of_a_gm, "choose the GMs' channel")
        if not self.bot.get_guild(table.guild_id) and not ctx.in_dm:
            raise NotInServerError("I can't post in this server until someone with Manage Server invites me.")
        if reason := await self.bot.members.why_not_private(table, channel.id):
            raise UserError(f"That channel can't hold secrets: {reason} Let only the GMs and me view it.")
        if not self._can_post(channel):
            raise UserError(f"I can't post in that channel. {_LET_ME_POST}")

    @staticmethod
    def _can_post(chosen: AppCommandChannel) -> bool:
        """True if there is no telling. A chosen channel's own `permissions` are the user's."""
        channel = chosen.resolve()
        return channel is None or channel.guild.me is None or channel.permissions_for(channel.guild.me) >= _TO_POST


async def setup(bot: Services) -> None:
    await bot.add_cog(Tables(bot))
