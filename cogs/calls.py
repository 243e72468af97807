"""The buttons on calls, whatever their ruleset."""

from functools import partial

from bot.dice import MAX_LENGTH
from bot.game.rolls import calls, rulings
from bot.game.roster.picks import PARTY
from bot.ui.client import Client
from bot.ui.interactions import forms, outcomes
from bot.ui.interactions.buttons import on_press
from bot.ui.interactions.commands import Cog
from bot.ui.interactions.context import InteractionContext
from bot.ui.render.cards import card_for
from bot.ui.render.message import Card, embed

_BONUS = forms.text_box("bonus", "A number or dice of your own: 2, 1d4", longest=MAX_LENGTH)
_REAL_DICE = forms.text_box("real dice", "The faces that you rolled, in order: 13 2")
_WHO = forms.text_box("who", "Names with commas between, or party", required=True, longest=3_000)


class Calls(Cog):
    @on_press("roll")
    async def roll(self, ctx: InteractionContext, code: str) -> None:
        await outcomes.revise(ctx, partial(calls.answer, code=code))

    @on_press("with")
    async def roll_with(self, ctx: InteractionContext, code: str) -> None:
        extras = await ctx.read(calls.extras, code)

        async def submitted(later: InteractionContext, own: forms.Answers) -> None:
            bonus, rolled = own.pop(_BONUS.name, None), own.pop(_REAL_DICE.name, None)
            await outcomes.revise(later, partial(calls.answer, code=code, own=own, bonus=bonus, rolled=rolled))

        fields = [_BONUS, *extras.fields, *([_REAL_DICE] if extras.real_dice else [])]
        await forms.ask(ctx, f"Roll for {extras.name}", fields, submitted)

    @on_press("rest")
    async def roll_the_rest(self, ctx: InteractionContext, code: str) -> None:
        await outcomes.revise(ctx, partial(calls.roll_the_rest, code=code))

    @on_press("close")
    async def close(self, ctx: InteractionContext, code: str) -> None:
        await outcomes.revise(ctx, partial(calls.close, code=code))

    @on_press("tools")
    async def tools(self, ctx: InteractionContext, code: str) -> None:
        await ctx.reply(card_for(await ctx.read(rulings.inspect, code), self.bot.world))

    @on_press("again")
    async def again(self, ctx: InteractionContext, code: str) -> None:
        await outcomes.start(ctx, partial(calls.again, code=code, failures_only=False))

    @on_press("failed")
    async def again_for_failures(self, ctx: InteractionContext, code: str) -> None:
        await outcomes.start(ctx, partial(calls.again, code=code, failures_only=True))

    @on_press("sequel")
    async def sequel(self, ctx: InteractionContext, code: str) -> None:
        sequel, fields = await ctx.read(calls.sequel_of, code)

        async def submitted(later: InteractionContext, answers: forms.Answers) -> None:
            who = answers.pop(_WHO.name, None)
            await outcomes.start(later, partial(calls.follow, code=code, answers=answers, who=who))

        asked = fields if sequel.for_failures else (_WHO, *fields)
        await forms.ask(ctx, sequel.label, asked, submitted, {_WHO.name: PARTY, **sequel.suggests})

    @on_press("explain")
    async def explain(self, ctx: InteractionContext, ruleset: str) -> None:
        veil = self.bot.world.ruleset(ruleset).veil
        assert veil is not None
        await ctx.reply(Card(embeds=[embed(veil.title, veil.text)]))


async def setup(bot: Client) -> None:
    await bot.add_cog(Calls(bot))
