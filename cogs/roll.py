"""/roll"""

from typing import Annotated

from bot.dice import MAX_LENGTH, parse_labelled, roll
from bot.errors import UserError
from bot.game.calls import presets
from bot.game.rolls import saves
from bot.game.rolls.request import Request
from bot.game.secrecy import policy
from bot.options import Option
from bot.rules.plain import PLAIN, PlainRoll
from bot.text import fold
from bot.ui.interactions.commands import Cog, slash
from bot.ui.interactions.context import InteractionContext
from bot.ui.interactions.services import Services
from bot.ui.interactions.shared_options import (
    SecrecyOption,
    secrecy_of,
)
from bot.ui.render.markdown import escape
from bot.ui.render.message import Card, embed

_ASKS_FOR_SECRECY = ("secret", "secretly", "private", "privately", "blind", "whisper")


class Roll(Cog):
    @slash("Roll any dice")
    async def roll(
        self,
        ctx: InteractionContext,
        dice: Annotated[str, Option("Dice, and a label if you like: 2d6+3 dragon fire", longest=MAX_LENGTH)],
        secrecy: SecrecyOption = None,
    ) -> None:
        asked = secrecy_of(secrecy)
        try:
            expression, label = parse_labelled(dice)
        except UserError:
            if not await _is_a_preset_of_dice(ctx, dice):
                raise
            return await ctx.act(presets.use, dice, None, asked, None)
        if not expression.dice_count and dice.lstrip()[0] in "+-":
            raise UserError("That is only a modifier. Give its dice too, as in d20+5.")
        if expression.text.isdecimal():
            raise UserError(f"That is only a number. For a die, write d{expression.text}.")
        if not (asked or ctx.in_dm) and (word := fold(label).rpartition(" ")[2]) in _ASKS_FOR_SECRECY:
            raise UserError(f"A label hides nothing. Use the option “secrecy” or, for a label, write [{word}].")
        if ctx.in_dm and not (asked and policy.is_posted(asked)):  # No table is involved, so nothing is kept.
            rolled = roll(expression, self.bot.world.randomness.secret_face)
            await ctx.reply(
                Card(embeds=[embed(label or "Roll", f"### 🎲 {rolled.value // 1}\n{escape(rolled.shown, 3_000)}")])
            )
            return
        options = PlainRoll(dice=expression.text, title=label or None).options()
        await ctx.act(saves.start, Request(PLAIN, PLAIN.name, options, secrecy=asked))


async def _is_a_preset_of_dice(ctx: InteractionContext, name: str) -> bool:
    try:
        preset = await ctx.read(presets.called, name)
    except UserError:  # In DMs, a player has no table.
        return False
    if preset and preset.ruleset != PLAIN.name:
        raise UserError(f"The preset {name} is more than dice. Give its name to /call, /save or /preset use.")
    return preset is not None


async def setup(bot: Services) -> None:
    await bot.add_cog(Roll(bot))
