"""The buttons on calls, whatever their ruleset."""

from functools import partial

from bot.dice import MAX_LENGTH
from bot.game import calls, rulings
from bot.game.roster import PARTY
from bot.ui import forms, outcomes
from bot.ui.buttons import on_press
from bot.ui.cards import card_for
from bot.ui.client import Client
from bot.ui.commands import Cog
from bot.ui.exchange import Exchange
from bot.ui.message import Card, embed

_BONUS = forms.text_box("bonus", "A number or dice of your own: 2, 1d4", longest=MAX_LENGTH)
_REAL_DICE = forms.text_box("real dice", "The faces that you rolled, in order: 13 2")
_WHO = forms.text_box("who", "Names with commas between, or party", required=True, longest=3_000)


class Calls(Cog):
    @on_press("roll")
    async def roll(self, exchange: Exchange, code: str) -> None:
        await outcomes.revise(exchange, partial(calls.answer, code=code))

    @on_press("with")
    async def roll_with(self, exchange: Exchange, code: str) -> None:
        extras = await exchange.read(calls.extras, code)

        async def submitted(later: Exchange, own: forms.Answers) -> None:
            bonus, rolled = own.pop(_BONUS.name, None), own.pop(_REAL_DICE.name, None)
            await outcomes.revise(later, partial(calls.answer, code=code, own=own, bonus=bonus, rolled=rolled))

        fields = [_BONUS, *extras.fields, *([_REAL_DICE] if extras.real_dice else [])]
        await forms.ask(exchange, f"Roll for {extras.name}", fields, submitted)

    @on_press("rest")
    async def roll_the_rest(self, exchange: Exchange, code: str) -> None:
        await outcomes.revise(exchange, partial(calls.roll_the_rest, code=code))

    @on_press("close")
    async def close(self, exchange: Exchange, code: str) -> None:
        await outcomes.revise(exchange, partial(calls.close, code=code))

    @on_press("tools")
    async def tools(self, exchange: Exchange, code: str) -> None:
        await exchange.reply(card_for(await exchange.read(rulings.inspect, code), self.bot.world))

    @on_press("again")
    async def again(self, exchange: Exchange, code: str) -> None:
        await outcomes.start(exchange, partial(calls.again, code=code, failures_only=False))

    @on_press("failed")
    async def again_for_failures(self, exchange: Exchange, code: str) -> None:
        await outcomes.start(exchange, partial(calls.again, code=code, failures_only=True))

    @on_press("sequel")
    async def sequel(self, exchange: Exchange, code: str) -> None:
        sequel, fields = await exchange.read(calls.sequel_of, code)

        async def submitted(later: Exchange, answers: forms.Answers) -> None:
            who = answers.pop(_WHO.name, None)
            await outcomes.start(later, partial(calls.follow, code=code, answers=answers, who=who))

        asked = fields if sequel.for_failures else (_WHO, *fields)
        await forms.ask(exchange, sequel.label, asked, submitted, {_WHO.name: PARTY, **sequel.suggests})

    @on_press("explain")
    async def explain(self, exchange: Exchange, ruleset: str) -> None:
        veil = self.bot.world.ruleset(ruleset).veil
        assert veil is not None
        await exchange.reply(Card(embeds=[embed(veil.title, veil.text)]))


async def setup(bot: Client) -> None:
    await bot.add_cog(Calls(bot))
