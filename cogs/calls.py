"""The buttons on calls, whatever their ruleset, and /pending."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any, get_args

from bot.dice import MAX_LENGTH
from bot.game.calls import answers, deadlines, following, managing, pending, spells
from bot.game.roster.who_text import PARTY
from bot.options import Field
from bot.ui.interactions import forms, paging, prompts
from bot.ui.interactions.buttons import on_press
from bot.ui.interactions.commands import Cog, slash
from bot.ui.interactions.context import InteractionContext
from bot.ui.interactions.services import Services
from bot.ui.interactions.shared_options import SecrecyName, secrecy_of
from bot.ui.render.message import Card, embed
from bot.ui.render.pending import pending_pages

_BONUS = forms.text_box("bonus", "A number or dice of your own: 2, 1d4", longest=MAX_LENGTH)
_ADVANTAGE = forms.choice("advantage", "Roll two, and keep one", ("advantage", "disadvantage"))
_REAL_DICE = forms.text_box("real dice", "The faces that you rolled, in order: 13 2")
_WHO = forms.text_box("who", "Names with commas between: Goblin 1-4, party", longest=3_000)
_SECRECY = forms.choice(
    "secrecy", "The table's usual if left out", [name for name in get_args(SecrecyName) if name != "secret"]
)
_DEADLINE = forms.text_box("deadline", f"A new one, from now: 24h, or {deadlines.NO_DEADLINE}")


class Calls(Cog):
    @slash("The calls that wait for you; for a GM, who holds up what")
    async def pending(self, ctx: InteractionContext) -> None:
        await paging.show(ctx, lambda each: each.read(pending.listed), partial(pending_pages, world=self.bot.world))

    @on_press("roll")
    async def roll(self, ctx: InteractionContext, code: str) -> None:
        await ctx.act(answers.answer, code)

    @on_press("with")
    async def roll_with(self, ctx: InteractionContext, code: str) -> None:
        choices = await ctx.read(answers.choices, code)

        async def submitted(later: InteractionContext, own: dict[str, Any]) -> None:
            bonus = " ".join(filter(None, (own.pop(_BONUS.name, None), own.pop(_ADVANTAGE.name, None))))
            rolled = own.pop(_REAL_DICE.name, None)
            # A switch that is unticked is off, and a number that is deleted is 0.
            cleared = {name: type(value)() for name, value in choices.given.items() if value and name not in own}
            changed = {name: value for name, value in own.items() if value != choices.given.get(name)}
            await later.act(answers.answer_with, code, choices.character_id, changed | cleared, bonus or None, rolled)

        fields = [_BONUS, *[_ADVANTAGE] * choices.advantage, *choices.fields, *[_REAL_DICE] * choices.real_dice]
        filled = {name: value if isinstance(value, bool) else str(value) for name, value in choices.given.items()}
        await prompts.ask(ctx, f"Roll for {choices.name}", fields, submitted, filled)

    @on_press("rest")
    async def roll_the_rest(self, ctx: InteractionContext, code: str) -> None:
        await ctx.act(answers.roll_the_rest, code)

    @on_press("close")
    async def close(self, ctx: InteractionContext, code: str) -> None:
        await ctx.act(answers.close, code)

    @on_press("manage")
    async def manage(self, ctx: InteractionContext, code: str) -> None:
        actions, savers = await ctx.read(managing.choices, code)
        ids = {pick.name: pick.character.id for pick in savers[: forms.MOST_CHOICES]}
        fields = [
            forms.choice("action", "With nobody chosen, it is for all who are waiting", actions, required=True),
            *([forms.choice("savers", "Tick any number", list(ids), many=True)] if ids else []),
            replace(_WHO, option=replace(_WHO.option, description="Or type their names")),
            _DEADLINE,
        ]

        async def submitted(later: InteractionContext, chosen: dict[str, Any]) -> None:
            ticked = [ids[name] for name in chosen.get("savers", ())]
            typed, deadline = chosen.get(_WHO.name), chosen.get(_DEADLINE.name)
            await later.act(managing.manage, code, chosen["action"], ticked, typed, deadline)

        await prompts.ask(ctx, "Manage this call", fields, submitted)

    @on_press("again")
    async def again(self, ctx: InteractionContext, code: str) -> None:
        await ctx.act(following.again, code, failures_only=False)

    @on_press("failed")
    async def again_for_failures(self, ctx: InteractionContext, code: str) -> None:
        await ctx.act(following.again, code, failures_only=True)

    @on_press("sequel")
    async def follow_up(self, ctx: InteractionContext, code: str) -> None:
        question = await ctx.read(following.question, code)
        fields = question.fields if question.targets is None else (_WHO, *question.fields)
        await self._ask_and_follow(
            ctx, code, question, fields, {_WHO.name: "" if question.words else PARTY, **question.suggested}
        )

    @on_press("resolve")
    async def resolve(self, ctx: InteractionContext, code: str) -> None:
        """The targets to tick take the place of a follow-up's further text boxes, since a form holds five."""
        question = await ctx.read(following.question, code)
        hint = f"Cast at: {question.words}" if question.words else "Tick any number"
        ticks = [forms.choice("targets", hint, list(question.targets), many=True)] if question.targets else []
        own = [each for each in question.fields if each.name in question.suggested or each.choices or each.type is bool]
        await self._ask_and_follow(ctx, code, question, [*ticks, _WHO, *(own or [_SECRECY])], question.suggested)

    @on_press("dismiss")
    async def dismiss(self, ctx: InteractionContext, code: str) -> None:
        await ctx.act(spells.dismiss, code)

    @on_press("explain")
    async def explain(self, ctx: InteractionContext, ruleset: str) -> None:
        explanation = self.bot.world.ruleset(ruleset).hidden_die
        assert explanation is not None
        await ctx.reply(Card(embeds=[embed(explanation.title, explanation.text)]))

    async def _ask_and_follow(
        self,
        ctx: InteractionContext,
        code: str,
        question: following.Question,
        fields: Sequence[Field],
        filled: dict[str, str],
    ) -> None:
        async def submitted(later: InteractionContext, chosen: dict[str, Any]) -> None:
            ticked = [(question.targets or {})[name] for name in chosen.pop("targets", ())]
            typed, secrecy = chosen.pop(_WHO.name, None), secrecy_of(chosen.pop(_SECRECY.name, None))
            await later.act(following.follow, code, chosen, ticked, typed, secrecy)

        await prompts.ask(ctx, question.title, fields, submitted, filled)


async def setup(bot: Services) -> None:
    await bot.add_cog(Calls(bot))
