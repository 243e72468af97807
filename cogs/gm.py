"""/gm, and the ruling buttons on a GM's copy of a card."""

from functools import partial
from typing import Annotated, get_args

import discord

from bot.dice import MAX_LENGTH
from bot.errors import UserError
from bot.game import suggestions
from bot.game.effects import by_hand as effects
from bot.game.history import lists as history
from bot.game.rolls import rulings
from bot.game.rolls.rulings import Action
from bot.game.tables import gms
from bot.game.tables import settings as tables
from bot.options import Field, Option, fields_of
from bot.rules.roll_type import TARGET_BOUNDS
from bot.text import clip
from bot.ui.client import Client
from bot.ui.interactions import forms, outcomes, paging, replies
from bot.ui.interactions.buttons import on_press
from bot.ui.interactions.commands import Cog, slash
from bot.ui.interactions.context import InteractionContext
from bot.ui.interactions.invokers import membership_of
from bot.ui.render.cards import RULING_BUTTONS, card_for, what
from bot.ui.render.lists import inspection
from bot.ui.render.message import Card, pages, say
from bot.ui.render.table_cards import gm_list, mention
from bot.ui.shared_options import Who

Person = Annotated[discord.User | None, Option("A person")]
Role = Annotated[discord.Role | None, Option("Or everyone with a role")]
_SAVE = Option("A save, or a whole call", lookup=suggestions.rolls)
_EVERYONE = "All of them"


