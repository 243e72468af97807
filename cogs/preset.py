"""/preset"""

from typing import Annotated

from discord import app_commands

from bot.errors import UserError
from bot.game import suggestions
from bot.game.calls import deadlines, presets, shorthand
from bot.game.calls.presets import PresetView
from bot.game.calls.shorthand import Short
from bot.options import Option
from bot.rules.roll_type import Bonus, Condition, Damage
from bot.rules.sheets.layout import value_text
from bot.ui.interactions import paging
from bot.ui.interactions.commands import Cog, slash
from bot.ui.interactions.context import InteractionContext
from bot.ui.interactions.services import Services
from bot.ui.interactions.shared_options import (
    Deadline,
    Label,
    OnSuccess,
    SecrecyOption,
    Target,
    Targets,
    What,
    secrecy_of,
)
from bot.ui.render.markdown import escape
from bot.ui.render.message import Card, pages

Existing = Annotated[str, Option("The preset", lookup=suggestions.preset_names, longest=200)]


class Presets(Cog):
    group = app_commands.Group(name="preset", description="Keep a save or a call to use again")

    @slash("Keep a call under a name or, with only the name, your last save or call")
    async def add(
        self,
        ctx: InteractionContext,
        name: Annotated[str, Option("What to call it", longest=50)],
        what: What = None,
        target: Target = None,
        damage: Damage = None,
        against: Label = None,
        bonus: Bonus = None,
        who: Targets = None,
        on_success: OnSuccess = None,
        inflicts: Condition = None,
        secrecy: SecrecyOption = None,
        deadline: Deadline = None,
        save: Annotated[
            str | None, Option("Or an earlier save to keep", lookup=suggestions.own_saves, longest=200)
        ] = None,
    ) -> None:
        given = (what, target, damage, against, bonus, who, on_success, inflicts, secrecy_of(secrecy))
        short = Short(*given, deadline=deadlines.read(deadline))
        if short == Short():
            preset = await ctx.write(presets.keep, name, save)
        elif save:
            raise UserError("Give either “save”, to keep an earlier one as it was, or the options of a new one.")
        else:
            preset = await ctx.write(shorthand.make_preset, name, short)
        is_the_last = ctx.in_dm and short == Short() and not save
        note = "\nThat is your last at the table, since a plain `/roll` in DMs isn't recorded." * is_the_last
        await ctx.reply(Card(f"Kept, for `/preset use`.\n{_line(preset)}{note}"))

    @slash("Roll or call a preset")
    async def use(
        self,
        ctx: InteractionContext,
        name: Existing,
        who: Targets = None,
        secrecy: SecrecyOption = None,
        bonus: Bonus = None,
    ) -> None:
        await ctx.act(presets.use, name, who, secrecy_of(secrecy), bonus)

    @slash("Your presets; for a GM, the table's")
    async def list_(self, ctx: InteractionContext) -> None:
        empty = "None yet. Make one with `/preset add`."
        await paging.show(
            ctx, lambda each: each.read(presets.listed), lambda found: pages("Presets", map(_line, found), empty)
        )

    @slash("Forget a preset")
    async def remove(self, ctx: InteractionContext, name: Existing) -> None:
        await ctx.reply(Card(f"Removed.\n{_line(await ctx.write(presets.remove, name))}"))


def _line(preset: PresetView) -> str:
    listed = ", ".join(f"{name} {value_text(value)}" for name, value in preset.options.items())
    return f"**{escape(preset.name)}** {preset.command}: {escape(listed, 600)}"


async def setup(bot: Services) -> None:
    await bot.add_cog(Presets(bot))
