"""/gm, and the ruling buttons on a GM's copy of a card."""

from functools import partial
from typing import Annotated, Any

import discord
from discord import app_commands
from msgspec.structs import replace

from bot.dice import MAX_LENGTH
from bot.errors import UserError
from bot.game import suggestions
from bot.game.effects import by_hand
from bot.game.history import lists
from bot.game.outbox import Reply
from bot.game.rounds.clock import excusing
from bot.game.rulings import amending, reveals, rulings
from bot.game.rulings.amending import Amendment
from bot.game.rulings.rulings import Action
from bot.game.secrecy.views import View
from bot.game.tables import gms, settings
from bot.options import Option, fields_of
from bot.rules.roll_type import TARGET_BOUNDS
from bot.text import clip, listing
from bot.ui.interactions import forms, paging, prompts
from bot.ui.interactions.buttons import on_press
from bot.ui.interactions.commands import Cog, slash
from bot.ui.interactions.context import Handler, InteractionContext
from bot.ui.interactions.services import Services
from bot.ui.interactions.shared_options import Who
from bot.ui.render import buttons
from bot.ui.render.cards import card_for, ruleset_of, what
from bot.ui.render.lists import inspection
from bot.ui.render.message import Card, pages, say
from bot.ui.render.table_cards import gm_list

Person = Annotated[discord.User | None, Option("A person")]
Role = Annotated[discord.Role | None, Option("Or everyone with a role")]
_SAVE = Option("A save, or a whole call", lookup=suggestions.rolls, longest=200)
_EVERYONE = "All of them"
_MOST_LISTED = 24


