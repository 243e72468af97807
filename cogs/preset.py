"""/preset"""

from functools import partial
from typing import Annotated

from bot.game import suggestions
from bot.game.rolls import presets
from bot.game.rolls.presets import Preset
from bot.options import Option
from bot.rules.sheet import value_text
from bot.ui.client import Client
from bot.ui.interactions import outcomes, paging
from bot.ui.interactions.commands import Cog, slash
from bot.ui.interactions.context import InteractionContext
from bot.ui.render.markdown import escape
from bot.ui.render.message import Card, pages
from bot.ui.shared_options import Who

Existing = Annotated[str, Option("The preset", lookup=suggestions.preset_names, longest=200)]


class Presets(Cog):
    group = ("preset", "Keep a save or a call to use again")

    @slash("Keep your last save or call under a name")
    async def add(
        self,
        ctx: InteractionContext,
        name: Annotated[str, Option("What to call it", longest=50)],
        save: Annotated[str | None, Option("An earlier one instead", lookup=suggestions.own_saves)] = None,
    ) -> None:
        preset = await ctx.write(presets.add, name, save)
        await ctx.reply(Card(f"Kept, for `/preset use`.\n{_line(preset)}"))

    @slash("Roll or call a preset")
    async def use(self, ctx: InteractionContext, name: Existing, who: Who = None) -> None:
        await outcomes.start(ctx, partial(presets.use, name=name, who=who))

    @slash("Your presets; for a GM, the table's")
    async def list_(self, ctx: InteractionContext) -> None:
        await paging.show(
            ctx,
            lambda each: each.read(presets.listed),
            lambda found: pages("Presets", map(_line, found), "None yet. Make a save, and keep it with `/preset add`."),
        )

    @slash("Forget a preset")
    async def remove(self, ctx: InteractionContext, name: Existing) -> None:
        preset = await ctx.write(presets.remove, name)
        await ctx.reply(Card(f"Removed.\n{_line(preset)}"))


def _line(preset: Preset) -> str:
    extra = {"who": preset.who, "secrecy": preset.secrecy.value, "amended to": preset.amended_target}
    options = {**preset.options, **{name: value for name, value in extra.items() if value not in (None, "open")}}
    listed = ", ".join(f"{name} {value_text(value)}" for name, value in options.items() if value is not None)
    command = f"{preset.ruleset} {'call' if preset.is_call else preset.trial}"
    return f"**{escape(preset.name)}** {command}: {escape(listed, 600)}"


async def setup(bot: Client) -> None:
    await bot.add_cog(Presets(bot))
