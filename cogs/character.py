"""/character, and the buttons that make a character and edit a sheet."""

from functools import partial
from typing import Annotated, Any

import discord
from discord import app_commands

from bot.errors import UserError
from bot.game import suggestions
from bot.game.calls import managing
from bot.game.characters import hp_views, lifecycle, sheets, transfer
from bot.game.context import TableContext
from bot.game.files import Format
from bot.game.roster import names
from bot.game.roster.naming import MAX_NAME
from bot.options import Option
from bot.rules.ruleset import Ruleset
from bot.store.records import Character
from bot.ui import flows, importing
from bot.ui.interactions import forms, paging, prompts
from bot.ui.interactions.buttons import on_press
from bot.ui.interactions.commands import Cog, slash
from bot.ui.interactions.context import InteractionContext
from bot.ui.interactions.files import send_files
from bot.ui.interactions.services import Services
from bot.ui.interactions.shared_options import NewName, Who
from bot.ui.render.message import say
from bot.ui.render.sheet_cards import character_pages, sheet_offer

_EXISTING = Option("The character", lookup=suggestions.editable, longest=200)
_NAME = forms.text_box("name", "", required=True, longest=MAX_NAME)


class Characters(Cog):
    group = app_commands.Group(name="character", description="Make and manage characters")

    @slash("Make a character, and play it at this table")
    async def create(
        self,
        ctx: InteractionContext,
        name: NewName,
        owner: Annotated[discord.User | None, Option("For a GM: the player it is for")] = None,
    ) -> None:
        _refuse_bot(owner)

        def work(table: TableContext) -> tuple[Character | None, Character, list[Ruleset]]:
            benched = names.active_of(table, owner.id if owner else table.user_id)
            return benched, lifecycle.create(table, name, owner.id if owner else None), table.rulesets

        benched, character, rulesets = await ctx.write(work)
        text = f"{character.name} is ready, and active here. Fill in a sheet now, or just roll and I'll ask."
        if benched:
            text += f" {benched.name} has left the party. To play both, /character use the one who acts, "
            text += "and then the other with “also”."
        await ctx.reply(sheet_offer(text, rulesets, ctx.table_id, character))

    @slash("Choose the character that you play at this table")
    async def use(
        self,
        ctx: InteractionContext,
        name: Annotated[str, Option("One of yours, or none to sit out", lookup=suggestions.playable, longest=200)],
        player: Annotated[discord.User | None, Option("For a GM: the player who sits out")] = None,
        also: Annotated[bool, Option("Join the party beside your active character, as a familiar does")] = False,
    ) -> None:
        character = await ctx.write(lifecycle.use, name, player.id if player else None, also=also)
        out = f"{player.display_name} is out of the party." if player else "You are out of the party."
        await ctx.reply(say(f"{character.name} is now in the party here." if character else out))

    @slash("Hand a character to another player")
    async def give(
        self,
        ctx: InteractionContext,
        name: Annotated[str, Option("The character, or a lone NPC", lookup=suggestions.givable, longest=200)],
        player: Annotated[discord.User, Option("Their new player")],
    ) -> None:
        _refuse_bot(player)
        character = await ctx.write(lifecycle.give, name, player.id)
        gap = await ctx.read(hp_views.unknown_to_its_player, character)
        await ctx.reply(
            say(f"{character.name} is now {player.display_name}'s, and is in the party here. {gap}".strip())
        )

    @slash("Your characters; for a GM, the party too")
    async def list_(self, ctx: InteractionContext) -> None:
        draw = partial(character_pages, "Characters", empty="None yet. Make one with `/character create`.")
        await paging.show(ctx, lambda each: each.read(lifecycle.listed, npcs=False), draw)

    @slash("Give a character or an NPC another name")
    async def rename(
        self, ctx: InteractionContext, new_name: NewName, name: Annotated[str | None, _EXISTING] = None
    ) -> None:
        old, new = await ctx.write(_rename, name, new_name)
        await ctx.reply(say(f"{old.name} is now {new.name}.{' Past saves keep the old name.' * new.is_npc}"))

    @slash("Put a character aside; it can be restored")
    async def delete(self, ctx: InteractionContext, name: Annotated[str, _EXISTING]) -> None:
        character = await ctx.write(lifecycle.delete, name)
        await ctx.reply(say(f"{character.name} is deleted. /character restore brings them back."))

    @slash("Bring back a deleted character or NPC, with its sheets")
    async def restore(
        self,
        ctx: InteractionContext,
        name: Annotated[str | None, Option("The deleted character", lookup=suggestions.deleted, longest=200)] = None,
    ) -> None:
        character = await ctx.write(lifecycle.restore, name)
        await ctx.reply(say(f"{character.name} is back."))

    @slash("Add or update characters from a spreadsheet, a stat block or JSON")
    async def import_(
        self,
        ctx: InteractionContext,
        file: Annotated[discord.Attachment, Option("CSV, .xlsx, text, or JSON from an export, Foundry or Pathbuilder")],
        npcs: Annotated[bool | None, Option("For a GM: make them NPCs; monsters are unless you say")] = None,
        ruleset: Annotated[
            str | None, Option("Whose sheets they fill; the best fit if left out", lookup=suggestions.rulesets)
        ] = None,
    ) -> None:
        chosen = self.bot.world.ruleset(ruleset) if ruleset else None
        await importing.begin(ctx, file, chosen, npcs)

    @slash("Download your characters, and a GM's NPCs")
    async def export(
        self,
        ctx: InteractionContext,
        format: Annotated[Format, Option("JSON holds everything; CSV holds stats, for a spreadsheet")] = "json",
        who: Who = None,
    ) -> None:
        file = await ctx.read_at_length(transfer.export, format, who)
        await send_files(ctx, "Here they are. /character import reads this file.", [file])

    @on_press("make")
    async def make(self, ctx: InteractionContext, _: str) -> None:
        await prompts.ask(
            ctx, "Make a character", [_NAME], lambda later, answers: self.create(later, str(answers["name"]))
        )

    @on_press("join")
    async def join(self, ctx: InteractionContext, _: str) -> None:
        ruleset, active = await ctx.read(lambda table: (table.ruleset, names.active(table)))
        hint = f"Type or paste: {ruleset.sheet.example}" if ruleset else "Type or paste them"

        async def submitted(later: InteractionContext, answers: dict[str, Any]) -> None:
            played, character, left_out = await later.write(sheets.join, answers["name"], answers.get("stats"))
            await flows.show_sheet(later, played, character.id, after_edit=True)
            if left_out:
                await later.reply(say(left_out))

        fields = [_NAME, forms.text_box("stats", hint, longest=4_000, multiline=True)]
        await prompts.ask(ctx, "Join the party", fields, submitted, {"name": active.name} if active else None)

    @on_press("edit")
    async def edit(self, ctx: InteractionContext, argument: str) -> None:
        ruleset_name, number = argument.split()
        ruleset, character_id = self.bot.world.ruleset(ruleset_name), int(number)
        seen = await ctx.read(sheets.show, ruleset, character_id)

        async def submitted(later: InteractionContext, text: str) -> None:
            await later.write(sheets.edit, ruleset, character_id, seen.sheet.stats, text)
            await flows.show_sheet(later, ruleset, character_id, after_edit=True, in_place=True)

        hint, text = f"One to a line, or with commas: {ruleset.sheet.example}", ruleset.sheet.write(seen.sheet.stats)
        await prompts.edit_text(ctx, f"{seen.character.name}: {ruleset.name}", "stats", hint, text, submitted)


def _rename(table: TableContext, name: str | None, new_name: str) -> tuple[Character, Character]:
    old, new = lifecycle.rename(table, name, new_name)
    if not new.is_npc:
        managing.follow_rename(table, old.name, new)
    return old, new


def _refuse_bot(player: discord.User | None) -> None:
    if player and player.bot:
        raise UserError("A bot can't play a character. Choose a person.")


async def setup(bot: Services) -> None:
    await bot.add_cog(Characters(bot))
