"""/character, and the buttons that make a character and edit a sheet."""

import asyncio
from functools import partial
from typing import Annotated

import discord

from bot.game import suggestions
from bot.game.characters import lifecycle as characters
from bot.game.characters import sheets
from bot.game.history.exports import Format
from bot.game.transfer import character_files
from bot.game.transfer import imports as transfer
from bot.options import Option
from bot.text import clip, listing
from bot.ui.client import Client
from bot.ui.interactions import forms, paging, replies
from bot.ui.interactions.buttons import on_press
from bot.ui.interactions.commands import Cog, slash
from bot.ui.interactions.context import InteractionContext
from bot.ui.interactions.uploads import read_upload
from bot.ui.render.message import say
from bot.ui.render.sheet_cards import character_pages, sheet_offer
from bot.ui.ruleset_cog import show_sheet
from bot.ui.shared_options import NewName, Who

_EXISTING = Option("The character", lookup=suggestions.editable, longest=200)


class Characters(Cog):
    group = ("character", "Make and manage characters")

    @slash("Make a character, and play it at this table")
    async def create(
        self,
        ctx: InteractionContext,
        name: NewName,
        owner: Annotated[discord.User | None, Option("For a GM: the player it is for")] = None,
    ) -> None:
        character = await ctx.write(characters.create, name, owner.id if owner else None)
        text = f"{character.name} is ready, and active here. Fill in a sheet now, or just roll and I'll ask."
        await ctx.reply(sheet_offer(text, self.bot.world, ctx.table_id, character))

    @slash("Choose the character that you play at this table")
    async def use(
        self,
        ctx: InteractionContext,
        name: Annotated[str, Option("One of yours, or none to sit out", lookup=suggestions.playable, longest=200)],
        player: Annotated[discord.User | None, Option("For a GM: the player who sits out")] = None,
    ) -> None:
        character = await ctx.write(characters.use, name, player.id if player else None)
        out = f"{player.display_name} is out of the party." if player else "You are out of the party."
        await ctx.reply(say(f"{character.name} is now in the party here." if character else out))

    @slash("Your characters; for a GM, the party too")
    async def list_(self, ctx: InteractionContext) -> None:
        draw = partial(character_pages, "Characters", empty="None yet. Make one with `/character create`.")
        await paging.show(ctx, lambda each: each.read(characters.listed, npcs=False), draw)

    @slash("Give a character or an NPC another name")
    async def rename(
        self, ctx: InteractionContext, new_name: NewName, name: Annotated[str | None, _EXISTING] = None
    ) -> None:
        old, new = await ctx.write(characters.rename, name, new_name)
        await ctx.reply(say(f"{old.name} is now {new.name}."))

    @slash("Put a character aside; it can be restored")
    async def delete(self, ctx: InteractionContext, name: Annotated[str, _EXISTING]) -> None:
        character = await ctx.write(characters.delete, name)
        await ctx.reply(say(f"{character.name} is deleted. /character restore brings them back."))

    @slash("Bring back a deleted character or NPC, with its sheets")
    async def restore(
        self,
        ctx: InteractionContext,
        name: Annotated[str | None, Option("The deleted character", lookup=suggestions.deleted, longest=200)] = None,
    ) -> None:
        character = await ctx.write(characters.restore, name)
        await ctx.reply(say(f"{character.name} is back."))

    @slash("Add or update characters from a JSON or CSV file")
    async def import_(
        self,
        ctx: InteractionContext,
        file: Annotated[discord.Attachment, Option("An export, or a spreadsheet saved as CSV")],
    ) -> None:
        data = await read_upload(file, character_files.MAX_FILE)
        async with self.bot.limiter.slow_job(ctx.interaction.user.id):
            reading = await asyncio.to_thread(character_files.read, self.bot.world, data)

        async def apply(later: InteractionContext, overwrite: bool = True) -> None:
            done = await later.write(transfer.apply, reading.characters, overwrite)
            lists = {"Created": done.created, "Updated": done.updated, "Already the same": done.unchanged}
            lists["Columns left out, as they hold no stats"] = reading.ignored_columns
            await later.replace(say("\n".join(f"{what}: {_names(names)}." for what, names in lists.items() if names)))

        try:
            await apply(ctx, overwrite=False)
        except transfer.WouldOverwriteError as error:
            question = f"This would overwrite {_names(error.sheets)}. Nothing has been imported yet."
            await replies.confirm(ctx, question, "Overwrite", apply)

    @slash("Download your characters, and a GM's NPCs")
    async def export(
        self,
        ctx: InteractionContext,
        format: Annotated[Format, Option("JSON holds everything; CSV holds stats, for a spreadsheet")] = "json",
        who: Who = None,
    ) -> None:
        file = await ctx.read_at_length(transfer.export, format, who)
        await replies.send_files(ctx, "Here they are. /character import reads this file.", [file])

    @on_press("make")
    async def make(self, ctx: InteractionContext, _: str) -> None:
        name = forms.text_box("name", "", required=True, longest=characters.MAX_NAME)
        await forms.ask(ctx, "Make a character", [name], lambda later, answers: self.create(later, **answers))

    @on_press("edit")
    async def edit(self, ctx: InteractionContext, argument: str) -> None:
        ruleset_name, number = argument.split()
        ruleset, character_id = self.bot.world.ruleset(ruleset_name), int(number)
        seen = await ctx.read(sheets.show, ruleset, character_id)

        async def submitted(later: InteractionContext, answers: forms.Answers) -> None:
            await later.write(sheets.edit, ruleset, character_id, seen.sheet.stats, answers.get("stats", ""))
            await show_sheet(later, ruleset, character_id, in_place=True)

        hint = f"One to a line, or with commas: {ruleset.sheet.example}"
        await forms.edit_text(
            ctx,
            f"{seen.character.name}: {ruleset.name}",
            "stats",
            hint,
            ruleset.sheet.write(seen.sheet.stats),
            submitted,
        )


def _names(names: list[str]) -> str:
    shown = [clip(name, 40) for name in names[:8]]
    return listing([*shown, f"{len(names) - 8} more"] if len(names) > 8 else shown)


async def setup(bot: Client) -> None:
    await bot.add_cog(Characters(bot))