class Gm(Cog):
    group = app_commands.Group(name="gm", description="Appoint GMs, and use a GM's powers")

    @slash("Make someone a GM of this table")
    async def add(self, ctx: InteractionContext, user: Person = None, role: Role = None) -> None:
        if user and user.bot:
            raise UserError("A bot can't be a GM. Choose a person.")
        await ctx.act(gms.appoint, *_one_of(user, role))

    @on_press("me")
    async def appoint_self(self, ctx: InteractionContext, _: str) -> None:
        await ctx.act(gms.appoint, ctx.interaction.user.id, False)

    @slash("Stop someone being a GM of this table")
    async def remove(self, ctx: InteractionContext, user: Person = None, role: Role = None) -> None:
        gm, summary = _one_of(user, role), await ctx.read(settings.summary)
        membership = await self.bot.members.membership(summary.guild_id, user.id) if user and summary.gm_roles else None
        await ctx.act(gms.dismiss, *gm, membership.roles if membership else frozenset())

    @slash("Who this table's GMs are")
    async def list_(self, ctx: InteractionContext) -> None:
        summary = await ctx.read(settings.summary)
        # A private reply pings nobody, and allowing the mentions is what makes a client show their names.
        await ctx.reply(Card(gm_list(summary), mentions=summary.gm_users))

    @slash("Every roll that the channel didn't see in full")
    async def inbox(self, ctx: InteractionContext) -> None:
        await paging.browse_history(ctx, "Inbox", lists.Query(inbox=True))

    @slash("Inspect a roll, or overrule it")
    async def ruling(
        self,
        ctx: InteractionContext,
        save: Annotated[str, _SAVE],
        action: Annotated[Action, Option("What to do with it")],
        target: Annotated[int | None, Option("The right difficulty, to amend it", TARGET_BOUNDS)] = None,
        bonus: Annotated[str | None, Option("The right bonus, to amend it", longest=MAX_LENGTH)] = None,
        damage: Annotated[
            str | None, Option("The right damage, to amend it; other dice are rolled afresh", longest=MAX_LENGTH)
        ] = None,
    ) -> None:
        amendment = Amendment(target, bonus, damage)
        if action != "inspect":
            return await ctx.act(excusing(rulings.rule), save, action, amendment)
        if amendment != amending.NO_AMENDMENT:
            raise UserError("Only amend takes “target”, “bonus” and “damage”. Leave them out.")
        await paging.show(
            ctx,
            lambda each: each.read(rulings.inspect, save),
            lambda seen: pages(what(seen), inspection(seen), "Nothing has been rolled."),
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
        if bool(save) == bool(effect):
            raise UserError("Give either “save” or “effect”.")
        if user and user.bot:
            raise UserError("A bot can't be shown anything. Choose a person.")
        await self._reveal(ctx, user.id if user else None, save, effect, who)

    @slash("Choose the table that your DMs mean when nothing else says")
    async def table(
        self,
        ctx: InteractionContext,
        name: Annotated[str | None, Option("One of your tables", lookup=suggestions.own_tables, longest=200)] = None,
    ) -> None:
        if name is None and not ctx.in_dm:
            chosen = await ctx.write(gms.choose_this)
        else:
            chosen = await self.bot.database.write(partial(gms.choose, invoker=await ctx.invoker(), name=name))
        await ctx.reply(say(chosen))

    @on_press("tools")
    async def tools(self, ctx: InteractionContext, code: str) -> None:
        await ctx.act(lambda table: [Reply(rulings.inspect(table, code))])

    @on_press("rulings")
    async def ruling_menu(self, ctx: InteractionContext, reference: str) -> None:
        seen = await ctx.read(rulings.inspect, reference)
        card = card_for(seen, self.bot.world)
        await ctx.replace(replace(card, rows=buttons.ruling_menu(seen, ruleset_of(seen, self.bot.world))))

    @on_press("back")
    async def back(self, ctx: InteractionContext, reference: str) -> None:
        await ctx.replace(card_for(await ctx.read(rulings.inspect, reference), self.bot.world))

    @on_press("count")
    async def reveal_and_amend(self, ctx: InteractionContext, reference: str) -> None:
        await ctx.act(excusing(reveals.reveal_and_amend), reference)

    @on_press("uncover")
    async def reveal_effect(self, ctx: InteractionContext, name: str) -> None:
        await ctx.act(by_hand.reveal, None, name, None)

    @on_press("rule")
    async def rule(self, ctx: InteractionContext, argument: str) -> None:
        """A form asks for what the button can't hold: whose roll, and an amendment's numbers."""
        action, reference = argument.split()
        seen = await ctx.read(rulings.inspect, reference)
        fields = [field for field in fields_of(self.ruling) if not field.required] if action == "amend" else []
        references = {_EVERYONE: reference}
        if len(seen.rolls) > 1 and action != "inspect":
            offered = [
                (n, roll) for n, roll in enumerate(seen.rolls, start=1) if buttons.applies_to(action, seen, roll)
            ]
            for number, roll in offered[:_MOST_LISTED]:
                references[clip(f"{number}. {roll.name} {roll.part}".strip(), 100)] = roll.reference
            hint = "For those not listed, use /gm ruling" if len(offered) > _MOST_LISTED else ""
            fields.insert(0, forms.choice("whose", hint, list(references), required=True))

        async def act(later: InteractionContext, answers: dict[str, Any]) -> None:
            chosen = references[answers.pop("whose", _EVERYONE)]
            if action == "reveal":
                return await self._ask_who_sees(later, await later.read(rulings.inspect, chosen), chosen)
            await self.ruling(later, chosen, action, **answers)  # type: ignore[arg-type]

        filled = {"whose": _EVERYONE} if action == "amend" else {}
        await (prompts.ask(ctx, buttons.RULINGS[action], fields, act, dict(filled)) if fields else act(ctx, {}))

    async def _ask_who_sees(self, ctx: InteractionContext, seen: View, reference: str) -> None:
        owners = {roll.owner_id for roll in seen.rolls}
        choices: dict[str, Handler] = {"Show everyone": partial(self._reveal, user_id=None, save=reference)}
        if len(owners) == 1 and (owner_id := owners.pop()):
            choices[f"Show only {clip(seen.rolls[0].name, 50)}'s player"] = partial(
                self._reveal, user_id=owner_id, save=reference
            )
        whose = listing(list(dict.fromkeys(roll.name for roll in seen.rolls)), most=6)
        question = (
            f"Who should see the roll for {whose}, with all its numbers? "
            "Everyone means the whole table, and it can't be hidden again."
        )
        await ctx.reply(prompts.confirmation(ctx, question, choices, style=discord.ButtonStyle.danger))

    async def _reveal(
        self,
        ctx: InteractionContext,
        user_id: int | None,
        save: str | None,
        effect: str | None = None,
        who: str | None = None,
    ) -> None:
        if user_id:
            table = await ctx.read(settings.table_of_a_gm, "reveal anything")
            if await self.bot.members.membership(table.guild_id, user_id) is None:
                raise UserError("They aren't in this table's server, so nothing was shown.")
        if save:
            return await ctx.act(reveals.reveal, save, user_id, who)
        return await ctx.act(by_hand.reveal, who, effect or "", user_id)


def _one_of(user: discord.User | None, role: discord.Role | None) -> tuple[int, bool]:
    chosen = user or role
    if not chosen or (user and role):
        raise UserError("Give either “user” or “role”.")
    return chosen.id, role is not None


async def setup(bot: Services) -> None:
    await bot.add_cog(Gm(bot))