class Gm(Cog):
    group = ("gm", "Appoint GMs, and use a GM's powers")

    @slash("Make someone a GM of this table")
    async def add(self, ctx: InteractionContext, user: Person = None, role: Role = None) -> None:
        if user and user.bot:
            raise UserError("A bot can't be a GM. Choose a person.")
        await self._appoint(ctx, *_one_of(user, role))

    @on_press("me")
    async def appoint_self(self, ctx: InteractionContext, _: str) -> None:
        await self._appoint(ctx, ctx.interaction.user.id, False)

    @slash("Stop someone being a GM of this table")
    async def remove(self, ctx: InteractionContext, user: Person = None, role: Role = None) -> None:
        gm, summary = _one_of(user, role), await ctx.read(tables.summary)
        also_in = await ctx.write(gms.dismiss, *gm)
        membership = await membership_of(self.bot, summary.guild_id, user.id) if user and summary.gm_roles else None
        held = sorted(membership.roles.intersection(summary.gm_roles)) if membership else []
        news = f"is still a GM through {mention(held[0], True)}" if held else "is no longer a GM of this table"
        await replies.announce(ctx, Card(f"{mention(*gm)} {news}."), also_in)

    @slash("Who this table's GMs are")
    async def list_(self, ctx: InteractionContext) -> None:
        await ctx.reply(Card(gm_list(await ctx.read(tables.summary))))

    @slash("Every roll that the channel didn't see in full")
    async def inbox(self, ctx: InteractionContext) -> None:
        await paging.browse_history(ctx, "Inbox", history.Query(inbox=True))

    @slash("Inspect a roll, or overrule it")
    async def ruling(
        self,
        ctx: InteractionContext,
        save: Annotated[str, _SAVE],
        action: Annotated[Action, Option("What to do with it")],
        target: Annotated[int | None, Option("For amend: the right difficulty", TARGET_BOUNDS)] = None,
        bonus: Annotated[str | None, Option("For amend: the right bonus", longest=MAX_LENGTH)] = None,
    ) -> None:
        if action != "inspect" or target is not None or bonus:
            return await outcomes.revise(ctx, lambda session: rulings.rule(session, save, action, target, bonus))

        await paging.show(
            ctx,
            lambda each: each.read(rulings.inspect, save),
            lambda seen: pages(what(seen), inspection(seen)),
            lambda seen: card_for(seen, self.bot.world).rows,
        )

    @slash("Show a hidden save or effect to the table, or to one player")
    async def reveal(
        self,
        ctx: InteractionContext,
        save: Annotated[str | None, _SAVE] = None,
        effect: Annotated[
            str | None, Option("Or a hidden effect", lookup=suggestions.effect_names, longest=200)
        ] = None,
        who: Who = None,
        user: Annotated[discord.User | None, Option("The one player to show; the table if left out")] = None,
    ) -> None:
        if bool(save) == bool(effect) or (who and not effect):
            raise UserError("Give either “save” or “effect”. “who” says whose effect it is.")
        user_id = user.id if user else None
        if save:
            return await outcomes.revise(ctx, partial(rulings.reveal, reference=save, user_id=user_id))
        change = await ctx.write(effects.reveal, who, effect or "", user_id)
        if user_id is None:
            return await replies.report(ctx, "Revealed", change)
        place = (await ctx.read(tables.summary)).place
        sent = await self.bot.courier.whisper(
            user_id, replies.effects_card("Revealed to you", change.public).placed(place)
        )
        await ctx.reply(say("Shown to them by DM." if sent else "I couldn't DM them, but it is in their /effect list."))

    @slash("Choose the table that your DMs mean when nothing else says")
    async def table(
        self,
        ctx: InteractionContext,
        name: Annotated[str | None, Option("One of your tables", lookup=suggestions.own_tables, longest=200)] = None,
    ) -> None:
        visitor = await ctx.visitor()
        if name is None and not ctx.in_dm:
            chosen = await ctx.write(gms.choose_this)
        else:
            chosen = await self.bot.database.write(lambda db: gms.choose(db, visitor, name))
        await ctx.reply(say(chosen))

    @on_press("count")
    async def reveal_and_amend(self, ctx: InteractionContext, reference: str) -> None:
        await outcomes.revise(ctx, partial(rulings.reveal_and_amend, reference=reference))

    @on_press("rule")
    async def rule(self, ctx: InteractionContext, argument: str) -> None:
        """A form asks for what the button can't hold: whose roll, and an amendment's numbers."""
        action, reference = argument.split()
        seen = await ctx.read(rulings.inspect, reference)
        fields = [field for field in fields_of(self.ruling) if not field.required] if action == "amend" else []
        references = {_EVERYONE: reference}
        if len(seen.rolls) > 1 and action != "inspect":
            names = (clip(f"{n}. {roll.name} {roll.part}".strip(), 100) for n, roll in enumerate(seen.rolls, start=1))
            references |= dict(zip(names, (roll.reference for roll in seen.rolls[:24]), strict=False))
            hint = "For those not listed, use /gm ruling" if len(seen.rolls) > 24 else ""
            fields.insert(0, Field("whose", str, Option(hint), tuple(references), required=True))

        async def act(later: InteractionContext, answers: forms.Answers) -> None:
            chosen = references[answers.pop("whose", _EVERYONE)]
            if action in get_args(Action):
                await self.ruling(later, chosen, action, **answers)  # type: ignore[arg-type]
            else:
                await self.reveal(later, chosen)

        if fields:
            await forms.ask(ctx, RULING_BUTTONS[action], fields, act)
        elif action == "reveal":
            question = "Show this to the whole table? It can't be hidden again. /gm reveal can show one player."
            await replies.confirm(ctx, question, "Show everyone", partial(act, answers={}))
        else:
            await act(ctx, {})

    async def _appoint(self, ctx: InteractionContext, gm_id: int, is_role: bool) -> None:
        also_in = await ctx.write(gms.appoint, gm_id, is_role)
        text = f"{mention(gm_id, is_role)} is now a GM of this table, and sees its hidden rolls."
        await replies.announce(ctx, Card(text), also_in)


def _one_of(user: discord.User | None, role: discord.Role | None) -> tuple[int, bool]:
    chosen = user or role
    if not chosen or (user and role):
        raise UserError("Give either “user” or “role”.")
    return chosen.id, role is not None


async def setup(bot: Client) -> None:
    await bot.add_cog(Gm(bot))
