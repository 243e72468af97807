"""/gm, and the ruling buttons on a GM's copy of a card."""

from functools import partial
from typing import Annotated, get_args

import discord

from bot.dice import MAX_LENGTH
from bot.errors import UserError
from bot.game import effects, gms, history, rulings, suggestions, tables
from bot.game.rulings import Action
from bot.options import Field, Option, fields_of
from bot.rules.trial import TARGET_BOUNDS
from bot.text import clip
from bot.ui import forms, outcomes, paging, replies
from bot.ui.buttons import on_press
from bot.ui.cards import RULING_BUTTONS, card_for, what
from bot.ui.client import Client
from bot.ui.commands import Cog, slash
from bot.ui.exchange import Exchange
from bot.ui.lists import inspection
from bot.ui.message import Card, pages, say
from bot.ui.shared_options import Who
from bot.ui.table_cards import gm_list, mention
from bot.ui.visitors import membership_of

Person = Annotated[discord.User | None, Option("A person")]
Role = Annotated[discord.Role | None, Option("Or everyone with a role")]
_SAVE = Option("A save, or a whole call", lookup=suggestions.rolls)
_EVERYONE = "All of them"


class Gm(Cog):
    group = ("gm", "Appoint GMs, and use a GM's powers")

    @slash("Make someone a GM of this table")
    async def add(self, exchange: Exchange, user: Person = None, role: Role = None) -> None:
        if user and user.bot:
            raise UserError("A bot can't be a GM. Choose a person.")
        await self._appoint(exchange, *_one_of(user, role))

    @on_press("me")
    async def appoint_self(self, exchange: Exchange, _: str) -> None:
        await self._appoint(exchange, exchange.interaction.user.id, False)

    @slash("Stop someone being a GM of this table")
    async def remove(self, exchange: Exchange, user: Person = None, role: Role = None) -> None:
        gm, summary = _one_of(user, role), await exchange.read(tables.summary)
        also_in = await exchange.write(gms.dismiss, *gm)
        membership = await membership_of(self.bot, summary.guild_id, user.id) if user and summary.gm_roles else None
        held = sorted(membership.roles.intersection(summary.gm_roles)) if membership else []
        news = f"is still a GM through {mention(held[0], True)}" if held else "is no longer a GM of this table"
        await replies.announce(exchange, Card(f"{mention(*gm)} {news}."), also_in)

    @slash("Who this table's GMs are")
    async def list_(self, exchange: Exchange) -> None:
        await exchange.reply(Card(gm_list(await exchange.read(tables.summary))))

    @slash("Every roll that the channel didn't see in full")
    async def inbox(self, exchange: Exchange) -> None:
        await paging.browse_history(exchange, "Inbox", history.Query(inbox=True))

    @slash("Inspect a roll, or overrule it")
    async def ruling(
        self,
        exchange: Exchange,
        save: Annotated[str, _SAVE],
        action: Annotated[Action, Option("What to do with it")],
        target: Annotated[int | None, Option("For amend: the right difficulty", TARGET_BOUNDS)] = None,
        bonus: Annotated[str | None, Option("For amend: the right bonus", longest=MAX_LENGTH)] = None,
    ) -> None:
        if action != "inspect" or target is not None or bonus:
            return await outcomes.revise(exchange, lambda session: rulings.rule(session, save, action, target, bonus))

        await paging.show(
            exchange,
            lambda each: each.read(rulings.inspect, save),
            lambda seen: pages(what(seen), inspection(seen)),
            lambda seen: card_for(seen, self.bot.world).rows,
        )

    @slash("Show a hidden save or effect to the table, or to one player")
    async def reveal(
        self,
        exchange: Exchange,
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
            return await outcomes.revise(exchange, partial(rulings.reveal, reference=save, user_id=user_id))
        change = await exchange.write(effects.reveal, who, effect or "", user_id)
        if user_id is None:
            return await replies.report(exchange, "Revealed", change)
        place = (await exchange.read(tables.summary)).place
        sent = await self.bot.courier.whisper(
            user_id, replies.effects_card("Revealed to you", change.public).placed(place)
        )
        await exchange.reply(
            say("Shown to them by DM." if sent else "I couldn't DM them, but it is in their /effect list.")
        )

    @slash("Choose the table that your DMs mean when nothing else says")
    async def table(
        self,
        exchange: Exchange,
        name: Annotated[str | None, Option("One of your tables", lookup=suggestions.own_tables, longest=200)] = None,
    ) -> None:
        visitor = await exchange.visitor()
        if name is None and not exchange.in_dm:
            chosen = await exchange.write(gms.choose_this)
        else:
            chosen = await self.bot.database.write(lambda db: gms.choose(db, visitor, name))
        await exchange.reply(say(chosen))

    @on_press("count")
    async def reveal_and_amend(self, exchange: Exchange, reference: str) -> None:
        await outcomes.revise(exchange, partial(rulings.reveal_and_amend, reference=reference))

    @on_press("rule")
    async def rule(self, exchange: Exchange, argument: str) -> None:
        """A form asks for what the button can't hold: whose roll, and an amendment's numbers."""
        action, reference = argument.split()
        seen = await exchange.read(rulings.inspect, reference)
        fields = [field for field in fields_of(self.ruling) if not field.required] if action == "amend" else []
        references = {_EVERYONE: reference}
        if len(seen.rolls) > 1 and action != "inspect":
            names = (clip(f"{n}. {roll.name} {roll.part}".strip(), 100) for n, roll in enumerate(seen.rolls, start=1))
            references |= dict(zip(names, (roll.reference for roll in seen.rolls[:24]), strict=False))
            hint = "For those not listed, use /gm ruling" if len(seen.rolls) > 24 else ""
            fields.insert(0, Field("whose", str, Option(hint), tuple(references), required=True))

        async def act(later: Exchange, answers: forms.Answers) -> None:
            chosen = references[answers.pop("whose", _EVERYONE)]
            if action in get_args(Action):
                await self.ruling(later, chosen, action, **answers)  # type: ignore[arg-type]
            else:
                await self.reveal(later, chosen)

        if fields:
            await forms.ask(exchange, RULING_BUTTONS[action], fields, act)
        elif action == "reveal":
            question = "Show this to the whole table? It can't be hidden again. /gm reveal can show one player."
            await replies.confirm(exchange, question, "Show everyone", partial(act, answers={}))
        else:
            await act(exchange, {})

    async def _appoint(self, exchange: Exchange, gm_id: int, is_role: bool) -> None:
        also_in = await exchange.write(gms.appoint, gm_id, is_role)
        text = f"{mention(gm_id, is_role)} is now a GM of this table, and sees its hidden rolls."
        await replies.announce(exchange, Card(text), also_in)


def _one_of(user: discord.User | None, role: discord.Role | None) -> tuple[int, bool]:
    chosen = user or role
    if not chosen or (user and role):
        raise UserError("Give either “user” or “role”.")
    return chosen.id, role is not None


async def setup(bot: Client) -> None:
    await bot.add_cog(Gm(bot))
