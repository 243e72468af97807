"""/roll"""

from typing import Annotated

from bot.dice import MAX_LENGTH, parse_labelled, roll
from bot.errors import UserError
from bot.game.rolls import saves
from bot.game.rolls.request import Request
from bot.game.secrecy.views import Secrecy
from bot.options import Option
from bot.rules.plain import PLAIN, PlainRoll
from bot.ui.client import Client
from bot.ui.interactions import outcomes
from bot.ui.interactions.commands import Cog, slash
from bot.ui.interactions.context import InteractionContext
from bot.ui.render.markdown import escape
from bot.ui.render.message import Card, embed
from bot.ui.shared_options import SecrecyOption


class Roll(Cog):
    @slash("Roll any dice")
    async def roll(
        self,
        ctx: InteractionContext,
        dice: Annotated[str, Option("Dice, and a label if you like: 2d6+3 dragon fire", longest=MAX_LENGTH)],
        secrecy: SecrecyOption = None,
    ) -> None:
        expression, label = parse_labelled(dice)
        if secrecy == "hidden-dc":
            raise UserError("A plain roll has no difficulty to hide. Use open, private, blind or secret.")
        if ctx.in_dm and secrecy in (None, "secret"):  # No table is involved, so nothing is kept.
            rolled = roll(expression, self.bot.world.randomness.secret_face)
            text = f"### 🎲 {rolled.value // 1}\n{escape(rolled.shown, 3_000)}"
            await ctx.reply(Card(embeds=[embed(label or "Roll", text)]))
            return
        trial = PlainRoll(dice=expression.text, title=label or None)
        request = Request(PLAIN, trial, secrecy=Secrecy(secrecy) if secrecy else None)
        await outcomes.start(ctx, lambda session: saves.start(session, request))


async def setup(bot: Client) -> None:
    await bot.add_cog(Roll(bot))
